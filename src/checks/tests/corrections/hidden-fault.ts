// What keeps a check from being green, though its report shows nothing wrong.

import type { Fault } from "../../../core/results/faults.js";
import type { Problem } from "../../../support/errors.js";

export interface HiddenFault {
  fault: Fault;
  /** A few words for the check's summary. */
  summary: string;
  problem: Problem;
}

export function earlyExit(problem: Problem): HiddenFault {
  return { fault: "tests-ended-early", summary: "tests were ended early", problem };
}
