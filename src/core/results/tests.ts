// What a run of tests came to.

import type { Problem } from "../../support/errors.js";
import type { UntiedMarker } from "./evidence.js";

export interface TestRun {
  counts: { passed: number; failed: number; skipped: number };
  /** Errors that belong to no test, such as a suite that did not load. */
  suiteErrors: number;
  exitCode: number | null;
  /** False if a report is missing, stale, cut off or unreadable. */
  areReportsWhole: boolean;
  /** How many reports were read, if they are the files of a folder or glob, to which any process could add one. */
  openReports?: number;
  /** The markers in source files that count for nothing. */
  untiedMarkers?: UntiedMarker[];
}

/** The code under test interfered with assertions, the runner or its report. */
export interface Tampering {
  problem: Problem;
  /** It replaced a function of the runner, which a helper that a person has read may do. */
  isReplacement?: boolean;
}

export interface ChangedExpectation {
  /** The test's name at the base, and its file then, relative to the project. */
  name: string;
  file?: string;
  /** Its old version `fails` on the new code, or could not be run there (`unrun`), or it has lost an assertion. */
  fate: "fails" | "unrun" | "weakened";
  failure?: string;
  /** Where `after` stands, relative to the project. It may be a helper, a fixture or a snapshot. */
  changedIn?: { file: string; line: number };
  before: string;
  after: string;
}
