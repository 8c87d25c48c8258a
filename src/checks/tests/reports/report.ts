// What every test report is read into.

import type { ReportedName } from "../../../core/results/evidence.js";
import { shorten, withoutMiddle } from "../../../support/text.js";

const MAX_MESSAGE_LENGTH = 500;
const MAX_DETAIL_LENGTH = 4000;
const MAX_SUITE_NAME_LENGTH = 10_000;

export const MAX_CASES = 1_000_000;
export const MAX_REPORT_DEPTH = 200;
export const FAILED_STATUS =
  /^(fail(ed|ure)?|error(ed)?|broken|aborted|cancell?ed|interrupted|timed?[-_ ]?out)$/i;
/** How the clause begins for a sound file that is about something else, such as coverage. */
export const NO_TEST_REPORT = "is no test report";
export const EXPECTED_TO_FAIL = "It is marked as expected to fail. Fix the code, and take the mark off.";

/** Cases may share their arrays: replace one, and never change it. */
export interface TestCase extends ReportedName {
  line?: number;
  /** Further texts that hold markers, from its properties and tags. */
  tags?: string[];
  outcome: "passed" | "failed" | "skipped";
  /** Why it failed, or why it counts as skipped though the report does not say so. */
  message?: string;
  /** All that the report says of its failure, where that is more than the message. */
  detail?: string;
  /** It failed first. If it passed on a retry, it is counted as passed, and is evidence of a failure. */
  retried?: boolean;
  /** It stands for a file that reported no test: node:test writes one if a file exits early, or holds none. */
  isPlaceholder?: boolean;
  /** In TAP it is evidence, but only the point that sums it up is counted. */
  isSubtest?: boolean;
}

export interface TestReport {
  cases: TestCase[];
  /** Errors that belong to no case, such as a suite that did not load. */
  suiteErrors: string[];
  /** Why these may not be all of the cases. */
  gap?: Unreadable;
}

/** Why a report cannot be read, as a clause such as "is cut off". Details follow in parentheses. */
export type Unreadable = string;

/** Stops a reader from inside a parser's handler. Its message is an `Unreadable`. */
export class UnreadableReport extends Error {}

export function addCase(cases: TestCase[], testCase: TestCase): void {
  if (cases.push(testCase) > MAX_CASES)
    throw new UnreadableReport("has too many cases (the limit is 1,000,000)");
}

export function limitDepth(depth: number): void {
  if (depth > MAX_REPORT_DEPTH) throw new UnreadableReport(`nests deeper than ${MAX_REPORT_DEPTH} levels`);
}

/** Each case repeats it, so a small file could take minutes and gigabytes. */
export function limitSuiteName(name: string): void {
  if (name.length > MAX_SUITE_NAME_LENGTH)
    throw new UnreadableReport("has a suite with too long a name (the limit is 10,000 characters)");
}

export function showsFailure({ cases, suiteErrors }: TestReport): boolean {
  return suiteErrors.length > 0 || cases.some(({ outcome }) => outcome === "failed");
}

/** A copy. A parser's string is a view that would keep a whole piece of the file in memory. */
export function ownCopy(text: string): string {
  return Buffer.from(text).toString();
}

export function briefly(message: string): string {
  return ownCopy(shorten(message, MAX_MESSAGE_LENGTH));
}

export function firstLineOf(message: string): string {
  return briefly(message.trimStart().split(/\r?\n/, 1)[0] ?? "");
}

export function addDetail(testCase: TestCase, text: string | undefined): void {
  const whole = text?.trim() ?? "";
  if (testCase.outcome !== "failed" || whole === "" || whole === testCase.message) return;
  testCase.detail ??= ownCopy(withoutMiddle(whole, MAX_DETAIL_LENGTH));
}

/** A name with a marker in it is a test's, whatever it ends with. */
export function isFileName(name: string): boolean {
  return /\.[cm]?[jt]s$/.test(name) && !/(^|\s)\[|\]\s|\[spot:/.test(name);
}

export function countAsSkipped(cases: TestCase[], message: string): void {
  for (const testCase of cases)
    if (testCase.outcome === "passed") Object.assign(testCase, { outcome: "skipped", message });
}

/** The cases of a large report repeat a few lists of suites, files and markers. This keeps each list once. */
export class SharedLists {
  readonly #known = new Map<string, string[]>();

  of(texts: string[]): string[] {
    const key = JSON.stringify(texts);
    const list = this.#known.get(key) ?? texts.map(ownCopy);
    this.#known.set(key, list);
    return list;
  }
}
