// How long a twin runs, and from which seed.

import { randomInt } from "node:crypto";
import { mistake } from "../support/errors.js";
import { aCount } from "../support/options.js";
import { quote } from "../support/text.js";

const DEFAULT_RUNS = 100;

export interface Budget {
  seed: number;
  /** Sequences and operations. With both, the run stops at whichever comes first. */
  runs?: number;
  steps?: number;
}

export function resolveBudget({ seed = randomInt(2 ** 31), runs, steps }: Partial<Budget>): Budget {
  return { seed, steps, runs: runs ?? (steps === undefined ? defaultRuns() : undefined) };
}

function defaultRuns(): number {
  const text = process.env.TWIN_RUNS?.trim();
  if (!text) return DEFAULT_RUNS;
  if (/^\d+$/.test(text) && aCount.accepts(Number(text))) return Number(text);
  throw mistake(`TWIN_RUNS is ${quote(text)}.`, `Set it to ${aCount.expected}, or unset it.`);
}

export function givenParts({ seed, runs, steps }: Budget): [name: string, value: number][] {
  return Object.entries({ seed, runs, steps }).filter(
    (part): part is [string, number] => part[1] !== undefined,
  );
}
