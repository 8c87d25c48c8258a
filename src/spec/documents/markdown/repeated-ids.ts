// Decides which of the headings and rows that open with an id declare it, and which only repeat it.

import { addTo } from "../../../support/lists.js";
import { prefixOf } from "../id-syntax.js";
import { type Diagnostic, errorAt, ownName, slugOf } from "../parsed.js";
import { isNormative } from "../wording.js";
import type { MarkdownBlock } from "./blocks.js";
import { type CriteriaGroup, joinedText, type PendingCriterion } from "./groups.js";
import type { BlockId } from "./leading-ids.js";

/** A heading or a row that opens with an id. */
export interface IdCandidate {
  block: MarkdownBlock;
  leading: BlockId;
  /** Where its criterion would go. */
  group: CriteriaGroup;
  pieces: string[];
  /** Of a heading: the pieces above the first heading beneath it. */
  ownPieces?: number;
  /** Of a heading: the ids beneath it, and "" for each criterion that has none of its own. */
  beneath: string[];
  /** Of a row: its table or its section says that it lists requirements. */
  isClear?: boolean;
}

/** An item declares an id before a heading does, and a heading before a row. Adds the criteria to their groups. */
export function declare(candidates: IdCandidate[], groups: CriteriaGroup[], diagnostics: Diagnostic[]): void {
  const earlier = new Map<string, PendingCriterion>();
  for (const { pending } of groups)
    for (const criterion of pending) earlier.set(criterion.names[0]?.text ?? "", criterion);
  const headings = candidates.filter(({ block }) => block.kind === "heading");
  for (const heading of headings)
    if (!earlier.has(heading.leading.id) && isCriterion(heading)) add(heading, "nodes");

  const titled = new Set(headings.map(({ leading }) => leading.id));
  for (const { part } of groups) if (part) titled.add(part.name.text);
  const rows = new Map<string, IdCandidate[]>();
  for (const row of candidates) if (row.block.kind === "row") addTo(rows, row.leading.id, row);
  for (const [id, all] of rows) {
    const item = earlier.get(id);
    if (item) diagnostics.push(...all.filter((row) => saysMore(row, item.pieces)).map(saysTwice));
    if (item || titled.has(id)) continue;
    const first =
      all.find(({ pieces }) => isNormative(pieces.join(" "))) ?? all.find(({ isClear }) => isClear);
    const chosen = first ?? (all[0] as IdCandidate);
    add(chosen, declaredInFor(chosen));
    const others = all.filter(
      (row) => row !== chosen && (row.block.table === chosen.block.table || row.isClear),
    );
    diagnostics.push(...others.filter((row) => !repeats(row, chosen.pieces)).map(saysTwice));
  }
}

/** A heading above criteria is their title, unless it states something of its own. */
function isCriterion({ leading: { id }, beneath, pieces, ownPieces, block }: IdCandidate): boolean {
  if (beneath.length === 0) return true;
  if (beneath.includes("") || block.level === 1) return false;
  const own = pieces.slice(0, ownPieces);
  const isPeer = (other: string): boolean =>
    prefixOf(other) === prefixOf(id) && other.split(/[-._]/).length === id.split(/[-._]/).length;
  return isNormative(own.join(" ")) || (own.length > 1 && beneath.every(isPeer));
}

function declaredInFor({
  leading: { link, namesTests },
  isClear,
  pieces,
}: IdCandidate): PendingCriterion["mentionIf"] {
  if (link !== undefined && !/^\w+:/.test(link) && /\.(?:mdx?|markdown|feature)\b/i.test(link))
    return "anywhere";
  return (isClear && !namesTests) || isNormative(pieces.join(" ")) ? "nodes" : "unique";
}

function add({ leading, group, pieces, block }: IdCandidate, mentionIf: PendingCriterion["mentionIf"]): void {
  group.pending.push({ names: [ownName(leading.id)], isDeclared: true, mentionIf, pieces, line: block.line });
}

function saysMore(row: IdCandidate, pieces: string[]): boolean {
  return isNormative(row.pieces.join(" ")) && !repeats(row, pieces);
}

function repeats(row: IdCandidate, pieces: string[]): boolean {
  const [one = "", other = ""] = [row.pieces, pieces].map((each) =>
    slugOf(joinedText(each).split(";")[0] ?? ""),
  );
  return one.includes(other) || other.includes(one);
}

function saysTwice({ leading, block }: IdCandidate): Diagnostic {
  const message = `This row is not read, since another place in this file declares ${leading.id} in other words.`;
  return { ...errorAt(block.line, message, "Give it an id of its own."), isInRow: true };
}
