// Reads a value from the other process, which may have sent anything. It throws on what `encode` cannot write.

import { type Field, UNSEEN } from "../../core/values/fields.js";
import { Thrown } from "../../core/values/markers.js";
import { shapeOf } from "../../core/values/shapes.js";
import { MAX_DEPTH } from "../lines.js";
import { ERROR_CLASSES, VIEW_CLASSES } from "./protocol.js";

export interface Decoding {
  /** Reads what the other side's `refer` wrote. */
  resolve?(tag: string, parts: unknown[]): unknown;
  /** Only for a trusted sender: with shared parts, a short message can take for ever to walk. */
  shares?: boolean;
}

type Read = (part: unknown) => unknown;

export function decode(wire: unknown, { resolve, shares }: Decoding): unknown {
  const containers: object[] = [];
  const read = (part: unknown, depth: number): unknown => {
    if (depth > MAX_DEPTH) throw new Error("It nests too deeply.");
    if (typeof part !== "object" || part === null) return part;
    const [first, ...parts] = list(part);
    const tag = text(first);
    if (tag === "undefined") return undefined;
    if (tag === "same" && shares) return containers[Number(parts[0])];
    if (tag === "thrown" && depth > 0) return new Thrown(read(parts[0], depth + 1));
    const container = emptyContainer(tag, parts);
    if (!container) return leaf(tag, parts) ?? resolve?.(tag, parts) ?? refuse();
    containers.push(container);
    fill(container, parts, (inner) => read(inner, depth + 1));
    return container;
  };
  return read(wire, 0);
}

/** Equal to nothing, and shown as `[name]`. */
function opaque(name: string): object {
  return Object.create({ constructor: { name } });
}

function leaf(tag: string, [content, detail]: unknown[]): unknown {
  switch (tag) {
    case "number":
      return Number(text(content));
    case "bigint":
      return text(content).startsWith("-") ? -BigInt(`0x${text(content).slice(1)}`) : BigInt(`0x${content}`);
    case "symbol":
      return Symbol.for(text(content));
    case "date":
      return new Date(Number(text(content)));
    case "regexp":
      return new RegExp(text(content), text(detail));
    case "url":
      return new URL(text(content));
    case "query":
      return new URLSearchParams(text(content));
    case "bytes":
      return bytesAs(text(detail), Buffer.from(text(content), "base64"));
    case "opaque":
      return opaque(text(content));
    default:
      return undefined;
  }
}

function bytesAs(kind: string, bytes: Buffer): unknown {
  if (kind === "Buffer") return bytes;
  const { buffer } = new Uint8Array(bytes);
  if (kind === "ArrayBuffer") return buffer;
  return Reflect.construct(VIEW_CLASSES.find(({ name }) => name === kind) ?? refuse(), [buffer]);
}

function emptyContainer(tag: string, [, content, errorClass]: unknown[]): object | undefined {
  if (tag === "atom") {
    const [kind, ...parts] = list(content);
    const atom = leaf(text(kind), parts);
    return typeof atom === "object" ? (atom as object) : refuse();
  }
  if (tag === "object") return {};
  if (tag === "array") return [];
  if (tag === "set") return new Set();
  if (tag === "map") return new Map();
  return tag === "error" ? new (ERROR_CLASSES.find(({ name }) => name === errorClass) ?? Error)() : undefined;
}

function fill(container: object, [fields, items]: unknown[], read: Read): void {
  // Read in the order that they were written, and defined last, since one may be named `push` or `set`.
  const own = readFields(fields, read);
  if (Array.isArray(container)) for (const item of list(items)) container.push(read(item));
  else if (container instanceof Set) for (const item of list(items)) container.add(read(item));
  else if (container instanceof Map)
    for (const [key, item] of list(items).map(list)) container.set(read(key), read(item));
  defineFields(container, own, true);
  if (container instanceof Error) {
    defineFields(container, readFields(items, read), false);
    for (const key of ["name", "message", "stack"] as const) container[key] = String(container[key]);
    // Under its own name, it would pass for a mistake in the twin.
    if (container.name === "LackmusError") container.name = "LackmusError of the module";
  }
}

function readFields(fields: unknown, read: Read): Field[] {
  return list(fields)
    .map(list)
    .map(([name, wire]) => [keyOf(name), read(wire)]);
}

/** Defined and not assigned, so that `__proto__` is a field like any other. */
function defineFields(target: object, fields: Field[], enumerable: boolean): void {
  for (const [key, value] of fields) {
    if (key === "then" && typeof value === "function") refuse();
    if (Array.isArray(target) && /^(length|0|[1-9]\d*)$/.test(String(key))) refuse();
    // An atom is read through its methods, which the other side must not replace.
    if (shapeOf(target) === "atom" && !(target instanceof Error) && key in target) refuse();
    Object.defineProperty(target, key, { value, enumerable, writable: true, configurable: true });
  }
}

/** Our own symbols change how a value is compared, so the other side may set none but the one that is stricter. */
function keyOf(name: unknown): string | symbol {
  if (!Array.isArray(name)) return text(name);
  const key: symbol = Symbol.for(text(name[0]));
  return key === UNSEEN || !name[0].startsWith("lackmus.") ? key : String(key);
}

function list(part: unknown): unknown[] {
  return Array.isArray(part) ? part : refuse();
}

function text(part: unknown): string {
  return typeof part === "string" ? part : refuse();
}

function refuse(): never {
  throw new Error("It is not a value.");
}
