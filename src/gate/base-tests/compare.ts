// Compares three runs: the base's tests on the base's code, those tests on the new code, and the new tests.

import { type BaseTestFacts, fateOf } from "../../core/guard/base-tests.js";
import { loadFailureExplainer, splitLoadFailures, unloadedFiles } from "./load-failures.js";
import { pairRenamed } from "./renames.js";
import { ANYWHERE, IN_PLACE, resultsIn, TestPairing, type TestResult } from "./results.js";
import type { BaseTest, ComparedRuns } from "./runs.js";
import { Weakening } from "./weakening.js";

export function compareRuns(runs: ComparedRuns): BaseTest[] {
  const { versions, old, now, changed } = runs;
  const [base, current] = versions;
  const onNewCode = resultsIn(old.checks);
  base.locate([...runs.atBase, ...onNewCode], [...changed, ...(old.scope ?? [])]);
  const [atBase] = splitLoadFailures(runs.atBase, base);
  const [oldTests, loadFailures] = splitLoadFailures(onNewCode, base, atBase);
  const [newTests, newLoadFailures] = splitLoadFailures(now, current, atBase);
  const isChanged = (result: TestResult): boolean => changed.includes(base.pathOf(result) ?? "");

  const again = new TestPairing(atBase, oldTests).by([...IN_PLACE, ...ANYWHERE]);
  const tests: BaseTest[] = [
    ...atBase.map((each) => ({
      result: again.pairs.get(each) ?? each,
      atBase: each,
      onNewCode: again.pairs.get(each),
    })),
    ...again.laterLeft.map((each) => ({ result: each, onNewCode: each })),
  ];
  const successors = new TestPairing(
    tests.map(({ result }) => result),
    newTests,
  ).by(IN_PLACE);
  base.locate(successors.earlierLeft);
  current.locate(newTests, changed);
  const whyBroken = loadFailureExplainer(old.checks, loadFailures);
  const ranAgain = new Set(oldTests);
  pairRenamed(successors, versions, {
    mayBeRenamed: (result) => ranAgain.has(result) || isChanged(result),
    isReviewed: (result) =>
      ranAgain.has(result) ? result.outcome === "failed" : whyBroken(result) !== undefined,
  });

  const areTestsOnlyDeleted = changed.every((path) => !current.tree.entries.has(path));
  const weakening = new Weakening(versions, changed);

  const factsOf = ({ result, atBase, onNewCode, successor }: BaseTest): BaseTestFacts => {
    const [[before, rival], [after, other]] = [
      base.originsOf(result),
      successor ? current.originsOf(successor) : [],
    ];
    const isEdited = !!before && !!after && !rival && !other && before.rest !== after.rest;
    return {
      ...{ atBase, onNewCode, successor, areTestsOnlyDeleted },
      isSkeleton: base.isSkeleton(result),
      isEmptied: isEdited && after.declaration?.isEmpty === true && before.declaration?.isEmpty === false,
      hasRunUnchanged: hasRunAsItWas(result),
      hasLostAssertion: () => isEdited && weakening.isBetween(before, after),
      mayBeInUnloadedFile: newLoadFailures.length > 0,
    };
  };
  const hasRunAsItWas = (result: TestResult): boolean => {
    if (old.scope) return !old.scope.has(base.pathOf(result) ?? "");
    // It was only kept from running by a changed file, which answers for that.
    return whyBroken(result) !== undefined && !runs.hasChangedSupport && !isChanged(result);
  };
  for (const test of tests) {
    test.successor = successors.pairs.get(test.result);
    test.fate = fateOf(factsOf(test));
    test.failure = test.onNewCode ? test.onNewCode.message : whyBroken(test.result);
  }

  const explained = tests.filter(({ fate }) => fate).map(({ result }) => result);
  const unloaded = newLoadFailures.length > 0 ? [] : unloadedFiles(runs, [...atBase, ...oldTests], explained);
  const helpers = weakening.helpers().map(
    ({ name, path }): BaseTest => ({
      result: { check: now[0]?.check ?? "", name, file: base.fileOf(path), outcome: "passed" },
      fate: "weakened",
    }),
  );
  return [...tests, ...helpers, ...unloaded.map((test) => ({ ...test, failure: whyBroken(test.result) }))];
}
