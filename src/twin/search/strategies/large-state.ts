// Builds a large state, mixes all operations on it, and drains it. Nodes split, buffers wrap and levels collapse only there.

import type { Operation } from "../../definition.js";
import type { PlannedStep } from "../../draws.js";
import type { SearchMemory } from "../memory.js";
import { isWiped, sizeOfModel, totalOfModel } from "../model-size.js";
import type { Tactics } from "../values/aim.js";
import { streak } from "./novel.js";
import { type Plan, type Proposer, type SequenceSoFar, usualPlan, weigh } from "./plan.js";
import { byWeights, SPREAD, weightOfReads } from "./random.js";

/** Each is just past a usual capacity. A size is taken once the run has sent four times as many steps. */
const SIZES = [10, 20, 20, 36, 36, 70, 140, 300, 1100];
const FILLING: Tactics[] = [{ dense: 1 }, { rising: 1 }, { chance: 1 }, { dense: 2, wide: 1, threshold: 1 }];
const ON_WHAT_IS_THERE: Tactics = { known: 6, dense: 2, chance: 1, small: 0.5 };
/** A phase that has come no nearer to its goal for so many steps ends. */
const MAX_STALLED_STEPS = 6;

type Phase = "build" | "mix" | "drain";

export function largeState(memory: SearchMemory): Plan | undefined {
  const { rng, operations, stats, steps } = memory;
  // Where nothing grows, a large state is a large number.
  if (!operations.some((each) => stats.growthOf(each) > 0)) return streak(memory);
  const sizes = SIZES.filter((size) => size <= Math.max(70, steps / 4));
  const goal = memory.largeStates++ % 3 === 0 ? (sizes.at(-1) as number) : rng.pick(sizes);
  const length = Math.min(3 * goal + 60, 110 + steps / 3);
  return {
    ...usualPlan(memory),
    length,
    endsWithoutNews: false,
    tactics: SPREAD,
    span: 2 * goal,
    options: rng.chance(0.6) ? { least: 1 } : undefined,
    proposer: new Phases(memory, goal, length),
  };
}

class Phases implements Proposer {
  readonly #goal: number;
  readonly #length: number;
  readonly #proposers: Record<Phase, Proposer>;
  #phase: Phase = "build";
  /** Of the phase. */
  #endsAt: number;
  #progress = { at: 0, best: -Infinity };
  #start: number | undefined;

  constructor(memory: SearchMemory, goal: number, length: number) {
    const { rng, operations, stats } = memory;
    const looksAhead = memory.effort.isPlanningCheap;
    // What an operation did to a small state says little about a large one, so none is left out.
    const keeping = (each: Operation): number => (looksAhead ? 1 : 0.1 + stats.keepingChanceOf(each) ** 2);
    const by = (weightOf: (operation: Operation) => number): Plan["weights"] =>
      weigh(operations, (each) => keeping(each) * weightOf(each));
    const filling = { tactics: rng.pick(FILLING), fillsLists: true };
    this.#proposers = {
      build: byWeights(
        by((each) => stats.growthOf(each) ** 1.5 * rng.pick([0.2, 1, 3])),
        filling,
      ),
      mix: byWeights(
        by((each) => weightOfReads(memory, each) * rng.pick([0.5, 1, 1, 2])),
        { tactics: rng.pick([SPREAD, ON_WHAT_IS_THERE, ON_WHAT_IS_THERE]) },
      ),
      drain: byWeights(
        by((each) => (0.2 + stats.removalChanceOf(each)) / (1 + 8 * stats.growthOf(each))),
        { tactics: ON_WHAT_IS_THERE },
      ),
    };
    [this.#goal, this.#length, this.#endsAt] = [goal, length, 0.7 * length];
  }

  propose(sequence: SequenceSoFar, refusals: number): PlannedStep | undefined {
    return this.#proposers[this.#phase].propose(sequence, refusals);
  }

  accepts({ size, total, sent, memory }: SequenceSoFar, after: unknown): boolean {
    const growth = sizeOfModel(after) - size;
    if (this.#phase === "build") return sent === 0 || growth > 0;
    if (isWiped(total, totalOfModel(after)) || -growth > size / 2 + 2) return false;
    // The steps that take nothing away are those that show what draining has broken.
    const isOnCourse = this.#phase === "mix" ? totalOfModel(after) !== total : growth < 0;
    return isOnCourse || memory.rng.chance(this.#phase === "mix" ? 0.35 : 0.1);
  }

  isOver({ memory: { rng }, sent, size }: SequenceSoFar): boolean {
    this.#start ??= size;
    const built = size - this.#start;
    const progress = this.#phase === "drain" ? -built : built;
    if (progress > this.#progress.best) this.#progress = { at: sent, best: progress };
    const isStalled = sent - this.#progress.at > MAX_STALLED_STEPS * (this.#phase === "drain" ? 2 : 1);
    const turnTo = (phase: Phase, steps: number): void => {
      [this.#phase, this.#endsAt, this.#progress] = [phase, sent + steps, { at: sent, best: -Infinity }];
    };
    if (this.#phase === "build" && (built >= this.#goal || isStalled || sent >= this.#endsAt))
      turnTo("mix", Math.min(6 + 2 * built, rng.between(10, 15 + this.#length / 3)));
    else if (this.#phase === "mix" && sent >= this.#endsAt) turnTo("drain", this.#length);
    else if (this.#phase === "mix" && built < this.#goal / 4 && this.#progress.best > this.#goal / 2)
      turnTo("build", this.#length / 4);
    return this.#phase === "drain" && (built <= 0 || isStalled);
  }
}
