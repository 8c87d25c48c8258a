// When a loop stops, and when it is green.

import { expect, test } from "vitest";
import { countsWithoutSabotage, outcomeOfLoop, stopAfterAttempt } from "../../../src/core/guard/loop.js";

const gate = (verdict, more) => ({ verdict, checks: [{}], nodes: [], ...more });
const unproven = (isOurLimit, more) => ({
  required: true,
  cause: "not-proven",
  sabotage: { isOurLimit },
  ...more,
});
const withNodes = (...nodes) => gate("needs-person", { nodes });

test.each([
  [{}, gate("green"), "green"],
  [{}, gate("red"), undefined],
  [{ isRestored: false }, gate("green"), "alarm"],
  [{ hasReadHoldout: true, asksForPackage: true }, gate("green"), "alarm"],
  [{ asksForPackage: true, asksForPerson: true }, gate("green"), "dependency"],
  [{ asksForPerson: true }, gate("green"), "asked"],
  [{ hasAgentFailed: true }, gate("green"), "green"],
  [{ hasAgentFailed: true }, gate("red"), "agent-failed"],
  [
    { hasAgentFailed: true },
    gate("red", { checks: [{}, { changedExpectations: [{}] }] }),
    "changed-expectation",
  ],
  [
    {},
    withNodes(unproven(true), unproven(false, { required: false }), unproven(false, { cause: "failed" })),
    "not-proven",
  ],
  [{}, withNodes(unproven(true), unproven(false)), undefined],
])("after an attempt with %j and the gate %j, the loop stops as %s", (attempt, judgement, expected) => {
  expect(stopAfterAttempt({ isRestored: true, ...attempt }, judgement)).toBe(expected);
});

test.each([
  ["green", "green", "green"],
  ["green", "red", "red"],
  ...["asked", "alarm", "not-proven", "changed-expectation", "dependency"].map((stop) => [
    stop,
    "green",
    "needs-person",
  ]),
  ["agent-failed", "red", "unknown"],
  ["agent-failed", "needs-person", "needs-person"],
  ["max-time", "green", "red"],
  ["stall", "unknown", "unknown"],
])("a loop that stops as %s, with a gate that is %s, is %s", (stop, ofGate, verdict) => {
  expect(outcomeOfLoop(stop, ofGate, false)).toEqual({ stop, verdict });
});

test("a green without what a person may have written is theirs to accept", () => {
  expect(outcomeOfLoop("green", "green", true)).toEqual({ stop: "alarm", verdict: "needs-person" });
  expect(outcomeOfLoop("stall", "red", true)).toEqual({ stop: "stall", verdict: "red" });
});

test.each([
  [{}, { concernsCode: false }, false],
  [{}, { isOurLimit: true }, true],
  [{ isAgentsWork: true }, { isOurLimit: true }, false],
  [{ areParsed: false }, {}, true],
  [{ failedAtStart: true }, { concernsCode: false }, true],
  [{ failedAtStart: true }, {}, false],
])("tests with %j and %j count without sabotage: %s", (tests, sabotage, expected) => {
  const given = { isAgentsWork: false, areParsed: true, failedAtStart: false, ...tests };
  expect(countsWithoutSabotage(given, { isOurLimit: false, concernsCode: true, ...sabotage })).toBe(expected);
});
