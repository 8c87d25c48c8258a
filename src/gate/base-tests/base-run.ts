// Runs the tests checks in a copy of the base.

import type { CheckResult } from "../../core/results/check.js";
import { type GuardContext, inCopy } from "../checkout.js";
import { runTests, testsChecksOf } from "../run-checks.js";

/** `tree` is the base's, or one that takes its place. */
export async function testsAtBase(
  context: GuardContext,
  tree = context.guard.base.tree,
  { project = context.guard.project, withBuild = false } = {},
): Promise<CheckResult[]> {
  if (testsChecksOf(project).length === 0) return [];
  const checkout = inCopy(context, tree, { withBuild });
  const results = await runTests({ ...checkout, project });
  checkout.remove();
  return results;
}
