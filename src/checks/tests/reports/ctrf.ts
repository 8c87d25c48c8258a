// Reads the Common Test Report Format (CTRF).

import { z } from "zod";
import { count } from "../../../support/text.js";
import { type JsonHandlers, lenient, shaped } from "./json-parts.js";
import {
  addCase,
  EXPECTED_TO_FAIL,
  FAILED_STATUS,
  firstLineOf,
  ownCopy,
  SharedLists,
  showsFailure,
  type TestCase,
  type TestReport,
} from "./report.js";
import { markersOfProperty, markersOfTag } from "./tags.js";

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
  readonly #lists = new SharedLists();
  #countedFailures: number | undefined;

  readonly parts: JsonHandlers = {
    "results.tests.*": (value) =>
      addCase(this.#report.cases, toCase(shaped(test, value, "a test in its CTRF"), this.#lists)),
    "results.summary.failed": (value) => {
      this.#countedFailures = Number(value) || 0;
    },
  };

  /** Nothing if the JSON was not CTRF. */
  finish(): TestReport | undefined {
    const [report, counted] = [this.#report, this.#countedFailures];
    if (counted === undefined && report.cases.length === 0) return undefined;
    const expected = report.cases.filter(({ message }) => message === EXPECTED_TO_FAIL).length;
    if (counted && counted > expected && !showsFailure(report))
      report.suiteErrors.push(`the summary: it counts ${count(counted, "failure")}, and shows none`);
    return report;
  }
}

function toCase(given: z.infer<typeof test>, lists: SharedLists): TestCase {
  const { name, suite = [], filePath, line, message, tags = [], labels = {}, flaky, retries } = given;
  const labelled = Object.entries(labels).flatMap(([label, values]) =>
    [values].flat().flatMap((value) => (typeof value === "string" ? markersOfProperty(label, value) : [])),
  );
  // This is how Playwright's reporter writes `test.fail`. Its summary counts that as a failure.
  const isExpectedToFail = given.status === "passed" && given.rawStatus === "failed";
  const outcome = isExpectedToFail ? "skipped" : outcomeOf(given);
  const cause = message && outcome !== "passed" ? firstLineOf(message) : undefined;
  return {
    name: ownCopy(name.trim()),
    suites: lists.of(suite),
    files: lists.of(filePath ? [filePath] : []),
    line,
    tags: lists.of([...tags.flatMap(markersOfTag), ...labelled]),
    outcome,
    message: isExpectedToFail ? EXPECTED_TO_FAIL : cause,
    retried: Boolean(flaky || retries),
  };
}

/** A reporter files under "other" what it has no word for, such as a timeout. */
function outcomeOf({ status, rawStatus = "" }: z.infer<typeof test>): TestCase["outcome"] {
  if (status === "passed" || status === "failed") return status;
  return status === "other" && FAILED_STATUS.test(rawStatus) ? "failed" : "skipped";
}
