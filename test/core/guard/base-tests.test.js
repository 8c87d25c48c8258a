// What becomes of a test of the base.

import { expect, test } from "vitest";
import { addsReport, fateOf, getsSecondRun, isLoss } from "../../../src/core/guard/base-tests.js";

const LOST_ASSERTION = { hasLostAssertion: () => true };

test.each([
  ["passed passed passed", {}, undefined],
  ["failed passed passed", {}, undefined],
  ["skipped - -", {}, undefined],
  ["passed passed -", {}, "gone"],
  ["failed - -", {}, "gone"],
  ["- passed -", {}, "gone"],
  ["failed failed -", { isSkeleton: true }, undefined],
  ["- failed -", { isSkeleton: true }, undefined],
  ["failed - -", { isSkeleton: true }, undefined],
  ["passed failed -", { isSkeleton: true }, "gone"],
  ["failed passed -", { isSkeleton: true }, "gone"],
  ["passed passed -", { mayBeInUnloadedFile: true }, undefined],
  ["passed failed passed", { mayBeInUnloadedFile: true }, "fails"],
  ["passed passed skipped", {}, "skipped"],
  ["passed failed failed", {}, undefined],
  ["passed passed passed", { isEmptied: true }, "emptied"],
  ["passed failed passed", {}, "fails"],
  ["passed failed passed", { areTestsOnlyDeleted: true }, "gone"],
  ["passed - passed", {}, "unrun"],
  ["passed skipped passed", {}, "unrun"],
  ["passed - passed", { hasRunUnchanged: true }, undefined],
  ["passed passed passed", LOST_ASSERTION, "weakened"],
])("at the base, on the new code and now %s, with %j: %s", (outcomes, more, expected) => {
  const [atBase, onNewCode, successor] = outcomes
    .split(" ")
    .map((outcome) => (outcome === "-" ? undefined : { outcome }));
  expect(fateOf({ atBase, onNewCode, successor, hasLostAssertion: () => false, ...more })).toBe(expected);
});

test("a test that no longer runs is lost", () => {
  expect(["gone", "skipped", "emptied", "fails", "unrun", "weakened"].filter(isLoss)).toEqual([
    "gone",
    "skipped",
    "emptied",
  ]);
});

test.each([
  ["fails", { isUnedited: true }, true],
  ["fails", { isUnedited: false, wasRunPartial: true }, false],
  ["gone", { isUnedited: true }, false],
  ["unrun", { hasKnownCause: true, wasRunPartial: true }, true],
  ["unrun", { hasKnownCause: false, wasRunPartial: false }, true],
  ["unrun", { hasKnownCause: true, wasRunPartial: false, isUnedited: true }, false],
])("a test that %s, with %j, gets a second run: %s", (fate, facts, expected) => {
  expect(getsSecondRun(fate, facts)).toBe(expected);
});

test("the code adds a report if both the old and the new tests leave more", () => {
  const adds = ([onNewCode, now]) => addsReport({ atBase: 2, onNewCode, now });
  expect(
    [
      [3, 3],
      [2, 3],
      [3, 2],
    ].map(adds),
  ).toEqual([true, false, false]);
});
