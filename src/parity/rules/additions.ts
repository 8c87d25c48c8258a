// Where a delta that says "always" adds its field or element: in each thing that its path leads to, less the last step.

import { isObject, type Json } from "../../support/exact-json.js";
import { fits } from "./delta-values.js";
import { addedKey, elementKey, fieldKey, gapIn, isDocumentKey, itemKey, textKey } from "./document-keys.js";
import { childOf, compilePath, isWithin, type Key, type Location, type RulePath, valueAt } from "./paths.js";

/** Stands for the end of an array. */
export const END = -1;

const IN_ELEMENT = /^(.*\.css\(.*\))\.(@.+|text(?:\[(?:\d+|'\+\d*')\])?)$/s;
const ELEMENT = /^(.*\.css\()(?:(.*) > )?(.+)\)$/s;
const ITEM = /^(.*[^.])\[(?:(\d+)|\*|'\+(\d*)'|\?@\.name==.*)\]$/s;
const FIELD = /^(.*?[^.])(?:\.\w+|\['(?:\\.|[^'\\])*'\])$/s;

/** Of calls or rows. An answer has such a list only if something is in it, and its order does not count. */
export function isEffectList(names: readonly (Key | undefined)[]): boolean {
  return names.length === 3 && /^(rows|calls|startup)$/.test(String(names[0])) && !names.includes(undefined);
}

export interface Addition {
  parent: RulePath;
  /** The field's name, or the index in the new array. */
  key?: Key;
  /** In a document, the key of what is new is not known beforehand. If it is missing, this one stands for it. */
  missingKey?: string;
  /** As in the delta. */
  after?: number;
}

/** Nothing unless the last step of the path names one thing. */
export function additionAt(path: string): Addition | undefined {
  const [, element, part] = IN_ELEMENT.exec(path) ?? [];
  if (element && part) {
    const parent = compilePath(element);
    return part.startsWith("@") ? { parent, key: fieldKey(part) } : { parent, missingKey: textKey(0, true) };
  }
  const [, document, above = "", step] = ELEMENT.exec(path) ?? [];
  if (document && step) {
    const missingKey = elementKey({
      tag: "",
      attributes: [],
      step: step.replace(/:new.*/, ""),
      nth: 1,
      reach: "parent",
    });
    return { parent: compilePath(`${document}${above})`), missingKey };
  }
  const [, list, index, line = index] = ITEM.exec(path) ?? [];
  if (list)
    return {
      parent: compilePath(list),
      key: index ? Number(index) : END,
      missingKey: itemKey(Number(line ?? 0)),
    };
  const [, object] = FIELD.exec(path) ?? /^(\$)\.\w+$/.exec(path) ?? [];
  return object ? { parent: compilePath(object), key: compilePath(path).names.at(-1) } : undefined;
}

interface Adder {
  path: RulePath;
  addition: Addition;
  now: Json;
}

/** The new parts of one document, each of which one delta can claim. */
export class Additions {
  readonly #recorded: Json;
  readonly #actual: Json;
  readonly #claims = new Map<string, object>();

  constructor(recorded: Json, actual: Json) {
    [this.#recorded, this.#actual] = [recorded, actual];
  }

  /** With `onlyEqual`, it claims only what is just as it says, and so leaves the rest to other deltas. */
  placesOf(adder: Adder, onlyEqual = false): Location[] {
    const { parent, key, missingKey } = adder.addition;
    const { names, isAnchored } = parent;
    if (typeof key === "number" && isAnchored && isEffectList(names)) return [[...names, key] as Location];
    const places: Location[] = [];
    let added: Location[] | undefined;
    parent.select(this.#recorded, (location, owner) => {
      if (typeof key === "string") {
        if (isObject(owner) && childOf(owner, key) === undefined) places.push([...location, key]);
      } else if (key !== undefined && Array.isArray(owner)) places.push([...location, key]);
      else if (missingKey && isObject(owner) && Object.keys(owner).some(isDocumentKey)) {
        added ??= this.#addedAt(adder.path);
        const place = this.#claim(adder, added, location, onlyEqual);
        places.push(place ?? [...location, addedKey(missingKey, -1 - this.#claims.size - places.length)]);
      }
    });
    return places;
  }

  #addedAt(path: RulePath): Location[] {
    const added: Location[] = [];
    path.select(this.#actual, (location) => {
      if (valueAt(this.#recorded, location) === undefined) added.push([...location]);
    });
    return added;
  }

  #claim(adder: Adder, added: Location[], parent: Location, onlyEqual: boolean): Location | undefined {
    const free = added.filter(
      (place) =>
        isWithin(place, parent) &&
        standsAfter(place, adder.addition.after) &&
        (this.#claims.get(JSON.stringify(place)) ?? adder.addition) === adder.addition,
    );
    const equal = free.find((place) => fits(adder.now, valueAt(this.#actual, place)));
    const place = equal ?? (onlyEqual ? undefined : free[0]);
    if (place) this.#claims.set(JSON.stringify(place), adder.addition);
    return place;
  }
}

function standsAfter(place: Location, after: number | undefined): boolean {
  const gap = gapIn(place.at(-1));
  if (!gap || after === undefined) return true;
  const count = after < 0 ? gap.of + 1 + after : after;
  return gap.from <= count && count <= gap.to;
}
