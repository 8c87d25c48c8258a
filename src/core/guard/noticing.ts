// Which criteria are put to sabotage, and when a test has noticed one.

import type { MeasuredNode } from "../judge/judge.js";
import { hasOnlyFaults } from "../policy/check.js";
import type { CheckFacts } from "../results/check.js";

/** Sabotage comes last. It is left out only where the verdict could not be green, even with a person's approval. */
export function isSabotageDue(
  checks: CheckFacts[],
  nodes: Pick<MeasuredNode, "required" | "cause">[],
): boolean {
  return (
    checks.every((check) => hasOnlyFaults(check, "expectation-changed")) &&
    nodes.every(
      ({ required, cause }) => !required || !cause || cause === "run-not-green" || cause === "reworded",
    )
  );
}

/** A criterion is doubted if it rests on tests alone, and none of them is as at the base, with this marker. */
export function isDoubted(passed: { isTest: boolean; isUnchanged: boolean }[], doubtsOld: boolean): boolean {
  return (
    passed.length > 0 && passed.every(({ isTest, isUnchanged }) => isTest && (doubtsOld || !isUnchanged))
  );
}

/** `spoiled`: the test failed as a bare call would have too. `untouched`: the sabotage changed nothing. */
export type Reaction = "noticed" | "unnoticed" | "spoiled" | "untouched";

/** A run under sabotage, of tests that passed in the control, where none was switched on. */
export interface SabotagedTests {
  tookEffect: boolean;
  passed: boolean;
  /** The code threw an error to the tests which the control does not explain. */
  codeThrew: boolean;
  /** One of them failed by a check of its own, and not by a crash, a hang or a hook. */
  failedByAssertion: boolean;
  /** Whether they fail by now without sabotage, as a test does that passes only once in a folder. */
  failAnyway(): Promise<boolean>;
}

export async function reactionOf(tests: SabotagedTests): Promise<Reaction> {
  if (!tests.tookEffect) return "untouched";
  if (tests.passed) return "unnoticed";
  return tests.codeThrew || !tests.failedByAssertion || (await tests.failAnyway()) ? "spoiled" : "noticed";
}

/** Given enough runs, a test that fails at random would seem to notice one. So a late failure must repeat. */
export function mustRepeat(reaction: Reaction, unnoticedBefore: number): boolean {
  return reaction === "noticed" && unnoticedBefore >= 2;
}
