// Which tests have to notice sabotage before a loop is green: all that were never seen to, the base's too.
// The base may hold what an earlier loop's agent wrote.

import { createHash } from "node:crypto";
import type { Unproven } from "../core/judge/sabotage.js";
import { covers, type Evidence } from "../core/results/evidence.js";
import type { TestResult } from "../gate/base-tests/results.js";
import { type GuardedRun, verdictOn } from "../gate/guarded-run.js";
import { doubtedAmong } from "../gate/sabotage/doubted-tests.js";
import { runSabotage } from "../gate/sabotage/sabotage.js";
import { type ApprovalItem, Approvals } from "../guard/approvals.js";
import { changesBetween } from "../guard/trees/tree.js";
import { spellingsIn } from "../spec/aliases.js";
import { under } from "../support/paths.js";
import type { Approved } from "./journal-format.js";
import { declarationsIn } from "./test-files.js";

interface Criterion {
  item: ApprovalItem & { version: string };
  tests: Evidence[];
  /** Whether the parser found any of them. */
  isReadable: boolean;
}

export function isVersionOf({ kind, name, file, version }: Approved): (other: Approved) => boolean {
  return (other) =>
    other.kind === kind && other.name === name && other.file === file && other.version === version;
}

/** The required criteria that have tests. An item's version changes with the text of any of them. */
export function criteriaOf(found: GuardedRun): Criterion[] {
  const { base } = found.context.guard;
  const spellingsOf = spellingsIn(found.graph);
  const marked = found.checks
    .filter(({ kind }) => kind === "tests")
    .flatMap(({ evidence }) =>
      evidence.filter(({ claims, mentions }) => claims.length + mentions.length > 0),
    );
  const declared = declarationsIn(base, marked);
  const pathsOf = (test: Evidence): string[] =>
    [test.file ?? declared.get(test)?.map(({ source }) => source.file) ?? []]
      .flat()
      .map((file) => under(base.prefix, file));
  const textOf = (test: Evidence): unknown => {
    const texts = declared
      .get(test)
      ?.map(({ source, declaration: { start, end } }) => source.text.slice(start, end));
    return [test.name, texts?.length ? texts : pathsOf(test).map((path) => found.entries.get(path)?.id)];
  };
  return verdictOn(found)
    .judgement.nodes.filter(({ required }) => required)
    .flatMap(({ id }) => {
      const tests = marked.filter((test) => covers(test, spellingsOf(id)));
      if (tests.length === 0) return [];
      const texts = tests.map((test) => JSON.stringify(textOf(test))).sort();
      const version = createHash("sha256").update(texts.join("\n")).digest("hex").slice(0, 16);
      const isReadable = tests.some((test) => declared.get(test)?.length);
      return { item: { kind: "criterion", name: id, aliases: spellingsOf(id), version }, tests, isReadable };
    });
}

/** For a measurement that is green so far. `proven` gains the criteria that pass. */
export async function withSabotage(
  found: GuardedRun,
  atStart: TestResult[],
  proven: Approved[],
): Promise<GuardedRun> {
  const { approvals, guard } = found.context;
  const criteria = new Map(criteriaOf(found).map((criterion) => [criterion.item.name, criterion]));
  const proofOf = ({ item: { name, version } }: Criterion): Approved => ({ kind: "proof", name, version });
  const isProven = (criterion: Criterion): boolean => proven.some(isVersionOf(proofOf(criterion)));
  const idsOf = (some: Criterion[]): string[] => some.map(({ item }) => item.name);
  const approved = [...criteria.values()].filter(({ item }) => approvals.has(item));
  const unseen = [...criteria.values()].filter((criterion) => !isProven(criterion));
  // Before the first attempt there is no change to compare with.
  const exempt = guard.isOnTrust ? [...criteria.values()].filter(isProven) : [];
  const context = { ...found.context, approvals: new Approvals({ names: idsOf([...approved, ...exempt]) }) };
  const { unproven: all, notes } = await runSabotage(
    { ...found, context },
    guard.isOnTrust
      ? {}
      : { base: guard.base.tree, refusesOldTests: true, alsoDoubted: new Set(idsOf(unseen)) },
  );
  for (const { item } of approved) approvals.ask(item);

  const { disk, tree } = guard.base;
  const trees = { now: disk.treeOf(found.entries), changes: changesBetween(tree.entries, found.entries) };
  const written = guard.isOnTrust ? [] : await doubtedAmong([...all.keys()], found, trees, () => false);
  const unproven = new Map<string, Unproven>();
  for (const [id, why] of all) {
    const criterion = criteria.get(id);
    if (criterion && !written.some((doubt) => doubt.id === id) && standsAsItIs(criterion, why, atStart)) {
      notes.push(`${id} rests on tests of the base that were not put to sabotage. ${why.reason}`);
      continue;
    }
    unproven.set(id, why);
    approvals.ask(criterion?.item ?? { kind: "criterion", name: id });
  }
  for (const criterion of unseen)
    if (!unproven.has(criterion.item.name) && !approved.includes(criterion)) proven.push(proofOf(criterion));
  return { ...found, notes: [...found.notes, ...notes], objections: { ...found.objections, unproven } };
}

/**
 * For tests that no agent of this loop has touched. One that is about code and misses its sabotage is hollow, whoever
 * wrote it. One that is about something else has shown that it can fail, if it did at the start.
 */
function standsAsItIs(
  { tests, isReadable }: Criterion,
  { sabotage }: Unproven,
  atStart: TestResult[],
): boolean {
  const hasFailed = tests.some(({ name }) =>
    atStart.some((old) => old.outcome === "failed" && old.name === name),
  );
  return sabotage.isOurLimit || !isReadable || (hasFailed && !sabotage.concernsCode);
}
