// Runs searches in child processes, and survives those that hang or crash.

import { fork } from "node:child_process";
import { join } from "node:path";
import type { Step } from "lackmus";
import { REPOSITORY } from "../support/places.ts";
import type { Budget } from "./contenders.ts";
import type { Bug } from "./sets.ts";

const JITI = join(REPOSITORY, "node_modules/jiti/lib/jiti-cli.mjs");
const WORKER = join(REPOSITORY, "bench/real-bugs/worker.ts");
const GRACE_MS = 60_000;

export interface Run {
  version: string;
  budget: Budget;
}

export interface Job {
  bug: Bug;
  contender: string;
  runs: Run[];
}

export interface Result {
  verdict: "green" | "red" | "unknown";
  /** It is red, and its steps tell the two versions apart. */
  isFind: boolean;
  /** It is red, though a plain replay of its steps passes. A mended version may well have other bugs. */
  isFalseAlarm?: boolean;
  /** Sent up to the first failure. */
  steps: number;
  /** Of the whole run. */
  ms: number;
  failing?: Step[];
  report: string;
}

/** A result for each run. One that takes `graceMs` beyond its time limits is killed, and is unknown. */
export async function runJob(job: Job, graceMs = GRACE_MS): Promise<Result[]> {
  const results: Result[] = [];
  while (results.length < job.runs.length)
    results.push(...(await runUntilLost({ ...job, runs: job.runs.slice(results.length) }, graceMs)));
  return results;
}

function runUntilLost(job: Job, graceMs: number): Promise<Result[]> {
  const child = fork(JITI, [WORKER, JSON.stringify(job)], { execArgv: [], serialization: "advanced" });
  const results: Result[] = [];
  let timer: NodeJS.Timeout | undefined;
  const watchNextRun = (): void => {
    const { timeMs = 0, shrinkTimeMs = 0 } = job.runs[results.length]?.budget ?? {};
    clearTimeout(timer);
    timer = setTimeout(() => child.kill("SIGKILL"), timeMs + shrinkTimeMs + graceMs);
  };
  watchNextRun();
  child.on("message", (result: Result) => {
    results.push(result);
    watchNextRun();
  });
  return new Promise((resolve) => {
    child.on("close", (code, signal) => {
      clearTimeout(timer);
      const report = child.killed ? "It hung." : `Its process ended with ${signal ?? code}.`;
      const lost: Result = { verdict: "unknown", isFind: false, steps: Number.NaN, ms: Number.NaN, report };
      resolve(results.length < job.runs.length ? [...results, lost] : results);
    });
  });
}
