// What can stand in the place of a value: nothing, a throw, or a matcher.

export const RULE = Symbol.for("lackmus.matcher");

/** Stands for a field or item that is not there, which is not the same as `undefined`. */
export const ABSENT = Symbol("absent");

export type Path = readonly unknown[];

/** A matcher as it is shown: `kind(…args)`. Its methods are those of compare/walk.ts. */
export interface MatcherRule {
  kind: string;
  args: unknown[];
}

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
  const isObject = typeof value === "function" || (typeof value === "object" && value !== null);
  return isObject && Object.hasOwn(value, RULE) ? (value as Matcher)[RULE] : undefined;
}
