// Asks which of the lost tests and changed expectations a person has approved, and describes the others.

import { isLoss } from "../../core/guard/base-tests.js";
import { sha256 } from "../../support/hash.js";
import type { GuardContext } from "../checkout.js";
import { excerpter } from "./excerpts.js";
import type { TestFinding } from "./findings.js";
import type { BaseTest, ComparedRuns } from "./runs.js";
import { squeezed } from "./words.js";

/** Each with the check that runs the test now, or else the one that did. */
export function unapprovedAmong(
  found: BaseTest[],
  { versions, changed }: Pick<ComparedRuns, "versions" | "changed">,
  { approvals }: GuardContext,
): { check: string; finding: TestFinding }[] {
  const [base, now] = versions;
  const excerptOf = excerpter(versions, changed);
  return found.flatMap((test) => {
    const { result, successor, fate, failure } = test;
    if (!fate) return [];
    const home = base.pathOf(result);
    const named = { name: result.name, file: home && base.fileOf(home) };
    const { path, line = 1, before = "", after = "" } = (isLoss(fate) ? undefined : excerptOf(test)) ?? {};
    // So that a loop's approval holds for what the person saw, and not for a later rewrite.
    const texts = successor ? now.originsOf(successor).map(({ rest }) => rest) : [now.textOf(home ?? "")];
    const version = sha256(isLoss(fate) ? "lost" : squeezed([...texts, after].join("\0")));
    if (approvals.ask({ kind: "test", ...named, check: result.check, version })) return [];
    const changedIn = path === undefined ? undefined : { file: base.fileOf(path), line };
    const finding: TestFinding = isLoss(fate)
      ? { ...named, fate }
      : { ...named, fate, failure, changedIn, before, after };
    return { check: (successor ?? result).check, finding };
  });
}
