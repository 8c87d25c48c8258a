// Finds a name with its value anywhere in a line: in source code, GraphQL, a command or a log.

import { isExpression } from "./bare-values.js";
import { endOfMatch } from "./brackets.js";
import { FieldFinder } from "./fields.js";
import { addFieldIfSecret } from "./in-headers.js";
import { type Literal, lastBefore, literalAt } from "./literals.js";
import { downgraded, downgradedEvenIfNamed, isSensitive, MAX_NAME_LENGTH } from "./names.js";
import { addIfSecret, isConstant, type SecretSearch } from "./spans.js";
import type { NameKind } from "./vocabulary.js";

const NAME_REST = /[\w$.\u00c0-\ud7ff-]*/y;
const NAME_CHARACTER = /[\w$.\u00c0-\ud7ff-]/;
/** Also with a type before the "=", and the prefix of a string after it. */
const SEPARATOR =
  /\]?[ \t]*(?:(?::[ \t]*[\w.<>[\]&!?]{1,40}|string)[ \t]+=(?![=>])|:=|=>|[:=](?![:=]))\s{0,200}(?:[brf@](?=["']))?/y;
const FALLBACK = /\]?[ \t]*(?:\|\||\?\?)[ \t]*(?=["'])/y;
const GAP = / (?:is:? )?/y;
const FLAG = /^--?[A-Za-z]/;
const VARIABLE = /^[A-Z]+_[A-Z\d_]+$|^[A-Z]*PASSWORD$/;
/** As in "Password: <b>…</b>". */
const TAGS = /(?:<\/?(?:b|strong|code|span|td|th)\b[^<>]{0,100}>\s{0,20}){1,4}/y;
const BARE = /[^\s"'`<>]{1,2000}/y;
const AFTER_BARE = /\\[nrt"].*|[,;&][\w.-]+[=:].*|[,;.)\]}\\]{1,9}$/;
const START_OF_CODE = /^[\w$.!]*[([{]|^[\w$]{1,5}[,;|&?]|^\$\w+$|^[!(/]/;
/** What follows the end of a string, as in "token=" + token + "&". */
const AFTER_A_STRING = /^(?:\s*[+,;)\]}]\s*[\w$(]|\.concat\(|\s+[+,.%]\s|\s*[)\]}][\s,;)])/;
const IN_A_STRING = /(?:^|[\s(,=+:[?])["'`][^"'`\n]*$/;

/** A sensitive name without quotes, and what joins it to its value at `at`. */
interface Assignment {
  name: string;
  kind: NameKind;
  start: number;
  separator: string;
  at: number;
}

export function findInCode(text: string, search: SecretSearch): void {
  const fields = new FieldFinder(text, search);
  for (let hint = search.names.nextHint(text, 0); hint >= 0; ) {
    let end = Math.max(endOfMatch(NAME_REST, text, hint), hint + 1);
    const next = text.charAt(end);
    if (/[ \t:=\]|?"']/.test(next)) {
      let start = hint;
      while (end - start <= MAX_NAME_LENGTH && NAME_CHARACTER.test(text.charAt(start - 1))) start--;
      if (next !== '"' && next !== "'") end = afterWord(text, start, end, fields, search);
      else if (text[start - 1] === next) afterString(text, start, end, fields);
    }
    hint = search.names.nextHint(text, end);
  }
}

function afterString(text: string, start: number, end: number, fields: FieldFinder): void {
  const name = text.slice(start, end);
  const at = endOfMatch(SEPARATOR, text, end + 1);
  if (at === end + 1) fields.string(name, start - 1, at);
  else if (!isChoice(text, start - 1)) fields.field(name, start - 1, at);
}

/** Gives where the search goes on. */
function afterWord(
  text: string,
  start: number,
  end: number,
  fields: FieldFinder,
  search: SecretSearch,
): number {
  const name = text.slice(start, end);
  let kind = search.names.kindOf(name);
  const isEndOfPathOrBase64 = /\w[+/]/.test(text.slice(start - 2, start));
  if ((!isSensitive(kind) && name !== "kty") || isEndOfPathOrBase64 || isChoice(text, start)) return end;
  let at = endOfMatch(SEPARATOR, text, end);
  if (at === end) {
    at = endOfMatch(FALLBACK, text, end);
    if (at === end && (FLAG.test(name) || VARIABLE.test(name) || /^password$/i.test(name)))
      at = endOfMatch(GAP, text, end);
    if (at === end) return end;
    const isSql = name === "PASSWORD" && text[at] === "'";
    if (!isSql && !(name.startsWith("--") && search.names.isOfPassword(name)))
      kind = downgradedEvenIfNamed(kind);
  } else if (name === "kty" || text[at] === "{" || text[at] === "[") {
    // The tokens of a parser are no credentials.
    if (search.side === "request" || !/tokens?$/i.test(name)) fields.field(name, start, at);
    return end;
  }
  const assignment = { name, kind, start, separator: text.slice(end, at), at };
  const literal = literalAt(text, at, name);
  if (!literal || (literal.isNumber && assignment.separator === "="))
    return addBareValue(text, assignment, search) ?? end;
  if (isValue(text, assignment, literal, search)) addFieldIfSecret(search, kind, literal, text);
  return end;
}

function isValue(
  text: string,
  { start, separator }: Assignment,
  literal: Literal,
  search: SecretSearch,
): boolean {
  if (literal.isNumber) return separator === ": " || (search.side === "request" && separator === ":");
  const isDocstring = separator.includes("\n") && literal.next > literal.end + 1;
  if (isDocstring || isConstant(search, literal)) return false;
  return (
    !AFTER_A_STRING.test(literal.value) || !IN_A_STRING.test(text.slice(Math.max(0, start - 200), start))
  );
}

/** Gives the end of the word that it has read. */
function addBareValue(
  text: string,
  { name, kind, start, separator, at: from }: Assignment,
  search: SecretSearch,
): number | undefined {
  // After "?" and "&" stands a parameter of a URL, which has other escapes.
  if (!/^$|[\s{(,;:"'`[>|]/.test(text.charAt(start - 1)) || separator.includes("\n")) return undefined;
  const at = endOfMatch(TAGS, text, from);
  const word = text.slice(at, endOfMatch(BARE, text, at));
  const value = word.replace(AFTER_BARE, "");
  const isArgument = FLAG.test(name) || (VARIABLE.test(name) && separator === "=");
  const isStatement = separator.includes(" ") && /^[A-Za-z_$][\w$]*(?:\.[\w$.]+[,;]|;)$/.test(word);
  const isCode = isArgument ? /^[$(-]|^\w$/.test(value) : isStatement || START_OF_CODE.test(value);
  const end = at + value.length;
  if (!isCode && !isExpression(value, search.names))
    addIfSecret(search, isArgument ? kind : downgraded(kind), { start: at, end, name, value });
  return end;
}

/** As in `shown ? "password" : "text"`. */
function isChoice(text: string, start: number): boolean {
  return text[lastBefore(text, start)] === "?";
}
