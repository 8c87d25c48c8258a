// Makes deep copies of values, as they are or with their leaves replaced.

import { types } from "node:util";
import { mistake } from "../../support/errors.js";
import { groupBy } from "../../support/lists.js";
import { isBareArray, ownFieldsOf, type Reading, readFields, symbolFieldsOf } from "./fields.js";
import { HTTP_ANSWER, markAsHttpAnswer } from "./http-answer.js";
import { isError, isOfAClass, snapshotPrototypeOf, traitsOf } from "./instances.js";
import { shapeOf } from "./shapes.js";

/** Where a function stands for an object in another process, this field holds what a copy of it is. */
export const AS_DATA = Symbol.for("lackmus.data");

const MAX_NESTING = 500;

type Convert = (leaf: unknown) => unknown;

/** Of several keys that were converted to one, those whose entry may stand for it. */
export type KeepKeys = (keys: unknown[]) => unknown[];

interface Rebuilding {
  convert: Convert;
  keep?: KeepKeys | undefined;
  /** Keeps shared parts shared, as `structuredClone` does, and ends cycles. */
  copies: Map<unknown, unknown>;
  /** Present in a snapshot. For each field that has led here: the class whose getter derived it, or nothing. */
  deriving?: unknown[] | undefined;
}

/** A deep copy in which `convert` has replaced each primitive and opaque value, keys included. */
export function mapLeaves<T>(value: T, convert: Convert, keep?: KeepKeys): T {
  return rebuild(value, { convert, keep, copies: new Map() }) as T;
}

export function copy<T>(value: T): T {
  return typeof value === "object" ? mapLeaves(value, asData) : (asData(value) as T);
}

/**
 * A deep copy of all that can be seen of a value now, in which what the getters of instances gave are fields.
 * `onLeaf` may throw to end it.
 */
export function snapshot<T>(value: T, onLeaf?: () => void): T {
  const convert: Convert = (leaf) => {
    onLeaf?.();
    return asData(leaf);
  };
  return rebuild(value, { convert, copies: new Map(), deriving: [] }) as T;
}

/** The snapshot of an instance, and any other value as it is. */
export function asSeen(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const isInstance =
    isOfAClass(Object.getPrototypeOf(value)) && ["object", "opaque"].includes(shapeOf(value));
  return isInstance ? snapshot(value) : value;
}

function asData(leaf: unknown): unknown {
  return typeof leaf === "function" && AS_DATA in leaf ? snapshot(leaf[AS_DATA]) : leaf;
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
export function setField(target: object, key: PropertyKey, value: unknown): void {
  if (key === "__proto__") defineField(target, key, value);
  else (target as Record<PropertyKey, unknown>)[key] = value;
}

export function defineField(target: object, key: string | symbol, value: unknown): void {
  Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

// The model is copied for every step that is tried, so this avoids closures and lists of entries.
function rebuild(value: unknown, rebuilding: Rebuilding): unknown {
  const { convert, keep, copies, deriving } = rebuilding;
  if (typeof value !== "object" || value === null) return convert(value);
  const shape = shapeOf(value);
  if (shape === "opaque" && !(deriving && showsSomething(value))) return convert(value);
  const known = copies.get(value);
  if (known) return known;
  if (shape === "array") {
    const array: unknown[] = [];
    copies.set(value, array);
    for (const item of value as unknown[]) array.push(rebuild(item, rebuilding));
    // Much quicker than listing the keys.
    const isBare = deriving ? isBareArray(value) : Object.values(value).length === array.length;
    return isBare ? array : withFields(array, value, rebuilding);
  }
  if (shape === "set") {
    const set = new Set();
    copies.set(value, set);
    for (const item of value as Set<unknown>) set.add(rebuild(item, rebuilding));
    return withFields(set, value, rebuilding);
  }
  if (shape === "map") {
    const [source, map] = [value as Map<unknown, unknown>, new Map()];
    copies.set(value, map);
    for (const [key, item] of source) map.set(rebuild(key, rebuilding), rebuild(item, rebuilding));
    if (keep && map.size < source.size) settleClashes(map, [...source], rebuilding, keep);
    return withFields(map, value, rebuilding);
  }
  if (shape === "atom") {
    if (isError(value)) return value;
    const atom = copyAtom(value);
    copies.set(value, atom);
    return withFields(atom, value, rebuilding);
  }
  const prototype = deriving ? snapshotPrototypeOf(value) : Object.getPrototypeOf(value);
  const object = prototype === Object.prototype ? {} : Object.create(prototype);
  copies.set(value, object);
  if (HTTP_ANSWER in value) markAsHttpAnswer(object);
  if (deriving && isOfAClass(prototype)) return withFields(object, value, rebuilding, true);
  const keys = Object.keys(value);
  for (const key of keys)
    setField(object, String(convert(key)), rebuild((value as Record<string, unknown>)[key], rebuilding));
  if (keep && Object.keys(object).length < keys.length)
    settleClashes(object, Object.entries(value), rebuilding, keep);
  for (const [key, part] of symbolFieldsOf(value)) object[key] = rebuild(part, rebuilding);
  return object;
}

/** One that shows nothing stays as it is, and equals only itself. */
function showsSomething(instance: object): boolean {
  const { getters } = traitsOf(Object.getPrototypeOf(instance));
  const hasParts = getters.size > 0 || Object.getOwnPropertyNames(instance).length > 0;
  return hasParts && !types.isPromise(instance);
}

function withFields(target: object, source: object, rebuilding: Rebuilding, isInstance = false): object {
  const { convert, deriving } = rebuilding;
  const fields: Reading[] = deriving ? readFields(source, isInstance) : ownFieldsOf(source);
  for (const [key, part, isDerived] of fields) {
    const type = isDerived && Object.getPrototypeOf(source);
    // A getter such as `negated` would lead on for ever, so what it makes shows no further object that is made so.
    if (type && deriving?.includes(type) && Object(part) === part) continue;
    if (deriving?.length === MAX_NESTING) {
      const message = `An answer holds instances that nest deeper than ${MAX_NESTING} levels, or getters that lead on for ever.`;
      throw mistake(message, "Return the data that matters.");
    }
    const inner = { ...rebuilding, deriving: deriving && [...deriving, type] };
    defineField(target, typeof key === "string" ? String(convert(key)) : key, rebuild(part, inner));
  }
  return target;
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
      const value = (wanted: unknown): unknown => (wanted === key ? refuse() : get(wanted));
      if (kept.length > 1)
        Object.defineProperty(target, "get", { value, writable: true, configurable: true });
    } else {
      Object.defineProperty(target, String(key), kept.length > 1 ? { get: refuse } : { value: item });
    }
  }
}

function copyAtom(value: object): object {
  if (Buffer.isBuffer(value)) return Buffer.from(value);
  if (value instanceof URL) return new URL(value);
  if (value instanceof URLSearchParams) return new URLSearchParams(value);
  return structuredClone(value);
}
