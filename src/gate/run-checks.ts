// The one way to run checks: the chosen ones and what they need, on the working tree or on a copy.

import type { CheckContext } from "../checks/context.js";
import { runCheck } from "../checks/run-check.js";
import type { NamedCheck } from "../config/needs.js";
import { checksOf, type Project } from "../config/project.js";
import type { CheckResult } from "../core/results/check.js";
import { withNeeds } from "./schedule/order.js";
import { runScheduled, type Schedule, type ScheduleOptions } from "./schedule/scheduler.js";

export interface CheckedTree extends Pick<Schedule, "run"> {
  project: Project;
}

export interface RunChecksOptions extends ScheduleOptions, Pick<Schedule, "isAlarmed" | "skips"> {
  /** In place of the project's. */
  checks?: NamedCheck[];
  /** Only these run, with their needs and the commands and suites that they wait for. Others have no result. */
  targets?: string[];
}

/** For a copy. Commands run there for what they make: a test that a red one kept from running would not be missed later. */
export const IN_TURN_DESPITE_FAILURES: RunChecksOptions = { jobs: 1, meetsNeeds: () => true };

/** The results are in the order of the config. */
export function runChecks({ project, run }: CheckedTree, options: RunChecksOptions): Promise<CheckResult[]> {
  const { checks = checksOf(project), jobs = project.config.jobs, targets } = options;
  const chosen = targets ? withNeeds(checks, targets, true) : checks;
  return runScheduled({ ...options, checks: chosen, jobs, run });
}

/** The results of the tests checks, which run after the commands that they need or wait for. */
export async function runTests(tree: CheckedTree): Promise<CheckResult[]> {
  const results = await runChecks(tree, {
    ...IN_TURN_DESPITE_FAILURES,
    targets: testsChecksOf(tree.project),
    skips: (_, { kind }) => kind !== "command" && kind !== "tests",
  });
  return results.filter(({ kind }) => kind === "tests");
}

export function testsChecksOf({ config }: Project): string[] {
  return Object.entries(config.checks).flatMap(([name, { kind }]) => (kind === "tests" ? name : []));
}

/** The working tree, taken on trust. */
export function unguarded(project: Project, context: Pick<CheckContext, "cwd" | "isId">): CheckedTree {
  return { project, run: (name, check, turn) => runCheck(project, name, check, { ...context, ...turn }) };
}
