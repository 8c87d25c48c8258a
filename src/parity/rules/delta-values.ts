// The values in a delta's "was" and "now": JSON, in which an object with one of four fields is a marker.

import { fieldOf, isObject, type Json, sameJson, typeOf } from "../../support/exact-json.js";
import type { Location } from "./paths.js";

export const TYPES = ["string", "number", "boolean", "array", "object"];
const ABSENT = { $absent: true };

const MAX_REMEMBERED = 10_000;
const compiled = new Map<string, RegExp>();

type Marker = { $absent: true } | { $type: string } | { $pattern: string } | { $literal: Json };

export function markerIn(value: Json | undefined): Marker | undefined {
  if (!isObject(value) || Object.keys(value).length !== 1) return undefined;
  const isMarker =
    value.$absent === true ||
    TYPES.includes(value.$type as string) ||
    typeof value.$pattern === "string" ||
    value.$literal !== undefined;
  return isMarker ? (value as Marker) : undefined;
}

export function isAbsent(written: Json): boolean {
  return sameJson(written, ABSENT);
}

export function typeIn(written: Json): string | undefined {
  const marker = markerIn(written);
  return marker && "$type" in marker ? marker.$type : undefined;
}

function regExpOf(pattern: string): RegExp {
  if (compiled.size >= MAX_REMEMBERED) compiled.clear();
  const regExp = compiled.get(pattern) ?? new RegExp(pattern);
  compiled.set(pattern, regExp);
  return regExp;
}

/** `undefined` stands for an absent value. */
export function fits(written: Json, value: Json | undefined): boolean {
  const marker = markerIn(written);
  if (value === undefined) return isAbsent(written);
  if (marker) {
    if ("$type" in marker) return typeOf(value) === marker.$type;
    if ("$pattern" in marker) return typeof value === "string" && regExpOf(marker.$pattern).test(value);
    return "$literal" in marker && sameJson(marker.$literal, value);
  }
  if (Array.isArray(written))
    return (
      Array.isArray(value) &&
      written.length === value.length &&
      written.every((item, at) => fits(item, value[at]))
    );
  if (!isObject(written) || !isObject(value)) return sameJson(written, value);
  const keys = Object.keys(written);
  return (
    keys.length === Object.keys(value).length &&
    keys.every((key) => Object.hasOwn(value, key) && fits(written[key] as Json, fieldOf(value, key)))
  );
}

export interface NewValue {
  /** With the markers of the parts that vary in their places. */
  value: Json | undefined;
  varying: [location: Location, marker: Json][];
}

export function newValueOf(now: Json): NewValue {
  const varying: NewValue["varying"] = [];
  const read = (written: Json, location: Location): Json => {
    const marker = markerIn(written);
    if (marker && "$literal" in marker) return marker.$literal;
    if (!marker) return withChildren(written, (child, key) => read(child, [...location, key]));
    if (!("$absent" in marker)) varying.push([location, written]);
    return written;
  };
  return { value: isAbsent(now) ? undefined : read(now, []), varying };
}

/** How to write just this value, though a part of it may look like a marker. */
export function literally(value: Json | undefined): Json {
  if (value === undefined) return ABSENT;
  // Other data with a field "$type", as .NET sends it, would be taken for a misspelt type.
  const isMarkerLike = markerIn(value) || (isObject(value) && Object.keys(value).join() === "$type");
  return isMarkerLike ? { $literal: value } : withChildren(value, literally);
}

function withChildren(value: Json, change: (child: Json, key: string | number) => Json): Json {
  if (Array.isArray(value)) return value.map((item, at) => change(item, at));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, change(field, key)]));
}
