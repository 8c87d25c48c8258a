// Finds the value that belongs to a name in JSON or in source code.

import { bracketAround, endOfMatch, nestedFieldsFor, readBrackets } from "./brackets.js";
import { addFieldIfSecret } from "./in-headers.js";
import { lastBefore, literalAt } from "./literals.js";
import { downgradedEvenIfNamed, isSensitive, MAX_NAME_LENGTH } from "./names.js";
import { isSensitiveFlag, kindOfLabel } from "./nested-fields.js";
import type { SecretSearch } from "./spans.js";
import type { NameKind } from "./vocabulary.js";

const LABEL_BEFORE = /([\w$]+)["']?\s*(?::|=>?)\s*$/;
const COMMA = /\s*,\s*/y;
const SETTER = /(?:set|put|add|append|define|header)\w*\(\s*$/i;
const START_OF_LIST = /\[\s*/y;
const END_OF_TUPLE = /\s*[\])]/y;

/** Serves one text, from its start to its end. */
export class FieldFinder {
  readonly #text: string;
  readonly #search: SecretSearch;
  #readTo = 0;

  constructor(text: string, search: SecretSearch) {
    this.#text = text;
    this.#search = search;
  }

  /** For a name that stands at `nameAt`, with its value at `at`. */
  field(name: string, nameAt: number, at: number): void {
    const text = this.#text;
    const kind = this.#search.names.kindOf(name);
    if (name === "kty" || isSensitiveFlag(name, text.slice(at, at + 4))) this.#readAround(nameAt);
    else if (!isSensitive(kind)) return;
    else if (text[at] === "{" || text[at] === "[") {
      if (kind === "doubtful" && /auth$/i.test(name)) this.#login(name, at);
      this.#read(at, name);
    } else {
      const literal = literalAt(text, at, name);
      if (literal) addFieldIfSecret(this.#search, kind, literal, text);
    }
  }

  /** For a string from `open` to `next` that is no name of a field. It may still name the value beside it. */
  string(value: string, open: number, next: number): void {
    const { names } = this.#search;
    const text = this.#text;
    if (value.length > MAX_NAME_LENGTH) return;
    const kind = kindOfLabel(names, "", value);
    if (kind === "plain") return;
    const before = text.slice(Math.max(0, lastBefore(text, open) - 40), open);
    const field = LABEL_BEFORE.exec(before.trimEnd())?.[1];
    if (field === undefined) this.#tuple(value, kind, before.trimEnd(), open, next);
    else if (names.roleOf(field) === "label") this.#readAround(open);
  }

  /** As in [["password", "…"]], ["--token", "…"] and setItem("token", "…"). A list of names looks much alike. */
  #tuple(name: string, kind: NameKind, before: string, open: number, next: number): void {
    const text = this.#text;
    const at = endOfMatch(COMMA, text, next);
    const literal = at > next ? literalAt(text, at, name) : undefined;
    if (!literal || literal.isNumber || literal.value.startsWith("--")) return;
    const outside = text[lastBefore(text, lastBefore(text, open))] ?? "";
    const isPair =
      endOfMatch(END_OF_TUPLE, text, literal.next) > literal.next &&
      /[[(]$/.test(before) &&
      /[[,]/.test(outside);
    const isSure = isPair || name.startsWith("--") || SETTER.test(before);

    const isName = /^[A-Za-z_-]+\d?$/.test(literal.value);
    if (isSure ? !isName || !isSensitive(this.#search.names.kindOf(literal.value)) : !isName)
      addFieldIfSecret(this.#search, isSure ? kind : downgradedEvenIfNamed(kind), literal, text);
  }

  /** As in "auth": ["ada", "…"]. A list of ways to log in looks much alike. */
  #login(name: string, open: number): void {
    const text = this.#text;
    const user = literalAt(text, endOfMatch(START_OF_LIST, text, open), name);
    const password = user && literalAt(text, endOfMatch(COMMA, text, user.next), name);
    if (
      password &&
      endOfMatch(END_OF_TUPLE, text, password.next) > password.next &&
      !/^oauth/i.test(password.value)
    )
      addFieldIfSecret(this.#search, "likely", password, text);
  }

  #readAround(at: number): void {
    const open = at < this.#readTo ? undefined : bracketAround(this.#text, at);
    if (open === undefined) return;
    this.#readTo = Math.min(this.#readTo, open);
    this.#read(open, "");
    this.#readTo = Math.max(this.#readTo, at);
  }

  #read(at: number, name: string): void {
    if (at < this.#readTo) return;
    const nested = nestedFieldsFor(this.#search, this.#text);
    this.#readTo = readBrackets(this.#text, at, name, nested);
    nested.end();
  }
}
