// Finds the lines that look as if they declared an id, and do not. Such a requirement would be lost without a word.

import type { Block } from "./blocks.js";
import type { Remark, SpecDraft } from "./draft.js";
import { BOLD, openingOf } from "./own-ids.js";

/** What is left in the text when Markdown sees no list: too much indent, no space, or a word processor's bullet. */
const BULLET = /^(?:[-*+]\s+|-(?=[\0[`\p{Lu}])|[•◦▪●・]\s*|\d{1,9}[.)]\s+)/u;
/** The first id of "FR-1/FR-2:", which declares neither. */
const FIRST_OF_PAIR = /^([\0[`]*[\p{L}\p{N}._-]{2,80}) ?\/ ?[\p{L}\p{N}._-]{1,80}(?=[\0\]`]*[:：])/u;
/** A colon or a dash directly after the id, as no sentence that only mentions it has. */
const DEFINES = /^\S{1,100}?(?:[:：]|\s[–—-]\s)/;

export function strayIdsIn(blocks: Block[], specs: SpecDraft[]): Remark[] {
  const named = specs.flatMap((spec) => [spec, ...spec.criteria]);
  const declared = new Set(named.map(({ names }) => names[0]?.text));
  return blocks.flatMap((block) =>
    block.marked.split("\n").flatMap((text, offset): Remark[] => {
      const bullet = BULLET.exec(text)?.[0] ?? "";
      // Any other line continues a sentence.
      if (!bullet && offset > 0 && !text.startsWith(BOLD)) return [];
      const start = text.slice(bullet.length).replace(FIRST_OF_PAIR, "$1");
      const opening = openingOf(start);
      if (!opening?.rest || declared.has(opening.id)) return [];
      const line = block.line + offset;
      if (bullet && (offset > 0 || !block.item)) return [noItem(opening.id, line)];
      return DEFINES.test(start) ? [undeclared(opening.id, line)] : [];
    }),
  );
}

function noItem(id: string, line: number): Remark {
  const message = `To Markdown this line is no list item, so ${id} is not read as a criterion.`;
  const fix = 'Start it with "- ", indented by no more than the text of the line above.';
  return { severity: "error", message, fix, line };
}

function undeclared(id: string, line: number): Remark {
  const message = `This line does not declare ${id}, and no item of this file does.`;
  const fix = `If it is a criterion, make it a list item that opens with this id alone and no link, as in "- **${id}**: …".`;
  return { severity: "warning", message, fix, line };
}
