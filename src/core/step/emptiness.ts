// Tells an observation that shows something from one over which any invariant would hold.

import { fingerprint } from "../values/encode.js";
import { isHttpAnswer } from "../values/http-answer.js";
import { shapeOf } from "../values/shapes.js";
import type { Readings } from "./observers.js";
import type { Observer } from "./parts.js";

const MAX_DEPTH = 8;

export function showsSomething({ name, each }: Observer, before: Readings, after: Readings): boolean {
  const [earlier, now] = [before.get(name), after.get(name)];
  if (each === undefined) return hasContent(earlier, now) || hasContent(now, earlier);
  return [...(now as Map<string, unknown>)].some(([id, reading]) =>
    hasContent(reading, (earlier as Map<string, unknown>).get(id)),
  );
}

/** `other` is the same reading on the other side of the step, if there is one. */
function hasContent(reading: unknown, other: unknown, depth = 0): boolean {
  const inner = (part: unknown, otherPart?: unknown): boolean =>
    depth === MAX_DEPTH || hasContent(part, otherPart, depth + 1);
  switch (shapeOf(reading)) {
    case "array":
    case "set":
      return [...(reading as Iterable<unknown>)].length > 0;
    case "map":
      return [...(reading as Map<unknown, unknown>)].some(([key, value]) =>
        inner(value, Object(other).get?.(key)),
      );
    case "object": {
      if (isHttpAnswer(reading, true)) return inner(reading.body, Object(other).body);
      const fields = Object.entries(reading as object);
      // Beside a list, as in { items: [], page: 1 }, a plain field counts only once it changes.
      const isPage = fields.some(([, value]) => Array.isArray(value));
      return fields.some(([field, value]) =>
        isPage && shapeOf(value) === "primitive"
          ? other !== undefined && fingerprint(value) !== fingerprint(Object(other)[field])
          : inner(value, Object(other)[field]),
      );
    }
    default:
      return reading !== undefined && reading !== null && reading !== "";
  }
}
