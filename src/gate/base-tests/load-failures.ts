// What keeps tests from running: a file that does not load or compile, or a hook that fails.

import { hasRun } from "../../core/guard/base-tests.js";
import { isGreen } from "../../core/policy/check.js";
import type { CheckResult } from "../../core/results/check.js";
import { languageOf } from "../../source/languages.js";
import { folderOf, nameOf } from "../../support/paths.js";
import { resultsIn, type TestResult } from "./results.js";
import type { BaseTest, ComparedRuns } from "./runs.js";
import type { TreeSources } from "./sources.js";

const HOOK = /\bhook\b/;
/** A compiler's message, or an exception's. */
const ERROR = /^\S+:\d+:|error/i;

/** A load failure is reported as a failed test only until it is mended. So a name that passed `atBase` is a test's. */
export function splitLoadFailures(
  results: TestResult[],
  version: TreeSources,
  atBase: TestResult[] = [],
): [TestResult[], TestResult[]] {
  const known = new Set(atBase.flatMap(({ name, outcome }) => (outcome === "passed" ? name : [])));
  const failed = results.filter(({ outcome }) => outcome === "failed");
  version.locate(failed);
  const isLoadFailure = (result: TestResult): boolean => {
    const { name, file } = result;
    const origins = version.originsOf(result);
    if (file && (name.endsWith(nameOf(file)) || file.replaceAll("/", ".").endsWith(`${name}.py`)))
      return true;
    if (origins.length > 0)
      return origins.every(({ declaration, title }) => declaration?.kind === "suite" || title === "TestMain");
    return (
      (!file && !known.has(name)) ||
      HOOK.test(name) ||
      results.some((other) => other.name.startsWith(`${name} > `))
    );
  };
  const loadFailures = new Set(failed.filter(isLoadFailure));
  return [results.filter((result) => !loadFailures.has(result)), [...loadFailures]];
}

/** Says what may have kept a test out of these checks. A compiler's error shows in the output alone. */
export function loadFailureExplainer(
  checks: CheckResult[],
  loadFailures: TestResult[],
): (test: TestResult) => string | undefined {
  const errors = new Map(
    checks
      .filter((check) => !isGreen(check) && check.evidence.every(({ outcome }) => outcome !== "failed"))
      .map(({ name, output = "", summary }) => [
        name,
        output.split("\n").find((line) => ERROR.test(line)) ?? summary,
      ]),
  );
  return ({ check, file }) => {
    const own = loadFailures.filter((each) => each.check === check);
    const found = own.find((each) => each.file === file) ?? own[0];
    return found ? (found.message ?? `${found.name} fails`) : errors.get(check);
  };
}

/**
 * The base's files that load neither at the base nor on the new code, so that no result shows their tests.
 * `seen` are the base's tests that some run shows, and `explained` those that are found at fault already.
 */
export function unloadedFiles(runs: ComparedRuns, seen: TestResult[], explained: TestResult[]): BaseTest[] {
  const { versions, old, now } = runs;
  const [base, current] = versions;
  const pathsOf = (results: TestResult[], version: TreeSources): Set<string | undefined> =>
    new Set(results.map((result) => version.pathOf(result)));
  const runsNow = pathsOf(now.filter(hasRun), current);
  const accounted = pathsOf([...seen.filter(hasRun), ...explained], base);
  const hasWrittenTests = (path: string): boolean =>
    base.declarationsIn(path).some(({ kind, isSkeleton }) => kind === "test" && !isSkeleton);
  const found = new Map<string, BaseTest>();
  const add = (
    path: string | undefined,
    { check, name }: Pick<TestResult, "check" | "name">,
    isGone: boolean,
  ): void => {
    const file = path && base.fileOf(path);
    const result: TestResult = { check, name: file ?? name, file, outcome: "failed" };
    if (!found.has(result.name)) found.set(result.name, { result, fate: isGone ? "gone" : "unrun" });
  };

  const blamed = pathsOf(explained, base);
  for (const result of splitLoadFailures(resultsIn(old.checks), base, runs.atBase)[1]) {
    const path = base.pathOf(result);
    if (path ? !blamed.has(path) : explained.length === 0) add(path, result, !!path && !runsNow.has(path));
  }
  // The code may have turned the failure into a skip.
  for (const result of splitLoadFailures(runs.atBase, base)[1]) {
    const path = base.pathOf(result);
    if (path && !runsNow.has(path) && !accounted.has(path) && hasWrittenTests(path)) add(path, result, true);
  }
  // What does not compile is in no report at all.
  const failing = old.checks.find((check) => !isGreen(check));
  if (!failing) return [...found.values()];
  const check = { check: failing.name, name: failing.name };
  const hasNotStarted = seen.length === 0 && failing.evidence.length === 0;
  const isInSilentPackage = (path: string): boolean => {
    if (["javascript", "python"].includes(languageOf(path) ?? "")) return false;
    base.locate(
      seen,
      [...base.tree.entries.keys()].filter((other) => folderOf(other) === folderOf(path)),
    );
    return ![...pathsOf(seen, base)].some((other) => other && folderOf(other) === folderOf(path));
  };
  for (const path of runs.changed.filter((each) => base.tree.entries.has(each) && !accounted.has(each))) {
    if (!hasWrittenTests(path)) {
      if (hasNotStarted && !languageOf(path)) add(path, check, !current.tree.entries.has(path));
    } else if (runsNow.has(path) || isInSilentPackage(path)) add(path, check, !runsNow.has(path));
  }
  return [...found.values()];
}
