// What became of one sequence, and of a failing one once it has been looked into.

import type { SystemFailure } from "../core/step/failure.js";
import type { SequenceState } from "../core/step/sequence-state.js";
import type { World } from "../core/step/world.js";
import { LackmusError, type Problem } from "../support/errors.js";
import type { StepLog } from "./conditions/step-log.js";
import type { PlannedStep } from "./draws.js";

export interface Trace extends Pick<SequenceState, "answers" | "expectations" | "spans" | "timeouts"> {
  /** If the sequence failed, it did so at the last step or group. */
  steps: PlannedStep[];
  /** The state before the failure, or at the end. */
  world?: World;
  failure?: SequenceFailure;
  /** Why it neither failed nor passed. */
  undecided?: Problem;
  /** The operation whose `real` read a part of the model that was in doubt, if that is why. */
  undecidedOperation?: string;
  /** By the index of the step, where the system is a service. */
  logs: (StepLog | undefined)[];
  requestsOfReadings: ReadonlyMap<string, number>;
  /** Present in a live twin. */
  oldAnswers?: unknown;
}

export interface Diagnosis {
  trace: Trace & { failure: SystemFailure };
  originalLength: number;
  reruns: number;
  /** It is `unfinished` while the failure is still being shrunk or confirmed. */
  shrinking: "finished" | "cut short" | "impossible" | "unfinished";
  /** It did not fail again each time that it was repeated. */
  flaky: boolean;
  /** It passes when the observers run only at the end. */
  observersMatter: boolean;
  /** Says which text some ids stand for, where the answers show that in their place. */
  legend?: string;
  /** The saved counterexample that it came from. */
  savedAs?: string;
}

/** The twin could not judge: unknown. `reset` means that the state after one was not the initial model's. */
interface TwinFailure {
  kind: "mistake" | "reset" | "oracle";
  problems: Problem[];
}

/** The old system of a live twin crashed or hung. */
export class OracleFailure extends LackmusError {}

export type SequenceFailure = SystemFailure | TwinFailure;

export function isSystemFailure(failure: SequenceFailure | undefined): failure is SystemFailure {
  return failure !== undefined && "mismatches" in failure;
}
