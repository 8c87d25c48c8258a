// Fingerprints of the parts of a source file, which comments and layout leave as they are.

import { createHash } from "node:crypto";
import { childrenOf, isComment, isString, isType } from "./nodes.js";
import { type Node, readTree } from "./parse.js";
import type { TextRange } from "./tests/syntax.js";

/** A formatter adds and drops these. The tree's shape tells what they meant. */
const LAYOUT = [",", ";", "(", ")"];

export interface Fingerprints {
  /** Of each range, without the ranges inside it. */
  parts: string[];
  /** Of all that lies in none of them. */
  rest: string;
}

/** `ranges` are in the order of the text, and may nest. */
export function fingerprintsOf(file: string, text: string, ranges: TextRange[]): Fingerprints {
  const words = ranges.map((): string[] => []);
  const rest: string[] = [];
  const open: number[] = [];
  let next = 0;
  const add = (index: number, word: string): void => {
    for (; (ranges[next]?.start ?? Infinity) <= index; next++) open.push(next);
    while ((ranges[open.at(-1) ?? -1]?.end ?? Infinity) <= index) open.pop();
    (words[open.at(-1) ?? -1] ?? rest).push(word);
  };
  readTree(file, text, (root) => {
    const waiting = root.children.toReversed();
    for (let node = waiting.pop(); node; node = waiting.pop()) {
      const { type, startIndex } = node;
      if (isComment(type) || LAYOUT.includes(type) || isDocstring(node)) continue;
      if (isString(type)) add(startIndex, node.text.replaceAll("\r", "").replace(/\\?["']/g, '"'));
      else if (node.childCount === 0) add(startIndex, node.text.trim());
      else {
        const { children } = node;
        // In Python, only the number of statements in a block shows that one was indented.
        if (type === "block")
          add(startIndex, String(childrenOf(node).filter((part) => !isDocstring(part)).length));
        else if (type !== "parenthesized_expression") add(startIndex, type);
        for (const child of children.toReversed()) waiting.push(child);
      }
    }
  });
  return { parts: words.map(hashOf), rest: hashOf(rest) };
}

function isDocstring(node: Node): boolean {
  return (
    node.type === "expression_statement" &&
    node.namedChildCount === 1 &&
    isType(node.firstChild, "string") &&
    !/^["']use /.test(node.text)
  );
}

function hashOf(words: string[]): string {
  return createHash("sha256").update(words.join("\0")).digest("base64url");
}
