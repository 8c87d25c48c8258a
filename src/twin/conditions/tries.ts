// Counts how often each condition has been tried, so that the search covers all before it repeats one.

import type { Rng } from "../rng.js";

export interface Option {
  /** How likely it is to show a fault, at most about 1. */
  promise: number;
  /** Its exact case, such as two outcomes and a round trip; and the wider one of their operations. */
  keys: [exact: string, wide: string];
}

/** An option with this score or more is always taken. Below it, the search leaves room for plain steps. */
const WORTHWHILE = 0.25;
const LEAST_CHANCE = 0.15;

export class Tries {
  readonly #counts = new Map<string, number>();

  /** The best first. None if, by chance, even the best is not worth its steps now. */
  rank<Each extends Option>(options: Each[], rng: Rng): Each[] {
    const scored = options.map((option) => {
      const [exact = 0, wide = 0] = option.keys.map((key) => this.#counts.get(key));
      return {
        option,
        score: (option.promise * (0.8 + 0.4 * rng.fraction())) / (1 + 3 * exact) / (1 + 0.2 * wide),
      };
    });
    scored.sort((a, b) => b.score - a.score);
    const isTaken = rng.chance(Math.max(LEAST_CHANCE, (scored[0]?.score ?? 0) / WORTHWHILE));
    return isTaken ? scored.map(({ option }) => option) : [];
  }

  note({ keys }: Option): void {
    for (const key of keys) this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
  }
}
