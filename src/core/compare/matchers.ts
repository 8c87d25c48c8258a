// The matchers that a model can use. Each loosens a comparison that is otherwise exact.

import { types } from "node:util";
import { messageOf, mistake } from "../../support/errors.js";
import { isRecord } from "../../support/objects.js";
import { escapeRegExp } from "../../support/text.js";
import { copy } from "../values/copy.js";
import { isError } from "../values/instances.js";
import { type Matcher, ruleOf, type Thrown } from "../values/markers.js";
import { splitAtIds } from "../values/model-ids.js";
import type { IdTable } from "./id-table.js";
import { matcher, type Visit, type Walk } from "./walk.js";

type ErrorTest = (error: unknown) => boolean;

export type ErrorPattern =
  ErrorTest | string | RegExp | Record<string, unknown> | (abstract new (...args: never[]) => unknown);

/** Any value that is present. A throw is not a value. */
export function anything(): Matcher {
  return matcher({ kind: "anything", args: [], match: (walk, { actual }) => walk.accept(actual) });
}

// Written without the call, it can only mean the same.
Object.assign(anything, anything());

/** An object or Map with at least these fields. Nested objects stay exact unless they are `partial` too. */
export function partial(fields: object): Matcher {
  if (!isRecord(fields) || types.isSet(fields) || ruleOf(fields))
    throw badArgument("partial", fields, "an object or a Map");
  return matcher({
    kind: "partial",
    args: [fields],
    match: (walk, { actual, leniency }) => walk.visit(fields, actual, { ...leniency, extraFields: true }),
  });
}

/** A string that the RegExp finds a match in, or any value for which the test is true. Both see the system's ids. */
// biome-ignore lint/suspicious/noExplicitAny: an answer has no type here, and `unknown` would force a cast in each test
export function matching(pattern: RegExp | ((value: any) => boolean)): Matcher {
  if (!types.isRegExp(pattern) && typeof pattern !== "function")
    throw badArgument("matching", pattern, "a RegExp, or a function that returns true or false");
  const fits = (value: unknown, ids: IdTable): boolean =>
    typeof pattern === "function"
      ? passes(pattern, value)
      : typeof value === "string" && withRealIds(pattern, ids).test(value);
  return matcher({
    kind: "matching",
    args: [pattern],
    match: (walk, { expected, actual }) =>
      fits(actual, walk.ids) ? walk.acceptTested(actual) : walk.differ(expected, actual),
  });
}

/** A new one, so that no flag lets an earlier match bear on the next. */
function withRealIds({ source, flags }: RegExp, ids: IdTable): RegExp {
  const parts = splitAtIds(source).map((part) =>
    ids.has(part) ? escapeRegExp(String(ids.toReal(part))) : part,
  );
  return new RegExp(parts.join(""), flags);
}

function passes(test: (value: unknown) => unknown, value: unknown): boolean {
  let result: unknown;
  try {
    result = test(copy(value));
  } catch {
    // As `value.startsWith(…)` does for a number.
    return false;
  }
  if (result === true || !result) return result === true;
  if (types.isPromise(result)) result.catch(() => {});
  throw mistake(
    "The test in matching() returned neither true nor false.",
    "Return a boolean, and do not wait.",
  );
}

/** Any one of the alternatives, given one by one or as a single array. */
export function oneOf(...given: unknown[]): Matcher {
  const alternatives = given.length === 1 && Array.isArray(given[0]) ? [...given[0]] : given;
  if (alternatives.length === 0) throw badArgument("oneOf", alternatives, "at least one alternative");
  const match = (walk: Walk<unknown>, { expected, actual, leniency }: Visit): unknown => {
    const tried = alternatives.map((alternative) => {
      const fork = walk.fork();
      return { fork, seen: fork.visit(alternative, actual, leniency) };
    });
    const certain = tried.filter(({ fork }) => fork.differences.length === 0);
    const best =
      certain.find(({ fork }) => fork.proposals.length === 0) ??
      certain[0] ??
      tried.find(({ fork }) => fork.fits);
    if (!best) return walk.differ(expected, actual);
    walk.adopt(best.fork);
    return best.seen;
  };
  return matcher({ kind: "oneOf", args: alternatives, match, matchThrow: match });
}

/** An array of exactly these items, in any order. */
export function unordered(items: Iterable<unknown>): Matcher {
  if (typeof items !== "object" || !(Symbol.iterator in Object(items)))
    throw badArgument("unordered", items, "an array or another iterable");
  const [listed, list] = [[...items], Array.isArray(items) ? items : []];
  return matcher({
    kind: "unordered",
    args: [listed],
    match: (walk, { expected, actual }) =>
      Array.isArray(actual)
        ? walk.visitFieldsBeside(walk.visitInAnyOrder(listed, [...actual]), list, actual)
        : walk.differ(expected, actual),
  });
}

/** A throw or rejection: any, or one with this text, pattern, class or these fields, or that passes this test. */
export function throws(pattern?: ErrorPattern): Matcher {
  const expected = "a part of the message, a RegExp, an error class, a test, or an object of fields";
  if (!isRecord(pattern) && !["undefined", "string", "function"].includes(typeof pattern))
    throw badArgument("throws", pattern, expected);
  return matcher({
    kind: "throws",
    args: pattern === undefined ? [] : [pattern],
    matchThrow: (walk, { expected, actual }) =>
      walk.settle(errorFits(walk, pattern, (actual as Thrown).error), expected, actual),
  });
}

function errorFits(walk: Walk<unknown>, pattern: ErrorPattern | undefined, error: unknown): boolean {
  if (pattern === undefined) return true;
  // An arrow function has no prototype, so it is a test and not a class.
  if (typeof pattern === "function")
    return pattern.prototype ? error instanceof pattern : (pattern as ErrorTest)(error) === true;
  if (typeof pattern === "string") return messageOf(error).includes(String(walk.ids.toReal(pattern)));
  if (types.isRegExp(pattern)) return messageOf(error).search(pattern) >= 0;
  const fields = isError(pattern) ? { ...pattern, name: pattern.name, message: pattern.message } : pattern;
  const found = Object.fromEntries(Object.keys(fields).map((key) => [key, Object(error)[key]]));
  const fork = walk.fork();
  fork.visitAt("error", fields, found);
  if (fork.fits) walk.differences.push(...fork.differences);
  return fork.fits;
}

function badArgument(name: string, given: unknown, expected: string): Error {
  const message = `The argument of ${name}() is ${given === undefined ? "missing" : "not valid"}.`;
  return mistake(message, `Give ${expected}.`);
}
