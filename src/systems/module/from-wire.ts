// Reads a value from the other process, which may have sent anything. It throws on what could mislead the comparison.

import { bytesAs, decodeLevel, tagOf } from "../../core/values/decode.js";
import { UNSEEN } from "../../core/values/fields.js";
import { Thrown } from "../../core/values/markers.js";
import { shapeOf } from "../../core/values/shapes.js";
import { MAX_MESSAGE_DEPTH } from "../lines.js";
import { ERROR_CLASSES } from "./protocol.js";

export interface Decoding {
  /** Reads what the other side's `refer` wrote. Nothing for any other tag. */
  resolve?(tag: string, content: unknown): unknown;
  /** Only for a trusted sender: with shared parts, a short message can take for ever to walk. */
  shares?: boolean;
}

type Read = (part: unknown) => unknown;

export function fromWire(root: unknown, { resolve, shares }: Decoding = {}): unknown {
  const objects: object[] = [];
  const remember = <Made extends object>(object: Made): Made => {
    if (shares) objects.push(object);
    return object;
  };
  const read = (wire: unknown, depth: number): unknown => {
    if (depth > MAX_MESSAGE_DEPTH) throw new Error("It nests too deeply.");
    const inner: Read = (part) => read(part, depth + 1);
    const [tag, content] = tagOf(wire) ?? [];
    if (tag === "$same" && shares) return objects[Number(content)];
    if (tag === "$thrown" && depth > 0) return new Thrown(inner(content));
    if (tag === "$symbol") return Symbol.for(text(content));
    if (tag === "$opaque") return opaque(text(content));
    if (tag === "$bytes") {
      const [type, base64] = list(content);
      return remember(bytesAs(type, Buffer.from(text(base64), "base64")) ?? refuse());
    }
    if (tag === "$error") {
      const [type, shown, hidden] = list(content);
      const error = remember(new (ERROR_CLASSES.find(({ name }) => name === type) ?? Error)());
      return withPlainHead(withFields(withFields(error, shown, inner), hidden, inner, false));
    }
    if (tag === "$fields") {
      const [bare, fields] = list(content);
      const object = read(bare, depth);
      if (typeof object !== "object" || !object || object instanceof Error || object instanceof Thrown)
        refuse();
      return withFields(object, fields, inner);
    }
    const resolved = tag && resolve?.(tag, content);
    if (resolved !== undefined) return resolved;
    const value = decodeLevel(wire, inner, remember);
    // Awaiting it would call into the module.
    return typeof (value as PromiseLike<unknown> | undefined)?.then === "function" ? refuse() : value;
  };
  return read(root, 0);
}

/** Equal to nothing, and shown as `[name]`. */
function opaque(name: string): object {
  return Object.create({ constructor: { name } });
}

function withPlainHead(error: Error): Error {
  for (const key of ["name", "message", "stack"] as const) error[key] = String(error[key]);
  // Under its own name, it would pass for a mistake in the twin.
  if (error.name === "LackmusError") error.name = "LackmusError of the module";
  return error;
}

/** Defined and not assigned, so that `__proto__` is a field like any other. */
function withFields<Target extends object>(
  target: Target,
  fields: unknown,
  read: Read,
  enumerable = true,
): Target {
  const isAtom = !(target instanceof Error) && shapeOf(target) === "atom";
  for (const [name, wire] of list(fields).map(list)) {
    const [key, value] = [keyOf(name), read(wire)];
    if (key === "then" && typeof value === "function") refuse();
    if (Array.isArray(target) && /^(length|0|[1-9]\d*)$/.test(String(key))) refuse();
    // An atom is read through its methods, which the other side must not replace.
    if (isAtom && key in target) refuse();
    Object.defineProperty(target, key, { value, enumerable, writable: true, configurable: true });
  }
  return target;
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
