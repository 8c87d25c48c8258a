// RFC 9535 JSONPath. The library parses every path. Those that only name, index and descend are evaluated here,
// since they run on every answer and the library takes longer over one than the request does.

import { createRequire } from "node:module";
import type { JSONPathQuery, JSONValue } from "json-p3";
import { setField } from "../../core/values/copy.js";
import { ExactNumber, fieldOf, isObject, type Json, MAX_NESTING } from "../../support/exact-json.js";

export type Key = string | number;
export type Location = readonly Key[];

export interface RulePath {
  /** For each segment, the one field that it names, if it does so. */
  names: (string | undefined)[];
  /** Whether the first segment is a child segment, so that it names a part of the answer itself. */
  isAnchored: boolean;
  /** `found` must copy the location to keep it. */
  select(root: Json, found: (location: Location, value: Json) => void): void;
}

const ANY = Symbol("any");
/** An answer holds a body beneath its events. */
const ANSWER_DEPTH = 8;

interface PlainSegment {
  key: Key | typeof ANY;
  descends: boolean;
}

/** Throws the library's error, whose message says where the path is wrong. */
export function compilePath(text: string): RulePath {
  const { JSONPathEnvironment, jsonpath }: typeof import("json-p3") = createRequire(import.meta.url)(
    "json-p3",
  );
  const { NameSelector, IndexSelector, WildcardSelector } = jsonpath.selectors;
  const query = new JSONPathEnvironment({ maxRecursionDepth: MAX_NESTING + ANSWER_DEPTH }).compile(text);
  const segments = query.segments.map((segment) => {
    const [only] = segment.selectors.length === 1 ? segment.selectors : [];
    const descends = segment.toString().startsWith("..");
    if (only instanceof NameSelector) return { key: only.name, descends };
    if (only instanceof IndexSelector && only.index >= 0) return { key: only.index, descends };
    return { key: only instanceof WildcardSelector ? ANY : undefined, descends };
  });
  return {
    names: segments.map(({ key }) => (typeof key === "string" ? key : undefined)),
    isAnchored: segments[0]?.descends === false,
    select: segments.every(({ key }) => key !== undefined)
      ? (root, found) => follow(segments as PlainSegment[], 0, root, [], found)
      : (root, found) => ask(query, root, found),
  };
}

type Found = Parameters<RulePath["select"]>[1];

function follow(segments: PlainSegment[], at: number, value: Json, location: Key[], found: Found): void {
  const segment = segments[at];
  if (!segment) {
    found(location, value);
    return;
  }
  if (typeof value !== "object" || value === null || value instanceof ExactNumber) return;
  const visitsAll = segment.descends || segment.key === ANY;
  const keys = visitsAll ? (Array.isArray(value) ? value.keys() : Object.keys(value)) : [segment.key as Key];
  for (const key of keys) {
    const child = childOf(value, key);
    if (child === undefined) continue;
    location.push(key);
    if (segment.key === ANY || segment.key === key) follow(segments, at + 1, child, location, found);
    if (segment.descends && typeof child === "object") follow(segments, at, child, location, found);
    location.pop();
  }
}

function ask(query: JSONPathQuery, root: Json, found: Found): void {
  for (const { location } of query.query(plainCopy(root))) {
    const value = valueAt(root, location);
    if (value !== undefined) found(location, value);
  }
}

function plainCopy(value: Json): JSONValue {
  if (value instanceof ExactNumber) return Number(value.digits);
  if (Array.isArray(value)) return value.map(plainCopy);
  if (!isObject(value)) return value;
  const copy = {};
  for (const [key, field] of Object.entries(value)) setField(copy, key, plainCopy(field));
  return copy;
}

export function childOf(value: Json | undefined, key: Key): Json | undefined {
  if (typeof key === "number") return Array.isArray(value) ? value[key] : undefined;
  return isObject(value) ? fieldOf(value, key) : undefined;
}

export function valueAt(root: Json, location: Location): Json | undefined {
  return location.reduce<Json | undefined>(childOf, root);
}

export type Leaf = [location: Location, value: Json];

export function leavesUnder(value: Json | undefined, location: Location = [], found: Leaf[] = []): Leaf[] {
  if (Array.isArray(value))
    for (const [at, item] of value.entries()) leavesUnder(item, [...location, at], found);
  else if (isObject(value))
    for (const key of Object.keys(value)) leavesUnder(value[key], [...location, key], found);
  else if (value !== undefined) found.push([location, value]);
  return found;
}

export function fieldAt(location: Location): string {
  return String(location.findLast((key) => typeof key === "string") ?? "");
}

/** A path that a rule can use as it is. Without `withIndexes` it stands for every element of each array. */
export function pathText(location: Location, withIndexes = false): string {
  const steps = location.map((key) => {
    if (typeof key === "number") return withIndexes ? `[${key}]` : "[*]";
    if (/^[A-Za-z_]\w*$/.test(key)) return `.${key}`;
    return `['${JSON.stringify(key).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}']`;
  });
  return `$${steps.join("")}`;
}
