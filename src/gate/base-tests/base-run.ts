// Runs the tests checks in a copy of the base.

import { checksOf, type Project } from "../../config/project.js";
import type { CheckResult } from "../../core/results/evidence.js";
import { type Layer, whole } from "../../guard/stage.js";
import { testsWithNeeds } from "../in-turn.js";
import { type CopyOptions, type Grounds, inCopy } from "../site.js";

/** With `layers` on top of the base. */
export async function testsAtBase(
  grounds: Grounds,
  layers: Layer[] = [],
  { project = grounds.guard.project, ...options }: CopyOptions & { project?: Project } = {},
): Promise<CheckResult[]> {
  const checks = checksOf(project);
  if (!checks.some(([, { kind }]) => kind === "tests")) return [];
  const site = inCopy(grounds, [whole(grounds.guard.base.tree), ...layers], options);
  const results = await testsWithNeeds(site, checks);
  site.remove();
  return results;
}
