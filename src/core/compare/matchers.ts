// Matchers loosen a comparison that is otherwise exact. They are inert data; diff.ts interprets them.

import { types } from "node:util";
import { checkValue, expecting, isRecord, optional } from "../../support/options.js";

const RULE = Symbol.for("lackmus.matcher");

export type ErrorTest = (error: unknown) => boolean;

export type ErrorPattern =
  ErrorTest | string | RegExp | Record<string, unknown> | (abstract new (...args: never[]) => unknown);

export type MatcherRule =
  | { kind: "anything" }
  | { kind: "partial"; fields: object }
  | { kind: "oneOf"; alternatives: unknown[] }
  | { kind: "unordered"; items: unknown[]; list: object }
  | { kind: "throws"; pattern: ErrorPattern | undefined };

export interface Matcher {
  readonly [RULE]: MatcherRule;
}

/** Stands where the answer would, when the system threw instead. */
export class Thrown {
  readonly error: unknown;

  constructor(error: unknown) {
    this.error = error;
  }
}

export function ruleOf(value: unknown): MatcherRule | undefined {
  // Written without the call, it can only mean the same.
  if (value === anything) return { kind: "anything" };
  return typeof value === "object" && value !== null ? (value as Partial<Matcher>)[RULE] : undefined;
}

/** Any value that is present. A throw is not a value. */
export function anything(): Matcher {
  return { [RULE]: { kind: "anything" } };
}

/** An object or Map with at least these fields. Nested objects stay exact unless they are `partial` too. */
export function partial(fields: object): Matcher {
  const isKeyed = (value: unknown): boolean => isRecord(value) && !types.isSet(value) && !ruleOf(value);
  checkValue("The argument of partial()", fields, expecting("an object or a Map", isKeyed));
  return { [RULE]: { kind: "partial", fields } };
}

/** Any one of the alternatives, given one by one or as a single array. */
export function oneOf(...given: unknown[]): Matcher {
  const alternatives = given.length === 1 && Array.isArray(given[0]) ? [...given[0]] : given;
  checkValue(
    "The argument of oneOf()",
    alternatives,
    expecting("at least one alternative", () => alternatives.length > 0),
  );
  return { [RULE]: { kind: "oneOf", alternatives } };
}

/** An array of exactly these items, in any order. */
export function unordered(items: Iterable<unknown>): Matcher {
  const isIterable = (value: unknown): boolean =>
    typeof value === "object" && Symbol.iterator in Object(value);
  checkValue("The argument of unordered()", items, expecting("an array or another iterable", isIterable));
  return { [RULE]: { kind: "unordered", items: [...items], list: Array.isArray(items) ? items : [] } };
}

/** A throw or rejection: any, or one with this text, pattern, class or these fields, or that passes this test. */
export function throws(pattern?: ErrorPattern): Matcher {
  const isPattern = (value: unknown): boolean =>
    isRecord(value) || ["string", "function"].includes(typeof value);
  const expected = "a part of the message, a RegExp, an error class, a test, or an object of fields";
  checkValue("The argument of throws()", pattern, optional(expecting(expected, isPattern)));
  return { [RULE]: { kind: "throws", pattern } };
}
