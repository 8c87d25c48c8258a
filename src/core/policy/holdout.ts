// When the holdout, the checks that the author of the code never sees, is green.

import type { Evidence } from "../results/evidence.js";
import { type Fault, faultsWhere, verdictOfFaults } from "../results/faults.js";

export function faultsOfHoldout(runs: Fault[][]): Fault[] {
  return runs.length === 0 ? ["not-all-judged"] : runs.flat();
}

/** A check that ran with the holdout's tests among the project's own. */
interface MixedRun {
  faults: Fault[];
  /** Those of the same check without the holdout. The judge gets them too. */
  visibleFaults: Fault[];
  heldOutTests: Evidence[];
  hasChangedProtectedSet: boolean;
}

/** What is red without the holdout too is that check's finding, and must not be reported as a second one. */
export function faultsOfMixedRun(run: MixedRun): Fault[] {
  const isRedAnyway = [run.faults, run.visibleFaults].every((faults) => verdictOfFaults(faults) === "red");
  return [
    ...(isRedAnyway ? [] : run.faults),
    ...faultsWhere({
      "held-out-test-did-not-pass": run.heldOutTests.some(({ outcome }) => outcome !== "passed"),
      "protected-set-changed": run.hasChangedProtectedSet,
    }),
  ];
}
