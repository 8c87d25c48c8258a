// Reads back what `encode` wrote, for the values that data can stand for.

import { isRecord } from "../../support/objects.js";
import { setField } from "./copy.js";
import { contentOf } from "./shapes.js";

export const BYTE_VIEWS = [
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
  DataView,
];

const WORDS = new Map<unknown, unknown>([
  ["undefined", undefined],
  ["NaN", Number.NaN],
  ["Infinity", Infinity],
  ["-Infinity", -Infinity],
  ["-0", -0],
]);

/** Throws where a tag holds what it cannot, such as the text of a function. */
export function decode(data: unknown): unknown {
  return decodeLevel(data, decode);
}

/** Nothing for an array, a primitive or an ordinary object. */
export function tagOf(data: unknown): [tag: string, content: unknown] | undefined {
  const [field, other] = isRecord(data) ? Object.entries(data) : [];
  return field?.[0].startsWith("$") && !other ? field : undefined;
}

/** Reads what `encodeLevel` wrote. `onCreate` gets each object before its parts are read, which may lead back to it. */
export function decodeLevel(
  data: unknown,
  inner: (part: unknown) => unknown,
  onCreate?: (object: object) => void,
): unknown {
  const create = <Made extends object>(object: Made, fill?: (object: Made) => void): Made => {
    onCreate?.(object);
    fill?.(object);
    return object;
  };
  if (typeof data !== "object" || data === null) return data;
  if (Array.isArray(data))
    return create<unknown[]>([], (array) => {
      for (const item of data) array.push(inner(item));
    });
  const [tag, content] = tagOf(data) ?? ["$object", data];
  if ((tag === "$object" || tag === "$nullPrototype") && isRecord(content))
    return create(tag === "$object" ? {} : Object.create(null), (object) => {
      for (const [name, field] of Object.entries(content)) setField(object, name, inner(field));
    });
  if (tag === "$set" && Array.isArray(content))
    return create(new Set(), (set) => {
      for (const item of content) set.add(inner(item));
    });
  if (tag === "$map" && Array.isArray(content) && content.every(isPair))
    return create(new Map(), (map) => {
      for (const [key, item] of content) map.set(inner(key), inner(item));
    });
  if (tag === "$bigint" && typeof content === "string" && /^-?\d+$/.test(content)) return BigInt(content);
  if (tag === "$value" && WORDS.has(content)) return WORDS.get(content);
  const atom = tag === "$value" && typeof content === "string" ? decodeAtom(content) : undefined;
  if (atom === undefined) throw new Error(`${JSON.stringify(data)} stands for no value`);
  return create(atom);
}

function isPair(entry: unknown): boolean {
  return Array.isArray(entry) && entry.length === 2;
}

function decodeAtom(text: string): object | undefined {
  const pattern = /^\/(.*)\/(\w*)$/s.exec(text);
  if (pattern) return new RegExp(pattern[1] ?? "", pattern[2]);
  const [, type, content = ""] = /^(\w+)\((.*)\)$/s.exec(text) ?? [];
  // Any other spelling of a date depends on the time zone or the locale.
  if (type === "Date") return contentOf(new Date(content)) === text ? new Date(content) : undefined;
  if (type === "URL") return new URL(content);
  if (type === "URLSearchParams") return new URLSearchParams(content);
  return /^([0-9a-f]{2})*$/.test(content) ? bytesAs(type, Buffer.from(content, "hex")) : undefined;
}

/** `type` is the name of a class of bytes. */
export function bytesAs(type: unknown, bytes: Buffer): object | undefined {
  if (type === "Buffer") return bytes;
  const { buffer } = new Uint8Array(bytes);
  const View = BYTE_VIEWS.find(({ name }) => name === type);
  return type === "ArrayBuffer" ? buffer : View && Reflect.construct(View, [buffer]);
}
