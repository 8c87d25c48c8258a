// The results of checks that showed nothing. None is green, so the judge finds no run green that has one.

import type { CheckResult } from "../../core/results/evidence.js";
import { quote } from "../../support/text.js";

type Named = Pick<CheckResult, "name" | "kind">;
type Cause = "only" | "needs" | "fail-fast" | "alarm";

const VOIDED = "the protected set changed while it ran";

export function leftOut(check: Named): CheckResult {
  return notRun(check, "only", "not run: --only leaves it out");
}

export function unmet(check: Named, needs: CheckResult[]): CheckResult {
  const states = needs.map(
    (need) => `${quote(need.name)}, which ${whyNotRun(need) ? "did not run" : `is ${need.verdict}`}`,
  );
  return notRun(check, "needs", `not run: it needs ${states.join(", and ")}`);
}

export function stopped(check: Named, firstRed: string): CheckResult {
  return notRun(check, "fail-fast", `not run to its end: --fail-fast stopped at ${quote(firstRed)}`);
}

export function afterAlarm(check: Named): CheckResult {
  return notRun(check, "alarm", "not run, after the alarm");
}

export function voided(check: Named): CheckResult {
  return { ...check, verdict: "red", summary: VOIDED, evidence: [], durationMs: 0 };
}

export function whyNotRun({ facts }: CheckResult): Cause | undefined {
  return facts?.notRun as Cause | undefined;
}

/** Whether the result is the check's own, and none of the above. */
export function hasFindings(check: CheckResult): boolean {
  return !whyNotRun(check) && check.summary !== VOIDED;
}

function notRun(check: Named, cause: Cause, summary: string): CheckResult {
  const counts = check.kind === "tests" && { passed: 0, failed: 0, skipped: 0 };
  const facts = { ...counts, notRun: cause };
  return { ...check, verdict: "unknown", summary, evidence: [], facts, durationMs: 0 };
}
