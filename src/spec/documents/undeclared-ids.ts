// Finds the places that look as if they declared an id, and do not. Such a requirement would be lost without a word.

import { DASHES } from "../../core/judge/markers.js";
import { withoutLabel } from "./headings.js";
import { BOLD, type LeadingId, leadingIdOf, prefixOf } from "./id-syntax.js";
import { type MarkdownBlock, plain } from "./markdown/blocks.js";
import type { LeadingIds } from "./markdown/leading-ids.js";
import { type Diagnostic, errorAt, type UndeclaredId } from "./parsed.js";
import { isNormative, isProse, isRecordId, isRequirementId } from "./wording.js";

/** What is left in the text when Markdown sees no list: too much indent, no space, or a word processor's bullet. */
const BULLET = /^(?:[-*+]\s+|-(?=[\0[`\p{Lu}])|[•◦▪●・–—]\s*|\d{1,9}[.)]\s+)/u;
/** What else may stand before the id: a broken table or heading, a number or a letter, or a tag such as [P1]. */
const LEAD = /^(?:\|\s*|#{1,6}\s*|:::\w+[ []|\d[\d.]*\s+|\(?[a-z]\)\s+|[a-z]\.\s+)/;
const TAG = /^(?:\0?[[(][^[\]()]{1,20}[\])]\0?|\0P\d\0)\s+/;
/** The first id of "FR-1/FR-2:", which declares neither. */
const FIRST_OF_PAIR = /^([\0[`]*[\p{L}\p{N}._-]{2,80}) ?[/,] ?[\p{L}\p{N}._-]{1,80}(?=[\0\]`]*[:：])/u;
/** A colon or a dash directly after the id, as no sentence that only mentions it has. */
const DEFINES = /^\S{1,100}?(?:(?: \([^()]{1,40}\))?\0?[:：]|\s[–—|-]\s)/;
/** "REQ 2", "req-2" or "REQ_2", which are no ids. */
const NEAR_ID = new RegExp(
  `^[\\0[\`*]*(\\p{L}{1,12})( ?[${DASHES}_.#ー-]? ?)(\\d[\\d.]{0,9})(?<!\\.)(?=[\\0\\]\`*:：. ]|$)`,
  "u",
);

/** A block that is no criterion. */
export interface UnreadBlock {
  block: MarkdownBlock;
  /** It stands in a glossary, a traceability table or the like. */
  isAside: boolean;
  /** It is part of a criterion's text. */
  isInCriterion: boolean;
}

/** `declared` are the ids of the document itself. */
export function undeclaredIdsIn(
  unread: UnreadBlock[],
  leadingIds: LeadingIds,
  declared: ReadonlySet<string>,
): UndeclaredId[] {
  const prefixes = new Set([...declared].map(prefixOf));
  const undeclaredIds = unread.flatMap((each) => {
    const leading = each.block.kind === "text" ? undefined : leadingIds.get(each.block);
    return leading ? idAmongNotes(each, leading) : undeclaredIdsInText(each, prefixes);
  });
  return undeclaredIds.filter(({ id }) => !declared.has(id));
}

/** In the free text of a feature file. */
export function undeclaredIdsInDescription(lines: { text: string; line: number }[]): UndeclaredId[] {
  return lines.flatMap(({ text, line }): UndeclaredId | [] => {
    const start = text.replace(BULLET, "");
    const { id, rest = "" } = leadingIdOf(start) ?? {};
    const isSure = isNormative(rest);
    if (!id || !(isSure || (DEFINES.test(start) && isProse(rest)))) return [];
    const message = `This line looks like the requirement ${id}, but a description declares nothing.`;
    const diagnostic = errorAt(line, message, `Make it a rule, or tag its scenario with @${id}.`);
    return { ...diagnostic, id, mentionIf: "anywhere", needsSimilarId: !isSure };
  });
}

/** A row or a heading in a place that lists no requirements. */
function idAmongNotes(
  { block }: UnreadBlock,
  { id, rest, lists }: LeadingId & { lists?: string },
): UndeclaredId[] {
  const isSure = isNormative(block.marked) || lists === "requirements";
  if (!isSure && block.kind === "row" && !isProse(rest) && !isProse(block.marked, 4)) return [];
  const message = `This ${block.kind} does not declare ${id}, since it stands among notes, records or examples.`;
  const diagnostic = errorAt(block.line, message, "If it is a criterion, move it to the requirements.");
  return [
    {
      ...diagnostic,
      isInRow: block.kind === "row",
      id,
      mentionIf: "anywhere",
      needsSimilarId: !isSure && !isRequirementId(id),
    },
  ];
}

function undeclaredIdsInText(unread: UnreadBlock, prefixes: Set<string>): UndeclaredId[] {
  const { block, isAside, isInCriterion } = unread;
  const lines = block.marked.split("\n");
  return lines.flatMap((text, offset): UndeclaredId[] => {
    const line = block.line + offset;
    const bullet = BULLET.exec(text)?.[0] ?? "";
    const lead = bullet || (LEAD.exec(text)?.[0] ?? "");
    const isStart = offset === 0 || /[.!?。:]\0?$/.test(lines[offset - 1] ?? "");
    // Any other line continues a sentence.
    if (!lead && !isStart && !text.startsWith(BOLD)) return [];
    const whole = text.slice(lead.length).replace(FIRST_OF_PAIR, "$1");
    const start = [whole, withoutLabel(whole.replace(TAG, ""))].find((each) => leadingIdOf(each));
    const leading = start === undefined ? undefined : leadingIdOf(start);
    if (!start || !leading) return isAside || isInCriterion ? [] : nearIdsIn(block, whole, line, prefixes);
    const { id } = leading;
    const rest = leading.rest || (lines[offset + 1] ?? "");
    if (bullet && rest && (offset > 0 || !block.item))
      return [{ ...noItem(id, line), id, mentionIf: "nodes" }];
    const rule = mentionRuleOf({ ...leading, rest }, unread, {
      defines: DEFINES.test(start) || /^\0?ID\b/i.test(whole),
      isIndirect: (offset === 0 && block.link !== undefined) || start !== whole,
    });
    return rule ? [{ ...undeclared(id, line), isInRow: block.kind === "row", id, ...rule }] : [];
  });
}

/** How much a line that opens with an id looks like its declaration. `isIndirect`: it is a link, or follows a tag. */
function mentionRuleOf(
  { id, rest, isSetOff }: LeadingId,
  { isAside, isInCriterion }: UnreadBlock,
  { defines, isIndirect }: { defines: boolean; isIndirect: boolean },
): Pick<UndeclaredId, "mentionIf" | "needsSimilarId"> | undefined {
  const isLinkDefinition = /^<?\w+:\/\/\S+$|^[.#/]\S+$/.test(rest);
  if (isLinkDefinition) return undefined;
  if (isNormative(rest) && (defines || !isInCriterion)) return { mentionIf: isAside ? "anywhere" : "nodes" };
  // As in "REQ-2 is in another file", where the id is the subject.
  const goesOn = /^\p{Ll}/u.test(rest);
  if (!defines && goesOn && !isSetOff) return undefined;
  if (isAside || isRecordId(id) || (!defines && (goesOn || isIndirect)))
    return { mentionIf: "anywhere", needsSimilarId: true };
  const needsSimilarId = !defines && !isRequirementId(id) && !(isSetOff && id.includes("-") && isProse(rest));
  return { mentionIf: isIndirect ? "anywhere" : "unique", needsSimilarId };
}

/** An id that is spelt otherwise than similar ids, or that stands after its text or in another cell. */
function nearIdsIn(block: MarkdownBlock, text: string, line: number, prefixes: Set<string>): UndeclaredId[] {
  const isInRow = block.kind === "row";
  const last =
    block.kind === "heading" || block.opensItem
      ? /[([]([^()[\]\s]+)[)\]]\.?$/.exec(plain(text))?.[1]
      : undefined;
  const cells = isInRow && isProse(text, 4) ? (block.cells ?? []).map(({ marked }) => marked) : [];
  const apart = [last ?? "", ...cells]
    .map((each) => leadingIdOf(each))
    .find((leading) => leading?.rest === "")?.id;
  if (apart)
    return [{ ...undeclared(apart, line), isInRow, id: apart, mentionIf: "anywhere", needsSimilarId: true }];
  const [near = "", letters = "", , number] = NEAR_ID.exec(text) ?? [];
  const after = text.slice(near.length);
  const isSimilar = prefixes.has(letters.toUpperCase()) || /^(?:REQ|N?FR)$/.test(letters);
  if (!isSimilar || !((letters.length > 1 && isProse(after)) || /^\0?[:：]./.test(after))) return [];
  if (/^[\0\]`*]*(?:, | (?:and|or|to) )/.test(after)) return [];
  const id =
    prefixes.has(letters) && letters.length === 1 ? letters + number : `${letters.toUpperCase()}-${number}`;
  const message = `"${near.replace(/^\P{L}+/u, "")}" is not read as an id here, so this line declares nothing.`;
  const diagnostic = errorAt(line, message, `If it is a criterion, write it as in "- **${id}**: …".`);
  return [{ ...diagnostic, isInRow, id, mentionIf: isNormative(after) ? "nodes" : "unique" }];
}

export function noItem(id: string, line: number): Diagnostic {
  const message = `To Markdown this line is no list item, so ${id} is not read as a criterion.`;
  return errorAt(line, message, 'Start it with "- ", indented by no more than the text of the line above.');
}

function undeclared(id: string, line: number): Diagnostic {
  const message = `This line looks like the requirement ${id}, but does not declare it.`;
  const fix = `Make it a list item that opens with this id alone and no link, as in "- **${id}**: …".`;
  return errorAt(line, message, fix);
}
