// Runs one twin file in processes of its own, one for each worker, and merges what they report.

import { fileURLToPath } from "node:url";
import type { Cage } from "../guard/cage.js";
import type { Problem } from "../support/errors.js";
import { indent } from "../support/text.js";
import { describeExit, finish, type Running, startProcess } from "../systems/process.js";
import { shareOf } from "../twin/budget.js";
import { merged, type RunRecord } from "../twin/record.js";
import { WATCHDOG_FLAG } from "../twin/watchdog.js";
import type { FromWorker, Stop, TwinJob, TwinProgress, WorkerReply } from "./twin-job.js";

const WORKER = fileURLToPath(new URL("./twin-worker.js", import.meta.url));

export interface TwinFileRun extends TwinJob {
  root: string;
  cage?: Cage;
  env: Record<string, string>;
  timeoutMs: number;
  signal?: AbortSignal;
  onOutput?(text: string): void;
  onProgress?(progress: TwinProgress): void;
}

export interface TwinFileOutcome extends WorkerReply {
  timedOut: boolean;
}

export async function runTwinFile(run: TwinFileRun): Promise<TwinFileOutcome> {
  const { file, cwd, budget, recalls, saves, replay, litmus, cage } = run;
  const count = Math.min(run.workers ?? 1, budget.runs ?? Infinity, budget.steps ?? Infinity);
  const workers = Array.from({ length: count }, (_, index) => {
    const job: TwinJob = {
      file,
      cwd,
      saves,
      replay,
      litmus,
      workers: run.workers,
      budget: shareOf(budget, index, count),
      recalls: recalls && index === 0,
      cage,
    };
    const worker = startProcess(process.execPath, [WATCHDOG_FLAG, WORKER], {
      cwd: run.root,
      env: { ...cage?.env, ...run.env },
      ipc: true,
      stopSignal: "SIGTERM",
      onOutput: run.onOutput,
    });
    // Not as an argument, where the judged code could read the seed.
    worker.child.send(job, () => {});
    return worker;
  });
  const onProgress = progressOfAll(run);
  const stopAll = (stop: Stop): void => {
    // One that has ended meanwhile needs no telling.
    for (const { child } of workers) child.send(stop, () => {});
  };
  const outcomes = await Promise.all(
    workers.map(async (worker) => {
      const outcome = await outcomeOf(worker, run, onProgress, stopAll);
      if (outcome.problems.length > 0) stopAll({ stop: "all" });
      return outcome;
    }),
  );
  const problems = new Map(
    outcomes.flatMap((outcome) => outcome.problems).map((each) => [each.message, each]),
  );
  return {
    records: mergedByPosition(
      outcomes.map(({ records }) => records),
      budget.seed,
    ),
    problems: [...problems.values()],
    timedOut: outcomes.some(({ timedOut }) => timedOut),
  };
}

/** Each list holds the twins of one file in their order. A twin that some list lacks has not run in full. */
export function mergedByPosition<Kind extends RunRecord>(lists: Kind[][], seed?: number): Kind[] {
  return Array.from({ length: Math.max(...lists.map(({ length }) => length)) }, (_, index) => {
    const parts = lists.flatMap((records) => records[index] ?? []);
    const record = merged(parts, seed ?? parts[0]?.seed ?? 0);
    return parts.length === lists.length
      ? record
      : { ...record, isComplete: false, problems: [...record.problems, PART_MISSING] };
  });
}

const PART_MISSING: Problem = {
  message: "A part of this twin's run gave no result.",
  fix: "Mend the cause, and run it again.",
};

type OnProgress = (worker: Running, index: number, progress: TwinProgress) => void;

function progressOfAll({ onProgress }: TwinFileRun): OnProgress {
  const latest = new Map<number, Map<Running, TwinProgress>>();
  return (worker, index, progress) => {
    latest.set(index, (latest.get(index) ?? new Map()).set(worker, progress));
    const all = [...(latest.get(index)?.values() ?? [])];
    const total = (field: "runs" | "steps"): number => all.reduce((sum, each) => sum + each[field], 0);
    onProgress?.({
      twin: progress.twin,
      runs: total("runs"),
      steps: total("steps"),
      isShrinking: all.some((each) => each.isShrinking),
    });
  };
}

async function outcomeOf(
  worker: Running,
  { file, timeoutMs, signal }: TwinFileRun,
  onProgress: OnProgress,
  onStop: (stop: Stop) => void,
): Promise<TwinFileOutcome> {
  let reply: WorkerReply | undefined;
  worker.child.on("message", (message: FromWorker) => {
    if ("reply" in message) reply = message.reply;
    else if ("stop" in message) onStop(message);
    else onProgress(worker, message.index, message.progress);
  });
  const { exit, output } = await finish(worker, timeoutMs, signal);
  if (!exit) return { records: [], problems: [], timedOut: true };
  if (reply && exit.code === 0) return { ...reply, timedOut: false };
  const message = `The twin's process ${describeExit(exit)} before it had a result.${output && ` Its last output:\n${indent(output, 4)}`}`;
  const fix =
    "Run the system in a process of its own, as httpService does, so that it cannot take the twin down.";
  return { records: [], problems: [{ file, message, fix }], timedOut: false };
}
