// The mask that would cover a difference, for when the old system differs from itself.

import type { AnswerJson } from "../../parity/comparison/answer-json.js";
import { timestampFormat } from "../../parity/comparison/time/timestamps.js";
import { plainLocation } from "../../parity/rules/document-keys.js";
import { maskLine } from "../../parity/rules/mask-line.js";
import { narrowPaths } from "../../parity/rules/narrow-path.js";
import { type Location, valueAt } from "../../parity/rules/paths.js";
import type { MaskData } from "../../parity/rules/schema.js";
import { type Json, sameJson, stringifyExact, typeOf } from "../../support/exact-json.js";

const ID_FIELD = /(^|[_-])(id|uuid|location|token)$|[a-z](Id|ID|Token)$/;

/** As it is written in the rules. Empty for the status, which no mask should hide. */
export function maskFor(route: string, location: Location, old: AnswerJson, now: AnswerJson): string {
  const pathFor = pathsOfWhatDiffers(old, now);
  const written = (at: Location, as: MaskData["as"]): string => {
    const path = pathFor(/^\$(date|bigint)$/.test(String(at.at(-1))) ? at.slice(0, -1) : at);
    return maskLine({ route, path, as, reason: as === "ignored" ? "…" : undefined });
  };
  if (location[0] === "status") return "";
  const list = location
    .map((_, length) => location.slice(0, length))
    .find((at) => areReordered(valueAt(old, at), valueAt(now, at)));
  if (list) return written(list, "unordered");
  const values = [valueAt(old, location), valueAt(now, location)];
  if (values.every(timestampFormat)) return written(location, "timestamp");
  const canBeIds = values.every((value) => value !== undefined && /string|number/.test(typeOf(value)));
  return written(
    location,
    canBeIds && ID_FIELD.test(String(plainLocation(location).at(-1))) ? "id" : "ignored",
  );
}

/** In a page or a text, such a path covers nothing that is the same in both. */
export function pathsOfWhatDiffers(old: Json, now: Json): (location: Location) => string {
  return narrowPaths(old, (location, value) => !sameJson(value, valueAt(now, location)));
}

function areReordered(old: Json | undefined, now: Json | undefined): boolean {
  if (!Array.isArray(old) || !Array.isArray(now) || old.length !== now.length) return false;
  const [was, is] = [old, now].map((items) => items.map(stringifyExact).sort().join());
  return was === is;
}
