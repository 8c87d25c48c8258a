// How long and how hard a twin runs, and from which seed.

import { randomInt } from "node:crypto";
import { mistake } from "../support/errors.js";
import { aCount } from "../support/schema.js";
import { quote } from "../support/text.js";

const DEFAULT = { runs: 100, leastTimeMs: 2000 };

export interface Budget {
  seed: number;
  /** Sequences, operations and time. With several, the run stops at whichever comes first. */
  runs?: number;
  steps?: number;
  timeMs?: number;
  /** A quick system goes on past `runs` until this time is up. */
  leastTimeMs?: number;
  /** How many operations may be under way at once. */
  concurrency?: number;
  /** False turns injected failures off. */
  failures?: boolean;
  shrinkTimeMs?: number;
  keepGoing?: boolean;
}

export function resolveBudget(given: Partial<Budget>): Budget {
  const {
    seed = randomInt(2 ** 31),
    runs,
    steps,
    timeMs,
    concurrency,
    failures,
    shrinkTimeMs,
    keepGoing,
  } = given;
  const isBounded = runs !== undefined || steps !== undefined || timeMs !== undefined;
  const limits = isBounded ? { runs, steps, timeMs } : defaultLimits();
  return { seed, ...limits, concurrency, failures, shrinkTimeMs, keepGoing };
}

function defaultLimits(): Pick<Budget, "runs" | "leastTimeMs"> {
  const text = process.env.TWIN_RUNS?.trim();
  if (!text) return DEFAULT;
  if (/^\d+$/.test(text) && aCount.safeParse(Number(text)).success) return { runs: Number(text) };
  throw mistake(`TWIN_RUNS is ${quote(text)}.`, `Set it to ${aCount.description}, or unset it.`);
}

/** Part `index` of `parts`, from 0: its share of the sequences and operations, all of the time, and its own seed. */
export function shareOf(budget: Budget, index: number, parts: number): Budget {
  if (parts === 1) return budget;
  const share = (total: number | undefined): number | undefined =>
    total === undefined ? undefined : Math.floor(total / parts) + (index < total % parts ? 1 : 0);
  const seed = Number(
    BigInt.asUintN(31, (BigInt(budget.seed) * 0x9e3779b1n + BigInt(index + 1)) * 0x85ebca6bn),
  );
  return { ...budget, seed, runs: share(budget.runs), steps: share(budget.steps) };
}

/** What repeats a run that took `done` sequences. Time does not repeat, so the sequences stand in for it. */
export function repeatingParts(
  { seed, runs, steps, timeMs, leastTimeMs, concurrency }: Budget,
  done: number,
): [string, number][] {
  const parts = { seed, runs: (timeMs ?? leastTimeMs) === undefined ? runs : done, steps, concurrency };
  return Object.entries(parts).filter((part): part is [string, number] => part[1] !== undefined);
}
