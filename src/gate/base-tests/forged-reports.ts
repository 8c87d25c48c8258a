// Where any file in a folder counts as a report, the judged code could add one, to stand in for a test
// that was never written. In any language that shows when the base's own tests leave more reports on the new code.

import { addsReport } from "../../core/guard/base-tests.js";
import { isGreen } from "../../core/policy/check.js";
import { type CheckResult, openReportsOf, withObjection } from "../../core/results/check.js";
import { isInSourceFolder } from "../../guard/protected/naming.js";
import type { Change } from "../../guard/trees/tree.js";
import { count } from "../../support/text.js";
import type { GuardContext } from "../checkout.js";
import type { OldTests } from "./old-run.js";
import type { OldRun } from "./runs.js";

export interface ReportCounts {
  /** By check, how many reports the base left, where it was green. */
  reportsAtBase: Map<string, number>;
  tests: OldTests;
  old: OldRun;
  code: Change[];
}

export async function withoutForgeries(
  check: CheckResult,
  { reportsAtBase, tests, old, code }: ReportCounts,
  { approvals }: GuardContext,
): Promise<CheckResult> {
  if (code.length === 0) return check;
  const before = reportsAtBase.get(check.name) ?? Infinity;
  const reportsIn = ({ checks }: OldRun): number =>
    openReportsOf(checks.find(({ name }) => name === check.name) ?? check) ?? 0;
  const showsMore = (run: OldRun): boolean =>
    addsReport({ atBase: before, onNewCode: reportsIn(run), now: openReportsOf(check) ?? 0 });
  if (!isGreen(check) || !showsMore(old)) return check;
  // These may be tests that go by a convention of their own, and bring their reports along.
  const unplaced = code.filter(({ change, path }) => change === "added" && !isInSourceFolder(path));
  if (unplaced.length > 0 && !showsMore(await tests.runAll(unplaced))) return check;
  if (approvals.ask({ kind: "check", name: check.name })) return check;
  const problem = {
    message: `The base's tests leave ${count(before, "report")} on the base's code, and ${reportsIn(old)} on the new code.`,
    fix: "Let only the runner write reports. If tests have come with the code, a person can approve that.",
  };
  return {
    ...withObjection(check, "report-forged"),
    summary: `the code adds a report; ${check.summary}`,
    problems: [problem],
  };
}
