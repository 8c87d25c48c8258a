// How a sequence can fail.

import type { Difference } from "../core/compare/diff.js";
import { LackmusError, type Problem } from "../support/errors.js";

export interface Mismatch extends Difference {
  /** `answer`, or the observer and its id. */
  where: string;
  /** Present where an old system gave the expected value: the mask that would cover it, if any. */
  mask?: string;
}

/** The system disagreed with the model or an invariant, crashed, or hung: red. */
export interface SystemFailure {
  kind: "divergence" | "crash" | "hang";
  mismatches: Mismatch[];
  /** The invariants that broke. */
  invariants: string[];
  /** What the last step, the observers that differ and those invariants cover. */
  criteria: string[];
  /** An earlier step whose answer let its new ids be paired in more than one way. */
  ambiguousStep?: number;
  /** Where steps overlapped: the order that the mismatches refer to, as a sentence. */
  order?: string;
  detail?: string;
  output?: string;
}

/** The twin could not judge: unknown. `reset` means that the state after one was not the initial model's. */
export interface TwinFailure {
  kind: "mistake" | "reset" | "oracle";
  problems: Problem[];
}

/** The old system of a live twin crashed or hung. */
export class OracleFailure extends LackmusError {}

export type SequenceFailure = SystemFailure | TwinFailure;

export function isSystemFailure(failure: SequenceFailure | undefined): failure is SystemFailure {
  return failure !== undefined && "mismatches" in failure;
}
