// Turns any value into JSON. What JSON lacks becomes an object with one field whose name starts with "$".

import { contentOf, shapeOf } from "./shapes.js";
import { show } from "./show.js";

/** Gives the data for a value in place of the usual, or nothing. */
type Override = (value: unknown, depth: number) => unknown;

export function encode(value: unknown, override?: Override): unknown {
  const ancestors: unknown[] = [];
  const visit = (part: unknown): unknown => {
    const own = override?.(part, ancestors.length);
    if (own !== undefined) return own;
    if (!override && ancestors.includes(part)) return { $circular: ancestors.indexOf(part) };
    ancestors.push(part);
    const data = encodeLevel(part, visit);
    ancestors.pop();
    return data;
  };
  return visit(value);
}

function encodeLevel(value: unknown, inner: (part: unknown) => unknown): unknown {
  switch (shapeOf(value)) {
    case "array":
      return Array.from(value as unknown[], inner);
    case "set":
      return { $set: Array.from(value as Set<unknown>, inner) };
    case "map":
      return { $map: Array.from(value as Map<unknown, unknown>, (entry) => entry.map(inner)) };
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
      return isJson ? value : { $value: show(value) };
    }
  }
}

/** Text that is equal for two values when their content and order are. */
export function fingerprint(value: unknown): string {
  return JSON.stringify(encode(value));
}
