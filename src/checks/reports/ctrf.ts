// Reads the Common Test Report Format (CTRF).

import { z } from "zod";
import { count } from "../../support/text.js";
import { lenient, type Parts, shaped } from "./json-parts.js";
import {
  addCase,
  FAILED_STATUS,
  firstLineOf,
  showsFailure,
  type TestCase,
  type TestReport,
} from "./report.js";
import { addTags, markersOfProperty, markersOfTag } from "./tags.js";

const texts = z.union([z.array(z.string()), z.string().transform((text) => [text])]);

const test = z.object({
  name: z.string(),
  status: z.enum(["passed", "failed", "skipped", "pending", "other"]),
  rawStatus: lenient(z.string()),
  /** One text in early versions, and a list since. */
  suite: lenient(texts),
  filePath: lenient(z.string()),
  line: lenient(z.int()),
  message: lenient(z.string()),
  tags: lenient(texts),
  labels: lenient(z.record(z.string(), z.unknown())),
  flaky: lenient(z.boolean()),
  retries: lenient(z.number()),
});

export class CtrfReader {
  readonly #report: TestReport = { cases: [], suiteErrors: [] };
  #countedFailures: number | undefined;

  readonly parts: Parts = {
    "results.tests.*": (value) =>
      addCase(this.#report.cases, toCase(shaped(test, value, "a test in its CTRF"))),
    "results.summary.failed": (value) => {
      this.#countedFailures = Number(value) || 0;
    },
  };

  /** Nothing if the JSON was not CTRF. */
  finish(): TestReport | undefined {
    const [report, counted] = [this.#report, this.#countedFailures];
    if (counted === undefined && report.cases.length === 0) return undefined;
    if (counted && !showsFailure(report))
      report.suiteErrors.push(`the summary: it counts ${count(counted, "failure")}, and shows none`);
    return report;
  }
}

function toCase(given: z.infer<typeof test>): TestCase {
  const { name, suite = [], filePath, line, message, tags = [], labels = {}, flaky, retries } = given;
  const testCase: TestCase = { name: name.trim(), suites: suite.slice(), outcome: outcomeOf(given) };
  if (filePath) Object.assign(testCase, { files: [filePath], line });
  if (message && testCase.outcome !== "passed") testCase.message = firstLineOf(message);
  if (flaky || retries) testCase.retried = true;
  addTags(testCase, tags.flatMap(markersOfTag).slice());
  for (const [label, values] of Object.entries(labels))
    for (const value of [values].flat())
      if (typeof value === "string") addTags(testCase, markersOfProperty(label, value));
  return testCase;
}

/** A reporter files under "other" what it has no word for, such as a timeout. */
function outcomeOf({ status, rawStatus = "" }: z.infer<typeof test>): TestCase["outcome"] {
  if (status === "passed" || status === "failed") return status;
  return status === "other" && FAILED_STATUS.test(rawStatus) ? "failed" : "skipped";
}
