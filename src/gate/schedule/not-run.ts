// The results of checks that did not run. Each is unknown, so the judge can find no run with one green.

import type { NamedCheck } from "../../config/needs.js";
import { quote } from "../../support/text.js";
import type { CheckResult } from "../../verdict/evidence.js";

type Cause = "only" | "needs" | "fail-fast" | "alarm";

export function notRun([name, { kind }]: NamedCheck, cause: Cause, summary: string): CheckResult {
  const counts = kind === "tests" && { passed: 0, failed: 0, skipped: 0 };
  const facts = { ...counts, notRun: cause };
  return { name, kind, verdict: "unknown", summary, evidence: [], facts, durationMs: 0 };
}

export function leftOut(entry: NamedCheck): CheckResult {
  return notRun(entry, "only", "not run: --only leaves it out");
}

export function unmet(entry: NamedCheck, needs: CheckResult[]): CheckResult {
  const states = needs.map(
    (need) => `${quote(need.name)}, which ${whyNotRun(need) ? "did not run" : `is ${need.verdict}`}`,
  );
  return notRun(entry, "needs", `not run: it needs ${states.join(", and ")}`);
}

export function whyNotRun({ facts }: CheckResult): Cause | undefined {
  return facts?.notRun as Cause | undefined;
}
