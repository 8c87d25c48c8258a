// When sabotage is made, for which criteria, and what counts as noticing it.

import { expect, test } from "vitest";
import { isDoubted, isSabotageDue, mustRepeat, reactionOf } from "../../../src/core/guard/noticing.js";
import { OBSERVED } from "../observed.js";

test.each([
  ["green", { required: true }, true],
  ["needs-person", { required: true, cause: "run-not-green" }, true],
  ["green", { required: true, cause: "reworded" }, true],
  ["green", { required: false, cause: "no-evidence" }, true],
  ["green", { required: true, cause: "no-evidence" }, false],
  ["red", { required: true }, false],
  ["unknown", { required: true }, false],
])("with a check that is %s and the node %j, sabotage is due: %s", (verdict, node, expected) => {
  const checks = ["green", verdict].map((each) => ({ observed: OBSERVED[each], evidence: [] }));
  expect(isSabotageDue(checks, [{ required: true }, node])).toBe(expected);
});

const [NEW, OLD, TWIN] = [{ isTest: true }, { isTest: true, isUnchanged: true }, { isTest: false }];

test.each([
  [[NEW], false, true],
  [[NEW, OLD], false, false],
  [[NEW, OLD], true, true],
  [[NEW, TWIN], true, false],
  [[], true, false],
])("the evidence %j, with old tests doubted %s, is doubted: %s", (passed, doubtsOld, expected) => {
  expect(isDoubted(passed, doubtsOld)).toBe(expected);
});

test.each([
  [{}, "noticed"],
  [{ tookEffect: false }, "untouched"],
  [{ passed: true }, "unnoticed"],
  [{ codeThrew: true }, "spoiled"],
  [{ failedByAssertion: false }, "spoiled"],
  [{ failAnyway: async () => true }, "spoiled"],
])("a failed assertion with %j is %s", async (more, expected) => {
  const run = { tookEffect: true, failedByAssertion: true, failAnyway: async () => false };
  expect(await reactionOf({ ...run, ...more })).toBe(expected);
});

test("only a late notice must repeat", () => {
  expect([mustRepeat("noticed", 1), mustRepeat("noticed", 2), mustRepeat("spoiled", 2)]).toEqual([
    false,
    true,
    false,
  ]);
});
