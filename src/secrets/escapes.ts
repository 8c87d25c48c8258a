// Undoes the escapes of JSON, URLs and markup, and remembers where each character stood.

import { isUtf8 } from "node:buffer";
import { firstIndex } from "../support/lists.js";

/** A way in which a value is written into the text around it. "quote" doubles each ', as YAML does, and "csv" each ". */
export type EscapeLayer =
  "json" | "url" | "xml" | "quote" | "csv" | `indent${number}` | "utf16le" | "utf16be";

/** A text with a layer of escapes undone. */
export interface DecodedText {
  text: string;
  layer?: EscapeLayer;
  /** Where the character at `index` began before. */
  sourceOf(index: number): number;
}

const JSON_ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;
const JSON_ESCAPES: Record<string, string> = {
  '"': '"',
  "\\": "\\",
  "/": "/",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
};
const TAIL = "%[89ab][\\da-f]";
const PERCENT = `%[0-7][\\da-f]|%[cd][\\da-f]${TAIL}|%e[\\da-f](?:${TAIL}){2}|%f[0-4](?:${TAIL}){3}`;
const PERCENT_ESCAPE = new RegExp(PERCENT, "gi");
const FORM_ESCAPE = new RegExp(`\\+|${PERCENT}`, "gi");
const ENTITY = /&(?:amp|lt|gt|quot|apos|#\d{1,6}|#[xX][\da-fA-F]{1,5});/g;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

export function withoutDecoding(text: string): DecodedText {
  return { text, sourceOf: (index) => index };
}

export function withoutJsonEscapes(text: string): DecodedText {
  return viewOf(
    text,
    "json",
    JSON_ESCAPE,
    (escaped) =>
      JSON_ESCAPES[escaped[1] as string] ?? String.fromCharCode(Number.parseInt(escaped.slice(2), 16)),
  );
}

export function withoutPercentEscapes(text: string): DecodedText {
  return viewOf(text, "url", PERCENT_ESCAPE, percentDecoded);
}

export function withoutFormEscapes(text: string): DecodedText {
  return viewOf(text, "url", FORM_ESCAPE, (escaped) => (escaped === "+" ? " " : percentDecoded(escaped)));
}

export function withoutEntities(text: string): DecodedText {
  return viewOf(text, "xml", ENTITY, (entity) => {
    const name = entity.slice(1, -1);
    return ENTITIES[name] ?? String.fromCodePoint(Number(`0${name.slice(1)}`));
  });
}

/** A character of `bytes` stands for one byte. */
export function fromUtf16(bytes: string): DecodedText {
  const units = Buffer.from(bytes.slice(0, bytes.length - (bytes.length % 2)), "latin1");
  const isBigEndian = bytes.startsWith("\xfe\xff") || bytes.startsWith("\0");
  if (isBigEndian) units.swap16();
  return {
    text: units.toString("utf16le"),
    layer: isBigEndian ? "utf16be" : "utf16le",
    sourceOf: (index) => 2 * index,
  };
}

/** A character of `bytes` stands for one byte. What is not UTF-8 stays as it is. */
export function fromUtf8(bytes: string): string {
  if (!/[\x80-\xff]/.test(bytes) || /[\u0100-\uffff]/.test(bytes)) return bytes;
  return decodeUtf8(bytes, "latin1") ?? bytes;
}

function percentDecoded(escaped: string): string {
  return decodeUtf8(escaped.replaceAll("%", ""), "hex") ?? escaped;
}

/** Nothing if the bytes are not UTF-8. */
export function decodeUtf8(text: string, encoding: BufferEncoding): string | undefined {
  const bytes = Buffer.from(text, encoding);
  return isUtf8(bytes) ? bytes.toString() : undefined;
}

function viewOf(
  source: string,
  layer: EscapeLayer,
  escapes: RegExp,
  decode: (escaped: string) => string,
): DecodedText {
  const ends: number[] = [];
  const shifts: number[] = [];
  let shift = 0;
  const text = source.replace(escapes, (escaped: string, at: number) => {
    const plain = decode(escaped);
    shift += escaped.length - plain.length;
    ends.push(at + escaped.length - shift);
    shifts.push(shift);
    return plain;
  });
  const sourceOf = (index: number): number =>
    index + (shifts[firstIndex(ends, (end) => end > index) - 1] ?? 0);
  return { text, layer, sourceOf };
}
