// Finds credentials in settings that stand one to a line: YAML, TOML, INI, properties, env files and HTTP headers.
// The lines may be those of a diff.

import { isSentence, isSettingValue, type SettingSyntax } from "./bare-values.js";
import { endOfMatch, nestedFieldsFor, readBrackets } from "./brackets.js";
import { withoutDecoding } from "./escapes.js";
import { blockOf, literalAt } from "./literals.js";
import { isSensitive } from "./names.js";
import type { NestedFields } from "./nested-fields.js";
import { isConstant, type SecretSearch } from "./spans.js";

const NAME = String.raw`[\w$@\u00c0-\ud7ff][\w$.\u00c0-\ud7ff/[\]-]{0,199}`;
const SETTING = new RegExp(
  String.raw`(?:(?:#|;|export |set |ENV |ARG )[ \t]*)?(?:(${NAME}(?: \w{1,20}){0,2}?)|"(${NAME})"|'(${NAME})')([ \t]*(?:=(?![=>])|:(?![:/=])))[ \t]*`,
  "y",
);
const INDENT = /[ \t\ufeff]*/y;
const SECTION = /\[\[?([\w." -]{1,200})\]\]?[ \t]*\r?$/my;
const DASH = /-[ \t]+|-(?=\r?$)/my;
/** A YAML anchor or a standard tag. */
const PROPERTY = /(?:&[\w-]+|!!\w+)(?:[ \t]+|(?=\r?$))/my;
const BLOCK = /^[|>][+\d-]{0,2}$/;
/** A comment, or the next setting of a connection string or a command. */
const END_OF_VALUE = /[ \t]#|[ \t]\\$/;
const NEXT_SETTING = /[;&\s] ?[A-Za-z][\w -]{0,30}=|;$/;
const OPENS_CODE = /[{([,>]$|^(?:def|class|if|elif|else|for|while|try|except|with|async)\b.*:$/;
/** A string over several lines, as in an env file. */
const LONG_STRING = /"(?:[^"\\]|\\[\s\S]){1,5000}"(?=\r?$)|'[^']{1,5000}'(?=\r?$)/my;

interface Block {
  /** Of the line that opened it. */
  indent: number;
  /** For the items of a list. */
  name: string;
  isItem?: true;
  isCode?: boolean;
}

export function findInLines(text: string, search: SecretSearch): void {
  new LineReader(text, search).read();
}

class LineReader {
  readonly #text: string;
  readonly #search: SecretSearch;
  readonly #nested: NestedFields;
  readonly #isDiff: boolean;
  readonly #blocks: Block[] = [];
  /** Where the line ends that is being read. */
  #end = 0;
  #lookedTo = 0;

  constructor(text: string, search: SecretSearch) {
    this.#text = text;
    this.#search = search;
    this.#nested = nestedFieldsFor(search, text);
    this.#isDiff = /^@@ /m.test(text);
  }

  read(): void {
    for (let start = 0; start < this.#text.length; start = this.#end + 1) {
      this.#end = this.#endOfLine(start);
      this.#line(start);
    }
    this.#nested.end();
  }

  #line(start: number): void {
    const text = this.#text;
    let at = this.#contentOf(start);
    if (at >= this.#end || text[at] === "\r") return;
    SECTION.lastIndex = at;
    const section = text[at] === "[" ? SECTION.exec(text)?.[1] : undefined;
    if (section !== undefined || text.startsWith("---", at)) {
      this.#closeTo(-1, false);
      this.#open({ indent: -1, name: section ?? "" });
      return;
    }
    const afterDash = endOfMatch(DASH, text, at);
    const isItem = afterDash > at;
    if (text[at] !== "#") this.#closeTo(at - start, isItem);
    const parent = this.#blocks.at(-1);
    if (isItem) {
      this.#open({ indent: at - start, name: parent?.name ?? "", isItem: true });
      at = afterDash;
    }
    SETTING.lastIndex = at;
    const setting = SETTING.exec(text);
    const isCode = OPENS_CODE.test(this.#ends(at));
    // Such as the scope "secret:read".
    if (setting?.[0].endsWith(":") && start === 0 && this.#end === text.length) return;
    if (setting) {
      const name = (setting[1] ?? setting[2] ?? setting[3]) as string;
      this.#value(name, setting[4] as string, SETTING.lastIndex, { indent: at - start, name, isCode });
    } else if (isCode) this.#open({ indent: at - start, name: "", isCode });
    else if (text[at] === "{" || isItem || (parent && parent.indent >= 0 && !parent.isCode))
      this.#value(parent?.name ?? "", ":", at, { indent: at - start, name: "" });
  }

  #value(name: string, separator: string, from: number, block: Block): void {
    const text = this.#text;
    const at = endOfMatch(PROPERTY, text, from);
    const rest = text.slice(at, this.#end).trimEnd();
    const value = rest.slice(0, END_OF_VALUE.exec(rest)?.index).trimEnd();
    const isInCode = this.#blocks.at(-1)?.isCode === true;
    const isEnv = separator === "=" && text[at - 1] === "=";
    const setting: SettingSyntax = isInCode
      ? "code"
      : isEnv
        ? "env"
        : separator.endsWith(":")
          ? "yaml"
          : "ini";
    if (value === "" || (value.startsWith("# ") && !isEnv)) {
      if (separator.endsWith(":")) this.#open({ ...block, isCode: block.isCode || isInCode });
    } else if (BLOCK.test(value)) this.#blockScalar(name, block.indent);
    else if (/^[{[]/.test(value) && /[{}[\]]$/.test(value) && !value.startsWith("{{")) {
      if (block.isCode) this.#open(block);
      else if (setting === "yaml" && !value.includes("("))
        readBrackets(text.slice(0, this.#end), at, name, this.#nested, "yaml");
    } else if (/^["'`]/.test(value)) {
      if (!isInCode) this.#string(name, at);
    } else if (!this.#bare(name, value, at, setting, block.indent) && block.isCode) this.#open(block);
  }

  #string(name: string, at: number): void {
    const text = this.#text;
    const literal = literalAt(text, at, name);
    const next =
      literal?.next ??
      (isSensitive(this.#search.names.kindOf(name)) ? endOfMatch(LONG_STRING, text, at) : at);
    if (literal && !isConstant(this.#search, literal)) this.#nested.add(literal);
    else if (!literal && next > at) this.#nested.add(blockOf(text, at + 1, next - 1, name));
    if (next > this.#end) this.#end = this.#endOfLine(next);
  }

  /** Gives whether it is a value. */
  #bare(name: string, line: string, at: number, setting: SettingSyntax, indent: number): boolean {
    const { names, side } = this.#search;
    const text = this.#text;
    const value = setting === "env" ? line.slice(0, NEXT_SETTING.exec(line)?.index).trimEnd() : line;
    const kind = names.kindOf(name);
    const isLabel = !isSensitive(kind) && names.roleOf(name) === "label";
    if (!isSettingValue(name, value, setting, names)) return false;
    if (
      !isLabel &&
      kind !== "named" &&
      setting !== "env" &&
      isSentence(name, value, side, at < 300 && this.#end === text.length)
    )
      return false;
    // YAML folds a long value into the lines below.
    const end =
      setting === "yaml" && kind === "sure" && this.#end >= this.#lookedTo
        ? this.#endOfBlock(indent)
        : this.#end;
    this.#lookedTo = Math.max(this.#lookedTo, end);
    const isFolded = end > this.#end && /^[^:=#]*$/.test(text.slice(this.#end, end));
    this.#nested.add(blockOf(text, at, isFolded ? end : at + value.length, name));
    if (isFolded) this.#end = end;
    return true;
  }

  /** One under a plain name is read on line by line, since it often holds a file of settings. */
  #blockScalar(name: string, indent: number): void {
    const { names } = this.#search;
    const isOwn = isSensitive(names.kindOf(name));
    if (!isOwn && (names.roleOf(name) !== "value" || this.#blocks.length === 0)) return;
    const [from, end] = [this.#end + 1, this.#endOfBlock(indent)];
    if (end < from) return;
    this.#nested.add(blockOf(this.#text, Math.min(this.#contentOf(from), end), end, name));
    if (!isOwn) this.#search.within(withoutDecoding(this.#text.slice(from, end)), from);
    this.#end = end;
  }

  /** Where the last of the next lines ends that stand further right than `indent`. */
  #endOfBlock(indent: number): number {
    const text = this.#text;
    let end = this.#end;
    for (let start = end + 1; start < text.length; start = end + 1) {
      const [content, next] = [this.#contentOf(start), this.#endOfLine(start)];
      if (content - start <= indent && content < next && text[content] !== "\r") break;
      end = next;
    }
    return end;
  }

  #open(block: Block): void {
    this.#blocks.push(block);
    this.#nested.open(block.isCode ? "" : block.name);
  }

  /** The items of a list may stand as far left as its name. */
  #closeTo(indent: number, isItem: boolean): void {
    for (let last = this.#blocks.at(-1); last && last.indent >= indent; last = this.#blocks.at(-1)) {
      if (isItem && last.indent === indent && !last.isItem) return;
      this.#blocks.pop();
      this.#nested.close();
    }
  }

  /** The line from `at` on, without the middle of a long one. */
  #ends(at: number): string {
    const [text, end] = [this.#text, this.#end];
    return (
      end - at > 100 ? text.slice(at, at + 10) + text.slice(end - 10, end) : text.slice(at, end)
    ).trimEnd();
  }

  #contentOf(start: number): number {
    const text = this.#text;
    const isMarked =
      text[start] === "+" ||
      (text[start] === "-" && (this.#isDiff || /^(?:\w| {2})/.test(text.slice(start + 1, start + 3))));
    return endOfMatch(INDENT, text, isMarked ? start + 1 : start);
  }

  #endOfLine(start: number): number {
    const end = this.#text.indexOf("\n", start);
    return end < 0 ? this.#text.length : end;
  }
}
