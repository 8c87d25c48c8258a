// The verdict of one check: green if, and only if, it has no fault.

import type { CheckFacts, CheckResult } from "../results/check.js";
import { type Fault, faultsWhere, verdictOfFaults } from "../results/faults.js";
import type { Verdict } from "../results/verdict.js";
import { faultsOfComponents } from "./components.js";
import { faultsOfHoldout } from "./holdout.js";
import { faultsOfProofs } from "./proofs.js";
import { faultsOfRatchet } from "./ratchet.js";
import { faultsOfReplay } from "./replay.js";
import { faultsOfTests } from "./tests.js";
import { faultsOfTwins } from "./twin.js";

export interface JudgedCheck extends CheckResult {
  verdict: Verdict;
}

export function judgeCheck(check: CheckResult): JudgedCheck {
  return { ...check, verdict: verdictOf(check) };
}

export function verdictOf(check: CheckFacts): Verdict {
  return verdictOfFaults(faultsOf(check));
}

export function isGreen(check: CheckFacts): boolean {
  return faultsOf(check).length === 0;
}

export function faultsOf(check: CheckFacts): Fault[] {
  const { evidence, objections = [], tampering = [], lost = [], changedExpectations = [] } = check;
  return [
    ...faultsOfItsKind(check),
    ...objections,
    ...faultsWhere({
      "evidence-failed": evidence.some(({ outcome }) => outcome === "failed"),
      tampered: tampering.length > 0,
      "tests-lost": lost.length > 0,
      "expectation-changed": changedExpectations.length > 0,
    }),
  ];
}

/** Whether it has no fault but these. A green check has none. */
export function hasOnlyFaults(check: CheckFacts, ...allowed: Fault[]): boolean {
  return faultsOf(check).every((fault) => allowed.includes(fault));
}

/** Runners differ in their exit code when they find no test. */
export function hasOnlyNoTests(check: CheckFacts): boolean {
  return faultsOf(check).includes("no-test-ran") && hasOnlyFaults(check, "no-test-ran", "command-failed");
}

function faultsOfItsKind({ observed, evidence }: CheckFacts): Fault[] {
  switch (observed.kind) {
    case "nothing":
      return [observed.why];
    case "command":
      return faultsWhere({ "command-failed": observed.exitCode !== 0 });
    case "tests":
      return faultsOfTests(observed, evidence);
    case "twin":
      return faultsOfTwins(observed.twins, observed.ranAll);
    case "parity":
      return faultsOfReplay(observed.replay, observed.borrowsRules);
    case "lean":
      return faultsOfProofs(observed.theorems, observed.errors);
    case "ratchet":
      return observed.isNewFloor ? [] : faultsOfRatchet(observed.ratchet.standing);
    case "components":
      return faultsOfComponents(observed.comparison, observed.readAll);
    case "holdout":
      return faultsOfHoldout(observed.runs);
  }
}
