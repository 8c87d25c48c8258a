// Applies deltas. The recorded answer is rewritten to what is intended, and then compared like any other.

import { setField } from "../../core/values/copy.js";
import { isObject, type Json, sameJson } from "../../support/exact-json.js";
import { groupBy } from "../../support/lists.js";
import { Additions, END } from "./additions.js";
import { fits, isAbsent } from "./delta-values.js";
import { isElementKey } from "./document-keys.js";
import { type Edit, editsOf, hasStatusOf } from "./edits.js";
import { childOf, type Key, type Location, valueAt } from "./paths.js";
import type { Delta } from "./rules.js";

export interface Applied extends Edit {
  /** In the intended answer, where elements that come and go have moved their neighbours. */
  location: Location;
}

export interface Rewritten {
  intended: Json;
  applied: Applied[];
  /** The deltas that this answer could have shown. */
  met: Delta[];
}

const keyOf = (location: Location): string => JSON.stringify(location);

/** Each delta is held against the answer as it was recorded, so that one delta never feeds another. */
export function applyDeltas(deltas: Delta[], recorded: Json, actual: Json): Rewritten {
  if (deltas.length === 0) return { intended: recorded, applied: [], met: [] };
  const additions = new Additions(recorded, actual);
  for (const delta of deltas) {
    const { path, addition, now } = delta;
    if (addition?.missingKey && hasStatusOf(delta, recorded))
      additions.placesOf({ path, addition, now }, true);
  }
  const met: Delta[] = [];
  const all = deltas.flatMap((delta) => {
    const edits = editsOf(delta, recorded, actual, additions);
    const mayAdd = isAbsent(delta.was) && !delta.addition && hasStatusOf(delta, recorded);
    if (edits.length > 0 || mayAdd) met.push(delta);
    return edits.filter((edit) => !mayStay(edit, recorded, actual));
  });
  if (all.length === 0) return { intended: recorded, applied: [], met };
  const edits = standing(all, actual);
  const shifts = new Shifts(edits, recorded);
  const applied = edits.map((edit) => ({ ...edit, location: shifts.placeOf(edit) }));
  return { intended: rewritten(recorded, applied), applied, met };
}

/** An old value that stays is no difference if the delta says so, or if it is among those that the delta allows. */
function mayStay({ delta, from, varying }: Edit, recorded: Json, actual: Json): boolean {
  if (!delta.data.sometimes && varying.length === 0) return false;
  const old = valueAt(recorded, from);
  if (delta.data.sometimes && isElementKey(from.at(-1))) return valueAt(actual, from) !== undefined;
  return sameJson(old, valueAt(actual, from)) && (delta.data.sometimes === true || fits(delta.now, old));
}

function standing(edits: Edit[], actual: Json): Edit[] {
  const whole = new Map<string, Edit>();
  const others: Edit[] = [];
  const cameTrue = ({ delta, from, value }: Edit): boolean =>
    delta.convertsTo ? sameJson(value, valueAt(actual, from)) : fits(delta.now, valueAt(actual, from));
  for (const edit of edits) {
    const rival = whole.get(keyOf(edit.from));
    if (edit.span || (edit.delta.addition && isInsertion(edit))) others.push(edit);
    // Of two deltas with one old value, the one that came true stands.
    else if (!rival || cameTrue(edit) || (rival.delta.convertsTo && !cameTrue(rival)))
      whole.set(keyOf(edit.from), edit);
  }
  // A delta that replaces a whole value has said what stands inside it.
  const isInside = ({ from, span }: Edit): boolean =>
    (span ? [0, ...from] : from).some((_, length) => whole.has(keyOf(from.slice(0, length))));
  return [...whole.values(), ...others].filter((edit) => !isInside(edit));
}

function isInsertion({ from, isNew }: Edit): boolean {
  return isNew === true && typeof from.at(-1) === "number";
}

export function isRemoval({ from, value }: Edit): boolean {
  return value === undefined && typeof from.at(-1) === "number";
}

/** How elements that come and go move the others. */
export class Shifts {
  /** For each such array, the recorded index of each element of the intended one, or the edit that adds it. */
  readonly #lists = new Map<string, (number | Edit)[]>();

  constructor(edits: Edit[], recorded: Json) {
    const moving = edits.filter((edit) => isInsertion(edit) || isRemoval(edit));
    for (const [key, own] of groupBy(moving, ({ from }) => keyOf(from.slice(0, -1)))) {
      const old = valueAt(recorded, (own[0] as Edit).from.slice(0, -1));
      const gone = new Set(own.filter(isRemoval).map(({ from }) => from.at(-1)));
      const list: (number | Edit)[] = [...(Array.isArray(old) ? old.keys() : [])].filter(
        (at) => !gone.has(at),
      );
      const indexOf = ({ from }: Edit): number =>
        from.at(-1) === END ? Number.MAX_SAFE_INTEGER : Number(from.at(-1));
      for (const edit of own.filter(isInsertion).sort((a, b) => indexOf(a) - indexOf(b)))
        list.splice(indexOf(edit), 0, edit);
      this.#lists.set(key, list);
    }
  }

  /** An element that is gone stands where the next one does. */
  placeOf(edit: Edit): Location {
    if (this.#lists.size === 0) return edit.from;
    return edit.from.map((key, depth) => {
      const list = typeof key === "number" && this.#lists.get(keyOf(edit.from.slice(0, depth)));
      if (!list) return key;
      const isOwn = depth === edit.from.length - 1 && isInsertion(edit);
      const at = isOwn
        ? list.indexOf(edit)
        : list.findIndex((item) => typeof item === "number" && item >= key);
      return at < 0 ? list.length : at;
    });
  }

  /** The reverse, for a place that the recorded answer has. */
  recordedPlaceOf(location: Location): Location {
    const from: Key[] = [];
    for (const key of location) {
      const index = typeof key === "number" ? this.#lists.get(keyOf(from))?.[key] : undefined;
      from.push(typeof index === "number" ? index : key);
    }
    return from;
  }
}

function rewritten(recorded: Json, applied: Applied[]): Json {
  const rewrite = new Rewrite(recorded);
  const parts = applied.filter(({ span }) => span);
  for (const edits of groupBy(parts, ({ from }) => keyOf(from)).values()) {
    const { from } = edits[0] as Edit;
    rewrite.set(from, withParts(valueAt(recorded, from) as string, edits));
  }
  for (const edit of applied)
    if (!edit.span && !isRemoval(edit) && !isInsertion(edit)) rewrite.set(edit.from, edit.value);
  // Inner arrays go first, and removals from the back, so that the places of those to come still hold.
  const rank = (edit: Applied): number =>
    isRemoval(edit) ? -1 - Number(edit.from.at(-1)) : Number(edit.location.at(-1));
  const moving = applied.filter((edit) => isRemoval(edit) || isInsertion(edit));
  for (const edit of moving.sort((a, b) => b.from.length - a.from.length || rank(a) - rank(b))) {
    const list = rewrite.arrayAt(edit.from.slice(0, -1));
    if (isRemoval(edit)) list.splice(Number(edit.from.at(-1)), 1);
    else list.splice(Number(edit.location.at(-1)), 0, edit.value as Json);
  }
  return rewrite.result;
}

/** Of two parts that overlap, the earlier stands. */
function withParts(text: string, edits: Edit[]): string {
  let [result, done] = ["", 0];
  for (const { span: [start, end] = [0, 0], value } of edits.toSorted(
    (a, b) => Number(a.span?.[0]) - Number(b.span?.[0]),
  )) {
    if (start < done) continue;
    result += text.slice(done, start) + value;
    done = end;
  }
  return result + text.slice(done);
}

/** Copies each container on the way once, so that neither the recording nor a rule is changed. */
class Rewrite {
  readonly #copies = new Set<Json>();
  readonly #holder: { root: Json };

  constructor(root: Json) {
    this.#holder = { root };
  }

  get result(): Json {
    return this.#holder.root ?? null;
  }

  set(location: Location, value: Json | undefined): void {
    const [key = "root", parent] = [
      location.at(-1),
      location.length === 0 ? this.#holder : this.#copyAt(location.slice(0, -1), {}),
    ];
    if (value === undefined) Reflect.deleteProperty(parent, key);
    else setField(parent, key, value);
  }

  arrayAt(location: Location): Json[] {
    return this.#copyAt(location, []) as Json[];
  }

  /** What is missing on the way is made, with `empty` at its end. */
  #copyAt(location: Location, empty: Json): object {
    let container: Json = this.#holder;
    for (const [depth, key] of ["root", ...location].entries()) {
      const child: Json = childOf(container, key) ?? (depth === location.length ? empty : {});
      const copy: Json = this.#copies.has(child)
        ? child
        : Array.isArray(child)
          ? [...child]
          : isObject(child)
            ? { ...child }
            : {};
      this.#copies.add(copy);
      setField(container as object, key, copy);
      container = copy;
    }
    return container as object;
  }
}
