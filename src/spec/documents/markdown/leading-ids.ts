// Finds the id that each item, row and heading of a document opens with. Some names are ids only among others.

import { groupBy } from "../../../support/lists.js";
import { withoutLabel, withoutNumbering } from "../headings.js";
import { BOLD, type IdOptions, isShortName, type LeadingId, leadingIdOf, prefixOf } from "../id-syntax.js";
import { explainsPriorities, isNormative, isProse, isRequirementId } from "../wording.js";
import type { MarkdownBlock } from "./blocks.js";
import { idOfRow, type RowId } from "./tables.js";

export interface BlockId extends LeadingId, Partial<Omit<RowId, keyof LeadingId>> {
  /** An item or a heading of the document has an id like it. */
  hasSimilarId?: boolean;
}

export type LeadingIds = Map<MarkdownBlock, BlockId>;

export function leadingIdsIn(blocks: MarkdownBlock[]): LeadingIds {
  const leadingIds: LeadingIds = new Map();
  const peers = peersOf(blocks);
  for (const block of peers.keys()) {
    const leading = idOfBlock(block, {});
    if (leading) leadingIds.set(block, leading);
  }
  const prefixes = new Set([...leadingIds.values()].map(({ id }) => prefixOf(id)));
  const amongIds = new Set([...leadingIds.keys()].map((block) => peers.get(block)));
  const ambiguous = [...peers].flatMap(([block, group]) => {
    const leading = leadingIds.has(block) ? undefined : ambiguousIdOf(block);
    if (!leading || leadingIdOf(leading.rest)) return [];
    return { block, leading, group, isAmongIds: amongIds.has(group) && leading.isSetOff };
  });
  const taken = new Set(ambiguous.flatMap(({ leading, isAmongIds }) => (isAmongIds ? leading.id : [])));
  const counts = new Map(
    [...groupBy(ambiguous, ({ leading }) => prefixOf(leading.id))].map(([prefix, all]) => [
      prefix,
      new Set(all.map(({ leading }) => leading.id)).size,
    ]),
  );
  const inSeries = new Set(
    [...groupBy(ambiguous, ({ group }) => group).values()]
      .flatMap((siblings) => [...groupBy(siblings, ({ leading }) => prefixOf(leading.id)).values()])
      .filter((siblings) => isSeries(siblings, blocks))
      .flatMap((siblings) => siblings.map(({ block }) => block)),
  );
  for (const { block, leading, isAmongIds } of ambiguous) {
    const { id, lists, isTitled, isDescribed } = leading;
    // "R1 Refunds" beside "R2 Receipts".
    const isCounted = (counts.get(prefixOf(id)) ?? 0) > 1 && block.kind === "heading" && !isShortName(id);
    const isSimilar = (prefixes.has(prefixOf(id)) || isRequirementId(id)) && !taken.has(id);
    if (
      isAmongIds ||
      isSimilar ||
      isCounted ||
      inSeries.has(block) ||
      lists === "requirements" ||
      (isTitled && isDescribed)
    )
      leadingIds.set(block, leading);
  }
  const outsideTables = new Set(
    [...leadingIds].flatMap(([{ table }, { id }]) => (table ? [] : prefixOf(id))),
  );
  for (const leading of leadingIds.values()) leading.hasSimilarId = outsideTables.has(prefixOf(leading.id));
  return leadingIds;
}

/** "P1: …" beside "P2: …", or "R1. …" beside "R2. …". Priorities repeat, or say that they are priorities. */
function isSeries(
  siblings: { block: MarkdownBlock; leading: LeadingId }[],
  blocks: MarkdownBlock[],
): boolean {
  const [first, second] = siblings;
  if (!first || !second || first.block.table) return false;
  if (new Set(siblings.map(({ leading }) => leading.id)).size < siblings.length) return false;
  const texts = siblings.map(({ leading }) => leading.rest);
  if (/^[QV]\d/.test(first.leading.id)) return false;
  if (!isShortName(first.leading.id)) return true;
  const above = blocks.slice(0, blocks.indexOf(first.block));
  const heading = above.findLast(({ level = 7 }) => level < (first.block.level ?? 7));
  const leadIn = above.at(-1)?.item ? undefined : above.at(-1);
  const titles = [heading, leadIn].map((block) => block?.marked ?? "");
  return (
    siblings.every(({ leading }) => leading.isSetOff) &&
    (texts.every(isNormative) || !explainsPriorities(titles, texts))
  );
}

/** For each block that may declare an id: its list, its table, or the heading above a heading. */
function peersOf(blocks: MarkdownBlock[]): Map<MarkdownBlock, object> {
  const peers = new Map<MarkdownBlock, object>();
  const above: MarkdownBlock[] = [];
  for (const block of blocks) {
    if (block.level !== undefined) {
      while ((above.at(-1)?.level ?? 0) >= block.level) above.pop();
      peers.set(block, above.at(-1) ?? blocks);
      above.push(block);
    } else if (block.table) peers.set(block, block.table);
    else if (block.item && block.opensItem && block.link === undefined) peers.set(block, block.item.list);
  }
  return peers;
}

function idOfBlock(block: MarkdownBlock, options: IdOptions): BlockId | undefined {
  if (block.kind === "row") return idOfRow(block, options);
  if (block.kind !== "heading") return leadingIdOf(block.marked, options);
  if (block.marked.startsWith("~~")) return undefined;
  // In a heading, a dash or a full stop sets off an id as a colon does.
  return leadingIdOf(titleOf(block).replace(/^(\S+?)(?: [–—-]|\.) /, "$1: "), options);
}

/** S3 or P1, and R1 in "### R1 Refunds", "- R1. Refunds" or "- R1 A refund is logged.". */
function ambiguousIdOf(block: MarkdownBlock): BlockId | undefined {
  const leading = idOfBlock(block, { takesShortNames: true });
  if (leading || block.kind === "row" || block.marked.startsWith("~~")) return leading;
  const text = block.kind === "heading" ? titleOf(block) : block.marked;
  const bare = leadingIdOf(text.replace(/^\S+?(?=\.?(?:\s|$))/, `${BOLD}$&${BOLD}`), {
    takesShortNames: true,
  });
  if (!bare || (block.kind !== "heading" && !opensStatement(text))) return undefined;
  return { ...bare, isSetOff: false };
}

/** Its first word is a number of some kind, and not the subject, as it is in "L2 holds the prices". */
function opensStatement(item: string): boolean {
  return /^\p{Lu}+[\d.]+(?:(?:\.| [–—-]) | \p{Lu}.*\.$)/su.test(item) && isProse(item);
}

function titleOf({ marked }: MarkdownBlock): string {
  return withoutLabel(withoutNumbering(marked.replace(/[\0`]/g, "").replace(/ ?\{#[^{}]*\}$/, "")));
}
