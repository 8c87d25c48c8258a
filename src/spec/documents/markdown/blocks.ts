// Turns Markdown into a flat list of its headings, paragraphs and rows, without comments and front matter.

import type { Token } from "markdown-it";
import { mistake } from "../../../support/errors.js";
import { BOLD } from "../id-syntax.js";
import type { DocumentComment } from "../ignores.js";
import { linesIn, rowsIn } from "./html.js";
import { type Inline, MAX_LEVEL, MAX_LIST_DEPTH, MarkdownParser } from "./parser.js";

/** It opens with a key or a TOML table, after any comments. A document may also open with a mere rule. */
const FRONT_MATTER =
  /^(---|\+\+\+)[ \t]*\n(?=(?:#.*\n){0,50}(?:[\p{L}\p{N}_"'$][^\n:=]{0,100}[:=]|\[))(?:[^\n]*\n)*?(?:\1|\.\.\.)[ \t]*(?:\n|$)/u;

interface List {
  first?: number;
  count: number;
}

export interface ListItem {
  line: number;
  lastLine: number;
  parent?: ListItem;
  /** The same object for all items of one list. */
  list: object;
  /** In a numbered list. */
  number?: number;
}

export interface MarkdownBlock extends Inline {
  /** The text of "html" and "code" belongs to no criterion. */
  kind: "heading" | "text" | "row" | "html" | "code";
  line: number;
  lastLine: number;
  /** Of a heading. */
  level?: number;
  /** The list item that holds it. */
  item?: ListItem;
  opensItem?: boolean;
  cells?: Inline[];
  /** All rows of its table, the head first. */
  table?: MarkdownBlock[];
}

export interface ParsedMarkdown {
  blocks: MarkdownBlock[];
  comments: DocumentComment[];
  tokens: Token[];
}

export function parseMarkdown(source: string, file: string): ParsedMarkdown {
  const parser = MarkdownParser.for(file);
  // Pasted text brings spaces that look like any other, or like none, and would unmake a heading or an item.
  const spaced = source.replaceAll("\u00a0", " ").replace(/[\u00ad\u200b\u2060\ufeff]/g, "");
  const text = parser.withHtmlComments(
    spaced.replace(FRONT_MATTER, (matter) => matter.replace(/[^\n]+/g, "")),
  );
  const tokens = parser.tokensOf(text);
  const builder = new BlockBuilder(parser, text.split("\n"));
  for (const [index, token] of tokens.entries()) {
    if (token.nesting === 1 && token.level > MAX_LEVEL) {
      const message = `Lists and quotes are nested deeper than the limit of ${MAX_LIST_DEPTH}.`;
      throw mistake(message, "Flatten them.", { file, line: builder.line });
    }
    builder.read(token, tokens[index - 1]);
  }
  return { blocks: builder.blocks, comments: builder.comments, tokens };
}

export function plain(marked: string): string {
  return marked.replaceAll(BOLD, "");
}

class BlockBuilder {
  readonly blocks: MarkdownBlock[] = [];
  readonly comments: DocumentComment[] = [];
  line = 1;
  #lastLine = 1;
  readonly #parser: MarkdownParser;
  readonly #source: string[];
  readonly #lists: List[] = [];
  /** A list that a comment for Lackmus cuts in two goes on after it. */
  #cutList: List | undefined;
  #item: ListItem | undefined;
  #unopened: ListItem | undefined;
  #table: MarkdownBlock[] | undefined;
  #cells: Inline[] = [];
  #endOfHtmlTable = 0;

  constructor(parser: MarkdownParser, source: string[]) {
    [this.#parser, this.#source] = [parser, source];
  }

  read(token: Token, previous: Token | undefined): void {
    const { type, map, content } = token;
    if (map) [this.line, this.#lastLine] = [map[0] + 1, map[1]];
    const list = this.#lists.at(-1);
    const cutList = this.#cutList;
    if (!(type === "html_block" && content.includes("lackmus-"))) this.#cutList = undefined;
    if (type.endsWith("_list_open"))
      this.#lists.push((previous?.type === "html_block" && cutList) || { count: 0 });
    else if (type.endsWith("_list_close")) this.#cutList = this.#lists.pop();
    else if (type === "list_item_open" && list) {
      const place = { line: this.line, lastLine: this.#lastLine };
      this.#item = { ...place, parent: this.#item, list, number: numberOf(token, list) };
      this.#unopened = this.#item;
    } else if (type === "list_item_close") this.#item = this.#item?.parent;
    else if (type === "table_open") this.#table = [];
    else if (type === "table_close") this.#table = undefined;
    else if (type === "tr_close" && this.#table) this.#addRow(this.#table, this.#cells.splice(0));
    else if (type === "fence" || type === "code_block") this.#add("code", { marked: content });
    else if (type === "html_block") this.#readHtml(content);
    else if (type === "inline") this.#readInline(token, previous);
  }

  #readInline(token: Token, opener: Token | undefined): void {
    const inline = this.#parser.inlineOf(token);
    for (const { type, content } of token.children ?? []) {
      if (type !== "html_inline" || !content.startsWith("<!--")) continue;
      const line = this.line + breaksIn(token.content.slice(0, Math.max(token.content.indexOf(content), 0)));
      this.comments.push({ text: content.slice(4, -3), line, isAlone: false });
    }
    if (this.#table) this.#cells.push(inline);
    else if (inline.marked === "") return;
    else if (opener?.type !== "heading_open" || this.#item) this.#add("text", inline);
    else this.#add("heading", inline).level = Number(opener.tag.slice(1));
  }

  #readHtml(html: string): void {
    let [line, read] = [this.line, 0];
    for (const { 0: comment, 1: text = "", index } of html.matchAll(/<!--([\s\S]*?)(?:-->|$)/g)) {
      [line, read] = [line + breaksIn(html.slice(read, index)), index];
      const isAlone = this.#source[line - 1]?.replace(/^[\s>]+/, "").trimEnd() === comment;
      this.comments.push({ text, line, isAlone });
    }
    if (html.trimStart().startsWith("<!--")) {
      // A line that starts with a comment is HTML to its end, though a reader sees the rest as text.
      const rest = html.includes("-->") ? html.slice(html.lastIndexOf("-->") + 3) : "";
      const inline = this.#parser.inlineOfText(rest);
      if (inline.marked !== "") this.#add("text", inline);
    } else if (/^\s*<(?:pre|code|script|style|textarea)\b/i.test(html)) this.#add("code", { marked: "" });
    else {
      const start = this.line;
      const addText = (marked: string, line: number, lastLine: number): void => {
        if (line > this.#endOfHtmlTable) this.blocks.push({ kind: "html", marked, line, lastLine });
      };
      // It stands for the whole, which a comment above it means.
      if (!/^\s*<table\b/i.test(html)) addText("", start, this.#lastLine);
      for (const [offset, text] of html.split("\n").entries())
        if (/<table\b/i.test(text) && start + offset > this.#endOfHtmlTable)
          this.#readHtmlTable(start + offset);
      for (const { marked, offset } of linesIn(html, this.#parser))
        addText(marked, start + offset, start + offset);
    }
  }

  /** From the source, since an empty line in a table ends the parser's block. */
  #readHtmlTable(first: number): void {
    let last = first;
    while (last <= this.#source.length && !/<\/table\b/i.test(this.#source[last - 1] ?? "")) last++;
    if (last > this.#source.length) last = this.#lastLine;
    const table: MarkdownBlock[] = [];
    const html = this.#source.slice(first - 1, last).join("\n");
    for (const { cells, offset, lines } of rowsIn(html, this.#parser)) {
      const row = this.#addRow(table, cells);
      Object.assign(row, { line: first + offset, lastLine: first + offset + lines - 1 });
    }
    this.#endOfHtmlTable = last;
  }

  #addRow(table: MarkdownBlock[], cells: Inline[]): MarkdownBlock {
    const marked = cells.flatMap(({ marked }) => marked || []).join(" ");
    const row = Object.assign(this.#add("row", { marked }), { cells, table });
    table.push(row);
    return row;
  }

  #add(kind: MarkdownBlock["kind"], { marked, link }: Inline): MarkdownBlock {
    const item = this.#item;
    const opensItem = kind === "text" && item !== undefined && item === this.#unopened;
    if (kind === "text") this.#unopened = undefined;
    const block = { kind, marked, link, line: this.line, lastLine: this.#lastLine, item, opensItem };
    this.blocks.push(block);
    return block;
  }
}

/** The number as written. Where each item repeats the first one's, it is the number that a reader sees. */
function numberOf({ info }: Token, list: List): number | undefined {
  if (info === "") return undefined;
  list.first ??= Number(info);
  const position = list.count++;
  return Number(info) === list.first ? list.first + position : Number(info);
}

function breaksIn(text: string): number {
  return text.split("\n").length - 1;
}
