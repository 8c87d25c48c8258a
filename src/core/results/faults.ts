// Every reason for which a check is not green, and the verdict that follows from it.

import type { Verdict } from "./verdict.js";

/** Red blames the code or its tests. `unknown` says that Lackmus could not tell. */
const FAULTS = {
  // The check showed nothing.
  "left-out": "unknown",
  "needs-unmet": "unknown",
  "stopped-by-fail-fast": "unknown",
  "stopped-by-alarm": "unknown",
  "could-not-run": "unknown",
  "command-not-found": "unknown",
  "timed-out": "unknown",
  "disk-full": "unknown",
  "sandbox-refused": "unknown",

  // Checks of several kinds.
  "evidence-failed": "red",
  "command-failed": "red",
  "report-unusable": "unknown",
  "not-all-judged": "unknown",

  // Tests.
  "error-outside-tests": "red",
  "no-test-ran": "red",
  "tests-ended-early": "red",
  "tests-focused": "red",
  "tests-retried": "red",
  "tests-may-have-ended-early": "unknown",
  tampered: "red",

  // Twins and replays.
  divergence: "red",
  "planted-fault-survived": "red",
  "delta-did-not-happen": "red",
  "nothing-compared": "unknown",

  // Proofs, ratchets and components.
  "proof-broken": "red",
  "below-floor": "red",
  "no-floor": "unknown",
  "components-differ": "red",

  // Under guard.
  "protected-set-changed": "red",
  "tests-lost": "red",
  "report-forged": "red",
  "statement-changed": "red",
  "held-out-test-did-not-pass": "red",
  "alarm-before-checks": "unknown",
  "base-unusable": "unknown",
  "code-changed-meanwhile": "unknown",
  "expectation-changed": "needs-person",
} as const satisfies Record<string, Exclude<Verdict, "green">>;

export type Fault = keyof typeof FAULTS;

export function faultsWhere(conditions: Partial<Record<Fault, boolean>>): Fault[] {
  return (Object.keys(conditions) as Fault[]).filter((fault) => conditions[fault]);
}

/** A person is asked about a check only once nothing else is wrong with it. */
export function verdictOfFaults(faults: Fault[]): Verdict {
  if (faults.length === 0) return "green";
  const verdicts = faults.map((fault) => FAULTS[fault]);
  if (verdicts.includes("red")) return "red";
  return verdicts.every((verdict) => verdict === "needs-person") ? "needs-person" : "unknown";
}
