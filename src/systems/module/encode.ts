// Writes a value for the other process.

import { types } from "node:util";
import { snapshot } from "../../core/values/copy.js";
import { readFields } from "../../core/values/fields.js";
import { isError, isOfAClass, traitsOf } from "../../core/values/instances.js";
import { Thrown } from "../../core/values/markers.js";
import { MAX_DEPTH } from "../lines.js";
import { hasBehaviour, hidesItsState } from "./behaviour.js";
import { ERROR_CLASSES, VIEW_CLASSES, type Wire } from "./protocol.js";

export interface Encoding {
  /** Writes what cannot be copied. Without it, an object gives its fields and the rest is opaque. */
  refer?(value: object | symbol): Wire;
  /** Keeps shared parts shared. Otherwise they are written out, and a cycle ends in an opaque value. */
  shares?: boolean;
  maxValues: number;
}

export class TooLarge extends Error {}

export function encode(value: unknown, encoding: Encoding): Wire {
  return new Encoder(encoding).write(value, 0, encoding.refer);
}

class Encoder {
  readonly #encoding: Encoding;
  /** Containers by number: all so far where parts are shared, else those that are still open. */
  readonly #containers = new Map<object, number>();
  #values = 0;

  constructor(encoding: Encoding) {
    this.#encoding = encoding;
  }

  write(value: unknown, depth: number, refer: Encoding["refer"]): Wire {
    const { shares, maxValues } = this.#encoding;
    if (depth > MAX_DEPTH) throw new TooLarge(`nests deeper than ${MAX_DEPTH} levels`);
    if (++this.#values > maxValues) throw new TooLarge(`has more than ${maxValues} parts`);
    if (typeof value === "symbol" && Symbol.keyFor(value) !== undefined) return ["symbol", value.description];
    if (typeof value === "symbol" || typeof value === "function")
      return refer?.(value) ?? ["opaque", typeof value];
    if (typeof value !== "object" || value === null) return primitive(value);
    if (refer && hasBehaviour(value)) return refer(value);
    if (value instanceof Thrown) return ["thrown", this.write(value.error, depth + 1, refer)];
    const content = atom(value);
    if (!content && !isError(value) && hidesItsState(value))
      return ["opaque", String(value.constructor?.name)];

    const known = this.#containers.get(value);
    if (known !== undefined) return shares ? ["same", known] : ["opaque", "circular"];
    this.#containers.set(value, this.#containers.size);
    // The fields of an error are only ever compared, so they need no handles.
    const write = (part: unknown): Wire =>
      isError(value) && !shares
        ? this.write(snapshot(part), depth + 1, undefined)
        : this.write(part, depth + 1, refer);
    const wire: Wire = content ? ["atom", fieldsOf(value, false, write), content] : container(value, write);
    if (!shares) this.#containers.delete(value);
    return wire;
  }
}

function primitive(value: unknown): Wire {
  if (value === undefined) return ["undefined"];
  if (typeof value === "bigint") return ["bigint", value.toString(16)];
  if (Object.is(value, -0)) return ["number", "-0"];
  return typeof value === "number" && !Number.isFinite(value) ? ["number", String(value)] : (value as Wire);
}

function atom(value: object): Wire | undefined {
  if (types.isDate(value)) return ["date", String(value.getTime())];
  if (types.isRegExp(value)) return ["regexp", value.source, value.flags];
  if (value instanceof URL) return ["url", value.href];
  if (value instanceof URLSearchParams) return ["query", String(value)];
  if (types.isArrayBuffer(value)) return ["bytes", Buffer.from(value).toString("base64"), "ArrayBuffer"];
  if (!ArrayBuffer.isView(value)) return undefined;
  const kind = Buffer.isBuffer(value) ? Buffer : VIEW_CLASSES.find((each) => value instanceof each);
  const bytes = Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  return kind ? ["bytes", bytes.toString("base64"), kind.name] : ["opaque", value.constructor.name];
}

type Write = (part: unknown) => Wire;

/** A tag, the fields, and what else that kind has. */
function container(value: object, write: Write): Wire {
  const beside = (): unknown[] => fieldsOf(value, false, write);
  if (Array.isArray(value)) return ["array", beside(), Array.from(value, write)];
  if (types.isSet(value)) return ["set", beside(), Array.from(value, write)];
  if (types.isMap(value)) return ["map", beside(), Array.from(value, (entry) => entry.map(write))];
  if (!isError(value)) return ["object", fieldsOf(value, isOfAClass(Object.getPrototypeOf(value)), write)];
  // These arrive as not enumerable: the name and the message, a `cause`, the `code` of a DOMException.
  const compared = new Set([
    "stack",
    ...Object.keys(value),
    ...traitsOf(Object.getPrototypeOf(value)).getters.keys(),
  ]);
  const others = ["code", ...Object.getOwnPropertyNames(value)].filter(
    (key) => key in value && !compared.has(key),
  );
  const hidden = [...new Set(["name", "message", ...others])];
  return [
    "error",
    fieldsOf(value, false, write, hidden),
    hidden.map((key) => [key, write(Reflect.get(value, key))]),
    ERROR_CLASSES.find((each) => value instanceof each)?.name,
  ];
}

/** A symbol as a key crosses by its description. */
function fieldsOf(value: object, isInstance: boolean, write: Write, except: unknown[] = []): unknown[] {
  return readFields(value, isInstance)
    .filter(([key]) => !except.includes(key))
    .map(([key, part]) => [typeof key === "symbol" ? [key.description ?? ""] : key, write(part)]);
}
