import { expect, test } from "vitest";
import { anything, partial, throws } from "../../../src/core/compare/matchers.js";
import { ruleOf } from "../../../src/core/values/markers.js";

test.each([
  ["partial", partial({ a: 1 }), [{ a: 1 }]],
  ["throws", throws(), []],
  ["throws", throws("gone"), ["gone"]],
  ["anything", anything(), []],
])("%s() keeps its name and arguments, by which it is shown and saved", (kind, matcher, args) => {
  expect(ruleOf(matcher)).toMatchObject({ kind, args });
});
