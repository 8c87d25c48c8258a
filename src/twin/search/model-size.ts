// Quick looks at a model, whose cost does not grow with it.

import { kindOfId } from "../../core/values/model-ids.js";
import type { Rng } from "../rng.js";
import type { Values } from "./values/targets.js";

/** Only a collection this small is looked into. */
const FEW = 8;
const MAX_DEPTH = 4;
const MIN_SIZE_TO_WIPE = 4;
const SAMPLES = 4;
const LETTERS_PER_ITEM = 16;

/** About how many items the model's largest field holds. A copy of that in another field adds nothing. */
export function sizeOfModel(model: unknown): number {
  return itemsIn(model, Math.max, 0);
}

/** The same for all its fields. */
export function totalOfModel(model: unknown): number {
  return itemsIn(model, (a, b) => a + b, 0);
}

/** Nothing where there was too little to tell. */
export function isWiped(totalBefore: number, totalAfter: number): boolean | undefined {
  return totalBefore < MIN_SIZE_TO_WIPE ? undefined : totalAfter < 0.6 * totalBefore;
}

const listed = new WeakMap<object, { values: unknown[]; looksLeft: number }>();

/** Nothing counts an object's keys without listing them, so the list of a large one serves many looks. */
function valuesOf(object: object): unknown[] {
  const known = listed.get(object);
  if (known && known.looksLeft-- > 0) return known.values;
  const values = Object.values(object);
  if (values.length > FEW ** 3) listed.set(object, { values, looksLeft: values.length / FEW });
  return values;
}

function itemsIn(value: unknown, joinFields: (a: number, b: number) => number, depth: number): number {
  if (typeof value === "string") return Math.floor(value.length / LETTERS_PER_ITEM);
  if (typeof value !== "object" || value === null) return 0;
  const isCollection = Array.isArray(value) || value instanceof Map || value instanceof Set;
  const parts: unknown[] | Map<unknown, unknown> | Set<unknown> = isCollection
    ? value
    : ArrayBuffer.isView(value)
      ? []
      : valuesOf(value);
  const count = Array.isArray(parts) ? parts.length : parts.size;
  const isRecord = !isCollection && count <= (depth === 0 ? FEW * FEW : FEW);
  // A pair in a list is one item.
  const isPair = depth > 1 && count === 2 && Array.isArray(value);
  let size = isRecord || isPair ? 0 : count;
  if ((isRecord || count <= FEW) && depth < MAX_DEPTH) {
    for (const part of parts.values()) {
      const inner = itemsIn(part, joinFields, depth + 1);
      size = isRecord ? joinFields(size, inner) : size + inner;
    }
  }
  return size;
}

/** A few of the model's keys and values, and the sizes of what holds them. */
export function sampleOfModel(model: unknown, rng: Rng): Values {
  const values: Values = { numbers: [], texts: [], others: [] };
  for (let sample = 0; sample < SAMPLES; sample++) {
    let part = model;
    for (let depth = 0; typeof part === "object" && part !== null && depth < 2 * MAX_DEPTH; depth++) {
      if (part instanceof Date) break;
      const isKeyed = part instanceof Map || part instanceof Set;
      const items: unknown[] | Map<unknown, unknown> | Set<unknown> =
        Array.isArray(part) || isKeyed ? (part as unknown[]) : valuesOf(part);
      const size = Array.isArray(items) ? items.length : (items as Set<unknown>).size;
      if (items === part && rng.chance(0.12)) values.numbers.push(size);
      part = Array.isArray(items)
        ? pickFrom(items, depth, rng)
        : entryOf(items, rng)?.[Number(rng.chance(0.3))];
    }
    if (typeof part === "bigint" || Number.isInteger(part)) values.numbers.push(part as number);
    else if (typeof part === "string" && !kindOfId(part)) values.texts.push(part);
    else if (typeof part === "number" || part instanceof Date) values.others.push(part);
  }
  return values;
}

/** Of the model's fields, a large one; of an entry, mostly its key. */
function pickFrom(items: unknown[], depth: number, rng: Rng): unknown {
  if (items.length > FEW) return rng.pick(items);
  if (depth === 0) return items[rng.weighted(items.map((item) => 1 + Math.min(FEW, sizeOfModel(item))))];
  return depth > 1 && rng.chance(0.5) ? items[0] : rng.pick(items);
}

/** A Map cannot be indexed, so this is one of its first entries. */
function entryOf(keyed: Map<unknown, unknown> | Set<unknown>, rng: Rng): [unknown, unknown] | undefined {
  let skipped = rng.between(0, Math.min(keyed.size, FEW ** 3) - 1);
  for (const entry of keyed.entries()) if (skipped-- === 0) return entry;
  return undefined;
}
