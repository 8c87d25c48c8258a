// How the check of a step ends where it does not pass.

import type { LackmusError } from "../../support/errors.js";
import type { Difference } from "../compare/difference.js";
import type { IdTable } from "../compare/id-table.js";
import type { IdCause } from "../compare/id-text.js";

export interface Mismatch extends Difference<IdCause> {
  /** `answer`, or the observer and its id. */
  where: string;
  /** Present where an old system gave the expected value: the mask that would cover it, if any. */
  mask?: string;
  /** In place of `path`, where that leads into a page or a text. */
  shownPath?: string;
  /** What the comparison with an old system says about it. */
  note?: string;
}

/** The system disagreed with the oracle or an invariant, crashed, or hung: red. */
export interface SystemFailure {
  kind: "divergence" | "crash" | "hang";
  mismatches: Mismatch[];
  /** The invariants that broke. */
  invariants: string[];
  /** What the last step, the observers that differ and those invariants cover. */
  criteria: string[];
  /** With those that the failing step has bound. */
  ids?: IdTable;
  /** An earlier step whose answer let its new ids be paired in more than one way. */
  ambiguousStep?: number;
  /** Where steps overlapped: their numbers, in the order that the mismatches refer to. */
  order?: { steps: number[]; explainsAnswers: boolean };
  /** Where the last step met an injected failure. `nearest` is "done" or "not done", if it may be either. */
  afterFailure?: { wasRetried: boolean; nearest?: string };
  detail?: string;
  output?: string;
}

/** Why steps that the model does not explain may still be right: unknown, and not red. */
export type Undecided =
  | { reason: "no-answer" | "too-many-pairings" }
  | { reason: "out-of-budget"; calls: number }
  | { reason: "not-allowed" | "stale-request" | "open-state"; operation: string }
  | { reason: "model-threw"; error: LackmusError };
