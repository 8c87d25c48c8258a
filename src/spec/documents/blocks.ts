// Turns Markdown into a flat list of its headings and paragraphs, without code blocks, comments and front matter.

import { createRequire } from "node:module";
import type { default as createParser, MarkdownIt, StateBlock, Token } from "markdown-it";
import { mistake } from "../../support/errors.js";
import type { Remark } from "./draft.js";
import { BOLD, openingOf } from "./own-ids.js";

const MAX_LIST_DEPTH = 40;
/** A list and its item are two levels. The parser drops what lies deeper than its own limit, so that one is higher. */
const MAX_LEVEL = 2 * MAX_LIST_DEPTH;

/** It opens with a key or a TOML table, after any comments. A document may also open with a mere rule. */
const FRONT_MATTER =
  /^(---|\+\+\+)[ \t]*\n(?=(?:#.*\n){0,50}(?:[\p{L}\p{N}_"'$][^\n:=]{0,100}[:=]|\[))(?:[^\n]*\n)*?(?:\1|\.\.\.)[ \t]*(?:\n|$)/u;

export interface Item {
  line: number;
  parent?: Item;
  /** The same object for all items of one list. */
  list: object;
  /** In a numbered list. */
  number?: number;
}

export interface Block {
  /** With BOLD where bold text begins or ends. */
  marked: string;
  line: number;
  /** Of a heading. */
  level?: number;
  /** The list item that holds it. */
  item?: Item;
  opensItem: boolean;
  opensWithLink: boolean;
}

let parser: MarkdownIt | undefined;

function tokensOf(text: string): Token[] {
  if (!parser) {
    const require = createRequire(import.meta.url);
    const create = require("markdown-it") as typeof createParser;
    // Without link definitions, `[REQ-1]` is an id even where the file defines it as a link too.
    parser = create({ html: true, maxNesting: MAX_LEVEL + 10 }).disable("reference");
    parser.block.ruler.before("list", "continued_list", continuesList, { alt: ["paragraph"] });
  }
  return parser.parse(text, {});
}

/** CommonMark lets only "1." follow a line of text. Specs put a label before "4." too, and mean a list. */
function continuesList(state: StateBlock, line: number, _end: number, isAsking: boolean): boolean {
  if (!isAsking || state.level > 0) return false;
  return /^ {0,3}\d{1,3}[.)] +\S/.test(state.src.slice(state.bMarks[line], state.eMarks[line]));
}

export function blocksOf(source: string, file: string): { blocks: Block[]; remarks: Remark[] } {
  // Pasted text brings spaces that look like any other, or like none, and would unmake a heading or an item.
  const spaced = source.replaceAll("\u00a0", " ").replace(/[\u200b\ufeff]/g, "");
  const text = spaced.replace(FRONT_MATTER, (matter) => matter.replace(/[^\n]+/g, ""));
  const tokens = tokensOf(text);
  const blocks: Block[] = [];
  const lists: { first?: number; count: number }[] = [];
  let item: Item | undefined;
  let unopened: Item | undefined;
  let line = 1;
  for (const [index, token] of tokens.entries()) {
    if (token.map) line = token.map[0] + 1;
    if (token.nesting === 1 && token.level > MAX_LEVEL) {
      const message = `Lists and quotes are nested deeper than the limit of ${MAX_LIST_DEPTH}.`;
      throw mistake(message, "Flatten them.", { file, line });
    }
    const list = lists.at(-1);
    if (token.type.endsWith("_list_open")) lists.push({ count: 0 });
    else if (token.type.endsWith("_list_close")) lists.pop();
    else if (token.type === "list_item_open" && list) {
      item = { line, parent: item, list, number: numberOf(token, list) };
      unopened = item;
    } else if (token.type === "list_item_close") item = item?.parent;
    else if (token.type === "inline" || token.type === "html_block") {
      const marked = token.type === "inline" ? markedText(token) : afterComment(token);
      if (marked === "") continue;
      const opener = tokens[index - 1];
      blocks.push({
        marked,
        line,
        level: opener?.type === "heading_open" && !item ? Number(opener.tag.slice(1)) : undefined,
        item,
        opensItem: item !== undefined && item === unopened,
        opensWithLink: opensWithLink(token),
      });
      unopened = undefined;
    }
  }
  return { blocks, remarks: tokens.flatMap(swallowedBy) };
}

/** The number as written. Where each item repeats the first one's, it is the number that a reader sees. */
function numberOf({ info }: Token, list: { first?: number; count: number }): number | undefined {
  if (info === "") return undefined;
  list.first ??= Number(info);
  const position = list.count++;
  return Number(info) === list.first ? list.first + position : Number(info);
}

function markedText({ children }: Token): string {
  const pieces = (children ?? []).map(({ type, content, markup }) => {
    if (type.startsWith("strong_")) return BOLD;
    if (type.startsWith("link_")) return "";
    if (type.endsWith("break")) return "\n";
    if (type === "code_inline") return `\`${content}\``;
    if (type !== "html_inline") return content || markup;
    if (/^<\/?(?:b|strong)>$/i.test(content)) return BOLD;
    if (/^<br\b/i.test(content)) return " ";
    // Other tags stay, since specs write placeholders that way: <name>.
    return /^<!--|^<\/?(?:a|span)[\s>]/i.test(content) ? "" : content;
  });
  return pieces.join("").trim();
}

/** A line that starts with a comment is HTML to its end, though a reader sees the rest as text. */
function afterComment({ content }: Token): string {
  if (!content.trimStart().startsWith("<!--") || !content.includes("-->")) return "";
  const rest = content.slice(content.lastIndexOf("-->") + 3).trim();
  const inline = rest === "" ? undefined : parser?.parseInline(rest, {})[0];
  return inline ? markedText(inline) : "";
}

function opensWithLink({ children }: Token): boolean {
  const shown = (children ?? []).find(
    ({ type, content }) =>
      type === "link_open" ||
      type === "image" ||
      (type !== "html_inline" && /[\p{L}\p{N}]{2}/u.test(content)),
  );
  return shown?.type === "link_open" || shown?.type === "image";
}

export function plain(marked: string): string {
  return marked.replaceAll(BOLD, "");
}

/** A slip in the markup can turn criteria into code or HTML, where they would be lost without a word. */
function swallowedBy({ type, content, map }: Token): Remark[] {
  if (!map || (type !== "fence" && type !== "html_block")) return [];
  const lost = (what: string, fix: string, text: string): Remark[] =>
    text.split("\n").some(looksDeclared)
      ? [
          {
            severity: "error",
            message: `${what}, so the criteria in it are not read.`,
            fix,
            line: map[0] + 1,
          },
        ]
      : [];
  if (type === "fence") {
    const isClosed = map[1] - map[0] > content.replace(/[^\n]$/, "\n").split("\n").length;
    return isClosed ? [] : lost("This code block is never closed", "Close it.", content);
  }
  if (/^\s*<!--/.test(content))
    return content.includes("-->") ? [] : lost("This comment is never closed", "End it with -->.", content);
  if (/<(?:pre|code|script|style|textarea)\b/i.test(content)) return [];
  return lost("Markdown reads this as HTML", "Put an empty line after the tag.", withoutComments(content));
}

function withoutComments(html: string): string {
  return html.replace(/<!--[\s\S]*?(?:-->|$)/g, "");
}

function looksDeclared(line: string): boolean {
  const item = /^(?:[-*+]|\d{1,9}[.)])\s+(.*)/.exec(line.trimStart())?.[1];
  if (item === undefined) return /^#{1,6}\s+(?:Requirement|Scenario|User Story|Acceptance)/i.test(line);
  return openingOf(item) !== undefined || /^\*\*Given\b|\bSHALL\b/.test(item);
}
