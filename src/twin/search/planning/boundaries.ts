// Picks which boundary of the model to go for next, and learns which ones an argument can reach at all.

import type { Operation } from "../../definition.js";
import type { PlannedStep } from "../../draws.js";
import type { Rng } from "../../rng.js";
import { SORTS } from "../features/model.js";
import { featureOf, mix, type Novelty } from "../features/novelty.js";
import { distanceOf, sideOf, type Trial } from "../model-runner.js";
import { solve } from "./solve.js";

const SIDES = [0, 1, -1];

export class Boundaries {
  readonly #rng: Rng;
  readonly #novelty: Novelty;
  /** By comparison and by the operation whose arguments were turned: the attempts that failed in a row. */
  readonly #failures = new Map<string, number>();
  /** By comparison that was never sent with equal sides, an operation that makes it. */
  readonly #neverMet = new Map<number, Operation | undefined>();

  constructor(rng: Rng, novelty: Novelty) {
    this.#rng = rng;
    this.#novelty = novelty;
  }

  /** Operations with a boundary that no step has met. */
  get open(): Operation[] {
    return [...this.#neverMet.values()].filter((operation) => operation !== undefined);
  }

  noteSent({ operation, path }: Trial): void {
    for (const comparison of path.comparisons) {
      const distance = distanceOf(comparison);
      if (distance === 0) this.#neverMet.set(comparison.site, undefined);
      else if (distance !== undefined && !this.#neverMet.has(comparison.site))
        this.#neverMet.set(comparison.site, operation);
    }
  }

  /** Turns the arguments of `turned` until a comparison of `start` is on a boundary. `start` may be a later step. */
  approach(turned: PlannedStep, start: Trial, attempt: (step: PlannedStep) => Trial): Trial[] {
    const rng = this.#rng;
    const keyOf = (site: number): string => `${site} ${turned.operation} ${turned === start.step}`;
    const rarity = (site: number, side: number): number =>
      1 /
      (1 +
        this.#novelty.timesSeen(
          featureOf(SORTS.sideOfBoundary, mix(start.result?.outcome ?? 0, site), side),
        ));
    const { comparisons } = start.path;
    const promise = comparisons.map(
      ({ site }) =>
        (this.#neverMet.get(site) ? 4 : 0.2 + rarity(site, 0)) / (1 + (this.#failures.get(keyOf(site)) ?? 0)),
    );
    const comparison = comparisons[rng.weighted(promise)];
    if (!comparison || !turned.draws?.length) return [];
    const { site } = comparison;
    if (!rng.chance(4 / (1 + (this.#failures.get(keyOf(site)) ?? 0)))) return [];
    const sides = SIDES.filter((side) => side !== sideOf(comparison));
    const wanted = sides[
      rng.weighted(sides.map((side) => (side === 0 && this.#neverMet.get(site) ? 4 : rarity(site, side))))
    ] as number;
    const trials = solve({ ...start, step: turned }, comparison, wanted, rng, attempt);
    const isSolved = trials
      .at(-1)
      ?.path.comparisons.some((each) => each.site === site && sideOf(each) === wanted);
    this.#failures.set(keyOf(site), isSolved ? 0 : (this.#failures.get(keyOf(site)) ?? 0) + 1);
    return trials;
  }
}
