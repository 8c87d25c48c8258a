// The parts of a twin, as far as the check of a step needs them.

import type { Place } from "../../support/errors.js";

export interface TwinParts {
  operations: OperationPart[];
  observers: Observer[];
  invariants: Invariant[];
}

interface Part {
  name: string;
  covers: readonly string[];
  declaredAt?: Place;
}

export interface OperationPart extends Part {
  /** Made by `onRestart`. It has no answer. */
  isRestart?: boolean;
}

export interface Observer extends Part {
  each?: string;
  eventually?: { timeoutMs: number };
  model?(model: unknown, id?: string): unknown;
  real(handle: unknown, ...idAndModel: unknown[]): unknown;
  /** False only if `real` certainly ignores the model. */
  takesModel: boolean;
}

export interface Invariant extends Part {
  /** Throws a LackmusError where it cannot tell. */
  holds(given: { before: object; after: object; step: object }): boolean;
}
