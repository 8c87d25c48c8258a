// What a check hands to the policy. It says what it saw, and has no verdict of its own.

import type { Problem } from "../../support/errors.js";
import type { CodeComparison } from "./components.js";
import type { Evidence } from "./evidence.js";
import type { Fault } from "./faults.js";
import type { Theorem } from "./proofs.js";
import type { RatchetResult } from "./ratchet.js";
import type { ReplayResult } from "./replay.js";
import type { ChangedExpectation, Tampering, TestRun } from "./tests.js";
import type { TwinResult } from "./twin.js";

export type Observed =
  | { kind: "nothing"; why: Fault }
  | { kind: "command"; exitCode: number | null }
  | ({ kind: "tests" } & TestRun)
  | { kind: "twin"; twins: Omit<TwinResult, "evidence">[]; ranAll: boolean }
  /** A holdout borrows rules that were written for other recordings, so its own need not meet each delta. */
  | { kind: "parity"; replay: ReplayResult; borrowsRules: boolean }
  | { kind: "lean"; errors: number; theorems: Theorem[] }
  /** `isNewFloor`: `lackmus ratchet --write` has just stored the figure. */
  | { kind: "ratchet"; ratchet: RatchetResult; isNewFloor?: boolean }
  | { kind: "components"; comparison: CodeComparison; readAll: boolean }
  /** The faults of each check that ran on the holdout. Nothing else may leave it. */
  | { kind: "holdout"; runs: Fault[][] };

/** All that the policy reads. */
export interface CheckFacts {
  observed: Observed;
  evidence: Evidence[];
  /** What was found beside the check's own result, such as a runner's signal. They can only make it worse. */
  objections?: Fault[];
  tampering?: Tampering[];
  /** Under guard: the names of the base's tests that no longer run. */
  lost?: string[];
  changedExpectations?: ChangedExpectation[];
}

/** With what is only shown. */
export interface CheckOutcome extends CheckFacts {
  /** One line. */
  summary: string;
  /** What is wrong with the check as a whole, and the fix. */
  problems?: Problem[];
  /** Text for a person: a command's last output, or a counterexample. */
  output?: string;
  /** Under guard: in how many test processes (for Jest, files) the canary failed, as it must. */
  canaries?: number;
}

export interface CheckResult extends CheckOutcome {
  name: string;
  kind: string;
  durationMs: number;
}

export function noResult(why: Fault, summary: string, more?: Partial<CheckOutcome>): CheckOutcome {
  return { summary, evidence: [], ...more, observed: { kind: "nothing", why } };
}

export function withObjection<Check extends CheckFacts>(check: Check, ...faults: Fault[]): Check {
  return { ...check, objections: [...(check.objections ?? []), ...faults] };
}

/** Nothing if the check is of another kind, or came to no result. */
export function observedAs<Kind extends Observed["kind"]>(
  kind: Kind,
  { observed }: CheckFacts,
): Extract<Observed, { kind: Kind }> | undefined {
  return observed.kind === kind ? (observed as Extract<Observed, { kind: Kind }>) : undefined;
}

export function twinsIn(checks: CheckFacts[]): Omit<TwinResult, "evidence">[] {
  return checks.flatMap((check) => observedAs("twin", check)?.twins ?? []);
}

export function theoremsIn(check: CheckFacts): Theorem[] {
  return observedAs("lean", check)?.theorems ?? [];
}

export function openReportsOf(check: CheckFacts): number | undefined {
  return observedAs("tests", check)?.openReports;
}
