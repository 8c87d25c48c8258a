// Follows a known way to a rare outcome. Each step on it is old news, so novelty alone would not take it.

import type { Operation } from "../definition.js";
import type { Landmark } from "./atlas.js";
import { hashOf, mix } from "./novelty.js";
import type { Tried } from "./trial.js";
import { T } from "./tune.js";

/** Steps off the way are welcome, since what comes in between is often what breaks. */
const SPARE_STEPS = T.spare;
const LOOKS_AHEAD = 6;

export class Pursuit {
  /** What is left of the way. */
  #way: Landmark[];
  #stepsLeft: number;
  #hasBegun = false;
  #subjects = new Set<unknown>();

  constructor(way: Landmark[]) {
    this.#way = way;
    this.#stepsLeft = way.length + SPARE_STEPS;
  }

  get isOver(): boolean {
    return this.#way.length === 0 || this.#stepsLeft <= 0;
  }

  get next(): Landmark | undefined {
    return this.isOver ? undefined : this.#way[0];
  }

  get operations(): Operation[] {
    return this.isOver ? [] : [...new Set(this.#way.slice(0, LOOKS_AHEAD).map(({ operation }) => operation))];
  }

  /** The operation that is to follow this trial. */
  after(trial: Tried): Landmark | undefined {
    const position = this.#positionOf(trial);
    return position < 0 ? undefined : this.#way[position + 1];
  }

  /** Those that are furthest along, as where an order is there to be paid already. */
  leaders(trials: Tried[]): Tried[] {
    const furthest = Math.max(0, ...trials.map((trial) => this.#positionOf(trial)));
    return trials.filter((trial) => this.#positionOf(trial) === furthest);
  }

  /** A feature for a step off the way that comes just before the next landmark, which it should not upset. */
  detourOf(trial: Tried): number | undefined {
    const [next] = this.#way;
    const isDetour =
      next &&
      !this.isOver &&
      this.#hasBegun &&
      this.#positionOf(trial) < 0 &&
      ![...trial.result.effect.touched].some((subject) => this.#subjects.has(subject));
    return isDetour ? mix(next.outcome, hashOf(trial.operation.name)) : undefined;
  }

  noteSent(trial: Tried): void {
    if (this.#positionOf(trial) >= 0) this.#subjects = new Set([...trial.result.effect.touched]);
    this.#hasBegun ||= this.#positionOf(trial) >= 0;
    this.#way = this.#way.slice(this.#positionOf(trial) + 1);
    this.#stepsLeft--;
  }

  #positionOf({ result }: Tried): number {
    return this.isOver ? -1 : this.#way.findIndex(({ outcome }) => outcome === result.outcome);
  }
}
