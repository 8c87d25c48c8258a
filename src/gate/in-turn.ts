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

/**
 * Before each tests check, the commands that it needs run, or with `buildsFirst` all that stand before it.
 * They may end as they like: a test that is not run here would not be missed later.
 */
export async function testsWithCommands(
  site: Site,
  checks: NamedCheck[],
  buildsFirst: boolean,
): Promise<CheckResult[]> {
  const ordered = withNeeds(checks);
  const waiting = new Set<string>();
  const runWaiting = async (among: NamedCheck[]): Promise<void> => {
    for (const [name, check] of among) if (waiting.delete(name)) await site.run(name, check);
  };
  const results: CheckResult[] = [];
  for (const [name, check] of ordered) {
    if (check.kind === "command") waiting.add(name);
    if (check.kind !== "tests") continue;
    await runWaiting(buildsFirst ? ordered : withNeeds(ordered, [name]));
    let result = await site.run(name, check);
    // One of the other commands before it may be the build that it needs.
    if (result.verdict !== "green" && waiting.size > 0) {
      await runWaiting(ordered);
      result = await site.run(name, check);
    }
    results.push(result);
  }
  return results;
}
