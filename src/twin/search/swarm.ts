// Gives each sequence a character of its own, since a fault that needs many of one thing, or none of another,
// hides from an even mix.

import type { Definition, Operation } from "../definition.js";
import type { Dice } from "../fast-check.js";
import type { Atlas, Landmark } from "./atlas.js";
import { T } from "./tune.js";

const LENGTHS = [8, 12, 16, 24, 32];
const OPERATION_WEIGHTS = [0.1, 1, 1, 1, 3];
const ENTITY_CAPS = [1, 2, 2, 3, 3, 5];
/** In the order of TACTICS. */
const TACTIC_WEIGHTS = [
  [2, 3, 2, 3, 2],
  [2, 3, 2, 3, 2],
  [0.3, 6, 0.3, 3, 2],
  [0.3, 6, 0.3, 3, 2],
  [1, 1, 6, 1, 2],
  [1, 2, 1, 2, 6],
];
/** Just past the sizes that limits like: 25 and 32, 50 and 64, 100 and 128, 256. */
const STREAK_LENGTHS = [T.first, 67, 131, 260];
/** Restarts are slow, so after this many they grow rarer. */
const EAGER_RESTARTS = 60;

/** One outcome, sent again and again. */
export interface Streak extends Landmark {
  length: number;
}

export interface Character {
  length: number;
  /** By operation. */
  weights: number[];
  tactics: number[];
  /** It keeps to a few operations, and to chance more than to novelty. */
  isNarrow: boolean;
  /** How likely a step that added something is followed by one of its kind. */
  stutter: number;
  /** Past this many ids of a kind, making another is seldom chosen. */
  entityCap: number;
  /** How likely a `ref` takes the entity of the last step. */
  focus: number;
  restarts: number;
  /** How likely the next steps overlap, in a concurrent run. */
  overlap: number;
  streak?: Streak;
}

export class Swarm {
  readonly #operations: Operation[];
  readonly #atlas: Atlas;
  readonly #dice: Dice;
  /** How many streaks each outcome has had, and what a step of the last one cost. */
  readonly #streaks = new Map<number, { rounds: number; stepCost: number }>();
  readonly #spent = { steps: 0, cost: 0, onStreaks: 0 };

  constructor({ operations }: Definition, atlas: Atlas, dice: Dice) {
    this.#operations = operations;
    this.#atlas = atlas;
    this.#dice = dice;
  }

  /** `cost` counts calls to the system, so that streaks which make many entities stay rare. */
  noteEnd({ streak }: Character, steps: number, cost: number): void {
    this.#spent.steps += steps;
    this.#spent.cost += cost;
    if (!streak) return;
    this.#spent.onStreaks += cost;
    this.#streaks.set(streak.outcome, {
      rounds: this.#roundsOf(streak) + 1,
      stepCost: cost / Math.max(1, steps),
    });
  }

  next(restartsSoFar: number): Character {
    const dice = this.#dice;
    const isFirst = this.#spent.steps === 0;
    const streak = this.#streak();
    const isNarrow = !isFirst && !streak && dice.chance(T.narrow);
    const few = new Set(
      isNarrow
        ? [
            ...this.#atlas.pickWay(dice).map(({ operation }) => operation),
            dice.pick(this.#operations),
            dice.pick([...this.#atlas.writers]),
          ]
        : [],
    );
    return {
      length: (isFirst ? 24 : dice.pick(LENGTHS)) * T.len,
      weights: this.#operations.map((operation) =>
        isFirst || streak
          ? 1
          : isNarrow
            ? few.has(operation)
              ? dice.pick([1, 1, 2])
              : 0.001
            : dice.pick(OPERATION_WEIGHTS),
      ),
      isNarrow,
      stutter: isFirst ? 0 : dice.pick([0, T.stutter, T.stutter]),
      tactics: (isFirst
        ? TACTIC_WEIGHTS[0]
        : streak && dice.chance(T.calm)
          ? [1.5, 5, 0.1, 1.5, 1]
          : dice.pick(TACTIC_WEIGHTS)) as number[],
      entityCap: isFirst ? 2 : dice.pick(ENTITY_CAPS) + T.cap,
      focus: dice.pick([0.2, 0.5, 0.9]),
      restarts: restartsSoFar < EAGER_RESTARTS || dice.chance(0.1) ? dice.between(1, T.restarts) : 0,
      overlap: dice.pick([0.2, 0.4, 0.6]),
      streak,
    };
  }

  #roundsOf({ outcome }: Landmark): number {
    return this.#streaks.get(outcome)?.rounds ?? 0;
  }

  #streak(): Streak | undefined {
    const { steps, cost, onStreaks } = this.#spent;
    if (steps < T.streakAfter || onStreaks > T.share * cost) return undefined;
    const lengthOf = (landmark: Landmark): number => {
      const lengths = landmark.grows ? STREAK_LENGTHS : [T.short, ...STREAK_LENGTHS];
      return lengths[this.#roundsOf(landmark) % lengths.length] as number;
    };
    const affordable = [...this.#atlas.landmarks.values()].filter(
      (each) =>
        each.changes && lengthOf(each) * (this.#streaks.get(each.outcome)?.stepCost ?? 0) <= T.share * cost,
    );
    // What grows and is easy to reach goes first.
    const turnOf = (each: Landmark): number =>
      this.#roundsOf(each) +
      (each.grows ? 0 : T.laterShort) +
      T.deepLater * each.way.length -
      (each.growth > 2 ? 0.6 : 0) +
      this.#dice.fraction() / 2;
    const [due] = affordable.map((each) => [turnOf(each), each] as const).sort(([a], [b]) => a - b);
    return due && { ...due[1], length: lengthOf(due[1]) };
  }
}
