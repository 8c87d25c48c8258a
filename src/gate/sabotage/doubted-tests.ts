// Which criteria rest only on tests that are new, changed or newly marked.

import { parse } from "node:path";
import type { Declared } from "../../checks/tests/source-markers/declaration-index.js";
import type { Doubted, MarkedTest } from "../../core/guard/experiments.js";
import { isDoubted } from "../../core/guard/noticing.js";
import type { CheckResult } from "../../core/results/check.js";
import { type CheckedEvidence, covers, type Evidence } from "../../core/results/evidence.js";
import { belongsToTests, CODE_FILE } from "../../guard/protected/naming.js";
import { type Change, pathsOf, type Tree, textsOf } from "../../guard/trees/tree.js";
import { languageOf } from "../../source/languages.js";
import { spellingsIn } from "../../spec/aliases.js";
import { isWithin, seenFrom, under } from "../../support/paths.js";
import type { GuardedRun } from "../guarded-verdict.js";
import { namesId } from "../reworded.js";

export interface DoubtedTest extends CheckedEvidence, MarkedTest {
  /** None if it was not found, and several if the report does not tell them apart. */
  declared: Declared[];
  /** The files that hold it, from the top of the repository. */
  paths: string[];
  /** Its own source, or else that of its files. */
  text: string;
}

export type DoubtedCriterion = Doubted<DoubtedTest>;

export interface ChangedTree {
  now: Tree;
  changes: Change[];
}

/** `doubtsOld` says whose old tests are doubted too. */
export async function doubtedAmong(
  ids: string[],
  { context: { guard, scan }, graph, checks }: GuardedRun,
  { now, changes }: ChangedTree,
  doubtsOld: (id: string) => boolean,
): Promise<DoubtedCriterion[]> {
  const { prefix } = guard.base;
  const spellingsOf = spellingsIn(graph);
  const all = checks.flatMap(({ name, kind, evidence }) =>
    evidence.flatMap((item) =>
      item.outcome === "passed" && !item.emptyAt && item.claims.length + item.mentions.length > 0
        ? { item: { ...item, check: name }, isTest: kind === "tests" }
        : [],
    ),
  );
  const wasMarked = ({ before, ...test }: Evidence, id: string): boolean =>
    before !== undefined && covers({ ...test, ...before }, spellingsOf(id));
  const open = ids.flatMap((id) => {
    const evidence = all.filter(({ item }) => covers(item, spellingsOf(id)));
    const passed = evidence.map(({ item, isTest }) => ({
      isTest,
      isUnchanged: item.before?.edit === "none" && wasMarked(item, id),
    }));
    return isDoubted(passed, doubtsOld(id)) ? { id, tests: evidence.map(({ item }) => item) } : [];
  });
  if (open.length === 0) return [];

  const { declarationsOf } = await import("../../checks/tests/source-markers/declarations.js");
  const textOf = textsOf(now);
  const declarations = declarationsOf(
    open.flatMap(({ tests }) => tests),
    {
      root: guard.project.root,
      files: () =>
        [...now.entries.keys()]
          .filter((path) => isWithin(prefix, path))
          .map((path) => seenFrom(prefix, path)),
      textOf: (file) => textOf(under(prefix, file))?.replace(/\r\n?/g, "\n"),
    },
  );
  const doubted = (test: CheckedEvidence, id: string): DoubtedTest => {
    const declared = declarations.get(test) ?? [];
    const files = declared.length > 0 ? declared.map(({ source }) => source.file) : [test.file ?? []].flat();
    const paths = files.map((file) => under(prefix, file));
    const texts = declared.map(({ source, declaration: { start, end } }) => source.text.slice(start, end));
    const text = (texts.length > 0 ? texts : paths.map(textOf)).join("\n");
    return { ...test, declared, paths, text, wasMarked: wasMarked(test, id) };
  };

  const changed = new Set(pathsOf(changes));
  const editedHelpers = changes
    .filter(({ path, change }) => change !== "added" && belongsToTests(seenFrom(prefix, path)))
    .map(({ path }) => parse(path).name);
  const names = (id: string, path: string): boolean => namesId(textOf(path) ?? "", spellingsOf(id));
  /** A test that did not load at the base has no predecessor, though its owner has written it. */
  const isUntouched = ({ before, declared, paths }: DoubtedTest, id: string): boolean => {
    if (before) return false;
    if (declared.length > 0 || paths.some((path) => !languageOf(path)))
      return paths.every(
        (path) => !changed.has(path) && !editedHelpers.some((name) => textOf(path)?.includes(name)),
      );
    const holds = (path: string): boolean =>
      ["script", "config", "listed"].includes(scan.protectedFiles.get(path) ?? "") ||
      (!languageOf(path) && CODE_FILE.test(path) && belongsToTests(seenFrom(prefix, path)));
    return (
      paths.length === 0 &&
      ![...changed].some((path) => CODE_FILE.test(path) && names(id, path)) &&
      [...now.entries.keys()].some((path) => !changed.has(path) && holds(path) && names(id, path))
    );
  };
  return open
    .map(({ id, tests }) => ({
      id,
      tests: tests.map((test) => doubted(test, id)),
      isNewClaim: !tests.some((test) => wasMarked(test, id) && test.before?.outcome === "passed"),
    }))
    .filter(({ id, tests }) =>
      isDoubted(
        tests.map((test) => ({ isTest: true, isUnchanged: isUntouched(test, id) })),
        doubtsOld(id),
      ),
    );
}

export function testEvidenceOf(checks: CheckResult[]): CheckedEvidence[] {
  return checks.flatMap(({ name, kind, evidence }) =>
    kind === "tests" ? evidence.map((item) => ({ ...item, check: name })) : [],
  );
}

export function testKeyOf({ check, file, name }: CheckedEvidence): string {
  return JSON.stringify([check, file, name]);
}
