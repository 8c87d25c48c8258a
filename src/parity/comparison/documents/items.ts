// Puts two lists of lines or parts under common keys. One that only one list has gets a key of its own.

import { isObject, type Json, type JsonObject } from "../../../support/exact-json.js";
import { addedKey, itemKey } from "../../rules/document-keys.js";
import type { MaskTree } from "../../rules/mask-tree.js";
import type { Location } from "../../rules/paths.js";
import { alignInOrder, type Scoring } from "./align.js";
import { type Describe, type Describers, Sketch } from "./sketch.js";

export interface Item {
  key: string;
  value: Json;
}

interface Sketched extends Item {
  sketch: Sketch;
  signature: string;
}

const SCORING: Scoring<Sketched> = {
  score: (old, now) => old.sketch.score(now.sketch),
  isBest: (old, now) => old.sketch.shareIn(now.sketch) === 1,
};

/** `numbers` are the places of the values in a longer list. */
export function itemsOf(values: Json[], areNamed: boolean, numbers: number[] = []): Item[] {
  return values.map((value, at) => {
    const name = areNamed && isObject(value) && typeof value.name === "string" ? value.name : undefined;
    return { key: itemKey(numbers[at] ?? at, name), value };
  });
}

export function jsonOfItems(items: Item[]): JsonObject {
  return Object.fromEntries(items.map(({ key, value }) => [key, value]));
}

/** The new items, under the keys of their partners. */
export function alignedItems(
  old: Item[],
  now: Item[],
  describers: Describers,
  location: Location,
  tree: MaskTree | undefined,
): JsonObject {
  const sketched = (items: Item[], describe: Describe): Sketched[] =>
    items.map(({ key, value }) => {
      const sketch = new Sketch(describe(value, [...location, key], tree?.children?.get(key)));
      return { key, value, sketch, signature: sketch.signature };
    });
  const after = sketched(now, describers.now);
  const partners = alignInOrder(sketched(old, describers.old), after, SCORING);
  const keys = new Map([...partners].map(([{ key }, partner]) => [partner, key]));
  return Object.fromEntries(after.map((item) => [keys.get(item) ?? addedKey(item.key, 0), item.value]));
}
