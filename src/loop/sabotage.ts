// Which tests have to notice sabotage before a loop is green: all that were never seen to, the base's too.
// The base may hold what an earlier loop's agent wrote.

import { type ApprovalItem, hasVersion } from "../core/guard/approvals.js";
import { countsWithoutSabotage } from "../core/guard/loop.js";
import { covers, type Evidence } from "../core/results/evidence.js";
import type { TestResult } from "../gate/base-tests/results.js";
import { type GuardedRun, verdictOn } from "../gate/guarded-verdict.js";
import { doubtedAmong, testEvidenceOf } from "../gate/sabotage/doubted-tests.js";
import { runSabotage } from "../gate/sabotage/sabotage.js";
import { changesBetween } from "../guard/trees/tree.js";
import { spellingsIn } from "../spec/aliases.js";
import { sha256 } from "../support/hash.js";
import { under } from "../support/paths.js";
import type { Approved } from "./journal-format.js";
import { declarationsIn } from "./test-files.js";

interface TestedCriterion {
  item: ApprovalItem & { version: string };
  tests: Evidence[];
  /** Whether the parser found any of them. */
  areParsed: boolean;
}

/** The required criteria that have tests. An item's version changes with the text of any of them. */
export function testedCriteriaOf(found: GuardedRun): TestedCriterion[] {
  const { base } = found.context.guard;
  const spellingsOf = spellingsIn(found.graph);
  const marked = testEvidenceOf(found.checks).filter(
    ({ claims, mentions }) => claims.length + mentions.length > 0,
  );
  const declared = declarationsIn(base, marked);
  const filesOfTest = (test: Evidence): string[] =>
    [test.file ?? declared.get(test)?.map(({ source }) => source.file) ?? []]
      .flat()
      .map((file) => under(base.prefix, file));
  const textOf = (test: Evidence): unknown => {
    const texts = declared
      .get(test)
      ?.map(({ source, declaration: { start, end } }) => source.text.slice(start, end));
    return [test.name, texts?.length ? texts : filesOfTest(test).map((path) => found.entries.get(path)?.id)];
  };
  return verdictOn(found)
    .judgement.nodes.filter(({ required }) => required)
    .flatMap(({ id }) => {
      const tests = marked.filter((test) => covers(test, spellingsOf(id)));
      if (tests.length === 0) return [];
      const texts = tests.map((test) => JSON.stringify(textOf(test))).sort();
      const version = sha256(texts.join("\n")).slice(0, 16);
      const areParsed = tests.some((test) => declared.get(test)?.length);
      return { item: { kind: "criterion", name: id, aliases: spellingsOf(id), version }, tests, areParsed };
    });
}

/** For a measurement that is green so far. `proven` gains the criteria that pass. */
export async function withSabotage(
  found: GuardedRun,
  atStart: TestResult[],
  proven: Approved[],
): Promise<GuardedRun> {
  const { approvals, guard } = found.context;
  const criteria = new Map(testedCriteriaOf(found).map((criterion) => [criterion.item.name, criterion]));
  const recordOf = ({ item: { name, version } }: TestedCriterion): Approved => ({
    kind: "proof",
    name,
    version,
  });
  const idsWhere = (holds: (criterion: TestedCriterion) => boolean): Set<string> =>
    new Set([...criteria].flatMap(([id, criterion]) => (holds(criterion) ? id : [])));
  const approved = idsWhere(({ item }) => approvals.has(item));
  const unseen = idsWhere((criterion) => !hasVersion(proven, recordOf(criterion)));
  const { disk, tree } = guard.base;
  // Before the first attempt there is no change to compare with.
  const { unproven, noticed, notes } = await runSabotage(
    found,
    guard.isOnTrust ? {} : { base: tree, isLoop: true, doubtsOld: (id) => unseen.has(id) },
    (id) => approved.has(id) || (guard.isOnTrust && criteria.has(id) && !unseen.has(id)),
  );
  for (const [id, { item }] of criteria) if (approved.has(id)) approvals.ask(item);

  const changed = { now: disk.treeOf(found.entries), changes: changesBetween(tree.entries, found.entries) };
  const written = guard.isOnTrust
    ? []
    : await doubtedAmong([...unproven.keys()], found, changed, () => false);
  const failedAtStart = new Set(atStart.flatMap(({ name, outcome }) => (outcome === "failed" ? name : [])));
  for (const [id, { sabotage, reason }] of unproven) {
    const criterion = criteria.get(id);
    const tests = criterion && {
      isAgentsWork: written.some((doubted) => doubted.id === id),
      areParsed: criterion.areParsed,
      failedAtStart: criterion.tests.some(({ name }) => failedAtStart.has(name)),
    };
    if (tests && countsWithoutSabotage(tests, sabotage)) {
      notes.push(`${id} rests on tests of the base that were not put to sabotage. ${reason}`);
      unproven.delete(id);
    } else approvals.ask(criterion?.item ?? { kind: "criterion", name: id });
  }
  for (const [id, criterion] of criteria)
    if (unseen.has(id) && !unproven.has(id) && !approved.has(id)) proven.push(recordOf(criterion));
  return {
    ...found,
    notes: [...found.notes, ...notes],
    objections: { ...found.objections, unproven, noticed },
  };
}
