// Lists the fields of an answer under names that are the same for every item and every id.

import type { Path } from "../core/values/markers.js";
import { kindOfId } from "../core/values/model-ids.js";
import { shapeOf } from "../core/values/shapes.js";
import { showPath } from "../core/values/show.js";

const MAX_DEPTH = 6;

export interface NamedField {
  /** As in `body.items[*].price`. */
  name: string;
  path: Path;
  value: unknown;
}

/** Headers are left out: most are the transport's. Of a collection, the last item stands for all. */
export function fieldsUnder(value: unknown, path: Path = []): NamedField[] {
  if (path[0] === "headers" || value === undefined) return [];
  const parts = path.length < MAX_DEPTH ? partsOf(value) : [];
  if (parts.length > 0) return parts.flatMap(([key, part]) => fieldsUnder(part, [...path, key]));
  return [{ name: nameOfPath(generalPath(path, (key) => kindOfId(key) !== undefined)), path, value }];
}

/** With `*` for each index and id. */
export function generalPath(path: Path, isId: (key: string) => boolean): string[] {
  return path.map((key) => (typeof key !== "string" || isId(key) ? "*" : key));
}

export function nameOfPath(general: string[]): string {
  return showPath(general).replace(/^\./, "") || "the whole value";
}

function partsOf(value: unknown): [key: unknown, part: unknown][] {
  const shape = shapeOf(value);
  if (shape === "object") return Object.entries(value as object);
  if (shape === "map") return [...(value as Map<unknown, unknown>)].slice(-1);
  return shape === "array" ? [...Array.from(value as unknown[]).entries()].slice(-1) : [];
}

/** An answer's field is told apart by its outcome, since a model may check it in one and not in another. */
export function fieldName(name: string, outcome: string | undefined): string {
  return outcome === undefined ? name : `${name} in ${outcome}`;
}
