// Takes the rows of tables, and the other text, out of the HTML in a document.

import type { Inline, MarkdownParser } from "./parser.js";

const COMMENT = /<!--[\s\S]*?(?:-->|$)/g;
/** Each of these starts a line of its own for a reader. */
const BLOCK_TAG = /(?=<(?:li|p|div|h[1-6]|dt|summary|blockquote|section|br)\b)/i;
const NAMING_ATTRIBUTE = /<[A-Z][\w.]*\s[^<>]*?\b(?:id|title|label|name)=\{?["'`]([^"'`\n]{1,200})/g;

interface Piece {
  text: string;
  /** How many lines lie above it in the HTML. */
  offset: number;
  lines: number;
}

export function withoutComments(html: string): string {
  return html.replace(COMMENT, (comment) => comment.replace(/[^\n]+/g, ""));
}

/** `html` opens with a table. */
export function rowsIn(html: string, parser: MarkdownParser): (Piece & { cells: Inline[] })[] {
  return piecesOf(withoutComments(html), /(?=<tr\b)/i).flatMap((row) => {
    const cells = row.text.split(/<t[dh]\b[^<>]*>/i).slice(1);
    return cells.length === 0 ? [] : { ...row, cells: cells.map((cell) => parser.inlineOfHtml(cell)) };
  });
}

/** The lines that a reader sees, and what components are named, as in `<Requirement id="REQ-1">`. */
export function linesIn(html: string, parser: MarkdownParser): (Piece & Inline)[] {
  const shown = withoutComments(html);
  const names = [...shown.matchAll(NAMING_ATTRIBUTE)].map(([, name]) => `**${name}** `);
  const lines = shown
    .split("\n")
    .flatMap((line, offset) =>
      line.split(BLOCK_TAG).map((text) => ({ text: text.replace(/<\/dt>|<dd>/i, ": "), offset, lines: 1 })),
    );
  return [...names.map((text) => ({ text, offset: 0, lines: 1 })), ...lines]
    .map((piece) => ({ ...piece, ...parser.inlineOfHtml(piece.text) }))
    .filter(({ marked }) => marked !== "");
}

function piecesOf(html: string, separator: RegExp): Piece[] {
  let next = 0;
  return html.split(separator).map((text) => {
    const offset = next;
    next += text.split("\n").length - 1;
    return { text, offset, lines: text.trimEnd().split("\n").length };
  });
}
