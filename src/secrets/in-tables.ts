// Finds credentials in the columns of a table: CSV, or JSON with a list of names above its rows.

import { endOfMatch } from "./brackets.js";
import { literalAt } from "./literals.js";
import { isSensitive } from "./names.js";
import { addIfSecret, type SecretSearch } from "./spans.js";

const HEADING =
  /^\ufeff?"?[\p{L}\d_ .-]{1,60}"?([,;\t])(?:"?[\p{L}\d_ .-]{1,60}"?\1){0,200}"?[\p{L}\d_ .-]{1,60}"?\r?\n/u;
const JSON_HEADING =
  /"(?:columns|fields|headers?)"\s*:\s*\[([^[\]{}]{1,10000})\]\s*,[^[\]{}]{0,200}"(?:rows|values|data)"\s*:\s*\[/g;
const ROW_START = /\s*,?\s*\[/y;
const CELL_END = /\s*[,\]]/y;
const SPACE = /\s*/y;
const KEYWORD = /null|true|false/y;

/** As in {"columns": ["user", "password"], "rows": [["ada", "…"]]}. */
export function findInJsonTables(text: string, search: SecretSearch): void {
  for (const { 0: whole, 1: heading = "", index } of text.matchAll(JSON_HEADING)) {
    const names = [...heading.matchAll(/"([^"]*)"/g)].map(([, name = ""]) => name);
    if (!names.some((name) => isSensitive(search.names.kindOf(name)))) continue;
    let at = index + whole.length;
    while (endOfMatch(ROW_START, text, at) > at) at = readRow(text, ROW_START.lastIndex, names, search);
  }
}

/** Gives where it stopped. */
function readRow(text: string, from: number, names: string[], search: SecretSearch): number {
  let at = from;
  for (const name of names) {
    at = endOfMatch(SPACE, text, at);
    const [cell, kind] = [literalAt(text, at, name), search.names.kindOf(name)];
    if (cell && isSensitive(kind)) addIfSecret(search, kind, cell);
    at = endOfMatch(CELL_END, text, cell?.next ?? endOfMatch(KEYWORD, text, at));
  }
  return at;
}

export function findInTable(text: string, search: SecretSearch): void {
  const [heading, separator] = HEADING.exec(text) ?? [];
  if (!heading || !separator) return;
  const names = heading.split(separator).map((name) => name.replaceAll('"', "").trim());
  // A sentence with a comma is no heading.
  if (names.some((name) => name.split(" ").length > 3 || name.endsWith("."))) return;
  const kinds = names.map((name) => search.names.kindOf(name));
  if (!kinds.some(isSensitive)) return;
  let column = 0;
  for (let at = heading.length; at < text.length; ) {
    const isQuoted = text[at] === '"';
    const start = isQuoted ? at + 1 : at;
    let end = start;
    if (isQuoted)
      while (end < text.length && (text[end] !== '"' || text[end + 1] === '"'))
        end += text[end] === '"' ? 2 : 1;
    else
      while (end < text.length && text[end] !== separator && text[end] !== "\n" && text[end] !== "\r") end++;
    const [name, kind] = [names[column], kinds[column]];
    if (name && kind && isSensitive(kind)) {
      const value = text.slice(start, end).replaceAll('""', '"');
      addIfSecret(search, kind, { start, end, name, value, layers: isQuoted ? ["csv"] : undefined });
    }
    at = isQuoted ? end + 1 : end;
    column = text[at++] === separator ? column + 1 : 0;
  }
}
