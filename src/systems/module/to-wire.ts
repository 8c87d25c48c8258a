// Writes a value for the other process: as `encode` does, with the further tags that protocol.ts lists.

import { snapshot } from "../../core/values/copy.js";
import { BYTE_VIEWS } from "../../core/values/decode.js";
import { encodeLevelExactly } from "../../core/values/encode.js";
import { type Field, type Reading, readFields, symbolFieldsOf } from "../../core/values/fields.js";
import { isError, isOfAClass, traitsOf } from "../../core/values/instances.js";
import { Thrown } from "../../core/values/markers.js";
import { shapeOf } from "../../core/values/shapes.js";
import { MAX_MESSAGE_DEPTH } from "../lines.js";
import { hasBehaviour, hidesItsState } from "./behaviour.js";
import { ATOM_CLASSES, ERROR_CLASSES } from "./protocol.js";

interface Options {
  /** Writes what cannot be copied. Without it, an object gives its fields and the rest is opaque. */
  refer?(value: object | symbol): unknown;
  /** Keeps shared parts shared. Otherwise they are written out, and a cycle ends in an opaque value. */
  shares?: boolean;
  maxValues: number;
}

type Write = (part: unknown) => unknown;

export class TooLarge extends Error {}

export function toWire(root: unknown, { refer: referAtRoot, shares, maxValues }: Options): unknown {
  /** By number: all so far where parts are shared, else those that are still being written. */
  const objects = new Map<object, number>();
  let values = 0;
  const write = (value: unknown, depth: number, refer: Options["refer"]): unknown => {
    if (depth > MAX_MESSAGE_DEPTH) throw new TooLarge(`nests deeper than ${MAX_MESSAGE_DEPTH} levels`);
    if (++values > maxValues) throw new TooLarge(`has more than ${maxValues} parts`);
    const inner: Write = (part) => write(part, depth + 1, refer);
    if (typeof value === "symbol" && Symbol.keyFor(value) !== undefined)
      return { $symbol: value.description };
    if (typeof value === "symbol" || typeof value === "function")
      return refer?.(value) ?? { $opaque: typeof value };
    if (typeof value !== "object" || value === null) return encodeLevelExactly(value, inner);
    if (refer && hasBehaviour(value)) return refer(value);
    if (value instanceof Thrown) return { $thrown: inner(value.error) };
    if (!isError(value) && !isAtom(value) && hidesItsState(value))
      return { $opaque: String(value.constructor?.name) };
    if (objects.has(value)) return shares ? { $same: objects.get(value) } : { $opaque: "circular" };
    objects.set(value, objects.size);
    // The fields of an error in an answer are only ever compared, so they need no handles.
    const wire = isError(value)
      ? errorToWire(value, shares ? inner : (part) => write(snapshot(part), depth + 1, undefined))
      : objectToWire(value, inner);
    if (!shares) objects.delete(value);
    return wire;
  };
  return write(root, 0, referAtRoot);
}

function isAtom(value: object): boolean {
  return ArrayBuffer.isView(value) || ATOM_CLASSES.some((type) => value instanceof type);
}

function objectToWire(value: object, write: Write): unknown {
  const withFields = (bare: unknown, fields: Reading[]): unknown =>
    fields.length === 0 ? bare : { $fields: [bare, fieldsToWire(fields, write)] };
  if (isAtom(value)) return withFields(atomToWire(value, write), readFields(value, false));
  const [shape, isInstance] = [shapeOf(value), isOfAClass(Object.getPrototypeOf(value))];
  if (shape === "array" || shape === "set" || shape === "map")
    return withFields(encodeLevelExactly(value, write), readFields(value, false));
  if (shape === "object" && !isInstance)
    return withFields(encodeLevelExactly(value, write), symbolFieldsOf(value));
  return withFields({}, readFields(value, isInstance));
}

/** As one of the built-in class. Bytes go in base64, since in hex fewer would fit into a message. */
function atomToWire(value: object, write: Write): unknown {
  const type = [Buffer, ...BYTE_VIEWS, ...ATOM_CLASSES].find((each) => value instanceof each);
  if (!type) return { $opaque: value.constructor.name };
  const view = value instanceof ArrayBuffer ? new Uint8Array(value) : value;
  if (!ArrayBuffer.isView(view)) return encodeLevelExactly(Reflect.construct(type, [value]), write);
  return {
    $bytes: [type.name, Buffer.from(view.buffer, view.byteOffset, view.byteLength).toString("base64")],
  };
}

function errorToWire(error: Error, write: Write): unknown {
  const compared = ["stack", ...Object.keys(error), ...traitsOf(Object.getPrototypeOf(error)).getters.keys()];
  // These arrive as not enumerable: the name and the message, a `cause`, the `code` of a DOMException.
  const others = ["code", ...Object.getOwnPropertyNames(error)].filter(
    (key) => key in error && !compared.includes(key),
  );
  const hidden = new Set<Field[0]>(["name", "message", ...others]);
  const shownFields = readFields(error, false).filter(([key]) => !hidden.has(key));
  const hiddenFields = [...hidden].map((key): Field => [key, Reflect.get(error, key)]);
  const type = ERROR_CLASSES.find((each) => error instanceof each);
  return { $error: [type?.name, fieldsToWire(shownFields, write), fieldsToWire(hiddenFields, write)] };
}

/** A symbol as a key crosses by its description. */
function fieldsToWire(fields: Reading[], write: Write): unknown[] {
  return fields.map(([key, part]) => [typeof key === "symbol" ? [key.description ?? ""] : key, write(part)]);
}
