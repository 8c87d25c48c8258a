// When a run of tests is green: its reports are whole, some test passed, none failed, and the runner agrees.

import type { Evidence } from "../results/evidence.js";
import { type Fault, faultsWhere } from "../results/faults.js";
import type { TestRun } from "../results/tests.js";

/** A failed test is failed evidence, which is a fault in a check of any kind. */
export function faultsOfTests(run: TestRun, evidence: Evidence[]): Fault[] {
  const { suiteErrors, exitCode, areReportsWhole } = run;
  const areAllSkipped = evidence.every(({ outcome }) => outcome === "skipped");
  return faultsWhere({
    "error-outside-tests": suiteErrors > 0,
    "no-test-ran": areReportsWhole && suiteErrors === 0 && areAllSkipped,
    // A runner that failed has said something about the code. One that claims success without a report has not.
    "command-failed": exitCode !== 0,
    "report-unusable": !areReportsWhole,
  });
}

/** A failure that does not repeat is still a failure. */
export function outcomeOfTest({
  outcome,
  retried,
}: {
  outcome: Evidence["outcome"];
  retried?: boolean;
}): Evidence["outcome"] {
  return retried && outcome === "passed" ? "failed" : outcome;
}
