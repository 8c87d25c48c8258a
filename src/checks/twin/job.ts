// What passes between the verdict's process and the process that a twin file runs in.

import type { Isolation } from "../../guard/sandbox-factory.js";
import type { Budget } from "../../twin/budget.js";
import type { Drafted } from "../../twin/record.js";

export interface TwinJob {
  /** Relative to the project, as `replay` is. */
  file: string;
  /** Where the user stands, for the command that repeats the run. */
  cwd: string;
  budget: Budget;
  /** Whether to replay the saved counterexamples first. */
  recalls: boolean;
  /** A counterexample to run in place of the search. */
  replay?: string;
  litmus?: boolean;
  /** The folder that keeps the corpus between runs. */
  corpus?: string;
  /** How many processes were asked to share the run. */
  workers?: number;
  isolation?: Pick<Isolation, "fileTrust">;
}

export interface TwinProgress {
  twin: string;
  runs: number;
  steps: number;
  isShrinking: boolean;
}

/**
 * `index` counts the twins that run. A record replaces the one before it, and is sent as soon as there is one, since
 * the process may be stopped at any moment.
 */
export type TwinUpdate = { index: number } & ({ progress: TwinProgress } | { record: Drafted });

/** The twin whose search can end, since another worker has found a failure in it, or in the whole file. */
export type StopCommand = number | "all";
