// Makes deep copies of values, as they are or with their leaves replaced.

import { types } from "node:util";
import { mistake } from "../support/errors.js";
import { groupBy } from "../support/lists.js";
import { HTTP_ANSWER, markAsHttpAnswer } from "./http-answer.js";
import { shapeOf } from "./values.js";

/** Where a function stands for an object in another process, this field holds what a copy of it is. */
export const AS_DATA = Symbol.for("lackmus.data");

type Convert = (leaf: unknown) => unknown;

/** Of several keys that were converted to one, those whose entry may stand for it. */
export type KeepKeys = (keys: unknown[]) => unknown[];

interface Rebuilding {
  convert: Convert;
  keep: KeepKeys | undefined;
  /** Keeps shared parts shared, as `structuredClone` does, and ends cycles. */
  copies: Map<unknown, unknown>;
}

/** A deep copy in which `convert` has replaced each primitive and opaque value, keys included. */
export function mapLeaves<T>(value: T, convert: Convert, keep?: KeepKeys): T {
  return rebuild(value, { convert, keep, copies: new Map() }) as T;
}

export function copy<T>(value: T): T {
  return typeof value === "object" ? mapLeaves(value, asData) : (asData(value) as T);
}

function asData(leaf: unknown): unknown {
  return typeof leaf === "function" && AS_DATA in leaf ? copy(leaf[AS_DATA]) : leaf;
}

export function leavesOf(value: unknown): unknown[] {
  const leaves: unknown[] = [];
  mapLeaves(value, (leaf) => {
    leaves.push(leaf);
    return leaf;
  });
  return leaves;
}

/** Assigns even a key named `__proto__` as an ordinary field. */
export function setField(target: object, key: string, value: unknown): void {
  if (key === "__proto__")
    Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
  else (target as Record<string, unknown>)[key] = value;
}

// The model is copied for every step that is tried, so this avoids closures and lists of entries.
function rebuild(value: unknown, rebuilding: Rebuilding): unknown {
  const { convert, keep, copies } = rebuilding;
  if (typeof value !== "object" || value === null) return convert(value);
  const shape = shapeOf(value);
  if (shape === "opaque") return convert(value);
  if (shape === "atom") return copyAtom(value);
  const known = copies.get(value);
  if (known) return known;
  if (shape === "array") {
    const array: unknown[] = [];
    copies.set(value, array);
    for (const item of value as unknown[]) array.push(rebuild(item, rebuilding));
    return array;
  }
  if (shape === "set") {
    const set = new Set();
    copies.set(value, set);
    for (const item of value as Set<unknown>) set.add(rebuild(item, rebuilding));
    return set;
  }
  if (shape === "map") {
    const [source, map] = [value as Map<unknown, unknown>, new Map()];
    copies.set(value, map);
    for (const [key, item] of source) map.set(rebuild(key, rebuilding), rebuild(item, rebuilding));
    if (keep && map.size < source.size) settleClashes(map, [...source], rebuilding, keep);
    return map;
  }
  const prototype = Object.getPrototypeOf(value);
  const object = prototype === Object.prototype ? {} : Object.create(prototype);
  copies.set(value, object);
  const keys = Object.keys(value);
  for (const key of keys)
    setField(object, String(convert(key)), rebuild((value as Record<string, unknown>)[key], rebuilding));
  if (keep && Object.keys(object).length < keys.length)
    settleClashes(object, Object.entries(value), rebuilding, keep);
  return HTTP_ANSWER in value ? markAsHttpAnswer(object) : object;
}

/** A key that still stands for several entries throws when it is read, since any answer could be the wrong one. */
function settleClashes(
  target: object,
  entries: [unknown, unknown][],
  rebuilding: Rebuilding,
  keep: KeepKeys,
): void {
  const part: Convert = (inner) => rebuild(inner, rebuilding);
  const isMap = types.isMap(target);
  for (const [key, clashing] of groupBy(entries, ([original]) =>
    isMap ? part(original) : String(part(original)),
  )) {
    if (clashing.length === 1) continue;
    const kept = keep(clashing.map(([original]) => original));
    const refuse = (): never => {
      const message = `In the model that "real" gets, the keys ${kept.join(" and ")} are both ${key}.`;
      throw mistake(message, "Keep each kind and scope of id in a Map or an object of its own.");
    };
    const item = part((clashing.find(([original]) => original === kept[0]) ?? clashing[0])?.[1]);
    if (isMap) {
      const get = target.set(key, item).get.bind(target);
      if (kept.length > 1) target.get = (wanted) => (wanted === key ? refuse() : get(wanted));
    } else {
      Object.defineProperty(target, String(key), kept.length > 1 ? { get: refuse } : { value: item });
    }
  }
}

function copyAtom(value: unknown): unknown {
  if (Buffer.isBuffer(value)) return Buffer.from(value);
  if (value instanceof URL) return new URL(value);
  if (value instanceof URLSearchParams) return new URLSearchParams(value);
  return types.isNativeError(value) ? value : structuredClone(value);
}
