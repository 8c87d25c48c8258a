// Says how a tests check ended, from its reports and its exit code.

import { faultsOfTests, outcomeOfTest } from "../../../core/policy/tests.js";
import type { CheckOutcome } from "../../../core/results/check.js";
import type { Evidence, TiedMarker } from "../../../core/results/evidence.js";
import type { Fault } from "../../../core/results/faults.js";
import type { TestRun } from "../../../core/results/tests.js";
import type { Problem } from "../../../support/errors.js";
import { count, oneLine, quote, shorten } from "../../../support/text.js";
import { describeExit, type Exit } from "../../../systems/process.js";
import type { CheckContext } from "../../context.js";
import { type CollectedReports, type ReportDefect, reportNameOf } from "./collect.js";
import { projectFileFinder } from "./files.js";
import { SharedLists, type TestCase } from "./report.js";
import { markersOfCase } from "./tags.js";

export const MEND_FLAKY =
  "Find the race or the leftover state. A failure that does not repeat is still a failure.";

const PASSED_ON_RETRY = "It passed only on a retry.";
const MAX_LISTED_FAILURES = 20;
const MAX_LISTED_DEFECTS = 10;

type Counts = TestRun["counts"];
type TestsOutcome = CheckOutcome & { observed: { kind: "tests" } };

export function testsOutcomeOf(
  reports: CollectedReports,
  run: { exit: Exit; output: string },
  context: CheckContext,
  tied?: Map<TestCase, TiedMarker[]>,
): TestsOutcome {
  const { cases, suiteErrors, defects } = reports;
  const inProject = projectFileFinder(context.root);
  const lists = new SharedLists();
  const evidence = cases
    .filter((test) => !isFileWithoutTest(test))
    .map((test) => toEvidence(test, inProject(test.files), lists, tied?.get(test)));
  const observed = {
    kind: "tests",
    counts: countsOf(cases),
    suiteErrors: suiteErrors.length,
    exitCode: run.exit.code,
    areReportsWhole: defects.length === 0,
  } as const;
  const explanation = explain(faultsOfTests(observed, evidence), reports, run, context);
  return { observed, evidence, summary: summaryOf(reports, observed.counts), ...explanation };
}

/** The gravest thing that is wrong, and its fix. */
function explain(
  faults: Fault[],
  { cases, suiteErrors, defects }: CollectedReports,
  { exit, output }: { exit: Exit; output: string },
  context: CheckContext,
): Partial<Pick<CheckOutcome, "summary" | "problems" | "output">> {
  const problem = (message: string, fix: string): Problem => ({ ...context.placeOf("run"), message, fix });
  const gaps = defects.slice(0, MAX_LISTED_DEFECTS).map((defect) => problemWith(defect, exit, context));
  const failed = cases.filter(({ outcome }) => outcome === "failed");
  if (failed.length > 0 || suiteErrors.length > 0) {
    const disagreement = problem(
      "The exit code and the report disagree: the command exited with 0, but the report has failures.",
      "Mend the failures; the report counts.",
    );
    const problems = exit.code === 0 ? [disagreement, ...gaps] : gaps;
    return {
      output: [output, listFailures(failed, suiteErrors)].filter(Boolean).join("\n\n"),
      ...(problems.length > 0 && { problems }),
    };
  }
  const retried = cases.filter(passedOnRetry).map(({ name }) => `\n  ${quote(shorten(oneLine(name), 160))}`);
  if (retried.length > 0) {
    const more = retried.length > MAX_LISTED_FAILURES ? "\n  …" : "";
    const listed = retried.slice(0, MAX_LISTED_FAILURES).join("") + more;
    const message = `${count(retried.length, "test")} failed, and passed only on a retry:${listed}`;
    return { problems: [problem(message, MEND_FLAKY), ...gaps], output };
  }
  if (defects[0])
    return { summary: `the report ${defects[0].clause.replace(/ \(.*/s, "")}`, problems: gaps, output };
  if (faults.includes("no-test-ran")) {
    const fix =
      countsOf(cases).skipped > 0
        ? "Remove the skips, and the marks of expected failures."
        : "Write a test, or make the command find the ones that exist.";
    return { problems: [problem("No test ran.", fix)], summary: "no test ran", output };
  }
  if (!faults.includes("command-failed")) return {};
  const message = `The exit code and the report disagree: the command ${describeExit(exit)}, but the report has no failure.`;
  const fix = "Look for an error outside the tests, such as in a hook or a coverage threshold.";
  return { problems: [problem(message, fix)], output };
}

function countsOf(cases: TestCase[]): Counts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { outcome, isSubtest } of cases) if (!isSubtest) counts[outcome]++;
  return counts;
}

function passedOnRetry(test: TestCase): boolean {
  return outcomeOfTest(test) !== test.outcome;
}

function isFileWithoutTest({ isPlaceholder, outcome }: TestCase): boolean {
  return isPlaceholder === true && outcome === "passed";
}

function summaryOf(
  { cases, suiteErrors, stale }: CollectedReports,
  { passed, failed, skipped }: Counts,
): string {
  const retried = cases.filter(passedOnRetry).length;
  const withoutTest = cases.filter(isFileWithoutTest).length;
  return [
    `${passed} passed`,
    failed && `${failed} failed`,
    skipped && `${skipped} skipped`,
    retried && `${retried} only on a retry`,
    withoutTest && `${count(withoutTest, "file")} without a test`,
    !failed && suiteErrors.length && `${count(suiteErrors.length, "error")} outside the tests`,
    stale && `${count(stale, "stale report")} not read`,
  ]
    .filter(Boolean)
    .join(", ");
}

function problemWith(defect: ReportDefect, exit: Exit, { placeOf }: CheckContext): Problem {
  const { source, clause, fix } = defect;
  const report = ["its report", reportNameOf(defect), shorten(oneLine(clause), 400)]
    .filter(Boolean)
    .join(" ");
  return {
    ...placeOf(source.isListed ? "reports" : "run"),
    message: `The command ${describeExit(exit)}, and ${report}.`,
    fix:
      fix ||
      (source.isListed
        ? 'Make the runner finish and write its reports anew, with no cache, or correct "reports".'
        : "Make the runner finish, and write JUnit XML, TRX, TAP or CTRF to {report} in this very run."),
  };
}

function toEvidence(
  test: TestCase,
  file: string | undefined,
  lists: SharedLists,
  tied?: TiedMarker[],
): Evidence {
  const { name } = test;
  const outcome = outcomeOfTest(test);
  const message = passedOnRetry(test) ? PASSED_ON_RETRY : test.message;
  const markers = markersOfCase(test);
  for (const { id, isTrait } of tied ?? []) markers[isTrait ? "claims" : "mentions"].push(id);
  const [claims, mentions] = [lists.of(markers.claims), lists.of(markers.mentions)];
  const evidence: Evidence = { source: "test", name, outcome, message, claims, mentions, reported: test };
  if (file) evidence.file = file;
  if (file && outcome === "failed" && (test.line ?? 0) > 0) evidence.line = test.line;
  if (test.detail) evidence.detail = test.detail;
  if (tied) evidence.markers = tied;
  if (tied || test.tags?.length)
    evidence.named = lists.of(Object.values(markersOfCase({ ...test, tags: [] })).flat());
  return evidence;
}

function listFailures(failed: TestCase[], suiteErrors: string[]): string {
  const lines = [
    ...suiteErrors.slice(0, MAX_LISTED_FAILURES),
    ...failed
      .slice(0, MAX_LISTED_FAILURES)
      .map(({ name, message }) => `${shorten(name, 160)}${message ? `: ${message}` : ""}`),
  ].slice(0, MAX_LISTED_FAILURES);
  const more = suiteErrors.length + failed.length - lines.length;
  return [
    ...lines.map((line) => `failed: ${shorten(oneLine(line), 400)}`),
    ...(more > 0 ? [`… and ${more} more`] : []),
  ].join("\n");
}
