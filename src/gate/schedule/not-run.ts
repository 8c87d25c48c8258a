// The results of checks that showed nothing. Each has a fault, so no run that has one is green.

import { verdictOf } from "../../core/policy/check.js";
import { type CheckResult, noResult, observedAs } from "../../core/results/check.js";
import type { Fault } from "../../core/results/faults.js";
import { quote } from "../../support/text.js";

type CheckName = Pick<CheckResult, "name" | "kind">;
type NotRunCause = "only" | "needs" | "fail-fast" | "alarm";

/** As the JSON names them. */
const CAUSES: Partial<Record<Fault, NotRunCause>> = {
  "left-out": "only",
  "needs-unmet": "needs",
  "stopped-by-fail-fast": "fail-fast",
  "stopped-by-alarm": "alarm",
};

export function leftOut(check: CheckName): CheckResult {
  return withoutResult(check, "left-out", "not run: --only leaves it out");
}

export function unmet(check: CheckName, needs: CheckResult[]): CheckResult {
  const states = needs.map(
    (need) => `${quote(need.name)}, which ${whyNotRun(need) ? "did not run" : `is ${verdictOf(need)}`}`,
  );
  return withoutResult(check, "needs-unmet", `not run: it needs ${states.join(", and ")}`);
}

export function stopped(check: CheckName, firstRed: string): CheckResult {
  return withoutResult(
    check,
    "stopped-by-fail-fast",
    `not run to its end: --fail-fast stopped at ${quote(firstRed)}`,
  );
}

export function afterAlarm(check: CheckName): CheckResult {
  return withoutResult(check, "stopped-by-alarm", "not run, after the alarm");
}

export function voided(check: CheckName): CheckResult {
  return withoutResult(check, "protected-set-changed", "the protected set changed while it ran");
}

export function whyNotRun(check: CheckResult): NotRunCause | undefined {
  const why = observedAs("nothing", check)?.why;
  return why && CAUSES[why];
}

/** Whether the result is the check's own, and none of the above. */
export function hasFindings(check: CheckResult): boolean {
  return !whyNotRun(check) && observedAs("nothing", check)?.why !== "protected-set-changed";
}

function withoutResult({ name, kind }: CheckName, why: Fault, summary: string): CheckResult {
  return { name, kind, ...noResult(why, summary), durationMs: 0 };
}
