// Reads what `jest --json` writes. Unlike jest-junit's XML, it tells a todo from a test that passed.

import { z } from "zod";
import { oneLine, shorten } from "../../../support/text.js";
import { type JsonHandlers, lenient, shaped } from "./json-parts.js";
import {
  addCase,
  addDetail,
  EXPECTED_TO_FAIL,
  firstLineOf,
  showsFailure,
  type TestCase,
  type TestReport,
  UnreadableReport,
} from "./report.js";
import { addTags, markersOfTag } from "./tags.js";

const NO_SUITES: string[] = [];

const assertion = z.object({
  ancestorTitles: z.array(z.string()),
  title: z.string(),
  status: z.string(),
  failureMessages: z.array(z.string()).nullish(),
  failing: z.boolean().nullish(),
  invocations: z.number().nullish(),
  /** Vitest writes the same format, with these. */
  tags: lenient(z.array(z.string())),
});

const testFile = z.object({
  name: z.string(),
  status: z.string(),
  message: z.string(),
  assertionResults: z.array(z.unknown()),
});

export class JestReader {
  readonly #report: TestReport = { cases: [], suiteErrors: [] };
  #isJest = false;
  #admitsFailure = false;

  readonly parts: JsonHandlers = {
    "testResults.*": (value) => this.#addFile(shaped(testFile, value, "a test file in it")),
    numTotalTests: () => {
      this.#isJest = true;
    },
    numFailedTests: (value) => this.#admit(Number(value) > 0),
    numFailedTestSuites: (value) => this.#admit(Number(value) > 0),
    numRuntimeErrorTestSuites: (value) => this.#admit(Number(value) > 0),
    wasInterrupted: (value) => {
      if (value === true) throw new UnreadableReport("is cut off (the run was interrupted)");
    },
  };

  /** Nothing if the JSON was not Jest's. */
  finish(): TestReport | undefined {
    if (!this.#isJest) return undefined;
    if (this.#admitsFailure && !showsFailure(this.#report))
      this.#report.suiteErrors.push("the run: it counts a failure, and shows none");
    return this.#report;
  }

  #admit(hasFailed: boolean): void {
    this.#admitsFailure ||= hasFailed;
  }

  #addFile({ name, status, message, assertionResults }: z.infer<typeof testFile>): void {
    this.#isJest = true;
    const files = [name];
    const cases = assertionResults.map((test) => toCase(shaped(assertion, test, "a test in it"), files));
    for (const testCase of cases) addCase(this.#report.cases, testCase);
    if (status === "failed" && !cases.some(({ outcome }) => outcome === "failed"))
      this.#report.suiteErrors.push(`${name}: ${shorten(oneLine(message), 200)}`);
  }
}

function toCase(test: z.infer<typeof assertion>, files: string[]): TestCase {
  const name = [...test.ancestorTitles, test.title].join(" > ");
  const testCase: TestCase = { name, suites: NO_SUITES, files, ...resultOf(test) };
  addDetail(testCase, test.failureMessages?.[0]);
  addTags(testCase, test.tags?.flatMap(markersOfTag) ?? []);
  return testCase;
}

function resultOf({
  status,
  failureMessages,
  failing,
  invocations,
}: z.infer<typeof assertion>): Pick<TestCase, "outcome" | "message" | "retried"> {
  if (status === "failed")
    return { outcome: "failed", message: failureMessages?.[0] && firstLineOf(failureMessages[0]) };
  if (status !== "passed") return { outcome: "skipped" };
  if (failing) return { outcome: "skipped", message: EXPECTED_TO_FAIL };
  // Vitest keeps the messages of the tries that failed.
  return { outcome: "passed", retried: (invocations ?? 1) > 1 || Boolean(failureMessages?.length) };
}
