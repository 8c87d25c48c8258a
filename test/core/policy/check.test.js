import { describe, expect, test } from "vitest";
import {
  faultsOf,
  hasOnlyFaults,
  hasOnlyNoTests,
  isGreen,
  judgeCheck,
  verdictOf,
} from "../../../src/core/policy/check.js";
import { faultsOfMixedRun } from "../../../src/core/policy/holdout.js";
import { outcomeOfTest } from "../../../src/core/policy/tests.js";
import {
  noResult,
  observedAs,
  openReportsOf,
  theoremsIn,
  twinsIn,
  withObjection,
} from "../../../src/core/results/check.js";
import { covers, outcomeFor } from "../../../src/core/results/evidence.js";
import { verdictOfFaults } from "../../../src/core/results/faults.js";
import { EXIT_CODES } from "../../../src/core/results/verdict.js";

const ended = (...outcomes) => outcomes.map((outcome) => ({ outcome }));
const check = (observed, ...outcomes) => ({ observed, evidence: ended(...outcomes) });
const tests = (more, ...outcomes) =>
  check({ kind: "tests", suiteErrors: 0, exitCode: 0, areReportsWhole: true, ...more }, ...outcomes);
const passing = tests({}, "passed");

function expectFaults(given, faults) {
  expect(faultsOf(given).sort()).toEqual(faults.toSorted());
  expect(isGreen(given)).toBe(faults.length === 0);
}

test.each([
  [
    "unknown",
    "left-out needs-unmet stopped-by-fail-fast stopped-by-alarm alarm-before-checks could-not-run command-not-found timed-out disk-full sandbox-refused",
  ],
  [
    "unknown",
    "report-unusable not-all-judged tests-may-have-ended-early nothing-compared no-floor base-unusable code-changed-meanwhile",
  ],
  [
    "red",
    "evidence-failed command-failed error-outside-tests no-test-ran tests-ended-early tests-focused tests-retried tampered",
  ],
  [
    "red",
    "divergence planted-fault-survived delta-did-not-happen proof-broken below-floor components-differ",
  ],
  ["red", "protected-set-changed tests-lost report-forged statement-changed held-out-test-did-not-pass"],
  ["needs-person", "expectation-changed"],
])("%s follows from each of: %s", (verdict, faults) => {
  for (const fault of faults.split(" ")) expect(verdictOf(noResult(fault, "")), fault).toBe(verdict);
});

test("within a check, red comes before unknown, and a person is asked last", () => {
  expect(verdictOfFaults(["expectation-changed", "timed-out", "tampered"])).toBe("red");
  expect(verdictOfFaults(["expectation-changed", "timed-out"])).toBe("unknown");
  expect(verdictOfFaults([])).toBe("green");
  expect(EXIT_CODES).toEqual({ green: 0, red: 1, unknown: 2, "needs-person": 3 });
});

test("a fault that the table lacks is never green", () => {
  expect(verdictOfFaults(["made-up"])).toBe("unknown");
});

test("a check cannot bring a verdict of its own", () => {
  expect(judgeCheck({ ...tests({}, "failed"), name: "unit", verdict: "green" })).toMatchObject({
    name: "unit",
    verdict: "red",
  });
});

test.each([
  [0, []],
  [1, ["command-failed"]],
  [null, ["command-failed"]],
])("a command that ends with %s has the faults %j", (exitCode, faults) => {
  expectFaults(check({ kind: "command", exitCode }), faults);
});

describe("a run of tests", () => {
  test.each([
    ["one passed and one skipped", tests({}, "passed", "skipped"), []],
    ["a failure", tests({}, "passed", "failed"), ["evidence-failed"]],
    ["only a failure", tests({}, "failed"), ["evidence-failed"]],
    ["no test", tests({}), ["no-test-ran"]],
    ["only skips", tests({}, "skipped"), ["no-test-ran"]],
    ["a suite that did not load", tests({ suiteErrors: 1 }), ["error-outside-tests"]],
    ["an exit code against the report", tests({ exitCode: 1 }, "passed"), ["command-failed"]],
    ["exit 0 without a report", tests({ areReportsWhole: false }), ["report-unusable"]],
    [
      "exit 1 without a report",
      tests({ areReportsWhole: false, exitCode: 1 }),
      ["command-failed", "report-unusable"],
    ],
    ["tampering", { ...passing, tampering: [{}] }, ["tampered"]],
    ["a lost test", { ...passing, lost: ["a"] }, ["tests-lost"]],
    ["a changed expectation", { ...passing, changedExpectations: [{}] }, ["expectation-changed"]],
    [
      "objections",
      withObjection(withObjection(passing, "tests-focused"), "report-forged"),
      ["tests-focused", "report-forged"],
    ],
  ])("with %s", (_, given, faults) => expectFaults(given, faults));

  test.each([
    ["passed", true, "failed"],
    ["passed", undefined, "passed"],
    ["skipped", true, "skipped"],
  ])("a test that %s, with retried %s, has %s", (outcome, retried, expected) => {
    expect(outcomeOfTest({ outcome, retried })).toBe(expected);
  });

  test("that only lacks tests is told from a broken one, whatever its exit code", () => {
    const runs = [
      tests({}),
      tests({ exitCode: 5 }),
      tests({ exitCode: 1 }, "passed"),
      { ...tests({}), lost: ["a"] },
    ];
    expect(runs.map(hasOnlyNoTests)).toEqual([true, true, false, false]);
    expect(runs.map((run) => hasOnlyFaults(run, "no-test-ran"))).toEqual([true, false, false, false]);
  });
});

describe("proofs", () => {
  const STANDARD = ["propext", "Quot.sound", "Classical.choice"];
  test.each([
    [0, [{ axioms: STANDARD }, { axioms: [] }], []],
    [1, [{ axioms: [] }], ["proof-broken"]],
    [0, [{ axioms: [] }, { axioms: [...STANDARD, "sorryAx"] }], ["proof-broken"]],
    [0, [{ axioms: [], fault: "The recheck failed." }], ["proof-broken"]],
    [0, [{}], ["proof-broken"]],
  ])("with %i errors and the theorems %j have the faults %j", (errors, theorems, faults) => {
    expectFaults(check({ kind: "lean", errors, theorems }), faults);
  });
});

test("components that could not all be read are not green", () => {
  const comparison = { components: [], orphans: [] };
  expectFaults(check({ kind: "components", comparison, readAll: true }), []);
  expectFaults(check({ kind: "components", comparison, readAll: false }), ["not-all-judged"]);
});

describe("the holdout", () => {
  test.each([
    [[], ["not-all-judged"]],
    [[[], []], []],
    [[[], ["divergence"]], ["divergence"]],
  ])("with the runs %j has the faults %j", (runs, faults) =>
    expectFaults(check({ kind: "holdout", runs }), faults),
  );

  test.each([
    [{}, []],
    [{ faults: ["command-failed"] }, ["command-failed"]],
    [{ faults: ["command-failed"], visibleFaults: ["evidence-failed"] }, []],
    [{ faults: ["command-failed"], visibleFaults: ["timed-out"] }, ["command-failed"]],
    [{ faults: ["timed-out"], visibleFaults: ["evidence-failed"] }, ["timed-out"]],
    [{ heldOutTests: ended("passed", "skipped") }, ["held-out-test-did-not-pass"]],
    [
      { faults: ["tampered"], visibleFaults: ["tampered"], heldOutTests: ended("failed") },
      ["held-out-test-did-not-pass"],
    ],
    [{ hasChangedProtectedSet: true }, ["protected-set-changed"]],
  ])("among the project's tests, %j has the faults %j", (more, faults) => {
    const run = {
      faults: [],
      visibleFaults: [],
      heldOutTests: ended("passed"),
      hasChangedProtectedSet: false,
    };
    expect(faultsOfMixedRun({ ...run, ...more })).toEqual(faults);
  });
});

test("what a check observed is found only under its own kind", () => {
  const none = noResult("timed-out", "timed out", { output: "…" });
  const [twin, lean] = [check({ kind: "twin", twins: ["t"] }), check({ kind: "lean", theorems: ["p"] })];
  expect(none).toEqual({
    observed: { kind: "nothing", why: "timed-out" },
    summary: "timed out",
    evidence: [],
    output: "…",
  });
  expect(observedAs("tests", none)).toBeUndefined();
  expect(twinsIn([twin, lean, none])).toEqual(["t"]);
  expect([lean, twin].map(theoremsIn)).toEqual([["p"], []]);
  expect([tests({ openReports: 2 }), none].map(openReportsOf)).toEqual([2, undefined]);
});

test("only a green twin or replay is evidence that passed", () => {
  expect(["green", "red", "unknown"].map(outcomeFor)).toEqual(["passed", "failed", "unreached"]);
});

test("evidence covers an id under any of its names", () => {
  const evidence = { claims: ["A"], mentions: ["B"] };
  expect([["X", "A"], ["B"], ["X"]].map((names) => covers(evidence, names))).toEqual([true, true, false]);
});
