// The process that one twin file runs in. Whatever that file prints, and however it ends, the verdict's
// process is out of its way.

import { encode } from "../compare/encode.js";
import * as library from "../index.js";
import { isLackmusError, messageOf } from "../support/errors.js";
import { haltIfInterrupted } from "../systems/cleanup.js";
import { SystemCrash } from "../systems/system.js";
import type { Host } from "../twin/driver.js";
import { loadTwins } from "../twin/load.js";
import type { TwinResult } from "../twin/result.js";
import { runDefinition } from "../twin/run.js";
import { startWatchdog } from "../twin/watchdog.js";
import type { TwinJob, WorkerReply } from "./twin-process.js";

const exit = process.exit.bind(process);
const send = (process.send as NonNullable<typeof process.send>).bind(process);
// A service that is imported into this process must not take us for its process manager.
process.send = undefined;

let onStray: ((error: unknown) => void) | undefined;
const strayWhileLoading: unknown[] = [];
const reportStray = (error: unknown): unknown => (onStray ? onStray(error) : strayWhileLoading.push(error));
process.on("uncaughtException", reportStray).on("unhandledRejection", reportStray);
process.exit = (code) => {
  const crash = new SystemCrash(`It called process.exit(${code ?? ""}).`);
  reportStray(crash);
  throw crash;
};

const host: Host = {
  watchCall: startWatchdog(),
  onStrayError(listener) {
    onStray = listener;
    for (const error of strayWhileLoading.splice(0)) listener(error);
  },
};

async function work({ file, ...run }: TwinJob): Promise<WorkerReply> {
  const results: TwinResult[] = [];
  try {
    for (const definition of await loadTwins(file, library)) {
      const result = await runDefinition(definition, { ...run, file, host });
      for (const step of result.counterexample?.steps ?? []) step.args = encode(step.args);
      results.push(result);
    }
    return { results, problems: [] };
  } catch (error) {
    const unexpected = {
      file,
      message: `The twin's run failed: ${messageOf(error)}`,
      fix: "If the twin is not the cause, report this as a bug in Lackmus.",
    };
    return { results, problems: isLackmusError(error) ? error.problems : [unexpected] };
  }
}

const reply = await work(JSON.parse(process.argv[2] ?? ""));
await haltIfInterrupted();
send(reply, undefined, undefined, () => exit(0));
