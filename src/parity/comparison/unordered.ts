// Proposes partners for the elements of two arrays whose order may vary; the walk then compares each pair.
// Trying every pair would take too long on a large array, so likely partners are first found by a fingerprint.

import { type Partners, pairUp } from "../../core/compare/pairing.js";
import { isObject, type Json, typeOf } from "../../support/exact-json.js";
import { addTo } from "../../support/lists.js";
import { OPENING } from "../recording/placeholders.js";
import type { MaskTree } from "../rules/mask-tree.js";
import type { Key } from "../rules/paths.js";

/** Up to this many pairs are all tried, which also finds the pairing where one element fits several. */
const MAX_PAIRS = 40_000;
/** Among equal fingerprints, so many candidates are tried, until so many elements have fitted none. */
const MAX_CANDIDATES = 200;

interface Pairing {
  expected: Json[];
  actual: Json[];
  tree: MaskTree | undefined;
  /** With `keep`, what the pair binds stays bound. */
  fits(expected: number, actual: number, keep: boolean): boolean;
  /** The text that a recorded leaf should have now. `keys` leads there from the array. */
  carried(text: string, keys: Key[]): string;
}

/** Elements that fit none are paired with what is left, the most alike first. */
export function pairElements(pairing: Pairing): Partners {
  const { expected, actual, fits } = pairing;
  const partners = new Array<number | undefined>(expected.length).fill(undefined);
  const free = new Set(actual.keys());
  const open = (): number[] => [...partners.keys()].filter((at) => partners[at] === undefined);
  const join = (at: number, other: number): void => {
    partners[at] = other;
    free.delete(other);
  };
  for (const withIds of expected.length * actual.length > 64 ? [true, false] : []) {
    const firm = firmNames(pairing, withIds);
    let misses = 0;
    const buckets = new Map<string, number[]>();
    for (const other of [...free].reverse())
      addTo(buckets, fingerprint(actual[other] as Json, [], firm), other);
    for (const at of open()) {
      const bucket = buckets.get(fingerprint(expected[at] as Json, [at], firm, pairing.carried)) ?? [];
      const from = Math.max(0, bucket.length - (misses < MAX_CANDIDATES ? MAX_CANDIDATES : 1));
      const found = bucket.slice(from).findLastIndex((other) => fits(at, other, true));
      if (found >= 0) join(at, bucket.splice(from + found, 1)[0] as number);
      else if (bucket.length > 0) misses++;
    }
  }
  const [left, right] = [open(), [...free]];
  if (left.length * right.length <= MAX_PAIRS) {
    const pairs = pairUp(left.length, right.length, (a, b) =>
      fits(left[a] as number, right[b] as number, false),
    );
    for (const [a, b] of pairs.entries())
      if (b !== undefined && fits(left[a] as number, right[b] as number, true))
        join(left[a] as number, right[b] as number);
  }
  const isFew = open().length * free.size <= MAX_PAIRS;
  for (const at of open()) {
    const closeness = (other: number): number => sharedFields(expected[at] as Json, actual[other] as Json);
    const [other] = isFew ? [...free].sort((a, b) => closeness(b) - closeness(a)) : free;
    if (other !== undefined) join(at, other);
  }
  return partners;
}

function sharedFields(a: Json, b: Json): number {
  return isObject(a) && isObject(b) ? Object.keys(a).filter((key) => a[key] === b[key]).length : 0;
}

/** The recorded fields in which equal elements cannot differ, which make a fingerprint. "" is an element itself. */
function firmNames({ tree, expected }: Pairing, withIds: boolean): Set<string> {
  const [names, loose] = [new Set<string>(), new Set<string>()];
  const visit = (node: MaskTree | undefined, value: Json | undefined, name: string): void => {
    const as = node?.mask?.data.as;
    const isMasked =
      node?.patterns || node?.varies || (as === "id" ? !withIds : as !== undefined && as !== "unordered");
    // Origins and credentials vary. Without the ids, those that links hold go too.
    const isText =
      typeof value === "string" && (value.includes(OPENING) || value.includes(withIds ? "://" : "/"));
    names.add(name);
    if (isMasked || isText) loose.add(name);
    else if (Array.isArray(value))
      for (const [at, item] of value.entries()) visit(node?.children?.get(at), item, name);
    else if (isObject(value))
      for (const key of Object.keys(value)) visit(node?.children?.get(key), value[key], key);
  };
  for (const [at, item] of expected.entries()) visit(tree?.children?.get(at), item, "");
  return new Set([...names].filter((name) => !loose.has(name)));
}

function fingerprint(value: Json, keys: Key[], firm: Set<string>, carried?: Pairing["carried"]): string {
  const inner = (child: Json, key: Key): string => fingerprint(child, [...keys, key], firm, carried);
  if (Array.isArray(value)) return `[${value.map(inner).sort().join()}]`;
  if (isObject(value)) {
    const kept = Object.keys(value).filter((key) => firm.has(key));
    return `{${kept
      .map((key) => `${key}:${inner(value[key] as Json, key)}`)
      .sort()
      .join()}}`;
  }
  if (!firm.has("") && keys.every((key) => typeof key === "number")) return "";
  const canBeId = typeOf(value) === "string" || typeOf(value) === "number";
  return carried && canBeId ? carried(String(value), keys) : String(value);
}
