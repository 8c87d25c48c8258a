// Parses the values of flags.

import { InvalidArgumentError } from "commander";
import type { Shard } from "../../gate/shards.js";
import { MAX_TIMEOUT_MS } from "../../support/limits.js";

const MS_PER_UNIT: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

export function integer(min: number, max = Infinity): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (/^-?\d+$/.test(text) && Number.isSafeInteger(value) && value >= min && value <= max) return value;
    const range = max < Infinity ? ` from ${min} to ${max}` : min > 0 ? ` of at least ${min}` : "";
    throw new InvalidArgumentError(`Give a whole number${range}.`);
  };
}

export function milliseconds(text: string): number {
  const [, amount, unit = "s"] = /^(\d+(?:\.\d+)?)(ms|s|m|h)?$/.exec(text) ?? [];
  const value = Math.round(Number(amount) * (MS_PER_UNIT[unit] ?? 0));
  if (value >= 1 && value <= MAX_TIMEOUT_MS) return value;
  throw new InvalidArgumentError(
    "Give a time of up to 24 days, such as 30s, 5m or 2h. A bare number is seconds.",
  );
}

export function dollars(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Give an amount of US dollars above 0, such as 5 or 0.50.");
}

export function shard(text: string): Shard {
  const [index = 0, total = 0] = /^\d{1,6}\/\d{1,6}$/.test(text) ? text.split("/").map(Number) : [];
  if (index >= 1 && index <= total) return { index, total };
  throw new InvalidArgumentError(
    "Give I/N with I from 1 to N, such as 2/4. Add 1 to an index that starts at 0.",
  );
}
