// Gives each run a process of its own. Stopping it stops all that it started, and nothing there can reach stdout.

import { fileURLToPath } from "node:url";
import type { GateOptions } from "../gate/gate.js";
import type { TwinsOptions } from "../gate/twins.js";
import { LackmusError, mistake, type Problem } from "../support/errors.js";
import { MAX_TIMEOUT_MS } from "../support/limits.js";
import { describeExit, finish, startProcess } from "../systems/process.js";
import type { ToolAnswer, ToolCall } from "./tool.js";

const WORKER = fileURLToPath(new URL("./worker.js", import.meta.url));

export interface GateJob {
  gate: Pick<GateOptions, "criteria" | "only" | "failFast"> & { base?: string; litmus?: boolean };
  onlyOpen: boolean;
}

export interface TwinJob {
  twin: Partial<Pick<TwinsOptions, "files" | "seed" | "runs" | "steps" | "timeMs" | "concurrency">>;
}

export type Reply = { answer: ToolAnswer } | { problems: Problem[] };
export type FromWorker = Reply | { progress: string };

let lastRun: Promise<unknown> = Promise.resolve();

/** One at a time: two runs in one working tree would take each other's ports and files. */
export function runInWorker(job: GateJob | TwinJob, call: ToolCall): Promise<ToolAnswer> {
  call.onProgress("Waiting to start");
  const result = lastRun.then(() => runNow(job, call));
  lastRun = result.catch(() => {});
  return result;
}

async function runNow(job: GateJob | TwinJob, { cwd, signal, onProgress }: ToolCall): Promise<ToolAnswer> {
  signal.throwIfAborted();
  const worker = startProcess(process.execPath, [WORKER], { cwd, ipc: true, stopSignal: "SIGTERM" });
  let reply: Reply | undefined;
  worker.child.on("message", (message: FromWorker) => {
    if ("progress" in message) onProgress(message.progress);
    else reply = message;
  });
  worker.child.send(job, () => {});
  const { exit, output } = await finish(worker, MAX_TIMEOUT_MS, signal);
  if (reply && "problems" in reply) throw new LackmusError(reply.problems);
  if (reply && exit?.code === 0) return reply.answer;
  const ending = exit ? describeExit(exit) : "was stopped";
  throw mistake(`The run ${ending} before it had a verdict.\n${output}`.trim(), "Run it again.");
}
