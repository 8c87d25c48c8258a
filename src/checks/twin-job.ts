// What passes between the verdict's process and the process that a twin file runs in.

import type { Problem } from "../support/errors.js";
import type { Budget } from "../twin/budget.js";
import type { RunRecord } from "../twin/record.js";

export interface TwinJob {
  /** Relative to the project, as `replay` is. */
  file: string;
  /** Where the user stands, for the command that repeats the run. */
  cwd: string;
  budget: Budget;
  /** Whether to replay the saved counterexamples first, and whether to save a new one. */
  recalls: boolean;
  saves: boolean;
  /** A counterexample to run in place of the search. */
  replay?: string;
  litmus?: boolean;
}

export interface TwinProgress {
  twin: string;
  runs: number;
  steps: number;
  isShrinking: boolean;
}

export interface WorkerReply {
  records: RunRecord[];
  problems: Problem[];
}

/** `index` counts the twins of the file. */
export type FromWorker = { reply: WorkerReply } | { index: number; progress: TwinProgress };

/** Another worker has a failure of this twin, so the search can end. */
export interface ToWorker {
  stop: number;
}
