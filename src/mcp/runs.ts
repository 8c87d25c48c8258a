// Gives each run a process of its own. Stopping it stops all that it started, and nothing there can reach stdout.

import type { GateOptions } from "../gate/gate.js";
import type { TwinsOptions } from "../gate/twins.js";
import { LackmusError, mistake } from "../support/errors.js";
import { MAX_TIMEOUT_MS } from "../support/limits.js";
import { startWorker } from "../systems/worker.js";
import type { ToolAnswer, ToolCall } from "./tool.js";

export interface GateJob {
  gate: Pick<GateOptions, "criteria" | "only" | "failFast"> & { base?: string; litmus?: boolean };
  onlyOpen: boolean;
}

export interface TwinsJob {
  twin: Partial<
    Pick<TwinsOptions, "files" | "seed" | "runs" | "steps" | "timeMs" | "concurrency" | "failures">
  >;
}

let lastRun: Promise<unknown> = Promise.resolve();

/** One at a time: two runs in one working tree would take each other's ports and files. */
export function runInWorker(job: GateJob | TwinsJob, call: ToolCall): Promise<ToolAnswer> {
  call.onProgress("Waiting to start");
  const result = lastRun.then(() => runNow(job, call));
  lastRun = result.catch(() => {});
  return result;
}

async function runNow(job: GateJob | TwinsJob, { cwd, signal, onProgress }: ToolCall): Promise<ToolAnswer> {
  signal.throwIfAborted();
  const reply = await startWorker<ToolAnswer, string>({
    script: new URL("./worker.js", import.meta.url),
    job,
    cwd,
    timeoutMs: MAX_TIMEOUT_MS,
    signal,
    onUpdate: onProgress,
    describeCrash: (what) => ({ message: `The run ${what}`, fix: "Run it again." }),
  }).reply;
  if (!reply) throw mistake("The run was stopped before it had a verdict.", "Run it again.");
  if ("problems" in reply) throw new LackmusError(reply.problems);
  return reply.result;
}
