import { expect, test } from "vitest";
import { faultsOf } from "../../../src/core/policy/check.js";
import { compareFigures, raisesFloor, standingOf } from "../../../src/core/policy/ratchet.js";

const level = (figure, better = "higher", measures = "lines") => ({ figure, better, measures });

test.each([
  ["45/50", "90", 0],
  ["1/3", "33.333333333333333333", 1],
  ["2/3", "66.66666666666666667", -1],
  ["1e2", "100.0", 0],
  ["1.5E-3", "0.0015", 0],
  ["15e-1", "1.4", 1],
  ["-2", "-1", -1],
  ["9007199254740993", "9007199254740992", 1],
])("%s against %s is %i, with nothing rounded", (figure, floor, gain) => {
  expect(compareFigures(figure, floor, "higher")).toBe(gain);
  expect(compareFigures(floor, figure, "lower")).toBe(gain);
});

test.each([
  [level("91"), level("90"), 0, "improved", []],
  [level("90"), level("90"), 1, "held", []],
  [level("89.5"), level("90"), 0.5, "within-slack", []],
  [level("89.49"), level("45/50"), 0.5, "slipped", ["below-floor"]],
  [level("89.75"), level("90"), 0.25, "within-slack", []],
  [level("8.95"), level("9.05"), 0.1, "within-slack", []],
  [level("89.99"), level("90"), undefined, "slipped", ["below-floor"]],
  [level("3", "lower"), level("4", "lower"), 0, "improved", []],
  [level("5", "lower"), level("4", "lower"), 1, "within-slack", []],
  [level("91"), undefined, 0, "no-floor", ["no-floor"]],
  [level("91"), level("90", "lower"), 0, "other-floor", ["no-floor"]],
  [level("91"), level("90", "higher", "branches"), 0, "other-floor", ["no-floor"]],
])("%j against %j with a slack of %s is %s", (measured, floor, slack, standing, faults) => {
  expect(standingOf(measured, floor, slack)).toBe(standing);
  expect(faultsOf({ observed: { kind: "ratchet", ratchet: { standing } }, evidence: [] })).toEqual(faults);
  expect(raisesFloor(standing)).toBe(standing === "improved" || standing === "no-floor");
});

test("a figure that has just become the floor holds it", () => {
  const observed = { kind: "ratchet", ratchet: { standing: "no-floor" }, isNewFloor: true };
  expect(faultsOf({ observed, evidence: [] })).toEqual([]);
});
