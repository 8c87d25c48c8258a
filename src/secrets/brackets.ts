// Reads what stands in brackets: JSON, objects and calls in source code, GraphQL's arguments, YAML's flow style.

import { addFieldIfSecret } from "./in-headers.js";
import { lastBefore, literalAt } from "./literals.js";
import { type FieldVisitor, NestedFields } from "./nested-fields.js";
import type { SecretSearch } from "./spans.js";

const SPACE = /\s*/y;
const COMMENT = /(?:#|\/\/).*/y;
const WORD = /[^\s"'`{}[\](),:;=<]+/y;
const YAML_WORD = /[^"'`{}[\],\n][^{}[\],\n]*/y;
const SEPARATOR = /\s*(?::|=>?)/y;
const MAX_DEPTH = 1000;
const MAX_TOKENS_BACK = 100;

/** With "yaml", a word without quotes is a value. With "graphql", a variable is. */
export type Dialect = "code" | "yaml" | "graphql";

export function nestedFieldsFor(search: SecretSearch, text: string): NestedFields {
  return new NestedFields(search.names, search.side === "request", (kind, span) =>
    addFieldIfSecret(search, kind, span, text),
  );
}

/** Reads from `from` until the bracket there is closed, or the text is no data any more. Gives that place. */
export function readBrackets(
  text: string,
  from: number,
  name: string,
  visitor: FieldVisitor,
  dialect: Dialect = "code",
): number {
  /** For each open bracket, the name that a value without one has there. */
  const lists: string[] = [];
  let key: string | undefined = name;
  let at = from;
  do {
    const character = text[at] as string;
    if (character <= " ") at = endOfMatch(SPACE, text, at);
    else if ("{[(".includes(character)) {
      const own: string = character === "(" ? "" : (key ?? lists.at(-1) ?? "");
      visitor.open(own, at++);
      lists.push(character === "[" ? own : "");
      key = undefined;
    } else if ("}])".includes(character)) {
      if (lists.pop() !== undefined) visitor.close();
      key = undefined;
      at++;
    } else if (",:=".includes(character)) {
      if (character === ",") key = undefined;
      at++;
    } else if (character === ";" || character === "<") break;
    else if (dialect !== "yaml" && endOfMatch(COMMENT, text, at) > at) at = COMMENT.lastIndex;
    else {
      const name = key ?? lists.at(-1) ?? "";
      const isWord: boolean = dialect === "yaml" && key !== undefined && !"\"'".includes(character);
      const literal = isWord ? undefined : literalAt(text, at, name);
      const end: number = literal?.next ?? endOfMatch(isWord ? YAML_WORD : WORD, text, at);
      if (end === at) break;
      const value: string = literal?.value ?? text.slice(at, end).trimEnd();
      const next: number = isWord ? end : endOfMatch(SEPARATOR, text, end);
      if (next > end) key = value;
      else {
        if (literal) visitor.add(literal);
        else if (dialect === "yaml" || value === "true" || (dialect === "graphql" && character === "$"))
          visitor.add({ start: at, end: at + value.length, name, value });
        key = undefined;
      }
      at = next;
    }
  } while (at < text.length && lists.length > 0 && lists.length < MAX_DEPTH);
  for (let open = lists.length; open > 0; open--) visitor.close();
  return at;
}

/** Where the bracket opens that holds `at`, if that is near. */
export function bracketAround(text: string, at: number): number | undefined {
  let depth = 0;
  let place = lastBefore(text, at);
  for (let tokens = 0; place >= 0 && tokens < MAX_TOKENS_BACK; place = lastBefore(text, place)) {
    const character = text[place] as string;
    if (character === ";" || character === "<") break;
    if (!",:".includes(character)) tokens++;
    if ("}])".includes(character)) depth++;
    else if ("{[(".includes(character) && depth-- === 0) return place;
    else if (character === '"' || character === "'")
      do place = place > 0 ? text.lastIndexOf(character, place - 1) : -1;
      while (text[place - 1] === "\\");
  }
  return undefined;
}

/** Where `pattern`, a sticky one, ends if it stands at `at`. Else `at`. */
export function endOfMatch(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : at;
}
