// JSON in which no number is rounded.

export const MAX_NESTING = 200;

/** A number that a double cannot hold. Equal numbers have equal `digits`, however they were written. */
export class ExactNumber {
  readonly digits: string;

  constructor(digits: string) {
    this.digits = digits;
  }

  toString(): string {
    return this.digits;
  }
}

type Scalar = null | boolean | number | string | ExactNumber;
export type JsonObject = { [key: string]: Json };
export type Json = Scalar | Json[] | JsonObject;
export type JsonType = "null" | "boolean" | "number" | "string" | "array" | "object";

const MAY_BE_INEXACT = /\d[\d.]{15}|\d[eE][+-]?\d{3,}(?![\w-])/;
const NUMBERS = /(?<=^|[\s:,[])-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;
/** Up to here, an integer is written out in full. */
const MAX_PLAIN_DIGITS = 400;

/** Reads the literal of a JSON number. It is asked only about texts with a number that a double may round. */
type ReadNumber = (literal: string) => number | bigint | ExactNumber;

/** Throws a SyntaxError as `JSON.parse` does. Text that may nest without bound needs `nestsTooDeep` first. */
export function parseExact(text: string): Json;
export function parseExact(text: string, readNumber: ReadNumber): unknown;
export function parseExact(text: string, readNumber: ReadNumber = numberOf): unknown {
  const plain: unknown = JSON.parse(text);
  if (!MAY_BE_INEXACT.test(text) || !hasInexactNumber(text, readNumber)) return plain;
  // JSON.parse keeps a quoted number whole. The first reading tells which strings were numbers.
  return withExactNumbers(plain, JSON.parse(withNumbersQuoted(text)), readNumber);
}

/** It also looks inside strings, which can only cost time. */
function hasInexactNumber(text: string, readNumber: ReadNumber): boolean {
  for (const [literal] of text.matchAll(NUMBERS)) if (typeof readNumber(literal) !== "number") return true;
  return false;
}

function withNumbersQuoted(json: string): string {
  let quoted = "";
  for (let at = 0; at < json.length; ) {
    const quote = json.indexOf('"', at);
    const [start, end] = quote < 0 ? [json.length, json.length] : [quote, endOfString(json, quote) + 1];
    quoted += json.slice(at, start).replace(NUMBERS, '"$&"') + json.slice(start, end);
    at = end;
  }
  return quoted;
}

function withExactNumbers(plain: unknown, quoted: unknown, readNumber: ReadNumber): unknown {
  if (typeof plain === "number") return readNumber(quoted as string);
  if (typeof plain !== "object" || plain === null) return plain;
  for (const [key, value] of Object.entries(plain))
    Reflect.set(plain, key, withExactNumbers(value, Object(quoted)[key], readNumber));
  return plain;
}

/** Nothing unless the number is written as just this text. */
export function asNumber(text: string): number | ExactNumber | undefined {
  const number = /^-?(0|[1-9]\d*)(\.\d+)?$/.test(text) ? numberOf(text) : undefined;
  return String(number) === text ? number : undefined;
}

/** `text` is a JSON number. */
function numberOf(text: string): number | ExactNumber {
  const rounded = Number(text);
  if (String(rounded) === text) return rounded;
  const digits = canonical(text);
  return Number.isFinite(rounded) && canonical(String(rounded)) === digits
    ? rounded
    : new ExactNumber(digits);
}

function canonical(text: string): string {
  const [, sign, whole, fraction = "", power = "0"] = /^(-?)(\d+)(?:\.(\d+))?(?:[eE](.+))?$/.exec(text) ?? [];
  const all = `${whole}${fraction}`.replace(/^0+/, "");
  let end = all.length;
  while (all[end - 1] === "0") end--;
  if (end === 0) return "0";
  const digits = all.slice(0, end);
  const exponent = BigInt(power) + BigInt(all.length - end - fraction.length);
  const shift = Number(exponent);
  if (shift >= 0 && shift <= MAX_PLAIN_DIGITS) return `${sign}${digits}${"0".repeat(shift)}`;
  if (shift < 0 && -shift < end) return `${sign}${digits.slice(0, shift)}.${digits.slice(shift)}`;
  if (shift < 0 && -shift <= MAX_PLAIN_DIGITS) return `${sign}0.${digits.padStart(-shift, "0")}`;
  return `${sign}${digits}e${exponent}`;
}

/** Compact. A field that is `undefined` is left out. */
export function stringifyExact(value: unknown): string {
  if (value instanceof ExactNumber) return value.digits;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(stringifyExact).join(",")}]`;
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{${fields.map(([key, field]) => `${JSON.stringify(key)}:${stringifyExact(field)}`).join(",")}}`;
}

export function nestsTooDeep(text: string, limit = MAX_NESTING): boolean {
  if (text.length <= 2 * limit) return false;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 0x22) at = endOfString(text, at);
    else if ((code | 0x20) === 0x7b && ++depth > limit) return true;
    else if ((code | 0x20) === 0x7d) depth--;
  }
  return false;
}

function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === 0x5c) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

export function typeOf(value: Json): JsonType {
  if (typeof value !== "object") return typeof value as JsonType;
  if (value === null) return "null";
  return value instanceof ExactNumber ? "number" : Array.isArray(value) ? "array" : "object";
}

export function isObject(value: unknown): value is JsonObject {
  return value !== undefined && typeOf(value as Json) === "object";
}

export function fieldOf(object: JsonObject, key: string): Json | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** By structure: the order of fields does not count. `undefined` stands for an absent value. */
export function sameJson(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (a instanceof ExactNumber) return b instanceof ExactNumber && a.digits === b.digits;
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => sameJson(item, b[index]));
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => sameJson(a[key], fieldOf(b, key)));
}
