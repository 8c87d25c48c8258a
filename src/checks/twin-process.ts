// Runs one twin file in a process of its own, and collects what that reports.

import { relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Problem } from "../support/errors.js";
import { indent, shellQuote } from "../support/text.js";
import { describeExit, finish, startProcess } from "../systems/process.js";
import { type Budget, givenParts } from "../twin/budget.js";
import type { TwinResult } from "../twin/result.js";
import { WATCHDOG_FLAG } from "../twin/watchdog.js";

const WORKER = fileURLToPath(new URL("./twin-worker.js", import.meta.url));

export interface TwinJob {
  /** Relative to the project. */
  file: string;
  budget: Budget;
  repeat: string;
  concurrency?: number;
}

export interface WorkerReply {
  results: TwinResult[];
  problems: Problem[];
}

export interface TwinFileRun extends Pick<TwinJob, "file" | "budget" | "concurrency"> {
  root: string;
  /** Where the user stands, for the command that repeats the run. */
  cwd: string;
  env: Record<string, string>;
  timeoutMs: number;
  onOutput?(text: string): void;
}

export interface TwinFileOutcome extends WorkerReply {
  timedOut: boolean;
  output: string;
}

export async function runTwinFile({
  file,
  budget,
  concurrency,
  root,
  cwd,
  env,
  timeoutMs,
  onOutput,
}: TwinFileRun): Promise<TwinFileOutcome> {
  const flags = givenParts(budget).map(([name, value]) => `--${name} ${value}`);
  const repeat = `npx lackmus twin ${shellQuote(relative(cwd, resolve(root, file)))} ${flags.join(" ")}`;
  const job: TwinJob = { file, budget, repeat, concurrency };
  const worker = startProcess(process.execPath, [WATCHDOG_FLAG, WORKER, JSON.stringify(job)], {
    cwd: root,
    env,
    ipc: true,
    stopSignal: "SIGTERM",
    onOutput,
  });
  let reply: WorkerReply | undefined;
  worker.child.on("message", (message: WorkerReply) => {
    reply = message;
  });
  const { exit, output } = await finish(worker, timeoutMs);
  if (!exit) return { results: [], problems: [], timedOut: true, output };
  if (reply && exit.code === 0) return { ...reply, timedOut: false, output };
  const message = `The twin's process ${describeExit(exit)} before it had a result.${output && ` Its last output:\n${indent(output, 4)}`}`;
  const problem = {
    file,
    message,
    fix: "Run the system in a process of its own, as httpService does, so that it cannot take the twin down.",
  };
  return { results: [], problems: [problem], timedOut: false, output };
}
