// Reads a string or a number as JSON, source code, GraphQL, TOML and YAML write it.

import { type EscapeLayer, withoutJsonEscapes } from "./escapes.js";
import { outOfLayer } from "./layers.js";
import type { SecretSpan } from "./spans.js";

export interface Literal extends SecretSpan {
  /** Where the text goes on after it. */
  next: number;
}

const NUMBER = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?(?![\w.-])/y;

const IN_JSON: EscapeLayer[] = ["json"];

/** `name` is that of the field that holds it. */
export function literalAt(text: string, at: number, name: string): Literal | undefined {
  const quote = text[at];
  if (quote !== '"' && quote !== "'" && quote !== "`") {
    const value = numberAt(text, at);
    if (value === undefined) return undefined;
    return { start: at, end: at + value.length, next: at + value.length, name, value, isNumber: true };
  }
  if (quote !== "`" && text[at + 1] === quote && text[at + 2] === quote) {
    const end = text.indexOf(quote.repeat(3), at + 3);
    if (end >= 0) return { ...blockOf(text, at + 3, end, name), next: end + 3 };
  }
  const start = at + 1;
  let end = endOfString(text, start, quote);
  while (quote === "'" && text.startsWith("''", end)) end = endOfString(text, end + 2, quote);
  // A stream may be cut off within a string.
  if (text[end] !== quote && (end < text.length || quote !== '"')) return undefined;
  const spelled = text.slice(start, end);
  const next = end + 1;
  if (quote === '"') return { start, end, next, name, value: unescaped(spelled), layers: IN_JSON };
  if (quote === "`" && spelled.includes("${")) return { start, end: start, next, name, value: "" };
  if (!spelled.includes("''")) return { start, end, next, name, value: spelled };
  return { start, end, next, name, value: spelled.replaceAll("''", "'"), layers: ["quote"] };
}

/** What stands between `from` and `to` as it is written, without the space around it and its indentation. */
export function blockOf(text: string, from: number, to: number, name: string): SecretSpan {
  const start = to - text.slice(from, to).trimStart().length;
  const spelled = text.slice(start, to).trimEnd();
  const span = { start, end: start + spelled.length, name, value: spelled };
  const indent = /\n( {1,99})\S/.exec(spelled)?.[1]?.length;
  const value = indent && outOfLayer(spelled, `indent${indent}`);
  return indent && value ? { ...span, value, layers: [`indent${indent}`] } : span;
}

export function numberAt(text: string, at: number): string | undefined {
  return matchAt(NUMBER, text, at)?.[0];
}

export function unescaped(text: string): string {
  return text.includes("\\") ? withoutJsonEscapes(text).text : text;
}

/** Where the closing quote stands, or else the end of the line. */
export function endOfString(text: string, start: number, quote = '"'): number {
  const closing = quote.charCodeAt(0);
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === closing || code === 0x0a) return at;
    if (code === 0x5c) at++;
  }
  return text.length;
}

/** Where the last character before `at` stands that is no space, or -1. */
export function lastBefore(text: string, at: number): number {
  let before = at - 1;
  while (before >= 0 && text.charCodeAt(before) <= 0x20) before--;
  return before;
}

export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}
