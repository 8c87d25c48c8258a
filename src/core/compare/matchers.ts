// Matchers loosen a comparison that is otherwise exact. They are inert data; diff.ts interprets them.

import { types } from "node:util";
import { mistake } from "../../support/errors.js";
import { isRecord } from "../../support/objects.js";
import { type ErrorPattern, type Matcher, RULE, ruleOf } from "../values/markers.js";

/** Any value that is present. A throw is not a value. */
export function anything(): Matcher {
  return { [RULE]: { kind: "anything" } };
}

/** An object or Map with at least these fields. Nested objects stay exact unless they are `partial` too. */
export function partial(fields: object): Matcher {
  if (!isRecord(fields) || types.isSet(fields) || ruleOf(fields))
    throw badArgument("partial", fields, "an object or a Map");
  return { [RULE]: { kind: "partial", fields } };
}

/** Any one of the alternatives, given one by one or as a single array. */
export function oneOf(...given: unknown[]): Matcher {
  const alternatives = given.length === 1 && Array.isArray(given[0]) ? [...given[0]] : given;
  if (alternatives.length === 0) throw badArgument("oneOf", alternatives, "at least one alternative");
  return { [RULE]: { kind: "oneOf", alternatives } };
}

/** An array of exactly these items, in any order. */
export function unordered(items: Iterable<unknown>): Matcher {
  if (typeof items !== "object" || !(Symbol.iterator in Object(items)))
    throw badArgument("unordered", items, "an array or another iterable");
  return { [RULE]: { kind: "unordered", items: [...items], list: Array.isArray(items) ? items : [] } };
}

/** A throw or rejection: any, or one with this text, pattern, class or these fields, or that passes this test. */
export function throws(pattern?: ErrorPattern): Matcher {
  const expected = "a part of the message, a RegExp, an error class, a test, or an object of fields";
  if (!isRecord(pattern) && !["undefined", "string", "function"].includes(typeof pattern))
    throw badArgument("throws", pattern, expected);
  return { [RULE]: { kind: "throws", pattern } };
}

function badArgument(matcher: string, given: unknown, expected: string): Error {
  const message = `The argument of ${matcher}() is ${given === undefined ? "missing" : "not valid"}.`;
  return mistake(message, `Give ${expected}.`);
}

// Written without the call, it can only mean the same.
Object.assign(anything, anything());
