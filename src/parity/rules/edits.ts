// What one delta changes in one recorded answer.

import { asNumber, isObject, type Json, sameJson } from "../../support/exact-json.js";
import { Additions } from "./additions.js";
import { fits, isAbsent, type NewValue, newValueOf } from "./delta-values.js";
import { valueIfGone } from "./element-sources.js";
import { type Location, valueAt } from "./paths.js";
import { type Call, matchesRoute } from "./routes.js";
import type { Delta } from "./rules.js";

export interface Edit extends NewValue {
  delta: Delta;
  /** In the recorded answer. For a new element of an array, it ends in the index that this has in the new one. */
  from: Location;
  isNew?: boolean;
  /** The part of the text that `value` replaces. */
  span?: [start: number, end: number];
}

/** Where an exchange stands. A live twin's stands nowhere. */
export interface LineOfRecording {
  file?: string;
  line?: number;
}

export function appliesTo(delta: Delta, call: Call, { file, line }: LineOfRecording): boolean {
  const { lines, recording } = delta.data;
  if (lines && (line === undefined || !lines.includes(line))) return false;
  return (recording === undefined || `/${file}`.endsWith(`/${recording}`)) && isOnRouteOf(delta, call);
}

export function isOnRouteOf({ route, routes }: Delta, call: Call): boolean {
  return route ? matchesRoute(route, call) : (routes?.some((each) => matchesRoute(each, call)) ?? true);
}

export function hasStatusOf({ data: { status } }: Delta, recorded: Json): boolean {
  return status === undefined || status === valueAt(recorded, ["status"]);
}

export function editsOf(
  delta: Delta,
  recorded: Json,
  actual: Json,
  additions = new Additions(recorded, actual),
): Edit[] {
  if (!hasStatusOf(delta, recorded)) return [];
  const { path, addition, was, now } = delta;
  if (addition)
    return additions
      .placesOf({ path, addition, now })
      .map((from) => ({ delta, from, isNew: true, ...newValueOf(now) }));
  const [edits, isNew] = [[] as Edit[], isAbsent(was)];
  path.select(isNew ? actual : recorded, (location) => {
    if (isNew && !hasRoomFor(recorded, location)) return;
    const old =
      isAbsent(now) && !delta.pattern ? valueIfGone(recorded, location) : valueAt(recorded, location);
    for (const change of changesOf(delta, old)) edits.push({ delta, from: [...location], isNew, ...change });
  });
  return edits;
}

function changesOf(
  { was, now, pattern, convertsTo }: Delta,
  old: Json | undefined,
): Pick<Edit, keyof NewValue | "span">[] {
  if (pattern) {
    const value = isAbsent(now) ? "" : now;
    return [...(typeof old === "string" ? old.matchAll(pattern) : [])].flatMap((match) => {
      const [text, span] = match.length > 1 ? [match[1], match.indices?.[1]] : [match[0], match.indices?.[0]];
      return span && fits(was, text) && text !== value ? { value, varying: [], span } : [];
    });
  }
  if (!fits(was, old)) return [];
  if (!convertsTo) {
    const change = newValueOf(now);
    return sameJson(old, change.value) ? [] : [change];
  }
  const value = convertsTo === "string" ? String(old) : asNumber(String(old));
  return value === undefined ? [] : [{ value, varying: [] }];
}

function hasRoomFor(root: Json, location: Location): boolean {
  const parent = valueAt(root, location.slice(0, -1));
  return typeof location.at(-1) === "number" ? Array.isArray(parent) : isObject(parent);
}
