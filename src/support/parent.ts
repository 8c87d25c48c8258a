// What a worker process tells its parent. systems/worker.ts starts workers, and reads these messages.

import { writeFileSync } from "node:fs";
import type { Problem } from "./errors.js";

export type WorkerReply<Result> = { result: Result } | { problems: Problem[] };

export type WorkerMessage<Update = unknown, Result = unknown> =
  | { secret: [name: string, value: string, isLasting: boolean] }
  | { fullDisk: string }
  | { update: Update }
  | WorkerReply<Result>;

/** Node closes it in every process that the worker starts, so the judged code cannot write to it from there. */
export const PARENT_DESCRIPTOR = 4;
/** Holds the parent's process id, so that a program which only inherits the variable is no worker. */
export const WORKER_VARIABLE = "LACKMUS_WORKER_OF";

const isWorker = process.env[WORKER_VARIABLE] === String(process.ppid);

/** Synchronous, so the parent gets the message even if the worker is killed next. Outside a worker it does nothing. */
export function tellParent(message: WorkerMessage): void {
  if (!isWorker) return;
  const line = `${JSON.stringify(message)}\n`;
  try {
    writeFileSync(PARENT_DESCRIPTOR, line);
  } catch {
    // The parent is gone.
  }
}
