// Follows a known way to a rare outcome. Each step on it is old news, so novelty alone would not take it.

import type { Operation } from "../../definition.js";
import type { Tried } from "../model-runner.js";
import type { KnownOutcome } from "./outcomes.js";

/** Steps off the way are welcome, since what comes in between is often what breaks. */
const SPARE_STEPS = 6;
const LOOKS_AHEAD = 6;

export class Route {
  /** What is left of the way. */
  #way: KnownOutcome[];
  #stepsLeft: number;
  /** What the last step on the way changed. */
  #touched: ReadonlySet<unknown> | undefined;

  constructor(way: KnownOutcome[]) {
    this.#way = way;
    this.#stepsLeft = way.length + SPARE_STEPS;
  }

  /** Nothing once the route is over. */
  get next(): KnownOutcome | undefined {
    return this.#way[0];
  }

  get operations(): Operation[] {
    return [...new Set(this.#way.slice(0, LOOKS_AHEAD).map(({ operation }) => operation))];
  }

  after(trial: Tried): KnownOutcome | undefined {
    const position = this.#positionOf(trial);
    return position < 0 ? undefined : this.#way[position + 1];
  }

  /** Those that are furthest along, as where an order is there to be paid already. */
  leaders(trials: Tried[]): Tried[] {
    const furthest = Math.max(0, ...trials.map((trial) => this.#positionOf(trial)));
    return trials.filter((trial) => this.#positionOf(trial) === furthest);
  }

  /** Whether the step leaves the way and its entities alone, and so should not upset the next outcome on it. */
  isDetour(trial: Tried): boolean {
    const touched = this.#touched;
    return (
      touched !== undefined &&
      this.#positionOf(trial) < 0 &&
      ![...trial.result.effect.touched].some((each) => touched.has(each))
    );
  }

  noteSent(trial: Tried): void {
    const position = this.#positionOf(trial);
    if (position >= 0) this.#touched = trial.result.effect.touched;
    this.#way = --this.#stepsLeft > 0 ? this.#way.slice(position + 1) : [];
  }

  #positionOf({ result }: Tried): number {
    return this.#way.findIndex(({ outcome }) => outcome === result.outcome);
  }
}
