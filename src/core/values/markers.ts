// What can stand in the place of a value: nothing, a throw, or a matcher.

export const RULE = Symbol.for("lackmus.matcher");

/** Stands for a field or item that is not there, which is not the same as `undefined`. */
export const ABSENT = Symbol("absent");

export type Path = readonly unknown[];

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
  return Object(value) === value ? (value as Partial<Matcher>)[RULE] : undefined;
}
