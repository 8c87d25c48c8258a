// Says of each test which of the base's it succeeds, and how much of it was edited.

import type { Predecessor } from "../../core/results/evidence.js";
import { hasEditedSetup } from "./file-setup.js";
import type { TestResult } from "./results.js";
import type { BaseTest, ComparedRuns } from "./runs.js";
import type { TestText } from "./sources.js";

export function predecessorsIn(
  found: BaseTest[],
  { versions, hasChangedSupport }: Pick<ComparedRuns, "versions" | "hasChangedSupport">,
): Map<TestResult, Predecessor> {
  const [base, now] = versions;
  const editedSetups = new Map<string, boolean>();
  const editOf = (result: TestResult, successor: TestResult): Predecessor["edit"] => {
    const [from = "", to = ""] = [base.pathOf(result), now.pathOf(successor)];
    const differ = (partOf: (written: TestText) => string | undefined): boolean =>
      base.originsOf(result).map(partOf).join() !== now.originsOf(successor).map(partOf).join();
    // A test that has no path was not found in any changed file.
    const isFileSame = base.tree.entries.get(from || to)?.id === now.tree.entries.get(to || from)?.id;
    if (isFileSame) return hasChangedSupport ? "around" : "none";
    if (differ(({ declaration, rest }) => declaration?.fingerprint ?? rest)) return "body";
    const key = `${from}\0${to}`;
    if (!editedSetups.has(key)) editedSetups.set(key, hasEditedSetup(versions, from, to));
    const isEdited = editedSetups.get(key) || differ(({ declaration }) => declaration?.headFingerprint);
    return hasChangedSupport || isEdited ? "around" : "none";
  };
  return new Map(
    found.flatMap(({ result, atBase, successor }) => {
      if (!atBase || !successor) return [];
      const { name, outcome, claims = [], mentions = [] } = atBase;
      return [[successor, { name, outcome, claims, mentions, edit: editOf(result, successor) }]];
    }),
  );
}
