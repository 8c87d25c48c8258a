// Classifies the values that models and systems exchange.

import { inspect, types } from "node:util";
import { isError, isOfAClass, traitsOf } from "./instances.js";
import { ruleOf } from "./markers.js";

const IN_FULL = { depth: null, maxArrayLength: null, maxStringLength: null, sorted: true };

/** An `atom` has content but no parts, such as a date. An `opaque` value hides its state, such as a promise. */
export type Shape = "primitive" | "array" | "map" | "set" | "object" | "atom" | "opaque";

export function shapeOf(value: unknown): Shape {
  if (typeof value === "function") return "opaque";
  if (typeof value !== "object" || value === null) return "primitive";
  if (Array.isArray(value)) return "array";
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Map.prototype) return "map";
  if (!isOfAClass(prototype)) return ruleOf(value) ? "opaque" : "object";
  if (types.isMap(value)) return "map";
  if (types.isSet(value)) return "set";
  if (contentOf(value) !== undefined) return "atom";
  return Object.keys(value).length > 0 && !traitsOf(prototype).hasPrivateState ? "object" : "opaque";
}

/** Text that is equal for two atoms exactly when their content is. */
export function contentOf(value: unknown): string | undefined {
  if (types.isDate(value)) return `Date(${Number.isNaN(value.getTime()) ? "invalid" : value.toISOString()})`;
  if (types.isRegExp(value)) return String(value);
  if (value instanceof URL || value instanceof URLSearchParams) return `${value.constructor.name}(${value})`;
  if (isError(value)) {
    // A Buffer shows only its first 50 bytes.
    const own = Object.entries(value).map(([key, field]) => [
      key,
      Buffer.isBuffer(field) ? contentOf(field) : field,
    ]);
    const fields = own.length > 0 ? ` ${inspect(Object.fromEntries(own), IN_FULL)}` : "";
    return headOf(value) + fields;
  }
  const bytes = types.isAnyArrayBuffer(value) ? new Uint8Array(value) : value;
  if (!ArrayBuffer.isView(bytes)) return undefined;
  const type = Object.prototype.toString.call(value).slice("[object ".length, -1);
  return `${type}(${Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString("hex")})`;
}

/** The content of an atom without its fields. */
export function headOf(atom: unknown): string | undefined {
  return isError(atom) ? `${atom.name}(${JSON.stringify(atom.message)})` : contentOf(atom);
}

/** JSON has no -0, and a JSON integer past 2^53 is read as a number or a bigint by its digits alone. */
export function samePrimitive(expected: unknown, actual: unknown): boolean {
  if (expected === actual || Object.is(expected, actual)) return true;
  const [number, big] = typeof expected === "bigint" ? [actual, expected] : [expected, actual];
  return (
    typeof number === "number" &&
    typeof big === "bigint" &&
    !Number.isSafeInteger(number) &&
    String(number) === String(big)
  );
}
