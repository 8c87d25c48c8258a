// Runs one twin file in processes of its own, one for each worker, and merges what they report.

import { resolve } from "node:path";
import type { Isolation } from "../../guard/sandbox-factory.js";
import type { Problem } from "../../support/errors.js";
import { fullDiskProblems } from "../../support/full-disk.js";
import { isWithin } from "../../support/paths.js";
import { startWorker } from "../../systems/worker.js";
import { shareOf } from "../../twin/budget.js";
import { type Drafted, merged } from "../../twin/record.js";
import { distinctProblems } from "../../twin/user-code.js";
import { WATCHDOG_FLAG } from "../../twin/watchdog.js";
import { announceTwinRun, type Findings } from "./findings.js";
import type { StopCommand, TwinJob, TwinProgress, TwinUpdate } from "./job.js";

const OWN_PROCESS =
  "Run the system in a process of its own, as httpService does, so that it cannot take the twin down.";

export interface TwinFileRun extends TwinJob {
  root: string;
  isolation?: Isolation;
  env: Record<string, string>;
  timeoutMs: number;
  signal?: AbortSignal;
  onOutput?(text: string): void;
  onProgress?(progress: TwinProgress): void;
}

export interface TwinFileOutcome {
  /** As far as the twins came, even if the process was stopped or went down. */
  records: Drafted[];
  problems: Problem[];
  timedOut: boolean;
}

export async function runTwinFile(run: TwinFileRun): Promise<TwinFileOutcome> {
  const { file, cwd, budget, recalls, replay, litmus, isolation } = run;
  const count = Math.min(run.workers ?? 1, budget.runs ?? Infinity, budget.steps ?? Infinity);
  const lists = Array.from({ length: count }, (): Drafted[] => []);
  const findings: Findings = {
    root: run.root,
    file,
    failures: () => mergedByPosition(lists, budget.seed).filter(({ counterexample }) => counterexample),
  };
  // Under guard, a twin outside the project is the holdout's, whose counterexample would give it away.
  if (!isolation || isWithin(run.root, resolve(run.root, file))) announceTwinRun(findings);
  const onProgress = progressOfAll(run);
  const stopAll = (stop: StopCommand): void => {
    for (const worker of workers) worker.send(stop);
  };
  const workers = lists.map((records, worker) => {
    const job: TwinJob = {
      file,
      cwd,
      replay,
      litmus,
      corpus: run.corpus,
      workers: run.workers,
      budget: shareOf(budget, worker, count),
      recalls: recalls && worker === 0,
      isolation: isolation && { fileTrust: isolation.fileTrust },
    };
    return startWorker<Problem[], TwinUpdate>({
      script: new URL("./worker.js", import.meta.url),
      nodeFlags: [WATCHDOG_FLAG],
      job,
      cwd: run.root,
      env: { ...isolation?.env, ...run.env },
      sandbox: isolation?.sandbox,
      timeoutMs: run.timeoutMs,
      signal: run.signal,
      onOutput: run.onOutput,
      onUpdate(update) {
        if ("progress" in update) return onProgress(worker, update.index, update.progress);
        records[update.index] = update.record;
        if (!update.record.isComplete && !budget.keepGoing) stopAll(update.index);
      },
      describeCrash: (what) => ({ file, message: `The twin's process ${what}`, fix: OWN_PROCESS }),
    });
  });
  const outcomes = await Promise.all(
    workers.map(async (worker) => {
      const reply = await worker.reply;
      const problems = !reply ? [] : "result" in reply ? reply.result : reply.problems;
      if (problems.length > 0) stopAll("all");
      return { problems, timedOut: !reply };
    }),
  );
  // A system or a database without room diverges, and that is no counterexample.
  if (fullDiskProblems().length > 0) return { records: [], problems: fullDiskProblems(), timedOut: false };
  const timedOut = outcomes.some((outcome) => outcome.timedOut);
  findings.isOutOfTime = timedOut && !run.signal?.aborted;
  return {
    records: mergedByPosition(lists, budget.seed),
    problems: distinctProblems(outcomes.flatMap(({ problems }) => problems)),
    timedOut,
  };
}

/** Each list holds the twins of one file in their order. A twin that some list lacks has not run in full. */
export function mergedByPosition(lists: Drafted[][], seed?: number): Drafted[] {
  return Array.from({ length: Math.max(...lists.map(({ length }) => length)) }, (_, index) => {
    const parts = lists.flatMap((records) => records[index] ?? []);
    const record = merged(parts, seed ?? parts[0]?.seed ?? 0);
    return parts.length === lists.length || record.counterexample
      ? record
      : { ...record, isComplete: false, problems: [...record.problems, PART_MISSING] };
  });
}

const PART_MISSING: Problem = {
  message: "A part of this twin's run gave no result.",
  fix: "Mend the cause, and run it again.",
};

type OnProgress = (worker: number, index: number, progress: TwinProgress) => void;

function progressOfAll({ onProgress }: TwinFileRun): OnProgress {
  const latest = new Map<number, Map<number, TwinProgress>>();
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
