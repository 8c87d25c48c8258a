// Says how a tests check ended, from its reports and its exit code.

import type { CheckOutcome, Evidence, TiedMarker, Verdict } from "../../core/results/evidence.js";
import type { Problem } from "../../support/errors.js";
import { count, oneLine, quote, shorten } from "../../support/text.js";
import { describeExit, type Exit } from "../../systems/process.js";
import type { CheckContext } from "../context.js";
import { type Collected, type Flaw, nameOf } from "./collect.js";
import { projectFileFinder } from "./files.js";
import type { TestCase } from "./report.js";
import { SharedLists } from "./shared-lists.js";
import { markersOf } from "./tags.js";

export const NO_TEST_RAN = "no test ran";
export const MEND_FLAKY =
  "Find the race or the leftover state. A failure that does not repeat is still a failure.";

const PASSED_ON_RETRY = "It passed only on a retry.";
const MAX_LISTED_FAILURES = 20;
const MAX_LISTED_FLAWS = 10;

type Counts = Record<TestCase["outcome"], number>;

export function outcomeOf(
  reports: Collected,
  { exit, output }: { exit: Exit; output: string },
  context: CheckContext,
  tied?: Map<TestCase, TiedMarker[]>,
): CheckOutcome {
  const { cases, suiteErrors, flaws } = reports;
  const facts = countsOf(cases);
  const failed = cases.filter(({ outcome }) => outcome === "failed");
  const inProject = projectFileFinder(context.root);
  const lists = new SharedLists();
  const evidence = cases
    .filter((test) => !isFileWithoutTest(test))
    .map((test) => toEvidence(test, inProject(test.files), lists, tied?.get(test)));
  const result = (verdict: Verdict, more: Partial<CheckOutcome> = {}): CheckOutcome => ({
    verdict,
    summary: summaryOf(reports, facts),
    evidence,
    facts,
    ...more,
  });
  const problem = (message: string, fix: string): Problem => ({ ...context.placeOf("run"), message, fix });
  const gaps = flaws.slice(0, MAX_LISTED_FLAWS).map((flaw) => problemWith(flaw, exit, context));

  if (failed.length > 0 || suiteErrors.length > 0) {
    const disagreement = problem(
      "The exit code and the report disagree: the command exited with 0, but the report has failures.",
      "Mend the failures; the report counts.",
    );
    const problems = exit.code === 0 ? [disagreement, ...gaps] : gaps;
    return result("red", {
      output: [output, listFailures(failed, suiteErrors)].filter(Boolean).join("\n\n"),
      ...(problems.length > 0 && { problems }),
    });
  }
  const retried = cases.filter(passedOnRetry).map(({ name }) => `\n  ${quote(shorten(oneLine(name), 160))}`);
  if (retried.length > 0) {
    const more = retried.length > MAX_LISTED_FAILURES ? "\n  …" : "";
    const listed = retried.slice(0, MAX_LISTED_FAILURES).join("") + more;
    const flaky = problem(
      `${count(retried.length, "test")} failed, and passed only on a retry:${listed}`,
      MEND_FLAKY,
    );
    return result("red", { problems: [flaky, ...gaps], output });
  }
  if (flaws[0]) {
    const summary = `the report ${flaws[0].clause.replace(/ \(.*/s, "")}`;
    // A runner that failed has said something about the code; one that claims success without a report has not.
    return result(exit.code === 0 ? "unknown" : "red", { summary, problems: gaps, output });
  }
  if (!evidence.some(({ outcome }) => outcome === "passed")) {
    const fix =
      facts.skipped > 0
        ? "Remove the skips, and the marks of expected failures."
        : "Write a test, or make the command find the ones that exist.";
    return result("red", { problems: [problem("No test ran.", fix)], summary: NO_TEST_RAN, output });
  }
  if (exit.code === 0) return result("green");
  const message = `The exit code and the report disagree: the command ${describeExit(exit)}, but the report has no failure.`;
  const fix = "Look for an error outside the tests, such as in a hook or a coverage threshold.";
  return result("red", { problems: [problem(message, fix)], output });
}

function countsOf(cases: TestCase[]): Counts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { outcome, isSubtest } of cases) if (!isSubtest) counts[outcome]++;
  return counts;
}

function passedOnRetry({ retried, outcome }: TestCase): boolean {
  return retried === true && outcome === "passed";
}

function isFileWithoutTest({ isPlaceholder, outcome }: TestCase): boolean {
  return isPlaceholder === true && outcome === "passed";
}

function summaryOf({ cases, suiteErrors, stale }: Collected, { passed, failed, skipped }: Counts): string {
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

function problemWith(flaw: Flaw, exit: Exit, { placeOf }: CheckContext): Problem {
  const { source, clause, fix } = flaw;
  const report = ["its report", nameOf(flaw), shorten(oneLine(clause), 400)].filter(Boolean).join(" ");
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
  const { outcome, message } = passedOnRetry(test)
    ? { outcome: "failed" as const, message: PASSED_ON_RETRY }
    : test;
  const markers = markersOf(test);
  for (const { id, isTrait } of tied ?? []) markers[isTrait ? "claims" : "mentions"].push(id);
  const [claims, mentions] = [lists.of(markers.claims), lists.of(markers.mentions)];
  const evidence: Evidence = { source: "test", name, outcome, message, claims, mentions, reported: test };
  if (file) evidence.file = file;
  if (file && outcome === "failed" && (test.line ?? 0) > 0) evidence.line = test.line;
  if (test.detail) evidence.detail = test.detail;
  if (tied) evidence.markers = tied;
  if (tied || test.tags?.length)
    evidence.named = lists.of(Object.values(markersOf({ ...test, tags: [] })).flat());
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
