// Small helpers for the values inside arguments.

import type { Numeric } from "../../rng.js";

/** Bounds the work on a large or circular value. */
const MAX_LEAVES = 200;
const MAX_DEPTH = 12;

/** The first leaves of a value, without the names of its fields. */
export function leavesIn(value: unknown, leaves: unknown[] = [], depth = 0): unknown[] {
  if (typeof value !== "object" || value === null) leaves.push(value);
  else if (leaves.length < MAX_LEAVES && depth < MAX_DEPTH && !ArrayBuffer.isView(value)) {
    const parts = value instanceof Set || value instanceof Map ? value : Object.values(value);
    for (const part of parts) leavesIn(part, leaves, depth + 1);
  }
  return leaves;
}

export function plus(a: Numeric, b: Numeric): Numeric {
  return typeof a === "number" && typeof b === "number" ? a + b : BigInt(a) + BigInt(b);
}

/** `fc.float` takes any fraction for one of its own, so one that replaces a 32-bit float has to be rounded here. */
export function asPreciseAs(old: Numeric, value: Numeric): Numeric {
  return typeof value === "number" && !Number.isInteger(old) && Math.fround(Number(old)) === old
    ? Math.fround(value)
    : value;
}
