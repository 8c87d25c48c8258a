// Reads TAP 13 and 14. A point sums up the subtests before it, and no point can hide a failure among them.

import { type FinalResults, Parser, type Result } from "tap-parser";
import { count } from "../../../support/text.js";
import { SCRIPT_FILE } from "./names.js";
import {
  addCase,
  briefly,
  countAsSkipped,
  EXPECTED_TO_FAIL,
  firstLineOf,
  isFileName,
  limitDepth,
  limitSuiteName,
  ownCopy,
  type TestCase,
  type TestReport,
} from "./report.js";
import { EXPECTED_FAILURE, TapLines } from "./tap-lines.js";

const NO_PLAN = 'is cut off (it has no plan, such as "1..5")';
const NO_SUITES: string[] = [];
/** What the parser passes over where it is out of place, as after the closing plan. */
const STRAY_FAILURE = /^[ \t]*(not ok\b(?!.*#\s*(todo|skip))|Bail out!).*/im;
const STRAY_RESULT = /^(ok \d|\d+\.\.\d+$)/m;

export async function readTap(pieces: AsyncIterable<string>): Promise<TestReport> {
  const report: TestReport = { cases: [], suiteErrors: [] };
  const parser = new Parser();
  follow(parser, report);
  parser.on("bailout", (reason: string) => report.suiteErrors.push(briefly(`Bail out! ${reason.trim()}`)));
  parser.on("extra", (text: string) => {
    const [failure] = STRAY_FAILURE.exec(text) ?? [];
    if (failure) report.suiteErrors.push(briefly(`outside the plan: ${failure.trim()}`));
    else if (STRAY_RESULT.test(text))
      report.gap ??=
        "is not valid TAP (it has a second plan, or results after its plan; give each run its own file)";
  });
  const lines = new TapLines((line) => parser.write(line));
  for await (const piece of pieces) lines.write(piece);
  lines.end();
  parser.end();
  return report;
}

/** Adds the points of one level to the report. */
function follow(parser: Parser, report: TestReport): void {
  const { cases } = report;
  /** Where the subtests begin that wait for their point. */
  let firstSubtest: number | undefined;
  parser.on("child", (child: Parser) => {
    limitDepth(child.level);
    firstSubtest ??= cases.length;
    follow(child, report);
  });
  parser.on("assert", (point: Result) => {
    const subtests = firstSubtest === undefined ? undefined : cases.slice(firstSubtest);
    const testCase = toCase(point, subtests);
    if (parser.level === 0) addFile(testCase, point, subtests);
    if (parser.level > 0) testCase.isSubtest = true;
    addCase(cases, testCase);
    firstSubtest = undefined;
    // The parser keeps every point and comment. Of a point it needs only the number again.
    if (point.id && !isForFile(point)) parser.pointsSeen.set(point.id, {} as Result);
    point.diag = null;
    for (const kept of [parser.comments, parser.skips, parser.todos]) kept.length = 0;
  });
  parser.on("complete", (results: FinalResults) => {
    if (parser.bailedOut) return;
    // The parser makes up a plan for a run that ended before its first test.
    if (parser.level === 0 && parser.syntheticPlan) report.gap ??= NO_PLAN;
    const isOpen = firstSubtest !== undefined && firstSubtest < cases.length;
    report.gap ??= isOpen ? "is cut off (a subtest has no point that ends it)" : gapIn(results);
  });
}

function gapIn({ plan, count: points, failures }: FinalResults): string | undefined {
  if (plan.end === null) return NO_PLAN;
  const planned = plan.end - (plan.start ?? 1) + 1;
  const mismatch = `it plans ${count(planned, "test")}, and has ${points}`;
  if (points !== planned)
    return points < planned ? `is cut off (${mismatch})` : `is not valid TAP (${mismatch})`;
  const error = failures.find(
    (failure) => failure.tapError && !isForFile(failure) && !isForFile(Object(failure).previous),
  )?.tapError;
  return error ? `is not valid TAP (${error})` : undefined;
}

/** Node numbers the point of a file without tests by its place among the files, and so repeats a number. */
function isForFile(point: unknown): boolean {
  return isFileName(String(Object(point).name));
}

function toCase(point: Result, subtests: TestCase[] | undefined): TestCase {
  const { error, message, type, duration_ms } = Object(point.diag);
  const name = ownCopy(point.name.replace(/^-( |$)/, ""));
  const isSkipped = Boolean(point.skip || point.todo);
  const testCase: TestCase = {
    // Not by its number, which changes when a test is added above it.
    name: name || "test without a name",
    suites: NO_SUITES,
    outcome: isSkipped ? "skipped" : point.ok ? "passed" : "failed",
  };
  const cause = [message, error].find((text) => typeof text === "string");
  if (testCase.outcome === "failed" && !name) testCase.message = `point ${point.id}`;
  if (testCase.outcome === "failed" && cause) testCase.message = firstLineOf(cause);
  if (point.skip === EXPECTED_FAILURE || (point.todo && !point.ok)) testCase.message = EXPECTED_TO_FAIL;
  if (subtests || type === "suite") sumUp(testCase, point, subtests ?? []);
  // Node times every point, and gives one to a file that reported no test.
  else if (point.fullname === point.name && (point.time ?? duration_ms) !== undefined && isFileName(name))
    Object.assign(testCase, { isPlaceholder: true, files: [name] });
  return testCase;
}

/** Vitest names the file first: in a point with braces, or in each name. Node may have a describe "cart.js" there. */
function addFile(testCase: TestCase, { buffered }: Result, subtests: TestCase[] = []): void {
  const [first = "", ...rest] = testCase.name.split(" > ");
  if (!SCRIPT_FILE.test(first)) return;
  const files = [first];
  if (buffered) for (const subtest of subtests) subtest.files = files;
  else if (rest.length > 0) testCase.files = files;
}

function sumUp(testCase: TestCase, { skip, todo }: Result, subtests: TestCase[]): void {
  limitSuiteName(testCase.name);
  for (const subtest of subtests) {
    subtest.name = `${testCase.name} > ${subtest.name}`;
    // A todo may fail without failing the run.
    if (todo) subtest.outcome = "skipped";
  }
  if (skip) countAsSkipped(subtests, "It is part of a test that was skipped.");
  if (subtests.some(({ outcome }) => outcome === "failed")) testCase.outcome = "failed";
  if (!subtests.some(({ outcome }) => outcome === "passed")) countAsSkipped([testCase], "No test in it ran.");
}
