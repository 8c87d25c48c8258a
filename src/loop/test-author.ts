// With --test-agent: what it has yet to do before the other agent takes over. Sabotage judges its tests later,
// once there is code to sabotage.

import { verdictOf } from "../core/policy/check.js";
import { covers } from "../core/results/evidence.js";
import type { GateResult } from "../gate/gate.js";
import { namesId } from "../gate/reworded.js";
import type { Workspace } from "../guard/base.js";
import { commentsAbove, type Declaration, testsIn } from "../source/tests.js";
import { spellingsIn } from "../spec/aliases.js";
import { textIfFile } from "../support/files.js";
import { oneLine } from "../support/text.js";
import { declarationsIn, isTestFileIn } from "./test-files.js";

export interface Review {
  /** The criteria that need a test, or a better one. */
  targets: string[];
  /** Why, and what else is to be mended. */
  remarks: string[];
}

/** `changed` are the files that differ from the base. */
export function reviewTests(gated: GateResult, workspace: Workspace, changed: string[]): Review {
  const { checks, nodes } = gated.judgement;
  const spellingsOf = spellingsIn(gated.graph);
  const isTestFile = isTestFileIn(workspace);
  const runs = checks.filter(({ kind }) => kind === "tests");
  const textOf = (path: string): string => textIfFile(workspace.disk.pathOf(path)) ?? "";
  // A file that imports what is yet to be written reports none of its tests.
  const mayBeUnloaded = runs.some((run) => verdictOf(run) === "red")
    ? [...gated.files.entries.keys()].filter(isTestFile)
    : [];
  const lackOf = (id: string): string | undefined => {
    const names = spellingsOf(id);
    const tests = runs.flatMap(({ evidence }) => evidence.filter((item) => covers(item, names)));
    if (tests.length === 0)
      return mayBeUnloaded.some((path) => declaresTestOf(names, path, textOf(path)))
        ? undefined
        : `${id} has no test that runs.`;
    const declared = [...declarationsIn(workspace, tests).values()].flat();
    return tests.some(({ outcome }) => outcome === "skipped") ||
      declared.some(({ declaration }) => !isWritten(declaration))
      ? `${id} has a test that is skipped, empty, or still a skeleton.`
      : undefined;
  };

  const review: Review = { targets: [], remarks: [] };
  for (const { id, cause, evidence, sabotage } of nodes.filter(({ required }) => required)) {
    // What a twin, a replay or a proof shows to work already needs no test.
    const others = evidence.filter(({ source, check }) => source !== "test" && check !== "holdout");
    const isShown = others.length > 0 && others.every(({ outcome }) => outcome === "passed");
    const lack = isShown ? undefined : lackOf(id);
    const remark =
      lack ?? (cause === "not-proven" && sabotage && `The tests of ${id} pass, and prove too little.`);
    if (!remark) continue;
    review.targets.push(id);
    review.remarks.push(remark);
  }
  const written = changed.filter(isTestFile);
  if (written.length === 0) return review;
  if (nodes.some(({ kind, convergence }) => convergence === "Orphaned" && kind !== "component"))
    review.remarks.push("A marker names an id that the graph lacks.");
  // A report cannot tell such a file from one that imports what is yet to be written.
  for (const path of mayBeUnloaded.filter((each) => written.includes(each))) {
    const file = testsIn(path, textOf(path));
    const hasRun = runs.some(({ evidence }) =>
      evidence.some(({ name, file = "" }) => file !== "" && path.endsWith(file) && !name.endsWith(file)),
    );
    if (file?.errors[0] && !hasRun)
      review.remarks.push(
        `${oneLine(path)} has a syntax error in line ${file.lineAt(file.errors[0].start)}.`,
      );
  }
  if (runs.some((run) => verdictOf(run) === "unknown")) review.remarks.push("Not all tests ran.");
  return review;
}

function isWritten({ isSkipped, isSkeleton, isEmpty }: Declaration): boolean {
  return !isSkipped && !isSkeleton && !isEmpty;
}

function declaresTestOf(names: string[], path: string, text: string): boolean {
  if (!namesId(text, names)) return false;
  const file = testsIn(path, text);
  if (!file) return true;
  const isMarked = (declaration: Declaration | undefined): boolean =>
    declaration !== undefined &&
    (namesId([...declaration.path, commentsAbove(declaration, file)].join("\n"), names) ||
      isMarked(declaration.parent));
  return file.declarations.some(
    (declaration) =>
      declaration.kind === "test" &&
      isWritten(declaration) &&
      (isMarked(declaration) || namesId(text.slice(declaration.start, declaration.end), names)),
  );
}
