// Each test of the base must pass on the new code as it was written, and must have a successor that asserts as much.
// Unless a person approves it, a lost test makes its check red, and a changed expectation `needs-person`.

import type { Evidence } from "../results/evidence.js";
import type { ChangedExpectation } from "../results/tests.js";

/** Absent where a run does not have the test. */
type TestInRun = Pick<Evidence, "outcome"> | undefined;
export type TestLoss = "gone" | "skipped" | "emptied";
export type TestFate = TestLoss | ChangedExpectation["fate"];

/** One of the base's tests. */
export interface BaseTestFacts {
  atBase: TestInRun;
  /** Of the base's version, on the new code. */
  onNewCode: TestInRun;
  /** Of its new version, by whatever name. */
  successor: TestInRun;
  isSkeleton: boolean;
  isEmptied: boolean;
  /** Neither it nor what it uses has changed, so its successor's run was one of the base's version. */
  hasRunUnchanged: boolean;
  hasLostAssertion(): boolean;
  /** Some new test file does not load. Its check is red already, and nothing shows which tests it has. */
  mayBeInUnloadedFile: boolean;
  /** No test file was added or edited. */
  areTestsOnlyDeleted: boolean;
}

/** Nothing if the test is kept, or never counted. */
export function fateOf(test: BaseTestFacts): TestFate | undefined {
  const { atBase, onNewCode, successor } = test;
  if (!hasRun(atBase) && !hasRun(onNewCode)) return undefined;
  if (test.isSkeleton && atBase?.outcome !== "passed" && onNewCode?.outcome !== "passed") return undefined;
  if (!hasRun(successor) && test.mayBeInUnloadedFile) return undefined;
  if (!hasRun(successor)) return successor ? "skipped" : "gone";
  // That is failed evidence already.
  if (successor?.outcome === "failed") return undefined;
  if (test.isEmptied) return "emptied";
  // Where tests were only deleted, the judged code has declared the one that passes in its place.
  if (onNewCode?.outcome === "failed") return test.areTestsOnlyDeleted ? "gone" : "fails";
  if (onNewCode?.outcome !== "passed" && !test.hasRunUnchanged) return "unrun";
  return test.hasLostAssertion() ? "weakened" : undefined;
}

export function hasRun(test: TestInRun): boolean {
  return test?.outcome === "passed" || test?.outcome === "failed";
}

export function isLoss(fate: TestFate): fate is TestLoss {
  return fate === "gone" || fate === "skipped" || fate === "emptied";
}

/**
 * Whether all of the base's tests run on the new code once more. Then a pass in either run counts. An unedited test
 * that failed there and passes in the working tree may be flaky, and a run of only some files may have lacked another.
 */
export function getsSecondRun(
  fate: TestFate | undefined,
  test: { isUnedited: boolean; hasKnownCause: boolean; wasRunPartial: boolean },
): boolean {
  return fate === "unrun" ? test.wasRunPartial || !test.hasKnownCause : fate === "fails" && test.isUnedited;
}

/** Where any file of a folder is a report, the judged code could add one. Then the base's own tests leave more. */
export function addsReport(reports: { atBase: number; onNewCode: number; now: number }): boolean {
  return Math.min(reports.onNewCode, reports.now) > reports.atBase;
}
