// Small pieces of wording that messages share.

import { stripVTControlCharacters } from "node:util";
import { distance } from "fastest-levenshtein";

export function count(amount: number, singular: string, plural = `${singular}s`): string {
  // The first call of toLocaleString takes some 20 ms, to load the locale.
  const digits =
    Number.isInteger(amount) && amount >= 0 && amount < 1000 ? amount : amount.toLocaleString("en-US");
  return `${digits} ${amount === 1 ? singular : plural}`;
}

export function quote(text: string): string {
  return JSON.stringify(text);
}

export function quoteAll(texts: Iterable<string>): string {
  return [...texts].map(quote).join(", ");
}

/** `Did you mean "x"? `, ready to put before a fix, or nothing when no candidate is close. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  let best: string | undefined;
  let bestDistance = Math.max(1, Math.round(word.length / 3)) + 1;
  for (const candidate of candidates) {
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    if (edits < bestDistance) [best, bestDistance] = [candidate, edits];
  }
  return best === undefined ? "" : `Did you mean ${quote(best)}? `;
}

export function indent(text: string, spaces: number): string {
  return text.replace(/^(?=.)/gm, " ".repeat(spaces));
}

/** Nothing if there are no lines. */
export function listing(title: string, lines: string[]): string {
  return lines.length === 0 ? "" : `${title}\n${indent(lines.join("\n"), 2)}`;
}

export function oneLine(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
}

export function shorten(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, maxLength - 1)}…`;
}

/** Removes what could move the cursor or recolour a terminal, so that users' text stays text. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(1))} s`;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Half a surrogate pair, which has no encoding, becomes U+FFFD. */
export function urlEncoded(text: string): string {
  return encodeURIComponent(Buffer.from(text).toString());
}

/** "a, b and 3 more". */
export function firstFew(names: string[], max = 5): string {
  return names.slice(0, max).join(", ") + (names.length > max ? ` and ${names.length - max} more` : "");
}

/** Keeps the start and the end, since the cause of a failure may stand at either. */
export function withoutMiddle(text: string, maxLength: number): string {
  const half = maxLength / 2;
  return text.length > maxLength ? `${text.slice(0, half)}\n…\n${text.slice(-half)}` : text;
}

/** As it stands between the quotes of a JSON string. */
export function jsonEscaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
