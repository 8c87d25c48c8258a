// The seeds of twin checks, for running them again.

import { randomInt } from "node:crypto";
import { type CheckResult, twinsIn } from "../core/results/check.js";

/** Of the seeds that have failed, so many of the latest run again before a green. */
export const MAX_REPEATED_SEEDS = 3;

export function freshSeed(): number {
  return randomInt(2 ** 31);
}

export function failingSeedsIn(checks: CheckResult[]): number[] {
  return twinsIn(checks).flatMap(({ verdict, seed }) => (verdict === "red" ? seed : []));
}
