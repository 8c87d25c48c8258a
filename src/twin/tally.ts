// Adds up what the runs of workers and shards reached.

import type { FileReach, TwinTally, UnreachedBlock } from "../core/results/twin-tally.js";
import { groupBy, unique } from "../support/lists.js";
import { isRecord } from "../support/objects.js";

/** The field that tells the items of a list apart: the first of these that they have. */
const KEYS = ["name", "outcome", "id", "kind", "text"];

export function addUp(tallies: TwinTally[]): TwinTally {
  const sum = sumOf(tallies.map(({ code: _, ...counts }) => counts)) as TwinTally;
  // Each worker has a service of its own.
  sum.tried.instances = Math.max(...tallies.map(({ tried }) => tried.instances));
  const files = groupBy(
    tallies.flatMap(({ code = [] }) => code),
    ({ file }) => file,
  );
  // A run that cannot say what it reached may have reached anything.
  if (tallies.every(({ code }) => code))
    sum.code = [...files.values()].map((same) => same.reduce(unreachedByBoth));
  return sum;
}

/** Two blocks lie apart, or one inside the other. */
function unreachedByBoth(one: FileReach, other: FileReach): FileReach {
  const liesIn =
    ({ unreached }: FileReach) =>
    (inner: UnreachedBlock): boolean =>
      unreached.some(
        (outer) =>
          (inner.line - outer.line || inner.column - outer.column) >= 0 &&
          (inner.endLine - outer.endLine || inner.endColumn - outer.endColumn) <= 0,
      );
  const first = { ...one, unreached: one.unreached.filter(liesIn(other)) };
  const second = other.unreached.filter((block) => liesIn(one)(block) && !liesIn(first)(block));
  return { ...one, unreached: [...first.unreached, ...second] };
}

/** Counts add up, a flag is set if any is, lists are joined, and of texts and places the first stands. */
function sumOf(values: unknown[]): unknown {
  const given = values.filter((value) => value !== undefined);
  const [first] = given;
  if (typeof first === "number") return (given as number[]).reduce((sum, count) => sum + count);
  if (typeof first === "boolean") return given.includes(true);
  if (Array.isArray(first)) return [...groupBy(given.flat(), keyOf).values()].map(sumOf);
  if (!isRecord(first) || "line" in first) return first;
  const records = given as Record<string, unknown>[];
  const fields = unique(records.flatMap(Object.keys));
  return Object.fromEntries(fields.map((field) => [field, sumOf(records.map((record) => record[field]))]));
}

function keyOf(item: unknown): unknown {
  return isRecord(item) ? KEYS.map((key) => item[key]).find((key) => key !== undefined) : item;
}

export function stepsIn({ operations }: TwinTally): number {
  return operations.reduce((sum, { sent }) => sum + sent, 0);
}
