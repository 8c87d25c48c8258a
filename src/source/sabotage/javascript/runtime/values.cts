// Looks into values without running any of their code, whichever realm they are from.

const { types }: typeof import("node:util") = require("node:util");

export const { isProxy } = types;

type Sort =
  | "primitive"
  | "array"
  | "map"
  | "set"
  | "date"
  | "regexp"
  | "bytes"
  | "promise"
  /** A plain object of data alone. */
  | "record"
  /** Functions, proxies, instances, and objects with methods or getters. */
  | "live";

export function isReference(value: unknown): value is object {
  return typeof value === "function" || (typeof value === "object" && value !== null);
}

export function sortOf(value: unknown): Sort {
  if (!isReference(value)) return "primitive";
  if (typeof value === "function" || types.isProxy(value)) return "live";
  if (types.isTypedArray(value)) return "bytes";
  const name = classNameOf(value);
  if (name === "Array" && Array.isArray(value)) return "array";
  if (name === "Map" && types.isMap(value)) return "map";
  if (name === "Set" && types.isSet(value)) return "set";
  if (name === "RegExp" && types.isRegExp(value)) return "regexp";
  if (name === "Promise" && types.isPromise(value)) return "promise";
  if (types.isDate(value)) return "date";
  return name === "Object" && holdsDataAlone(value) ? "record" : "live";
}

export function classNameOf(value: object): string {
  if (typeof value === "function") return "Function";
  if (types.isProxy(value)) return "Proxy";
  const prototype = Object.getPrototypeOf(value);
  if (prototype === null) return "Object";
  const made = ownValueOf(prototype, "constructor");
  // As `Object.create(null)` is, behind a constructor for speed.
  if (made === undefined && Object.getPrototypeOf(prototype) === null) return "Object";
  const name = isReference(made) && ownValueOf(made, "name");
  return typeof name === "string" ? name : "";
}

export function ownValueOf(value: object, key: PropertyKey): unknown {
  return types.isProxy(value) ? undefined : Object.getOwnPropertyDescriptor(value, key)?.value;
}

function holdsDataAlone(value: object): boolean {
  return Reflect.ownKeys(value).every((key) => {
    const property = Object.getOwnPropertyDescriptor(value, key) ?? {};
    return "value" in property && typeof property.value !== "function";
  });
}
