// Reads back what `encode` wrote, for the values that data can stand for.

import { BYTE_VIEWS } from "../../support/byte-views.js";
import { isRecord } from "../../support/objects.js";
import { setField } from "./copy.js";
import { contentOf } from "./shapes.js";

const WORDS = new Map<unknown, unknown>([
  ["undefined", undefined],
  ["NaN", Number.NaN],
  ["Infinity", Infinity],
  ["-Infinity", -Infinity],
  ["-0", -0],
]);

/** Throws where a tag holds what it cannot, such as the text of a function. */
export function decode(data: unknown): unknown {
  if (Array.isArray(data)) return data.map(decode);
  if (!isRecord(data)) return data;
  const [[tag = "", content] = [], ...others] = Object.entries(data);
  if (others.length > 0 || !tag.startsWith("$")) return decodeFields(data);
  if (tag === "$object" && isRecord(content)) return decodeFields(content);
  if (tag === "$nullPrototype" && isRecord(content))
    return Object.setPrototypeOf(decodeFields(content), null);
  if (tag === "$set" && Array.isArray(content)) return new Set(content.map(decode));
  if (tag === "$map" && Array.isArray(content) && content.every(isPair))
    return new Map(content.map(decode) as [unknown, unknown][]);
  if (tag === "$bigint" && typeof content === "string" && /^-?\d+$/.test(content)) return BigInt(content);
  if (tag === "$value" && WORDS.has(content)) return WORDS.get(content);
  const atom = tag === "$value" && typeof content === "string" ? decodeAtom(content) : undefined;
  if (atom === undefined) throw new Error(`${JSON.stringify(data)} stands for no value`);
  return atom;
}

function isPair(entry: unknown): boolean {
  return Array.isArray(entry) && entry.length === 2;
}

function decodeFields(fields: Record<string, unknown>): object {
  const object = {};
  for (const [name, field] of Object.entries(fields)) setField(object, name, decode(field));
  return object;
}

function decodeAtom(text: string): unknown {
  const pattern = /^\/(.*)\/(\w*)$/s.exec(text);
  if (pattern) return new RegExp(pattern[1] ?? "", pattern[2]);
  const [, type, content = ""] = /^(\w+)\((.*)\)$/s.exec(text) ?? [];
  // Any other spelling of a date depends on the time zone or the locale.
  if (type === "Date") return contentOf(new Date(content)) === text ? new Date(content) : undefined;
  if (type === "URL") return new URL(content);
  if (type === "URLSearchParams") return new URLSearchParams(content);
  if (!/^([0-9a-f]{2})*$/.test(content)) return undefined;
  const bytes = Buffer.from(content, "hex");
  if (type === "Buffer") return bytes;
  const { buffer } = Uint8Array.from(bytes);
  const View = BYTE_VIEWS.find(({ name }) => name === type);
  return type === "ArrayBuffer" ? buffer : View && new View(buffer);
}
