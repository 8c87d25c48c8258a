// Turns any value into JSON. What JSON lacks becomes an object with one field, a tag whose name starts with "$".

import { contentOf, shapeOf } from "./shapes.js";
import { show } from "./show.js";

export function encode(value: unknown): unknown {
  const ancestors: unknown[] = [];
  const visit = (part: unknown): unknown => {
    if (ancestors.includes(part)) return { $circular: ancestors.indexOf(part) };
    ancestors.push(part);
    const data = encodeLevel(part, visit);
    ancestors.pop();
    return data;
  };
  return visit(value);
}

/** Text that is equal for two values when their content and order are. */
export function fingerprint(value: unknown): string {
  return JSON.stringify(encode(value));
}

/**
 * Writes the top level of a value, and leaves its parts to `inner`. A format with further tags, such as those for
 * a module's handles, writes these itself, and calls this for the rest.
 */
export function encodeLevel(value: unknown, inner: (part: unknown) => unknown): unknown {
  const encodeAll = (parts: Iterable<unknown>): unknown[] => Array.from(parts, (part) => inner(part));
  switch (shapeOf(value)) {
    case "array":
      return encodeAll(value as unknown[]);
    case "set":
      return { $set: encodeAll(value as Set<unknown>) };
    case "map":
      return { $map: Array.from(value as Map<unknown, unknown>, encodeAll) };
    case "object": {
      const entries = Object.entries(value as object);
      const fields = Object.fromEntries(entries.map(([key, item]) => [key, inner(item)]));
      return entries.length === 1 && entries[0]?.[0].startsWith("$") ? { $object: fields } : fields;
    }
    case "atom":
      return { $value: contentOf(value) };
    default: {
      const isJson = value === null || ["string", "boolean"].includes(typeof value) || Number.isFinite(value);
      if (typeof value === "bigint") return { $bigint: String(value) };
      // In full, where `show` would shorten it.
      if (typeof value === "symbol") return { $value: String(value) };
      return isJson ? value : { $value: show(value) };
    }
  }
}

/** For a value that is to be read back: it also keeps -0 apart from 0, and a Buffer from a Uint8Array. */
export function encodeLevelExactly(value: unknown, inner: (part: unknown) => unknown): unknown {
  if (Object.is(value, -0)) return { $value: "-0" };
  return Buffer.isBuffer(value) ? { $value: `Buffer(${value.toString("hex")})` } : encodeLevel(value, inner);
}
