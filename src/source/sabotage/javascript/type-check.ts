// The plain run has checked the types. What is added to a file need not pass each project's own rules too.

import type { Edits } from "../../edits.js";
import type { Node } from "../../parse.js";

const PRAGMA = "// @ts-nocheck";

/** The pragma needs a line of its own, so the first line break that means nothing makes room for it. */
export function switchOffTypeCheck(root: Node, text: string, edits: Edits): void {
  const opposite = root.children.find(
    ({ type, text }) => type === "comment" && /^\/\/+\s*@ts-check\b/.test(text),
  );
  if (opposite) {
    edits.replace(opposite, PRAGMA);
    return;
  }
  const first = root.children.find(({ type }) => type !== "hash_bang_line");
  if (!first) return;
  edits.insert(first.startIndex, `${PRAGMA}\n`);
  const at = spareBreakIn(root, text, first.startIndex);
  if (at !== undefined) edits.replace({ startIndex: at, endIndex: at + (text[at] === "\r" ? 2 : 1) }, " ");
}

function spareBreakIn(root: Node, text: string, from: number): number | undefined {
  for (const { index, 0: found } of text.matchAll(/(?<=[;{,])\r?\n|(?<=\n[ \t]*)\r?\n/g)) {
    if (index <= from) continue;
    const around = root.descendantForIndex(index, index + found.length);
    const isToken = /[;{,]/.test(text[index - 1] ?? "");
    if (isToken && root.descendantForIndex(index - 1, index)?.type === "comment") continue;
    if (around && /^(program|statement_block|class_body|named_imports|object|array)$/.test(around.type))
      return index;
  }
  return undefined;
}
