// The rate of `lackmus replay` beside a bare undici loop's, and its memory as the recording grows.

import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { finish, type Running, startProcess } from "../../dist/systems/process.js";
import type { Settings } from "../settings.ts";
import { alert, median, percent, printTable } from "../support/figures.ts";
import { callNumber, HEADERS, orderFor } from "../support/order-traffic.ts";
import { REPOSITORY } from "../support/places.ts";

const EXCHANGES = 1_000_000;
const ROUNDS = 3;
const HOUR_MS = 3_600_000;
export const TRAFFIC = ["node_modules/.bin/jiti", "bench/support/order-traffic.ts"];
const TELL_MEMORY =
  'data:text/javascript,process.on("exit",()=>console.log("Peak",process.resourceUsage().maxRSS,"CPU",process.cpuUsage().user))';
export const RULES = {
  masks: [
    { route: "POST /orders", path: "$.body.id", as: "id" },
    { path: "$..createdAt", as: "timestamp" },
  ],
};

export async function measureReplay({ steps = EXCHANGES }: Settings): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "lackmus-bench-"));
  let system: Running | undefined;
  try {
    const port = await new Promise<string>((resolve) => {
      system = node([...TRAFFIC, "serve"], (text) => resolve(/\d+/.exec(text)?.[0] ?? ""));
    });
    const rules = join(folder, "rules.json");
    writeFileSync(rules, JSON.stringify(RULES));
    const replay = (file: string, ...flags: string[]): Promise<Replayed> =>
      replayed([file, "--target", `http://127.0.0.1:${port}`, ...flags]);
    const few = Math.ceil(steps / 10);
    const [plain, masked] = [written(folder, "same", few), written(folder, "old", few)];
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) {
      const bare = { ms: await bareLoopMs(port, few) };
      rounds.push({ bare, plain: await replay(plain), masked: await replay(masked, "--rules", rules) });
    }
    const rateOf = (runs: { ms: number }[]): number =>
      Math.round((1000 * few) / median(runs.map(({ ms }) => ms)));
    const bareRate = rateOf(rounds.map(({ bare }) => bare));
    const row = (name: string, runs: Replayed[]): (string | number)[] => [
      name,
      bareRate,
      rateOf(runs),
      percent(rateOf(runs), bareRate),
    ];
    printTable(
      ["Rules", "Bare loop, exchanges/s", "Replay, exchanges/s", "Share"],
      [
        row(
          "None",
          rounds.map((each) => each.plain),
        ),
        row(
          "An id and a timestamp",
          rounds.map((each) => each.masked),
        ),
      ],
    );
    const large = await replay(written(folder, "old", steps), "--rules", rules);
    printTable(
      ["Exchanges", "Ids bound", "Peak resident memory, MiB"],
      [
        [few, few / 4, median(rounds.map((each) => each.masked.mib))],
        [steps, steps / 4, large.mib],
      ],
    );
  } finally {
    await system?.stop();
    rmSync(folder, { recursive: true });
  }
}

export interface Replayed {
  ms: number;
  cpuMs: number;
  mib: number;
}

export function node(args: string[], onOutput?: (text: string) => void): Running {
  return startProcess(process.execPath, args, { cwd: REPOSITORY, onOutput });
}

export async function bareLoopMs(port: string, exchanges: number): Promise<number> {
  const { output } = await finish(node([...TRAFFIC, "send", port, String(exchanges)]), HOUR_MS);
  return Number(/Took (\S+)/.exec(output)?.[1]);
}

/** The whole command counts: its start, and the check of every line before the first request. */
export async function replayed(args: string[], exitCode = 0): Promise<Replayed> {
  const startMs = performance.now();
  const { exit, output } = await finish(
    node(["--import", TELL_MEMORY, "bin/lackmus.js", "replay", ...args]),
    HOUR_MS,
  );
  if (exit?.code !== exitCode) alert(`The replay has the wrong verdict.\n${output}`);
  return {
    ms: performance.now() - startMs,
    cpuMs: Number(/CPU (\d+)/.exec(output)?.[1]) / 1000,
    mib: Math.round(Number(/Peak (\d+)/.exec(output)?.[1]) / 1024),
  };
}

/** `rowsOf` gives the rows that making an order changes. */
export function written(
  folder: string,
  side: string,
  exchanges: number,
  rowsOf?: (id: string) => object,
): string {
  const path = join(folder, `${side}-${exchanges}.jsonl`);
  const fd = openSync(path, "w");
  const write = (line: object): number => writeSync(fd, `${JSON.stringify(line)}\n`);
  const database = rowsOf && "postgres";
  write({ lackmus: "recording", version: 2, origins: ["http://127.0.0.1:1"], database });
  for (let n = 0; n < exchanges; n++) {
    const call = callNumber(n, side);
    const request = {
      method: call.method,
      url: call.path,
      headers: HEADERS,
      body: call.body && { json: JSON.parse(call.body) },
    };
    const response = {
      status: 200,
      headers: { "content-type": "application/json" },
      body: { json: orderFor(call, side) },
    };
    write({ request, response });
    if (rowsOf && call.body)
      write({ event: { database, headers: {}, body: { json: rowsOf(response.body.json.id) } } });
  }
  closeSync(fd);
  return path;
}
