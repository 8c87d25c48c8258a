// Tells data, which is copied between processes, from objects with behaviour, which cannot be.

import { types } from "node:util";
import { BYTE_VIEWS } from "../../core/values/decode.js";
import { isError } from "../../core/values/instances.js";
import { ATOM_CLASSES } from "./protocol.js";

const DATA_CLASSES = [Object, Array, Map, Set, Buffer, ...ATOM_CLASSES, ...BYTE_VIEWS];
const DATA_PROTOTYPES = new Set<unknown>([null, ...DATA_CLASSES.map(({ prototype }) => prototype)]);

export function hasBehaviour(value: object): boolean {
  if (typeof value === "function" || types.isModuleNamespaceObject(value)) return true;
  if (isError(value) || ArrayBuffer.isView(value)) return false;
  if (!Array.isArray(value) && hasMethods(value, Reflect.ownKeys(value))) return true;
  for (
    let from = Object.getPrototypeOf(value);
    !DATA_PROTOTYPES.has(from);
    from = Object.getPrototypeOf(from)
  ) {
    const inherited = Reflect.ownKeys(from).filter((key) => key !== "constructor");
    if (hasMethods(from, inherited)) return true;
  }
  return hidesItsState(value);
}

/** An instance without public fields, which must not pass for `{}`. */
export function hidesItsState(value: object): boolean {
  const isCollection = Array.isArray(value) || types.isMap(value) || types.isSet(value);
  return (
    !isCollection && !DATA_PROTOTYPES.has(Object.getPrototypeOf(value)) && Object.keys(value).length === 0
  );
}

function hasMethods(owner: object, keys: PropertyKey[]): boolean {
  return keys.some((key) => {
    const { get, value } = Object.getOwnPropertyDescriptor(owner, key) ?? {};
    // Node keeps the inner parts of its own classes under symbols.
    return (
      (get !== undefined || typeof value === "function") &&
      (typeof key === "string" || key === Symbol.iterator)
    );
  });
}
