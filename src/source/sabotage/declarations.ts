// What the saboteurs of Go, Java and C# share.

import { readFileSync } from "node:fs";
import { childrenOf, field } from "../nodes.js";
import { type Node, readTree } from "../parse.js";
import type { Rewrite, SabotageKind, SabotageTarget, Saboteur } from "./saboteur.js";

/** A target, and how to rewrite it once it has a number. */
export interface Site<Context> {
  target: SabotageTarget;
  rewrite(id: number, context: Context): void;
}

export function targetsBy<Context>(sitesIn: (root: Node) => Site<Context>[]): Saboteur["targetsIn"] {
  return (file, text) => readTree(file, text, (root) => sitesIn(root).map(({ target }) => target)) ?? [];
}

export function targetAt(node: Node, name: string, kinds: SabotageKind[]): SabotageTarget {
  const { row } = (field(node, "name") ?? node).startPosition;
  return { name, line: row + 1, start: node.startIndex, end: node.endIndex, kinds };
}

export function constantAt(node: Node, name: string): SabotageTarget {
  return { ...targetAt(node, name, ["value"]), isConstant: true };
}

export function rewriteSites<Context>(
  sites: Site<Context>[],
  targets: (SabotageTarget & { id: number })[],
  context: Context,
): void {
  const ids = new Map(targets.map(({ start, id }) => [start, id]));
  for (const { target, rewrite } of sites) {
    const id = ids.get(target.start);
    if (id !== undefined) rewrite(id, context);
  }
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

/** For Java and C#, in ASCII, since the project chooses the encoding of its source. */
export function literalOf(text: string): string {
  return JSON.stringify(text).replace(
    /[^ -~]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** The nodes of a type in a function's body, without those of the functions inside it. */
export function ownNodes(body: Node, type: string, nestedScopes: string[]): Node[] {
  const inner = body.descendantsOfType(nestedScopes);
  return body
    .descendantsOfType(type)
    .filter(
      ({ startIndex }) => !inner.some((each) => each.startIndex <= startIndex && startIndex < each.endIndex),
    );
}

/** For a copy of the node's text, which must not add a line. */
export function onOneLine(node: Node): string {
  if (!node.text.includes("\n")) return node.text;
  return node.children.map((child) => (child.isExtra ? "" : onOneLine(child))).join(" ");
}

export function parametersOf(node: Node): string[] {
  return childrenOf(field(node, "parameters")).flatMap((each) =>
    each.childrenForFieldName("name").map(({ text }) => text),
  );
}
