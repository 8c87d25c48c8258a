// What a step did to the model: which places changed, and how.

import { kindOfId } from "../../../core/values/model-ids.js";
import { contentOf, shapeOf } from "../../../core/values/shapes.js";
import type { Vocabulary } from "../../source/vocabulary.js";
import { sizeClass, sizeOf, valueClassOf } from "./classes.js";
import { hashOf, mix } from "./novelty.js";

const MAX_DEPTH = 8;
const MAX_MARKS = 12;
const HUGE = { items: 2000, letters: 20_000, number: 2n ** 1024n };

const CHANGED = 1;
export const GREW = 2;
export const SHRANK = 4;

export class Effect {
  /** A sum of CHANGED, GREW and SHRANK. With 0, the model is as it was. */
  kind = 0;
  /** A hash for each place that changed, with the class of what is there now. */
  readonly marks: number[] = [];
  /** Equal for steps that changed the same places. */
  places = 0;
  /** The size of the largest collection that grew. */
  grownTo = 0;
  grownBy = 0;
  /** It multiplies something that is huge already, as pasting all of a text again and again does. */
  isRunaway = false;
  /** The ids and keys of the entries that changed, came or went. */
  readonly touched = new Set<unknown>();
  readonly #vocabulary: Vocabulary;

  constructor(before: unknown, after: unknown, vocabulary: Vocabulary) {
    this.#vocabulary = vocabulary;
    this.#compare(before, after, 1, 0);
  }

  /** Whether the two differ. */
  #compare(before: unknown, after: unknown, place: number, depth: number): boolean {
    if (Object.is(before, after) || depth === MAX_DEPTH) return false;
    const shape = shapeOf(after);
    if (shape === "primitive" || shape === "opaque" || shape !== shapeOf(before))
      return this.#replaced(before, after, place, depth);
    if (shape === "atom") return contentOf(before) !== contentOf(after) && this.#mark(place, 0);
    if (shape === "map")
      return this.#compareMaps(before as Map<unknown, unknown>, after as Map<unknown, unknown>, place, depth);
    if (shape === "object") return this.#compareObjects(Object(before), Object(after), place, depth);
    const [old, now] = [before, after].map((items) =>
      shape === "set" ? [...(items as Set<unknown>)] : items,
    ) as [unknown[], unknown[]];
    if (now.length > old.length) this.#replaced(undefined, now.at(-1), mix(place, 1), depth + 1);
    if (now.length !== old.length) this.#touchStrangers(old.map(nameOf), now.map(nameOf));
    if (now.length !== old.length) return this.#resized(old.length, now.length, place);
    let differs = false;
    for (let index = 0; index < now.length; index++) {
      if (!this.#compare(old[index], now[index], mix(place, 1), depth + 1)) continue;
      differs = true;
      this.#touchStrangers([], [nameOf(now[index])]);
    }
    return differs;
  }

  /** Those that only one of the lists has. */
  #touchStrangers(old: unknown[], now: unknown[]): void {
    const [shorter, longer] = old.length < now.length ? [old, now] : [now, old];
    let next = 0;
    for (const name of longer) {
      if (name === shorter[next]) next++;
      else if (name !== undefined) this.touched.add(name);
    }
  }

  #compareMaps(
    before: Map<unknown, unknown>,
    after: Map<unknown, unknown>,
    place: number,
    depth: number,
  ): boolean {
    let differs = before.size !== after.size && this.#resized(before.size, after.size, place);
    if (after.size < before.size) this.#touchStrangers([...before.keys()], [...after.keys()]);
    for (const [key, item] of after) {
      // A key that is an object was copied with the model, and is found no more.
      if (typeof key === "object" || !this.#compare(before.get(key), item, mix(place, 1), depth + 1))
        continue;
      differs = true;
      this.touched.add(key);
    }
    return differs;
  }

  #compareObjects(
    before: Record<string, unknown>,
    after: Record<string, unknown>,
    place: number,
    depth: number,
  ): boolean {
    const [keys, oldSize] = [Object.keys(after), Object.keys(before).length];
    let differs = keys.length !== oldSize && this.#resized(oldSize, keys.length, place);
    for (const key of keys) {
      if (
        before[key] === after[key] ||
        !this.#compare(before[key], after[key], this.#placeOf(place, key), depth + 1)
      )
        continue;
      differs = true;
      if (!this.#vocabulary.names.has(key)) this.touched.add(key);
    }
    if (keys.length < oldSize) this.#touchStrangers(Object.keys(before), keys);
    return differs;
  }

  #replaced(before: unknown, after: unknown, place: number, depth: number): true {
    const vocabulary = this.#vocabulary;
    if (typeof after === "string" || typeof after === "bigint")
      this.isRunaway ||= typeof before === typeof after && isHugeBeside(after, before as typeof after);
    if (before !== undefined)
      this.places |=
        1 << (mix(place, typeof after === "string" && vocabulary.texts.has(after) ? hashOf(after) : 0) & 31);
    if (shapeOf(after) === "object" && depth < MAX_DEPTH) {
      for (const [key, field] of Object.entries(after as object))
        this.#mark(this.#placeOf(place, key), valueClassOf(field, vocabulary));
    }
    // A counter, such as one of attempts, is told apart as finely as a size.
    const isCount = typeof before === "number" && after === before + 1 && before >= 0 && before < 256;
    if (isCount) return this.#mark(mix(place, 2), sizeClass(before + 1));
    if (sizeOf(after)) this.#resized(0, sizeOf(after) as number, place);
    return this.#mark(
      mix(place, typeof before === "string" ? valueClassOf(before, vocabulary) : 0),
      valueClassOf(after, vocabulary),
    );
  }

  #resized(from: number, to: number, place: number): true {
    this.kind |= to > from ? GREW : SHRANK;
    this.isRunaway ||= from > HUGE.items && to > 1.5 * from;
    if (from > 0) this.grownBy = Math.max(this.grownBy, to - from);
    if (to > from) this.grownTo = Math.max(this.grownTo, to);
    return this.#mark(mix(place, to > from ? 3 : from - to > 1 ? 4 : 5), sizeClass(to));
  }

  #mark(place: number, what: number): true {
    this.kind |= CHANGED;
    if (this.marks.length < MAX_MARKS) this.marks.push(mix(place, what));
    return true;
  }

  #placeOf(owner: number, key: string): number {
    return mix(owner, this.#vocabulary.names.has(key) ? hashOf(key) : 1);
  }
}

/** What an item of a list is known by: itself if it is text, else its first id or text. */
function nameOf(item: unknown): unknown {
  if (typeof item !== "object" || item === null) return typeof item === "string" ? item : undefined;
  const { id } = item as { id?: unknown };
  const fields = Object.values(item);
  return id ?? fields.find(kindOfId) ?? fields.find((field) => typeof field === "string");
}

function isHugeBeside(now: string | bigint, old: string | bigint): boolean {
  if (typeof now === "string")
    return String(old).length > HUGE.letters && now.length > 1.5 * String(old).length;
  return now * now > HUGE.number && now * now > 2n * BigInt(old) ** 2n;
}
