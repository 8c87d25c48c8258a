// Sorts values into the few classes that code tends to treat differently.

import { kindOfId } from "../../../core/values/model-ids.js";
import type { Numeric } from "../../rng.js";
import type { Vocabulary } from "../../source/vocabulary.js";
import { hashOf } from "./novelty.js";

/** The first number that no longer fits a common type. */
export const TYPE_LIMITS = [7, 8, 15, 16, 24, 31, 32, 53, 63, 64].map((bits) => 2n ** BigInt(bits));
const WIDE_LIMITS = [2 ** 15, 2 ** 31, 2 ** 32, 2 ** 53];
const PLAIN_VALUES: unknown[] = [undefined, null, false, true];

export function isNumeric(value: unknown): value is Numeric {
  return Number.isFinite(value) || typeof value === "bigint";
}

/** Exact up to 4, then one class for each step of a half more. */
export function sizeClass(size: number): number {
  return size <= 4 ? size : 2 + Math.ceil(Math.log(size / 1.3) / Math.log(1.5));
}

function numberClass(value: number): number {
  if (!Number.isInteger(value)) return Number.isFinite(value) ? 20 : 21;
  if (value <= 2) return value < 0 ? 10 : 11 + value;
  let passed = 0;
  while (value >= (WIDE_LIMITS[passed] ?? Infinity)) passed++;
  return 14 + passed;
}

export function sizeOf(value: unknown): number | undefined {
  if (Array.isArray(value)) return value.length;
  return value instanceof Map || value instanceof Set ? value.size : undefined;
}

export function valueClassOf(value: unknown, { texts }: Vocabulary): number {
  if (typeof value === "number" || typeof value === "bigint") return numberClass(Number(value));
  if (typeof value === "string")
    return texts.has(value) ? hashOf(value) : value === "" ? 30 : kindOfId(value) ? 31 : 32;
  if (typeof value !== "object" || value === null) return PLAIN_VALUES.indexOf(value) + 1;
  return 40 + Math.min(3, sizeOf(value) ?? -1);
}

/** As `valueClassOf`, but of a number only the sign: enough to tell the states of an entity apart. */
export function roughClassOf(value: unknown, vocabulary: Vocabulary): number {
  return isNumeric(value) ? 50 + Math.sign(Number(value)) : valueClassOf(value, vocabulary);
}
