// Sets up the Markdown parser, for plain Markdown and for MDX, and gives the text that a reader sees in a line.

import { createRequire } from "node:module";
import type { default as createParser, MarkdownIt, StateBlock, Token } from "markdown-it";
import { BOLD } from "../id-syntax.js";

export const MAX_LIST_DEPTH = 40;
/** A list and its item are two levels. The parser drops what lies deeper than its own limit, so that one is higher. */
export const MAX_LEVEL = 2 * MAX_LIST_DEPTH;

const MAX_TAG_CHARS = 4000;
/** Tags with nothing else on their lines. An attribute may hold ">" in quotes or in braces. */
const JSX_TAGS =
  /^(?:<\/?(?:[A-Za-z](?:"[^"]*"|'[^']*'|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}|[^<>"'{])*)?>[ \t]*)+(?=\n|$)/;

export interface Inline {
  /** With BOLD where bold text begins or ends. */
  marked: string;
  /** Where the link leads that it opens with. */
  link?: string;
}

export class MarkdownParser {
  static readonly #made = new Map<boolean, MarkdownParser>();
  readonly #markdown: MarkdownIt;
  readonly #isMdx: boolean;

  static for(file: string): MarkdownParser {
    const isMdx = /\.mdx$/i.test(file);
    const parser = MarkdownParser.#made.get(isMdx) ?? new MarkdownParser(isMdx);
    MarkdownParser.#made.set(isMdx, parser);
    return parser;
  }

  private constructor(isMdx: boolean) {
    const require = createRequire(import.meta.url);
    const create = require("markdown-it") as typeof createParser;
    this.#isMdx = isMdx;
    // Without link definitions, `[REQ-1]` is an id even where the file defines it as a link too.
    this.#markdown = create({ html: true, maxNesting: MAX_LEVEL + 10 }).disable("reference");
    const { ruler } = this.#markdown.block;
    ruler.before("list", "continued_list", continuesList, { alt: ["paragraph"] });
    if (!isMdx) return;
    ruler.at("code", readsIndented);
    ruler.before("table", "module_code", skipsModuleCode);
    ruler.before("html_block", "jsx", takesTags, { alt: ["paragraph", "blockquote"] });
  }

  /** MDX's comments become Markdown's, on the same lines. */
  withHtmlComments(source: string): string {
    if (!this.#isMdx) return source;
    return source.replace(/`[^`\n]*`|(\{\s*\/\*)|(\*\/\s*\})/g, (all, opens, closes) => {
      const breaks = all.replace(/[^\n]/g, "");
      if (opens) return `<!--${breaks}`;
      return closes ? `${breaks}-->` : all;
    });
  }

  tokensOf(text: string): Token[] {
    return this.#markdown.parse(text, {});
  }

  /** Of text between HTML tags, in which no tag is a placeholder. */
  inlineOfHtml(html: string): Inline {
    return this.inlineOfText(html.replace(/\s+/g, " "), true);
  }

  inlineOfText(text: string, dropsTags = this.#isMdx): Inline {
    return this.inlineOf(this.#markdown.parseInline(text.trim(), {})[0], dropsTags);
  }

  inlineOf(token: Token | undefined, dropsTags = this.#isMdx): Inline {
    const children = token?.children ?? [];
    const pieces = children.map(({ type, content, markup }) => {
      if (type.startsWith("strong_")) return BOLD;
      if (type.startsWith("link_")) return "";
      if (type.endsWith("break")) return "\n";
      if (type === "code_inline") return `\`${content}\``;
      if (type !== "html_inline") return content || markup;
      if (/^<\/?(?:b|strong)>$/i.test(content)) return BOLD;
      if (/^<(?:br|li|p)\b[^<>]*>$/i.test(content) && (dropsTags || /^<br/i.test(content))) return " ";
      // Other tags stay, since specs write placeholders that way: <name>.
      return dropsTags || /^<!--|^<\/?(?:a|span)[\s>]/i.test(content) ? "" : content;
    });
    return { marked: pieces.join("").trim(), link: openingLinkIn(children) };
  }
}

function openingLinkIn(children: Token[]): string | undefined {
  const shown = children.find(
    ({ type, content }) =>
      type === "link_open" ||
      type === "image" ||
      (type !== "html_inline" && /[\p{L}\p{N}]{2}/u.test(content)),
  );
  const isLink = shown?.type === "link_open" || shown?.type === "image";
  return isLink ? String(shown.attrGet("href") ?? "") : undefined;
}

/** CommonMark lets only "1." follow a line of text. Specs put a label before "4." too, and mean a list. */
function continuesList(state: StateBlock, line: number, _end: number, isAsking: boolean): boolean {
  if (!isAsking || state.level > 0) return false;
  return /^ {0,3}\d{1,3}[.)] +\S/.test(state.src.slice(state.bMarks[line], state.eMarks[line]));
}

/** MDX has no indented code: the Markdown between two tags is often indented. */
function readsIndented(state: StateBlock, line: number, end: number): boolean {
  const [outer, inner] = [state.blkIndent, state.sCount[line] ?? 0];
  if (inner - outer < 4) return false;
  state.push("indented_open", "", 1).map = [line, line];
  state.blkIndent = inner;
  state.md.block.tokenize(state, line, end);
  state.blkIndent = outer;
  state.push("indented_close", "", -1);
  return true;
}

function skipsModuleCode(state: StateBlock, line: number, end: number): boolean {
  const text = state.src.slice(state.bMarks[line], state.eMarks[line]);
  if (state.level > 0 || !/^(?:import|export)[\s{*]/.test(text)) return false;
  // MDX refuses Markdown directly beneath the code. Here it is read all the same.
  const isMarkdown = (next: number): boolean =>
    /^(?:[-*+#|]|\d+[.)] )/.test(state.src.slice(state.bMarks[next], state.eMarks[next]));
  state.line = line + 1;
  while (state.line < end && !state.isEmpty(state.line) && !isMarkdown(state.line)) state.line++;
  return true;
}

/** In MDX, Markdown goes on directly after a tag. */
function takesTags(state: StateBlock, line: number, _end: number, isAsking: boolean): boolean {
  const start = (state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0);
  if (state.src[start] !== "<") return false;
  const tags = JSX_TAGS.exec(state.src.slice(start, start + MAX_TAG_CHARS))?.[0];
  if (tags === undefined || isAsking) return tags !== undefined;
  state.line = line + tags.split("\n").length;
  Object.assign(state.push("html_block", "", 0), { map: [line, state.line], content: tags });
  return true;
}
