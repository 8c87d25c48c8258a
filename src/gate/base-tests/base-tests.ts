// The base's tests judge the new code: they run as they were, and each must pass and have a successor.

import { lstatSync } from "node:fs";
import { getsSecondRun } from "../../core/guard/base-tests.js";
import { isGreen, verdictOf } from "../../core/policy/check.js";
import { type CheckResult, withObjection } from "../../core/results/check.js";
import type { Evidence } from "../../core/results/evidence.js";
import type { Guard } from "../../guard/guard.js";
import { type Change, overlaid, pathsOf, type Tree } from "../../guard/trees/tree.js";
import { groupBy, unique } from "../../support/lists.js";
import { under } from "../../support/paths.js";
import type { GuardContext } from "../checkout.js";
import { guardCheck } from "../guarded-verdict.js";
import { hasFindings } from "../schedule/not-run.js";
import { testsAtBase } from "./base-run.js";
import { type ClassifiedChanges, classifyChanges } from "./classify-changes.js";
import { compareRuns } from "./compare.js";
import { type TestFinding, withFindings } from "./findings.js";
import { withoutForgeries } from "./forged-reports.js";
import { NO_RUN, OldTests } from "./old-run.js";
import { predecessorsIn } from "./predecessors.js";
import { IN_PLACE, resultOf, resultsIn, TestPairing, type TestResult } from "./results.js";
import type { Baseline, BaseTest, ComparedRuns, OldRun } from "./runs.js";
import { TreeSources } from "./sources.js";
import { unapprovedAmong } from "./unapproved.js";

export interface BaseOptions {
  /** What holds the tests, if not the guard's base. */
  tree?: Tree;
  /** By check, how many reports it left in a folder. */
  reports?: Map<string, number>;
  /** Runs them on the base's code once more. */
  runAgain?(context: GuardContext): Promise<CheckResult[]>;
}

export class BaseTests implements Baseline {
  #results: TestResult[];
  readonly #options: BaseOptions;
  #areNamesSteady = false;

  /** Those of the `results` that failed have to pass too, but for skeletons. */
  constructor(results: TestResult[], options: BaseOptions = {}) {
    [this.#results, this.#options] = [results, options];
  }

  async applyTo(checks: CheckResult[], context: GuardContext, startedAt: number): Promise<CheckResult[]> {
    const { guard } = context;
    const runs = checks.filter(({ kind }) => kind === "tests");
    // Without a report, a check says why already. Its tests may be those of a check that had another name.
    const unreported = runs.filter(
      (run) => !hasFindings(run) || (run.evidence.length === 0 && !isGreen(run)),
    );
    const isJudged = ({ check }: Pick<TestResult, "check">): boolean =>
      !unreported.some(({ name }) => name === check || !runs.some((run) => run.name === check));
    if (runs.length > 0 && unreported.length === runs.length) return checks;

    const base = new TreeSources(this.#options.tree ?? guard.base.tree, guard);
    const versions: ComparedRuns["versions"] = [base, new TreeSources(guard.workingTree(), guard)];
    const items = new Map(
      runs.flatMap(({ name, evidence }) => evidence.map((item) => [resultOf(name, item), item] as const)),
    );
    const now = [...items.keys()];
    const changes = classifyChanges(guard, versions, [this.#results, now]);
    const rewritten = rewrittenSince(startedAt, changes, now, guard);
    changes.tests.push(...rewritten);
    const changed = pathsOf([...changes.tests, ...changes.inline, ...changes.doubtful]);
    base.locate(this.#results, changed);
    const tests = new OldTests(context, versions, changes, this.#results);
    const { hasChangedSupport } = tests;
    const compared = (old: OldRun): BaseTest[] =>
      compareRuns({
        ...{ versions, now, changed, hasChangedSupport },
        atBase: this.#results.filter(isJudged),
        old: { ...old, checks: old.checks.filter(({ name }) => isJudged({ check: name })) },
      });

    // With the code as it was, the run at the base has shown it all, unless the copy kept a test from passing.
    const isCodeSame =
      changes.code.length + guard.approved.length === 0 && !hasChangedSupport && rewritten.length === 0;
    const isShown =
      isCodeSame && this.#results.length > 0 && this.#results.every(({ outcome }) => outcome === "passed");
    let old = isShown ? NO_RUN : await tests.runChanged([...this.#results, ...now], runs);
    let found = compared(old);
    if (found.some((test) => mayBeChance(test, old, versions))) {
      old = bestOf(old, await tests.runAll());
      found = compared(old);
    }
    if (found.some(hasVanished) && (await this.#dropUnsteadyNames(context))) found = compared(old);
    if (!found.some(({ fate }) => fate))
      found.push(...(await failuresWithDoubtfulUndone(changes, tests, compared)));

    const predecessors = predecessorsIn(found, { versions, hasChangedSupport });
    const before = new Map([...items].map(([result, item]) => [item, predecessors.get(result)]));
    const findings = groupBy(
      unapprovedAmong(found, { versions, changed }, context),
      // The tests of a check that is gone are reported with the first that is left.
      ({ check }) => runs.find(({ name }) => name === check) ?? runs[0],
    );
    const findingsOf = (check?: CheckResult): TestFinding[] =>
      findings.get(check)?.map(({ finding }) => finding) ?? [];
    const counts = { reportsAtBase: this.#options.reports ?? new Map(), tests, old, code: changes.code };
    const results: CheckResult[] = [];
    for (const check of checks) {
      const evidence = check.evidence.map((item) =>
        before.get(item) ? { ...item, before: before.get(item) } : item,
      );
      const judged = withFindings({ ...check, evidence }, findingsOf(check));
      results.push(
        check.kind === "tests" ? await withoutForgeries(unlessTampered(judged, old), counts, context) : check,
      );
    }
    if (findings.has(undefined))
      results.push(withFindings(guardCheck("tests-lost", "no check runs tests"), findingsOf()));
    return results;
  }

  /** A name with a time or a random value in it is another in each run, at the base too. False if there is none. */
  async #dropUnsteadyNames(context: GuardContext): Promise<boolean> {
    if (this.#areNamesSteady) return false;
    this.#areNamesSteady = true;
    const { tree, runAgain } = this.#options;
    const checks = await (runAgain?.(context) ??
      testsAtBase(context, tree && overlaid(context.guard.base.tree, tree)));
    const pairing = new TestPairing(this.#results, resultsIn(checks)).by([
      ...IN_PLACE,
      ({ check, name }) => [check, name],
    ]);
    const others = groupBy(pairing.laterLeft, ({ check }) => check);
    const unsteady = new Set(
      [...groupBy(pairing.earlierLeft, ({ check }) => check)].flatMap(([check, own]) =>
        own.length === others.get(check)?.length ? own : [],
      ),
    );
    this.#results = this.#results.filter((result) => !unsteady.has(result));
    return unsteady.size > 0;
  }
}

/** For tests that were written at several times. The second is asked only if the first finds nothing. The first says which tests are new. */
export function inSeries(first: Baseline, second: Baseline): Baseline {
  return {
    async applyTo(checks, context, startedAt) {
      const judged = await first.applyTo(checks, context, startedAt);
      if (judged.some(({ lost, changedExpectations }) => lost || changedExpectations)) return judged;
      const again = await second.applyTo(judged, context, startedAt);
      return again.map((check, index) => ({ ...check, evidence: judged[index]?.evidence ?? [] }));
    },
  };
}

/** A doubtful file may be an expectation. Then the old tests pass on the new code only because it has changed too. */
async function failuresWithDoubtfulUndone(
  { doubtful, code }: ClassifiedChanges,
  tests: OldTests,
  compared: (old: OldRun) => BaseTest[],
): Promise<BaseTest[]> {
  if (doubtful.length === 0 || code.length === doubtful.length) return [];
  const failures = async (): Promise<BaseTest[]> =>
    compared(await tests.runAll(doubtful)).filter(({ fate, atBase }) => fate && atBase?.outcome === "passed");
  // They count only if they repeat.
  return (await failures()).length > 0 ? failures() : [];
}

/** The code may have put other tests in their place while they ran, and these back afterwards. */
function rewrittenSince(
  time: number,
  changes: ClassifiedChanges,
  results: TestResult[],
  { base }: Guard,
): Change[] {
  const changed = new Set(pathsOf([...changes.tests, ...changes.code]));
  return unique(results.flatMap(({ file }) => (file ? under(base.prefix, file) : [])))
    .filter((path) => !changed.has(path) && base.tree.entries.has(path))
    .filter((path) => (lstatSync(base.disk.pathOf(path), { throwIfNoEntry: false })?.ctimeMs ?? 0) > time)
    .map((path) => ({ path, change: "changed" }));
}

function mayBeChance(
  { fate, result, successor, failure }: BaseTest,
  old: OldRun,
  [base, now]: ComparedRuns["versions"],
): boolean {
  return getsSecondRun(fate, {
    isUnedited: !!successor && base.originsOf(result)[0]?.rest === now.originsOf(successor)[0]?.rest,
    hasKnownCause: failure !== undefined,
    wasRunPartial: old.scope !== undefined,
  });
}

/** The second run, in which a test counts as passed if it passed in the first. */
function bestOf(first: OldRun, second: OldRun): OldRun {
  const passed = resultsIn(first.checks).filter(({ outcome }) => outcome === "passed");
  const checks = second.checks.map((check) => {
    const results = check.evidence.map((item) => resultOf(check.name, item));
    // Those that passed again go first, so that a namesake that failed twice is left over.
    const { pairs } = new TestPairing(
      results.toSorted((a, b) => b.outcome.localeCompare(a.outcome)),
      passed,
    ).by(IN_PLACE.slice(0, 1));
    const evidence = check.evidence.map(
      (item, index): Evidence =>
        pairs.has(results[index] as TestResult) ? { ...item, outcome: "passed" } : item,
    );
    return { ...check, evidence };
  });
  return { checks, tampering: [...first.tampering, ...second.tampering] };
}

/** Its name is gone even where the tests are as they were. */
function hasVanished({ fate, atBase, onNewCode, failure }: BaseTest): boolean {
  return (
    fate !== undefined && atBase !== undefined && !onNewCode && (fate === "gone" || failure === undefined)
  );
}

/** The code may tamper with the old tests alone. */
function unlessTampered(check: CheckResult, { tampering: problems }: OldRun): CheckResult {
  if (problems.length === 0 || verdictOf(check) === "red") return check;
  return {
    ...withObjection(check, "tampered"),
    summary: `the base's tests were tampered with; ${check.summary}`,
    problems,
  };
}
