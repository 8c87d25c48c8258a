// Finds the passages that have no id and are no criteria, though they are worded or placed as requirements.

import { acceptanceOf } from "../headings.js";
import { leadingIdOf } from "../id-syntax.js";
import { type Diagnostic, errorAt } from "../parsed.js";
import type { UnreadBlock } from "../undeclared-ids.js";
import { isNormative, isProse, opensAsRequirement } from "../wording.js";
import { type MarkdownBlock, plain } from "./blocks.js";
import type { LeadingIds } from "./leading-ids.js";
import { fillsRequirementColumn, idFieldOf } from "./tables.js";
import { bodyAfter, holdsSteps, opensScenario } from "./translated-headings.js";

export interface UnreadInSection extends UnreadBlock {
  /** A heading above it says that requirements follow. */
  isAmongRequirements: boolean;
  /** The nearest heading says that nothing else follows. */
  listsRequirements: boolean;
  /** It explains a requirement or a story that is measured. That is known once all is read. */
  isIntent: () => boolean;
  /** It stands in a requirement that is measured by its scenarios, and not as a whole. */
  isBesideScenarios: () => boolean;
}

export function missingIdsIn(
  unread: UnreadInSection[],
  blocks: MarkdownBlock[],
  leadingIds: LeadingIds,
): Diagnostic[] {
  const withIds = new Set(
    [...leadingIds.keys()].filter(({ table }) => !(table && idFieldOf(table))).map(holderOf),
  );
  withIds.delete(undefined);
  const indexes = new Map(blocks.map((block, index) => [block, index]));
  return unread.flatMap((unreadBlock): Diagnostic | Diagnostic[] => {
    const { block, isAside, isInCriterion, isIntent } = unreadBlock;
    const { kind, marked, line, table } = block;
    const labels = kind === "text" && unreadBlock.isBesideScenarios() ? scenarioLabelsIn(block) : [];
    if (labels.length > 0) return labels;
    if (isInCriterion || isAside || leadingIds.has(block) || /^\0?~~/.test(marked) || table?.[0] === block)
      return [];
    if (opensScenario(marked) && (kind === "heading" || (!block.item && !isIntent()))) {
      const index = indexes.get(block) ?? 0;
      const body = kind === "heading" ? bodyAfter(blocks, index) : blocks.slice(index, index + 3);
      if (holdsSteps(body)) return looseScenario(line);
    }
    if (leadingIdOf(marked) || !looksRequired(unreadBlock, withIds.has(holderOf(block)))) return [];
    return { ...withoutId(line), isInRow: kind === "row" };
  });
}

function looksRequired(
  { block, isIntent, isAmongRequirements, listsRequirements }: UnreadInSection,
  isAmongIds: boolean,
): boolean {
  const { marked, item, opensItem, cells: [name, value] = [] } = block;
  if (fillsRequirementColumn(block)) return true;
  if (acceptanceOf(plain(name?.marked ?? "")) && isProse(value?.marked ?? "")) return true;
  if (isAmongIds) return isNormative(marked) || /\b(?:must|should)\b/i.test(marked);
  if (isIntent()) return false;
  const isListed =
    listsRequirements && opensItem && !item?.parent && block.link === undefined && !/[:：]\0?$/.test(marked);
  return (isListed && isProse(marked, 3)) || isStated(block, isAmongRequirements);
}

/**
 * A sentence that leads in to a list, or explains the word "MUST", requires nothing. Outside a section of
 * requirements, only a text that opens as one counts: notes on a design use these words in passing.
 */
function isStated({ kind, marked, item, cells }: MarkdownBlock, isAmongRequirements: boolean): boolean {
  if (/RFC ?2119|\bSHOULD\b.*\bMAY\b/s.test(marked.slice(0, 1000)) || (!item && /[:：]\0?$/.test(marked)))
    return false;
  return (cells ?? [{ marked }]).some((cell) => {
    const text = cell.marked.replace(/`[^`]*`|"[^"]*"/g, "it");
    if (isAmongRequirements)
      return isNormative(text) || /\p{L} must\b/u.test(item ? text : text.slice(0, 60));
    return kind !== "heading" && opensAsRequirement(text);
  });
}

function holderOf({ table, item, opensItem }: MarkdownBlock): object | undefined {
  return table ?? (opensItem ? item?.list : undefined);
}

function withoutId(line: number): Diagnostic {
  const message = "This looks like a requirement, but has no id, so it is not read.";
  return errorAt(line, message, 'Open it with an id, as in "- **REQ-1**: …".');
}

/** The test of another scenario would cover these too. */
function scenarioLabelsIn({ marked, line }: MarkdownBlock): Diagnostic[] {
  const message = "This scenario is no heading, so it is not read as a criterion of its own.";
  const fix = 'Write it as a heading, as in "#### Scenario: Enough credit".';
  return marked
    .split("\n")
    .flatMap((text, offset) =>
      /^[\0*_]*\p{L}+(?: \d+)?\0? ?[:：]/u.test(text) && opensScenario(text)
        ? errorAt(line + offset, message, fix)
        : [],
    );
}

function looseScenario(line: number): Diagnostic {
  const message = "This scenario stands beneath no requirement, so it is not read.";
  return errorAt(
    line,
    message,
    'Write "Scenario:" and its name, beneath a heading such as "Requirement: Pay".',
  );
}
