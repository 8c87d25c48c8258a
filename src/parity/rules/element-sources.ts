// An element that is gone stands in an opened answer as its source, and one that is still there as an object. A delta
// that says it goes has to find it either way, or it would let the element stay, or go from pages that it did not mean.

import { isObject, type Json, type JsonObject } from "../../support/exact-json.js";
import { type Location, TAG } from "./document-keys.js";
import { valueAt } from "./paths.js";

const SOURCES = new WeakMap<JsonObject, () => string>();
const OPENING_TAG = /^<(?:"[^"]*"|[^">])*>/;

export function withSource(element: JsonObject, source: () => string): JsonObject {
  SOURCES.set(element, source);
  return element;
}

/** Any value but an element stays as it is. */
export function asSource(value: Json | undefined): Json | undefined {
  return (isObject(value) && SOURCES.get(value)?.()) || value;
}

/** What would stand there if it were gone. For a tag, that is the element less its content. */
export function valueIfGone(root: Json, location: Location): Json | undefined {
  const owner = location.at(-1) === TAG ? asSource(valueAt(root, location.slice(0, -1))) : undefined;
  return typeof owner === "string" ? OPENING_TAG.exec(owner)?.[0] : asSource(valueAt(root, location));
}
