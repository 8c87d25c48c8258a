// Reads a text as its lines, and NDJSON as its values.

import type { Json } from "../../../support/exact-json.js";
import { BROKEN_JSON, jsonIn } from "../bodies.js";

/** A key in PEM is one credential, and so stands in one line of a recording. */
const LINE = /(?:-----BEGIN [A-Z\d ]+-----[\s\w+/=]+-----END |[^\n-]+|-)*(?:\n|$)/y;

export function linesOf(text: string): string[] {
  if (!text.includes("-----BEGIN ")) return text.split("\n");
  const lines: string[] = [];
  LINE.lastIndex = 0;
  for (let line = "\n"; line.endsWith("\n"); lines.push(line.replace(/\n$/, "")))
    line = LINE.exec(text)?.[0] ?? "";
  return lines;
}

export function isNdjsonType(mediaType: string | undefined): boolean {
  return /[/+-](ndjson|jsonl|jsonlines|json-lines|json-seq|stream\+json)$/.test(mediaType ?? "");
}

/** Whether each line that is not blank is an object. */
export function looksLikeNdjson(text: string): boolean {
  return text.startsWith("{") && !/^(?!\{.*\}\r?$)[ \t]*\S/m.test(text);
}

/** Blank lines do not count. */
export function jsonLinesOf(text: string): Json[] {
  // RFC 7464 starts each value with a record separator.
  const lines = text.split("\n").flatMap((line) => line.replace("\x1e", "").trim() || []);
  return lines.map((line) => {
    const json = jsonIn(line, false);
    return json === undefined ? { [BROKEN_JSON]: line } : json;
  });
}
