// A rule as it is written in a rules file.

import { isObject, type Json, stringifyExact } from "../../support/exact-json.js";
import type { DeltaData, MaskData } from "./schema.js";

export function maskLine({ route, path, as, reason, ...rest }: MaskData): string {
  return spaced({ route, path, as, ...rest, reason });
}

export function deltaLine({
  route,
  routes,
  status,
  recording,
  lines,
  path,
  pattern,
  was,
  now,
  ...rest
}: DeltaData): string {
  const { reason, ...flags } = rest;
  return spaced({ route, routes, status, recording, lines, path, pattern, was, now, ...flags, reason });
}

function spaced(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(spaced).join(", ")}]`;
  if (!isObject(value)) return stringifyExact(value as Json);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return fields.length === 0
    ? "{}"
    : `{ ${fields.map(([key, field]) => `${JSON.stringify(key)}: ${spaced(field)}`).join(", ")} }`;
}
