// RFC 9535 JSONPath, which may go on with a CSS selector. The library parses every path. Those that only name, index and descend are evaluated here,
// since they run on every answer and the library takes longer over one than the request does.

import { createRequire } from "node:module";
import type { JSONPathQuery, JSONValue } from "json-p3";
import { setField } from "../../core/values/copy.js";
import {
  ExactNumber,
  fieldOf,
  isObject,
  type Json,
  type JsonObject,
  MAX_NESTING,
} from "../../support/exact-json.js";
import { jsonEscaped } from "../../support/text.js";
import {
  indexText,
  isAddedKey,
  isMarkupKey,
  isPickedBy,
  itemIn,
  type Key,
  type Location,
  plainLocation,
} from "./document-keys.js";
import { compileSelectorPath, selectorText } from "./selectors.js";

export type { Key, Location };

export interface RulePath {
  /** For each segment, the one field that it names, if it does so. */
  names: (string | undefined)[];
  /** Whether the first segment is a child segment, so that it names a part of the answer itself. */
  isAnchored: boolean;
  /** Whether it picks among the elements of an array, by their positions or with a filter. */
  isPicky: boolean;
  /** `found` must copy the location to keep it. */
  select(root: Json, found: (location: Location, value: Json) => void): void;
}

const ANY = Symbol("any");
/** An answer holds a body beneath its events. */
const ANSWER_DEPTH = 8;

interface PlainSegment {
  key: Key | typeof ANY;
  descends: boolean;
  mayPickItems?: boolean;
}

/** Throws the library's error, whose message says where the path is wrong. */
export function compilePath(text: string): RulePath {
  const selector = compileSelectorPath(text);
  if (!selector) return compileJsonPath(text);
  const [before, after] = [compileJsonPath(selector.before), compileJsonPath(selector.after)];
  const select: RulePath["select"] = (root, found) =>
    before.select(root, (start, document) =>
      selector.select(document, (keys, value) =>
        after.select(value, (rest, inner) => found([...start, ...keys, ...rest], inner)),
      ),
    );
  return { ...before, names: [...before.names, undefined, ...after.names], select };
}

function compileJsonPath(text: string): RulePath {
  const { JSONPathEnvironment, jsonpath }: typeof import("json-p3") = createRequire(import.meta.url)(
    "json-p3",
  );
  const { NameSelector, IndexSelector, WildcardSelector } = jsonpath.selectors;
  const query = new JSONPathEnvironment({ maxRecursionDepth: MAX_NESTING + ANSWER_DEPTH }).compile(text);
  const segments = query.segments.map((segment) => {
    const [only] = segment.selectors.length === 1 ? segment.selectors : [];
    const descends = segment.toString().startsWith("..");
    if (only instanceof NameSelector)
      return { key: only.name, descends, mayPickItems: only.name.startsWith("+") };
    if (only instanceof IndexSelector && only.index >= 0)
      return { key: only.index, descends, mayPickItems: true };
    return { key: only instanceof WildcardSelector ? ANY : undefined, descends };
  });
  return {
    names: segments.map(({ key }) => (typeof key === "string" ? key : undefined)),
    isPicky: segments.some(
      (segment) => segment.key === undefined || ("mayPickItems" in segment && segment.mayPickItems),
    ),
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
  const isOfItems = segment.mayPickItems && !Array.isArray(value);
  const visitsAll = segment.descends || segment.key === ANY || isOfItems;
  const keys = visitsAll ? (Array.isArray(value) ? value.keys() : Object.keys(value)) : [segment.key as Key];
  for (const key of keys) {
    const child = childOf(value, key);
    // Only a selector leads into a page, so that a rule for JSON does not cover one by chance.
    if (child === undefined || isMarkupKey(key)) continue;
    location.push(key);
    const item = isOfItems ? itemIn(key) : undefined;
    const isNamed =
      segment.key === ANY || (item ? isPickedBy(segment.key, key, item.index) : segment.key === key);
    if (isNamed) follow(segments, at + 1, child, location, found);
    if (segment.descends && typeof child === "object") follow(segments, at, child, location, found);
    location.pop();
  }
}

function ask(query: JSONPathQuery, root: Json, found: Found): void {
  const keys = new Map<JsonObject, string[]>();
  const keysOf = (items: JsonObject): string[] =>
    keys.get(items) ?? (keys.set(items, Object.keys(items)).get(items) as string[]);
  for (const node of query.query(plainCopy(root))) {
    const location: Key[] = [];
    const value = node.location.reduce<Json | undefined>((owner, step) => {
      location.push(typeof step === "number" && isObject(owner) ? (keysOf(owner)[step] as string) : step);
      return childOf(owner, location.at(-1) as Key);
    }, root);
    if (value !== undefined) found(location, value);
  }
}

/** Lines and parts become an array. */
function plainCopy(value: Json): JSONValue {
  if (value instanceof ExactNumber) return Number(value.digits);
  if (Array.isArray(value)) return value.map(plainCopy);
  if (!isObject(value)) return value;
  const [copy, fields] = [{}, Object.entries(value)];
  if (itemIn(fields[0]?.[0])) return fields.map(([, item]) => plainCopy(item));
  for (const [key, field] of fields) if (!isMarkupKey(key)) setField(copy, key, plainCopy(field));
  return copy;
}

export function childOf(value: Json | undefined, key: Key): Json | undefined {
  if (typeof key === "number") return Array.isArray(value) ? value[key] : undefined;
  return isObject(value) ? fieldOf(value, key) : undefined;
}

export function valueAt(root: Json, location: Location): Json | undefined {
  return location.reduce<Json | undefined>(childOf, root);
}

/** At `outer`, or beneath it. */
export function isWithin(location: readonly unknown[], outer: Location): boolean {
  return outer.every((key, at) => key === location[at]);
}

/** A copy, which shares all that is not on the way. */
export function withValueAt(root: Json, [key, ...rest]: Location, value: Json): Json {
  if (key === undefined) return value;
  const copy = Array.isArray(root) ? [...root] : { ...(root as JsonObject) };
  setField(copy, key, withValueAt(childOf(root, key) ?? null, rest, value));
  return copy;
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
  return String(plainLocation(location).findLast((key) => typeof key === "string") ?? "");
}

/**
 * A path that a rule can use as it is. Without `withIndexes` it stands for every element of each array, every line, and
 * all like elements of a page. A function says so for each key by its depth.
 */
export function pathText(
  location: Location,
  withIndexes: boolean | ((depth: number) => boolean) = false,
): string {
  const isNumbered = typeof withIndexes === "function" ? withIndexes : (): boolean => withIndexes;
  const [start, end] = [location.findIndex(isMarkupKey), location.findLastIndex(isMarkupKey) + 1];
  const steps = location.map((key, depth) => {
    if (depth === start) return selectorText(location.slice(start, end), (at) => isNumbered(start + at));
    if (depth > start && depth < end) return "";
    const { index, name } = typeof key === "number" ? { index: key, name: undefined } : (itemIn(key) ?? {});
    if (index === undefined)
      return /^[A-Za-z_]\w*$/.test(String(key)) ? `.${key}` : `[${quoted(String(key))}]`;
    const isByName = name !== undefined && !isNumbered(depth) && !isAddedKey(key);
    return isByName ? `[?@.name==${quoted(name)}]` : indexText(key, index, isNumbered(depth));
  });
  return `$${steps.join("")}`;
}

function quoted(name: string): string {
  return `'${jsonEscaped(name).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
}
