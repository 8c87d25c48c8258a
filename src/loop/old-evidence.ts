// Tells whether a criterion had its evidence at the start. A comment, trait or tag can mark an old test anew.

import { type Baseline, passedIn, testsAtBase } from "../gate/baseline.js";
import { namesId } from "../gate/reworded.js";
import { currentCode, type Grounds } from "../gate/site.js";
import { CODE_FILE } from "../guard/protected/naming.js";
import { changesBetween, textsOf } from "../guard/trees/tree.js";
import { markersIn } from "../spec/markers.js";
import { type CheckResult, covers } from "../verdict/evidence.js";
import { isTestFileIn } from "./held-tests.js";

export function oldEvidenceJudge(
  grounds: Grounds,
  checks: CheckResult[],
  baseline: Baseline,
): (spellings: string[]) => Promise<boolean> {
  const { base } = grounds.guard;
  const now = currentCode(grounds).tree;
  const textOf = textsOf(now);
  const changed = changesBetween(base.tree.entries, now.entries).map(({ path }) => path);
  const hasChangedTests = changed.some(isTestFileIn(base, checks));
  let atBase: CheckResult[] | undefined;

  return async (spellings) => {
    const old = checks.flatMap(({ name: check, kind, evidence }) =>
      evidence
        .filter(
          (item) =>
            covers(item, spellings) && (kind !== "tests" || baseline.passed.get(check)?.includes(item.name)),
        )
        .map((item) => ({ check, kind, item })),
    );
    if (old.length === 0) return false;
    if (
      old.some(
        ({ kind, item }) => kind !== "tests" || covers({ ...item, ...markersIn([item.name]) }, spellings),
      )
    )
      return true;
    const isNamedAnew = changed.some(
      (path) => CODE_FILE.test(path) && namesId(textOf(path) ?? "", spellings),
    );
    if (!isNamedAnew && !hasChangedTests) return true;
    atBase ??= await testsAtBase(grounds);
    if (
      atBase.some(({ evidence }) =>
        evidence.some((item) => covers(item, spellings) && item.outcome === "passed"),
      )
    )
      return true;
    // Tests that do not pass in a copy have shown nothing about their markers.
    const passed = passedIn(atBase);
    return !isNamedAnew && old.some(({ check, item }) => !passed.get(check)?.includes(item.name));
  };
}
