// Finds the criteria whose text has changed since the base while their evidence has not.

import { join } from "node:path";
import { loadGraph, type Project } from "../config/project.js";
import { parityChecksIn, parityEntriesOf, RECORDING_FILE_PATTERN } from "../config/schema.js";
import { idNamedBy } from "../core/judge/aliases.js";
import type { CheckResult } from "../core/results/check.js";
import { belongsToTests } from "../guard/protected/naming.js";
import { changesBetween, pathsOf, textsOf } from "../guard/trees/tree.js";
import { writeFiles } from "../guard/trees/write.js";
import { spellingsIn } from "../spec/aliases.js";
import { allCriteria, domainInvariants, type Graph, sentenceOf } from "../spec/graph.js";
import { unlessMistake } from "../support/errors.js";
import { filesOf } from "../support/globs.js";
import type { TextOf } from "../support/imports.js";
import { seenFrom, under } from "../support/paths.js";
import { oneLine } from "../support/text.js";
import type { GuardContext } from "./checkout.js";

export const NO_GRAPH: Graph = { nodes: [], files: new Map() };

/** `judged` is the graph that the checks ran under. A criterion that a person has approved is left out. */
export async function rewordedSince(
  judged: Graph,
  checks: CheckResult[],
  context: GuardContext,
): Promise<Set<string>> {
  const { guard, scan, approvals } = context;
  if (scan.alarms.length + guard.approved.length === 0) return new Set();
  const atBase = guard.approved.length > 0 ? graphAtBase(context) : judged;
  const working = graphOrNone(guard.project);
  const now = wordingsIn(working);
  const spellingsOf = spellingsIn(atBase);
  // A new document may have given an old id a scope.
  const textNow = (id: string): string | undefined =>
    spellingsOf(id)
      .map((name) => now.get(idNamedBy(working, name)))
      .find((text) => text !== undefined);
  const reworded = [...wordingsIn(atBase)].filter(([id, text]) => (textNow(id) ?? text) !== text);
  if (reworded.length === 0) return new Set();

  const { prefix, tree } = guard.base;
  const current = guard.workingTree(scan);
  const textOf = textsOf(current);
  const changed = pathsOf(changesBetween(tree.entries, current.entries));
  const isOracle = (path: string): boolean =>
    belongsToTests(seenFrom(prefix, path)) || (scan.protectedFiles.get(path)?.startsWith("twin") ?? false);
  const files = new Set(
    checks.flatMap(({ evidence }) => evidence.map(({ file }) => file && under(prefix, file))),
  );
  const oracles = changed.filter((path) => isOracle(path) || files.has(path));
  const textAtBase = textsOf(tree);
  const replayed = replayedAnew(guard.project, new Set(changed.map((path) => seenFrom(prefix, path))));
  const evidenceIn = await evidenceReader();
  const hasNewEvidence = (names: string[]): boolean =>
    names.some((name) => replayed.has(name)) ||
    evidenceIn(oracles, textAtBase, names) !== evidenceIn(oracles, textOf, names);
  const idIn = (graph: Graph, id: string): string =>
    spellingsOf(id)
      .map((name) => idNamedBy(graph, name))
      .find((name) => wordingsIn(graph).has(name)) ?? id;
  return new Set(
    reworded
      .map(([id]) => id)
      .filter((id) => !hasNewEvidence(spellingsOf(id)))
      .filter(
        (id) => !approvals.ask({ kind: "criterion", name: idIn(working, id), aliases: spellingsOf(id) }),
      )
      .map((id) => idIn(judged, id)),
  );
}

/** What the parity checks cover whose recordings or rules are among the `changed` files. */
function replayedAnew({ root, config }: Project, changed: Set<string>): Set<string> {
  const hasChanged = (entry: string): boolean =>
    filesOf(root, entry, RECORDING_FILE_PATTERN).some((file) => changed.has(file));
  const checks = parityChecksIn(config).filter((check) => parityEntriesOf(check).some(hasChanged));
  return new Set(checks.flatMap(({ covers }) => Object.values(covers).flat()));
}

/** Gives the text of the tests and suites that name an id. Where something else does, as a twin, the whole file counts. */
async function evidenceReader(): Promise<(paths: string[], textOf: TextOf, spellings: string[]) => string> {
  const { commentsAbove, testsIn } = await import("../source/tests.js");
  const piecesOf = (path: string, text: string, spellings: string[]): string[] => {
    if (!namesId(text, spellings)) return [];
    const file = testsIn(path, text);
    const marked = file?.declarations.flatMap((declaration) => {
      const { start, end, kind, body } = declaration;
      const head = text.slice(start, kind === "suite" ? body?.start : end);
      return namesId(`${commentsAbove(declaration, file)}\n${head}`, spellings) ? text.slice(start, end) : [];
    });
    return marked?.length ? marked : [text];
  };
  return (paths, textOf, spellings) =>
    paths
      .flatMap((path) => piecesOf(path, textOf(path) ?? "", spellings))
      .map((piece) => piece.replace(/\s+/g, ""))
      .sort()
      .join("\n");
}

/** REQ-1 is named neither by REQ-10 nor by login.REQ-1. `spellings` are an id and its other names. */
export function namesId(text: string, spellings: string[]): boolean {
  return spellings.some((name) => {
    const pieces = text.split(name);
    return pieces
      .slice(1)
      .some(
        (rest, index) =>
          !/^[._-]?[\p{L}\p{N}]/u.test(rest.slice(0, 3)) &&
          !/[\p{L}\p{N}][.-]$|\p{Lu}$/u.test(pieces[index]?.slice(-2) ?? ""),
      );
  });
}

function graphAtBase({ guard: { base, projectAtBase }, sandboxes }: GuardContext): Graph {
  if (!projectAtBase) return NO_GRAPH;
  const folder = sandboxes.privateFolder();
  writeFiles(base.tree, folder);
  const graph = graphOrNone({ ...projectAtBase, root: join(folder, base.prefix) });
  sandboxes.discardLater(folder);
  return graph;
}

/** For a spec that has changed. If it cannot be read, its alarm says enough. */
export function graphOrNone(project: Project): Graph {
  return unlessMistake(() => loadGraph(project)) ?? NO_GRAPH;
}

/** By id, the text of all that needs evidence. */
export function wordingsIn(graph: Graph): Map<string, string> {
  return new Map([
    ...allCriteria(graph).map((criterion) => [criterion.id, sentenceOf(criterion)] as const),
    ...domainInvariants(graph).map(({ id, description }) => [id, oneLine(description)] as const),
  ]);
}
