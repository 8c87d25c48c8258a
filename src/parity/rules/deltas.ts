// Applies deltas. The recorded answer is rewritten to what is intended, and then compared like any other.

import { setField } from "../../core/values/copy.js";
import { asNumber, isObject, type Json, sameJson, typeOf } from "../../support/exact-json.js";
import { childOf, type Location, valueAt } from "./paths.js";
import type { Delta } from "./rules.js";

export interface Applied {
  delta: Delta;
  location: Location;
}

/** Each delta is held against the answer as it was recorded, so that one delta never feeds another. */
export function applyDeltas(
  deltas: Delta[],
  recorded: Json,
  actual: Json,
): { intended: Json; applied: Applied[] } {
  const changes = new Map<string, Applied & { now: Json | undefined }>();
  for (const delta of deltas) {
    const addsField = "value" in delta.was && delta.was.value === undefined;
    delta.path.select(addsField ? actual : recorded, (location) => {
      const old = valueAt(recorded, location);
      const change = changeOf(delta, old);
      if (!change || (addsField && !hasRoomFor(recorded, location))) return;
      const there = valueAt(actual, location);
      if (delta.data.sometimes && sameJson(old, there)) return;
      const key = JSON.stringify(location);
      // Of two deltas with one old value, the one that came true stands.
      if (!changes.has(key) || sameJson(change.now, there))
        changes.set(key, { delta, location: [...location], ...change });
    });
  }
  // A delta that replaces a whole value has said what stands inside it.
  const isInside = ({ location }: Applied): boolean =>
    location.some((_, length) => changes.has(JSON.stringify(location.slice(0, length))));
  const applied = [...changes.values()].filter((change) => !isInside(change));
  // Removals come last and from the back, since each moves the elements behind it.
  const removals = applied
    .filter(({ now }) => now === undefined)
    .sort((a, b) => order(b.location, a.location));
  const rewrite = new Rewrite();
  let intended = recorded;
  for (const { location, now } of [...applied.filter(({ now }) => now !== undefined), ...removals])
    intended = rewrite.set(intended, location, now) ?? null;
  return { intended, applied };
}

function changeOf({ was, now }: Delta, old: Json | undefined): { now: Json | undefined } | undefined {
  if ("type" in was ? old === undefined || typeOf(old) !== was.type : !sameJson(old, was.value))
    return undefined;
  if ("value" in now) return sameJson(old, now.value) ? undefined : { now: now.value };
  const converted = now.type === "string" ? String(old) : asNumber(String(old));
  return converted === undefined ? undefined : { now: converted };
}

function hasRoomFor(root: Json, location: Location): boolean {
  const parent = valueAt(root, location.slice(0, -1));
  return typeof location.at(-1) === "number" ? Array.isArray(parent) : isObject(parent);
}

function order(a: Location, b: Location): number {
  const at = a.findIndex((key, index) => key !== b[index]);
  const [left, right] = [a[at], b[at]];
  if (left === undefined || right === undefined) return a.length - b.length;
  return left < right ? -1 : 1;
}

/** Copies each container on the way once, so that neither the recording nor a rule is changed. */
class Rewrite {
  readonly #copies = new Set<Json>();

  set(value: Json | undefined, [key, ...rest]: Location, now: Json | undefined): Json | undefined {
    if (key === undefined) return now;
    if (typeof key === "number" ? !Array.isArray(value) : !isObject(value)) return value;
    const container = value as Json[] | Record<string, Json>;
    const isCopy = this.#copies.has(container);
    const copy = isCopy ? container : Array.isArray(container) ? [...container] : { ...container };
    this.#copies.add(copy);
    const child = this.set(childOf(copy, key), rest, now);
    if (!Array.isArray(copy)) {
      if (child === undefined) delete copy[key];
      else setField(copy, String(key), child);
    } else if (child === undefined) copy.splice(Number(key), 1);
    else copy[Math.min(Number(key), copy.length)] = child;
    return copy;
  }
}
