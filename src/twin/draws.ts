// A step is plain data. Beside it, its draws remember which arbitrary each argument came from.

import type { Arbitrary } from "fast-check";
import { copy } from "../compare/values.js";
import { mistake } from "../support/errors.js";
import { isRecord } from "../support/options.js";
import { quote } from "../support/text.js";
import type { Args, Operation } from "./definition.js";
import { isArbitrary, recognises, type Sample } from "./fast-check.js";

export interface Step {
  operation: string;
  /** Holds the model's ids. */
  args: unknown;
}

export interface PlannedStep extends Step {
  /** The ids that it made when it last ran. It makes the same again, so later steps can be kept as they are. */
  makes: string[];
  draws?: Draw[];
}

export interface Source {
  /** Absent where `args` is one arbitrary. */
  field?: string;
  arbitrary: Arbitrary<unknown>;
}

export interface Draw extends Source, Sample {
  seed: number;
  bias: number | undefined;
}

export function isArgs(value: unknown): value is Args {
  return isArbitrary(value) || (isRecord(value) && Object.values(value).every(isArbitrary));
}

export function sourcesOf({ name, args = {} }: Operation, model: unknown): Source[] {
  const given = typeof args === "function" ? args(copy(model)) : args;
  if (!isArgs(given)) {
    throw mistake(
      `"args" of ${quote(name)} did not return arbitraries.`,
      "Wrap a fixed value in fc.constant().",
    );
  }
  return isArbitrary(given)
    ? [{ arbitrary: given }]
    : Object.entries(given).map(([field, arbitrary]) => ({ field, arbitrary }));
}

export function planStep(operation: string, draws: Draw[], makes: string[] = []): PlannedStep {
  const [first] = draws;
  const args =
    first && first.field === undefined
      ? first.value
      : Object.fromEntries(draws.map(({ field, value }) => [field, value]));
  return { operation, args, makes, draws };
}

/** The draw with another value, if the user's arbitrary could have given that value. */
export function withValue(draw: Draw, value: unknown): Draw | undefined {
  return recognises(draw.arbitrary, value) ? { ...draw, value, context: undefined } : undefined;
}
