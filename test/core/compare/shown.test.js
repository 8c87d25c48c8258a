import { expect, test } from "vitest";
import { partial, throws } from "../../../src/core/compare/matchers.js";
import { show } from "../../../src/core/values/show.js";

test.each([
  [partial({ a: 1 }), "partial({ a: 1 })"],
  [throws(), "throws()"],
  [throws("no"), 'throws("no")'],
])("a matcher is shown as it was written (case %#)", (matcher, text) => expect(show(matcher)).toBe(text));
