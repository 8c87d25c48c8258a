// Tells which lines of a Markdown document a single lackmus-ignore comment speaks of.

import type { DocumentComment, LineRange } from "../ignores.js";
import type { MarkdownBlock } from "./blocks.js";

/** A comment on a line of its own means the block beneath it. Any other means the block that holds it. */
export function ignoredRangeIn(
  blocks: MarkdownBlock[],
  { line, isAlone }: DocumentComment,
): LineRange | string {
  const index = isAlone
    ? blocks.findIndex((block) => block.line > line)
    : blocks.findLastIndex((block) => block.line <= line);
  const block = blocks[index];
  if (!block || block.lastLine < line) return "No text follows this comment";
  const { kind, item, table, level = 0 } = block;
  const above = blocks[index - 1];
  if (kind === "text" && block.marked.startsWith("|") && above?.table && above.lastLine === line - 1)
    return "This comment cuts a table in two. Only in a cell does it mean a row";
  if (kind === "heading") {
    const next = blocks.slice(index + 1).find((other) => (other.level ?? 7) <= level);
    return [block.line, next ? next.line - 1 : (blocks.at(-1)?.lastLine ?? line)];
  }
  if (isAlone && table?.[0] === block) return [block.line, table.at(-1)?.lastLine ?? block.lastLine];
  if (!item || !block.opensItem) return [block.line, block.lastLine];
  return isAlone || line === block.line
    ? [item.line, item.lastLine]
    : "This comment is not on the first line of its list item";
}
