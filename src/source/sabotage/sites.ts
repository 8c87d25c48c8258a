// What all saboteurs share: a site is a place in a syntax tree that can be rewritten.

import { readFileSync } from "node:fs";
import { Edits } from "../edits.js";
import { childrenOf, field } from "../nodes.js";
import { type Node, parse, readTree } from "../parse.js";
import type { Rewrite, SabotageKind, SabotageTarget, Saboteur } from "./saboteur.js";

type SiteFinder<Site> = (root: Node) => (Site & { target: SabotageTarget })[];

/** A site of Go, Java or C#, where a declaration tells what its function gives. */
export interface TypedSite<Context> {
  target: SabotageTarget;
  rewrite(id: number, context: Context): void;
}

interface ParsedFile<Site> {
  file: string;
  text: string;
  root: Node;
  /** Those that are to be rewritten, each with the number of its target. */
  sites: (Site & { id: number })[];
  /** A number that no other file has. */
  fileId: number;
  edits: Edits;
}

export function targetsBy(sitesIn: SiteFinder<object>): Saboteur["targetsIn"] {
  return (file, text) => readTree(file, text, (root) => sitesIn(root).map(({ target }) => target)) ?? [];
}

/** The files that have a target. Each tree is freed when the next file is asked for. */
export function* parsedFiles<Site>(
  files: Rewrite["files"],
  sitesIn: SiteFinder<Site>,
): Generator<ParsedFile<Site>> {
  const keyOf = ({ start, end }: SabotageTarget): string => `${start} ${end}`;
  for (const [file, { text, targets }] of files) {
    const [first] = targets;
    const root = first && parse(file, text);
    if (!root) continue;
    const ids = new Map(targets.map((target) => [keyOf(target), target.id]));
    const sites = sitesIn(root).flatMap((site) => {
      const id = ids.get(keyOf(site.target));
      return id === undefined ? [] : { ...site, id };
    });
    yield { file, text, root, sites, fileId: first.id, edits: new Edits() };
    root.tree.delete();
  }
}

export function targetAt(node: Node, name: string, kinds: SabotageKind[]): SabotageTarget {
  const { row } = (field(node, "name") ?? node).startPosition;
  return { name, line: row + 1, start: node.startIndex, end: node.endIndex, kinds };
}

export function constantAt(node: Node, name: string): SabotageTarget {
  return { ...targetAt(node, name, ["value"]), isConstant: true };
}

/** The length of an array that every target's number fits in. */
export function targetCountOf(files: Rewrite["files"]): number {
  return [...files.values()]
    .flatMap(({ targets }) => targets)
    .reduce((most, { id }) => Math.max(most, id + 1), 0);
}

export function runtimeText(language: string, name: string): string {
  return readFileSync(new URL(`./${language}/runtime/${name}`, import.meta.url), "utf8");
}

/** For a copy of the node's text, which must not add a line. */
export function onOneLine(node: Node): string {
  if (!node.text.includes("\n")) return node.text;
  return node.children.map((child) => (child.isExtra ? "" : onOneLine(child))).join(" ");
}

export function declaredParametersOf(node: Node): string[] {
  return childrenOf(field(node, "parameters")).flatMap((each) =>
    each.childrenForFieldName("name").map(({ text }) => text),
  );
}
