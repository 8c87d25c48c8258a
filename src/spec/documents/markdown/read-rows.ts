// Reads the row of a table: a requirement with an id, an acceptance criterion, or data.

import { isNormative, isProse, isRecordId, isRequirementId } from "../wording.js";
import type { MarkdownBlock } from "./blocks.js";
import type { PendingCriterion } from "./groups.js";
import type { BlockId } from "./leading-ids.js";
import type { ReaderState } from "./reader-state.js";
import { idFieldOf } from "./tables.js";

/** Sample data has names beside its ids, and a requirement has a sentence. */
const WORDS_IN_SENTENCE = 3;

/** A table in the text of `holder` gives examples for it. */
export function readRow(
  state: ReaderState,
  block: MarkdownBlock,
  holder: PendingCriterion | undefined,
): void {
  const { marked, line, cells = [], table = [] } = block;
  const leading = state.leadingIds.get(block);
  const scope = holder ? undefined : state.acceptance;
  const isClear = leading?.lists === "requirements" || scope !== undefined;
  const isFree = !holder && state.aside !== "records" && leading?.lists !== "records";
  if (leading && isFree && (isClear || statesRequirement(leading, state.section.isAmongRequirements))) {
    state.addCandidate({
      block,
      leading,
      pieces: [leading.rest],
      isClear: isClear || state.section.isAmongRequirements,
    });
    return;
  }
  const isField = state.leadingIds.has(idFieldOf(table) as MarkdownBlock);
  if (scope && !leading && !isField && table[0] !== block && isProse(marked) && !/^\0?~~/.test(marked)) {
    const number = /^\0?(\d{1,9})\.?\0?$/.exec(cells[0]?.marked ?? "")?.[1];
    const text = cells
      .slice(number ? 1 : 0)
      .flatMap((cell) => cell.marked || [])
      .join("; ");
    state.addAccepted(scope, number ? Number(number) : undefined, text, line);
    return;
  }
  state.keep(marked, holder);
  state.leaveUnread(block, holder !== undefined || isField);
}

function statesRequirement(
  { id, rest, isTitled, isDescribed, hasSimilarId }: BlockId,
  isAmongRequirements = false,
): boolean {
  if (isRequirementId(id)) return isTitled || rest !== "";
  if ((isRecordId(id) && !isAmongRequirements) || rest === "") return false;
  if (isNormative(rest) || hasSimilarId || isAmongRequirements) return true;
  const hasSentence = rest.split("; ").some((cell) => isProse(cell, WORDS_IN_SENTENCE));
  return (hasSentence || isDescribed === true) && (isTitled || /^\p{Lu}+[-_]/u.test(id));
}
