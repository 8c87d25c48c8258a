// Runs checks in a private copy, one at a time, each after what it needs.

import { type NamedCheck, withNeeds } from "../config/needs.js";
import type { CheckResult } from "../verdict/evidence.js";
import { runScheduled } from "./schedule/scheduler.js";
import type { Site } from "./site.js";

export function inTurn({ project, run }: Site, checks: NamedCheck[]): Promise<CheckResult[]> {
  return runScheduled({ root: project.root, checks, run, jobs: 1 });
}

/** The commands that they need run for what they make. One that objects to the copy's tests hides none of them. */
export async function testsWithNeeds(site: Site, checks: NamedCheck[]): Promise<CheckResult[]> {
  const tests = checks.filter(([, { kind }]) => kind === "tests").map(([name]) => name);
  const results: CheckResult[] = [];
  for (const [name, check] of withNeeds(checks, tests)) {
    if (check.kind === "command") await site.run(name, check);
    if (check.kind === "tests") results.push(await site.run(name, check));
  }
  return results;
}
