// The words for what is wrong with an id.

import { expect, test } from "vitest";
import { match } from "../../src/core/compare/match.js";
import { describeMismatch } from "../../src/twin/describe.js";
import { A, B, bound, USER } from "../core/compare/tables.js";

test.each([
  [A, true, "an id is a string or a number"],
  [A, 8n, `${A} stands for 7`],
  [USER, "v", `${USER} stands for "u"`],
  [`/${A}`, "/8", 'with real ids, "/7" was expected'],
  [B, 7, `that is already the id of ${A}`],
])("%s against %s has the note: %s", (expected, actual, note) => {
  const [difference] = match(expected, actual, bound([A, USER], [7n, "u"])).differences;
  expect(describeMismatch({ ...difference, where: "answer" })).toContain(` (${note})`);
});
