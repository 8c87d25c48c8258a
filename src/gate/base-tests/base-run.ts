// Runs the tests checks in a copy of the base.

import { checksOf, type Project } from "../../config/project.js";
import type { CheckResult } from "../../core/results/check.js";
import { type Layer, whole } from "../../guard/project-copy.js";
import { type CopyOptions, type GuardContext, inCopy } from "../checkout.js";
import { testsWithNeeds } from "../in-turn.js";

/** With `layers` on top of the base. */
export async function testsAtBase(
  context: GuardContext,
  layers: Layer[] = [],
  { project = context.guard.project, ...options }: CopyOptions & { project?: Project } = {},
): Promise<CheckResult[]> {
  const checks = checksOf(project);
  if (!checks.some(([, { kind }]) => kind === "tests")) return [];
  const checkout = inCopy(context, [whole(context.guard.base.tree), ...layers], options);
  const results = await testsWithNeeds(checkout, checks);
  checkout.remove();
  return results;
}
