// Lackmus's own share of a gate on the wallet, and what running the checks side by side saves.

import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Settings } from "../settings.ts";
import { alert, median, printTable, sum } from "../support/figures.ts";
import { COMMAND } from "../support/places.ts";
import { inWalletCopy } from "../support/real-wallet.ts";

const PROCESS_LOG = fileURLToPath(new URL("../support/process-log.cjs", import.meta.url));
const TARGET_MS = 300;

interface Child {
  args: string[];
  beganMs: number;
  endedMs: number;
}

type Figures = Record<string, number>;

export function measureGate({ seeds: repeats = 7, firstSeed, steps }: Settings): Promise<void> {
  return inWalletCopy(async (root) => {
    const file = join(root, "lackmus.json");
    const config = JSON.parse(readFileSync(file, "utf8"));
    Object.assign(config.checks.twin, { seed: firstSeed, steps });
    writeFileSync(file, JSON.stringify(config));
    const commands = Object.values<{ run?: string }>(config.checks).flatMap(({ run }) => run ?? []);

    const rounds = Array.from({ length: repeats }, (): Figures => {
      const [atOnce, inTurn] = [gate(root, commands), gate(root, commands, "--jobs", "1")];
      const bare = commands.map((command) => ["-c", command.replaceAll("{report}", "report.xml")]);
      return {
        "Own share": atOnce.ownMs,
        "Own share with `--jobs 1`": inTurn.ownMs,
        "`node -e 0`, which is a part of both": timed(root, process.execPath, ["-e", "0"]).ms,
        "CPU time of the gate's own process": atOnce.cpuMs,
        "`lackmus gate`": atOnce.totalMs,
        "`lackmus gate --jobs 1`": inTurn.totalMs,
        "The commands in a shell and `lackmus twin`, one by one":
          sum(bare.map((args) => timed(root, "/bin/sh", args).ms)) +
          timed(root, process.execPath, [COMMAND, "twin"]).ms,
      };
    });
    const valuesOf = (name: string): number[] => rounds.map((round) => Math.round(round[name] ?? Number.NaN));
    const shown = (ms: number): string => Math.round(ms).toLocaleString("en-US");
    printTable(
      ["Measure", "Median, ms", "Range, ms"],
      Object.keys(rounds[0] ?? {}).map((name) => {
        const values = valuesOf(name);
        return [
          name,
          shown(median(values)),
          `${shown(Math.min(...values))} to ${shown(Math.max(...values))}`,
        ];
      }),
    );
    console.log(
      `The target of ${TARGET_MS} ms is ${median(valuesOf("Own share")) < TARGET_MS ? "met" : "missed"}.`,
    );
  });
}

function gate(
  root: string,
  commands: string[],
  ...flags: string[]
): Record<`${"total" | "own" | "cpu"}Ms`, number> {
  const { ms, log } = timed(root, process.execPath, ["--require", PROCESS_LOG, COMMAND, "gate", ...flags]);
  const { children, cpuMs }: { children: Child[]; cpuMs: number } = JSON.parse(log);
  const twin = children.find(({ args }) => args.at(-1)?.endsWith("worker.js"));
  const isOfACheck = (child: Child): boolean =>
    child === twin || commands.some((command) => child.args.at(-1)?.startsWith(command.split("{")[0] ?? ""));
  const checks = children.filter(isOfACheck);
  if (checks.length !== commands.length + 1)
    alert(`The gate started ${checks.length} processes for its checks.`);
  return { totalMs: ms, ownMs: ms - coveredMs(checks), cpuMs };
}

/** The time in which at least one of them ran. They are in the order of their start. */
function coveredMs(children: Child[]): number {
  let [covered, until] = [0, 0];
  for (const { beganMs, endedMs } of children) {
    covered += Math.max(0, endedMs - Math.max(until, beganMs));
    until = Math.max(until, endedMs);
  }
  return covered;
}

function timed(cwd: string, program: string, args: string[]): { ms: number; log: string } {
  const PATH = [join(cwd, "node_modules", ".bin"), process.env.PATH].join(delimiter);
  // With extra certificates, Node 20 reads all of its own as it starts, whatever the program.
  const env = { ...process.env, PATH, CI: "true" };
  const began = performance.now();
  const { status, output } = spawnSync(program, args, {
    cwd,
    env,
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  const ms = performance.now() - began;
  if (status !== 0) alert(`${args.join(" ")} exited with ${status}:\n${output[1]}${output[2]}`);
  return { ms, log: String(output[3]) };
}
