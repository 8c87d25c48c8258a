// Parses JSON without rounding large integers.

import { parse } from "lossless-json";

/** `isBig` picks, among integers of 16 digits or more, those that become a bigint. */
export function parseExactly(text: string, isBig: (digits: string) => boolean): unknown {
  const plain: unknown = JSON.parse(text);
  if (!/\d{16}/.test(text)) return plain;
  const parseNumber = (digits: string): number | bigint =>
    /^-?\d{16,}$/.test(digits) && isBig(digits) ? BigInt(digits) : Number(digits);
  return withExactIntegers(plain, parse(text, null, { parseNumber, onDuplicateKey }));
}

function onDuplicateKey({ newValue }: { newValue: unknown }): unknown {
  return newValue;
}

/** The structure comes from `JSON.parse`, because the lossless parser drops a field named `__proto__`. */
function withExactIntegers(plain: unknown, exact: unknown): unknown {
  if (typeof exact === "bigint") return exact;
  if (typeof plain !== "object" || plain === null) return plain;
  const entries = Object.entries(plain).map(([key, value]) => [
    key,
    withExactIntegers(value, Object(exact)[key]),
  ]);
  return Array.isArray(plain) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}
