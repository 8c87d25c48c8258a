// The heap over one long run on the wallet in memory. It should stay flat.

import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { conclude } from "../../dist/twin/conclude.js";
import { runDefinition } from "../../dist/twin/run.js";
import type { Trace } from "../../dist/twin/trace.js";
import wallet from "../domains/wallet.ts";
import type { Settings } from "../settings.ts";
import { alert, printTable } from "../support/figures.ts";
import { define } from "../support/twins.ts";

const STEPS = 1_000_000;
const POINTS = 10;

export async function measureMemory({ steps = STEPS, firstSeed: seed }: Settings): Promise<void> {
  // Gives `gc` to a process that was started without the flag.
  setFlagsFromString("--expose-gc");
  const collectGarbage: () => void = runInNewContext("gc");
  const rows: (string | number)[][] = [];
  let sent = 0;
  const onSequence = (trace: Trace): void => {
    sent += trace.steps.length;
    if (sent < (steps * (rows.length + 1)) / POINTS) return;
    collectGarbage();
    rows.push([sent, (process.memoryUsage().heapUsed / 2 ** 20).toFixed(1)]);
  };
  const repeat = (): string => "npm run bench -- memory";
  const run = { budget: { seed, steps }, watcher: { onSequence }, repeat };
  const { verdict, report } = conclude(await runDefinition(define(wallet), run));
  if (verdict !== "green") alert(`The correct wallet is ${verdict}.\n${report}`);
  printTable(["Steps", "Heap after a forced collection, MiB"], rows);
}
