// The rate of `lackmus record` beside a bare piping proxy's, and its memory as the recording grows.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { type Running, startProcess } from "../../dist/systems/process.js";
import type { Settings } from "../settings.ts";
import { alert, median, percent, printTable } from "../support/figures.ts";
import { REPOSITORY } from "../support/places.ts";

const EXCHANGES = 1_000_000;
const ROUNDS = 5;
const MAX_ROUND_EXCHANGES = 20_000;
const CONNECTIONS = [1, 16];
const FIELDS = "Host: shop\r\nAccept: application/json\r\nAuthorization: Bearer 7f3a9c1e5b2d8f40\r\n";

const TELL_HEAP = [
  "--expose-gc",
  "--import",
  'data:text/javascript,process.on("SIGUSR2",()=>{gc();console.error(process.memoryUsage().heapUsed)})',
];

interface Server extends Running {
  port: number;
}

export async function measureProxy({ steps = EXCHANGES }: Settings): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "lackmus-bench-"));
  const started: Running[] = [];
  const start = (...args: string[]): Promise<Server> =>
    new Promise((resolve, reject) => {
      const running = startProcess(process.execPath, args, {
        cwd: REPOSITORY,
        stopSignal: "SIGINT",
        onOutput(text) {
          const [, port] = /Listening on \S+:(\d+)/.exec(text) ?? [];
          if (port) resolve({ ...running, port: Number(port) });
        },
      });
      started.push(running);
      running.exited.then(() => reject(new Error(running.output())));
    });
  try {
    const peers = ["node_modules/.bin/jiti", "bench/support/proxy-peers.ts"];
    const { port } = await start(...peers);
    const flags = ["--target", `http://127.0.0.1:${port}`, "--listen", "0", "--json", "--out"];
    const record = (file: string): Promise<Server> =>
      start(...TELL_HEAP, "bin/lackmus.js", "record", ...flags, join(folder, file));
    const perRound = Math.min(MAX_ROUND_EXCHANGES, Math.ceil(steps / 10));
    await compareRates(await start(...peers, String(port)), await record("rates.jsonl"), perRound);
    await watchMemory(await record("memory.jsonl"), steps);
  } finally {
    await Promise.all(started.map(({ stop }) => stop()));
    rmSync(folder, { recursive: true });
  }
}

async function compareRates(bare: Server, recorder: Server, perRound: number): Promise<void> {
  const rows = [];
  for (const server of [bare, recorder]) await load(server, perRound, 4);
  for (const connections of CONNECTIONS) {
    const [bareRates, rates]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      bareRates.push(await load(bare, perRound, connections));
      rates.push(await load(recorder, perRound, connections));
    }
    const [bareRate, rate] = [median(bareRates), median(rates)];
    rows.push([connections, Math.round(bareRate), Math.round(rate), percent(rate, bareRate)]);
  }
  printTable(["Connections", "Bare proxy, exchanges/s", "Recording, exchanges/s", "Share"], rows);
  await expectRecorded(recorder, perRound * (1 + ROUNDS * CONNECTIONS.length));
}

async function watchMemory(recorder: Server, exchanges: number): Promise<void> {
  const rows = [];
  let sent = 0;
  for (const total of [0.1, 0.5, 1].map((share) => Math.ceil(share * exchanges))) {
    await load(recorder, total - sent, 16);
    sent = total;
    const kib = Number(execFileSync("ps", ["-o", "rss=", "-p", String(recorder.child.pid)]));
    recorder.child.kill("SIGUSR2");
    const [heap] = await once(recorder.child.stderr as Readable, "data");
    rows.push([total, Math.round(kib / 1024), (Number(heap) / 2 ** 20).toFixed(1)]);
  }
  printTable(["Exchanges recorded", "Resident memory, MiB", "Live heap, MiB"], rows);
  await expectRecorded(recorder, sent);
}

async function expectRecorded(recorder: Server, exchanges: number): Promise<void> {
  await recorder.stop();
  if (!recorder.output().includes(`"exchanges": ${exchanges},`))
    alert(`Not all ${exchanges} exchanges were recorded.\n${recorder.output()}`);
}

/** Gives exchanges a second. Raw sockets keep the client's cost from hiding the proxies' difference. */
async function load({ port }: Server, exchanges: number, connections: number): Promise<number> {
  let sent = 0;
  const client = (): Promise<void> =>
    new Promise((resolve, reject) => {
      const socket = connect({ port, host: "127.0.0.1", noDelay: true }).setEncoding("latin1");
      const next = (): unknown =>
        sent < exchanges ? socket.write(requestNumber(sent++)) : resolve(void socket.end());
      socket.on("data", (text: string) => text.endsWith("}\n") && next()).on("connect", next);
      socket.on("error", reject).on("close", () => reject(new Error("A proxy closed the connection.")));
    });
  const startMs = performance.now();
  await Promise.all(Array.from({ length: connections }, client));
  return (1000 * exchanges) / (performance.now() - startMs);
}

/** One in four is a write. */
function requestNumber(n: number): string {
  if (n % 4 > 0) return `GET /orders/${n}?expand=items HTTP/1.1\r\n${FIELDS}\r\n`;
  const body = JSON.stringify({ customer: `customer-${n}`, items: [{ sku: "sku-1", quantity: 2 }] });
  return `POST /orders HTTP/1.1\r\n${FIELDS}Content-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
}
