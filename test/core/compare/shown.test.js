import { expect, test } from "vitest";
import { partial, throws } from "../../../src/core/compare/matchers.js";
import { show } from "../../../src/core/values/show.js";

test("a matcher is shown as it was written", () => {
  const matchers = [partial({ a: 1 }), throws(), throws("no")];
  expect(matchers.map((each) => show(each))).toEqual(["partial({ a: 1 })", "throws()", 'throws("no")']);
});
