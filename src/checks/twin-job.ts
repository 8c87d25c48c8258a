// What passes between the verdict's process and the process that a twin file runs in.

import type { Cage } from "../guard/cage.js";
import type { Problem } from "../support/errors.js";
import type { Budget } from "../twin/budget.js";
import type { Draft, RunRecord } from "../twin/record.js";

export interface TwinJob {
  /** Relative to the project, as `replay` is. */
  file: string;
  /** Where the user stands, for the command that repeats the run. */
  cwd: string;
  budget: Budget;
  /** Whether to replay the saved counterexamples first, and whether to draft the file of a new one. */
  recalls: boolean;
  saves: boolean;
  /** A counterexample to run in place of the search. */
  replay?: string;
  litmus?: boolean;
  /** How many processes were asked to share the run. */
  workers?: number;
  cage?: Pick<Cage, "sandbox" | "fence">;
}

export interface TwinProgress {
  twin: string;
  runs: number;
  steps: number;
  isShrinking: boolean;
}

export type WorkerRecord = RunRecord & { draft?: Draft };

export interface WorkerReply {
  records: WorkerRecord[];
  problems: Problem[];
}

/** `index` counts the twins of the file. */
export type FromWorker = { reply: WorkerReply } | { index: number; progress: TwinProgress } | Stop;

/** One worker has failed at this twin, or at the whole file, so the search of the others can end. */
export interface Stop {
  stop: number | "all";
}
