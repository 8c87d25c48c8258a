// fast-check keeps text and lists short, whatever their `maxLength`. This reaches the lengths that were declared.

import { kindOfId } from "../../compare/ids.js";
import { shapeOf } from "../../compare/values.js";
import { type Draw, withValue } from "../draws.js";
import type { Dice, Numeric } from "../fast-check.js";

/** An arbitrary that accepts this length has no limit of the user's, and its values stay as short as they come. */
const MAX_LENGTH = 1100;

type Sized = string | unknown[];

const limits = new WeakMap<object, Map<string, number>>();

/** One text or list of the draw at its longest, or at `wanted`. */
export function stretched(draw: Draw, dice: Dice, wanted: Numeric | undefined): Draw | undefined {
  const places = placesIn(draw.value, []);
  if (places.length === 0) return undefined;
  const place = dice.pick(places);
  const limit = limitAt(draw, place);
  const length =
    wanted !== undefined && wanted > 0 && wanted < limit && dice.chance(0.5) ? Number(wanted) : limit;
  return length > 0 ? withLength(draw, place, length) : undefined;
}

/** The text or list that has the length `from`, at the length `to`. */
export function resized(draw: Draw, from: number, to: number): Draw | undefined {
  const place = placesIn(draw.value, []).find(({ sized }) => sized.length === from);
  return place && to >= 0 && to <= Math.max(from, limitAt(draw, place))
    ? withLength(draw, place, to)
    : undefined;
}

interface Place {
  path: string[];
  sized: Sized;
}

function placesIn(value: unknown, path: string[]): Place[] {
  if (typeof value === "string") return value === "" || kindOfId(value) ? [] : [{ path, sized: value }];
  if (Array.isArray(value) && value.length > 0)
    return [{ path, sized: value }, ...placesIn(value[0], [...path, "0"])];
  if (shapeOf(value) !== "object") return [];
  return Object.entries(value as object).flatMap(([field, part]) => placesIn(part, [...path, field]));
}

function withLength(draw: Draw, { path, sized }: Place, length: number): Draw | undefined {
  const items = Array.from({ length }, (_, index) => sized[index % sized.length]);
  const put = (owner: unknown, [field, ...rest]: string[]): unknown => {
    if (field === undefined) return typeof sized === "string" ? items.join("") : items;
    const copy = Array.isArray(owner) ? [...owner] : { ...(owner as object) };
    return Object.assign(copy, { [field]: put(Object(owner)[field], rest) });
  };
  return withValue(draw, put(draw.value, path));
}

/** 0 where there is none, or where the arbitrary cannot tell. */
function limitAt(draw: Draw, place: Place): number {
  const known = limits.get(draw.arbitrary) ?? new Map<string, number>();
  limits.set(draw.arbitrary, known);
  const key = place.path.join(".");
  if (!known.has(key)) {
    let [fits, tooLong] = [place.sized.length, MAX_LENGTH];
    if (!withLength(draw, place, fits) || withLength(draw, place, tooLong)) [fits, tooLong] = [0, 0];
    while (tooLong - fits > 1) {
      const middle = Math.floor((fits + tooLong) / 2);
      if (withLength(draw, place, middle)) fits = middle;
      else tooLong = middle;
    }
    known.set(key, fits);
  }
  return known.get(key) as number;
}
