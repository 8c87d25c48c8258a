// Which lines of the working tree differ from the base. No verdict rests on it.

import { structuredPatch } from "diff";
import type { UnreachedCode } from "../core/results/twin.js";
import { unlessMistake } from "../support/errors.js";
import { textIfFile } from "../support/files.js";
import { under } from "../support/paths.js";
import type { Base } from "./base.js";
import { contentIn, isSame } from "./trees/tree.js";

const DIFF_OPTIONS = { context: 0, ignoreWhitespace: true, timeout: 1000 };

type Lines = [first: number, last: number];

/** `isSeen` is false for an ignored file, which is in no base. */
export function changedSince(
  base: Base,
  isSeen: (path: string) => boolean,
): (code: UnreachedCode) => boolean {
  const changes = new Map<string, Lines[]>();
  return ({ file, line, endLine }) => {
    const path = under(base.prefix, file);
    if (!changes.has(path))
      changes.set(path, (isSeen(path) && unlessMistake(() => changesIn(path, base))) || []);
    return (changes.get(path) as Lines[]).some(([first, last]) => first <= endLine && line <= last);
  };
}

/** Where lines were only removed, `last` is the line before them and `first` the one after. */
function changesIn(path: string, { disk, tree }: Base): Lines[] {
  if (isSame(disk.entriesOf([path]).get(path), tree.entries.get(path))) return [];
  const [before = "", after = ""] = [contentIn(tree, path)?.toString(), textIfFile(disk.pathOf(path))];
  const patch = structuredPatch("", "", before, after, undefined, undefined, DIFF_OPTIONS);
  return patch?.hunks.map(({ newStart, newLines }) => [newStart, newStart + newLines - 1]) ?? [[1, Infinity]];
}
