// What is compared, and what comes of it for each of the base's tests.

import type { TestFinding } from "./findings.js";
import type { OldRun } from "./old-run.js";
import type { TestResult } from "./results.js";
import type { TreeSources } from "./sources.js";

export interface ComparedRuns {
  versions: [base: TreeSources, now: TreeSources];
  /** The base's tests on the base's code. */
  atBase: TestResult[];
  /** The base's tests on the new code. */
  old: OldRun;
  /** The new tests on the new code. */
  now: TestResult[];
  /** The test files, helpers and fixtures that have changed. */
  changed: string[];
  /** Some of those are no test files, and so may bear on any test. */
  hasChangedSupport: boolean;
}

export type TestFate = TestFinding["fate"];

/** One of the base's tests, in each run that has it. */
export interface BaseTest {
  /** The later of `atBase` and `onNewCode`. */
  result: TestResult;
  atBase?: TestResult;
  onNewCode?: TestResult;
  successor?: TestResult;
  /** Absent if all is well. */
  fate?: TestFate;
  /** Why it has not passed on the new code. */
  failure?: string;
}
