// What is compared, and what comes of it for each of the base's tests.

import type { TestFate } from "../../core/guard/base-tests.js";
import type { CheckResult } from "../../core/results/check.js";
import type { Problem } from "../../support/errors.js";
import type { GuardContext } from "../checkout.js";
import type { TestResult } from "./results.js";
import type { TreeSources } from "./sources.js";

/** The base's tests, as they were, on the new code. */
export interface OldRun {
  checks: CheckResult[];
  /** The test files that it ran, if not all. The others ran as at the base in the checks themselves. */
  scope?: Set<string>;
  /** What the canary found, and the files that were written to meanwhile. */
  tampering: Problem[];
}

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

/** What the base leads one to expect of the checks' results. */
export interface Baseline {
  /** Is read after the checks, which may add to it. */
  notes?: string[];
  /** `startedAt` is when the checks began, in ms since 1970. */
  applyTo(checks: CheckResult[], context: GuardContext, startedAt: number): Promise<CheckResult[]>;
}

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
