// Gives each sequence a character of its own, since a fault that needs many of one thing, or none of another,
// hides from an even mix.

import type { Definition, Operation } from "../definition.js";
import type { Dice } from "../fast-check.js";
import { GREW } from "./effect.js";
import type { Tried } from "./trial.js";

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
const STREAK_LENGTHS = [34, 67, 131, 260];
const SHORT_STREAK = 12;
/** The part of a run's cost that may go into streaks. */
const STREAK_SHARE = 0.45;
const FIRST_STREAK_AFTER_STEPS = 60;
const MAX_STREAK_KINDS = 64;
/** Restarts are slow, so after this many they grow rarer. */
const EAGER_RESTARTS = 24;

/** One outcome, sent again and again. */
export interface Streak {
  operation: Operation;
  outcome: number;
  grows: boolean;
  length: number;
}

export interface Character {
  length: number;
  /** By operation. */
  weights: number[];
  tactics: number[];
  /** Past this many ids of a kind, making another is seldom chosen. */
  entityCap: number;
  /** How likely a `ref` takes the entity of the last step. */
  focus: number;
  restarts: number;
  /** How likely the next steps overlap, in a concurrent run. */
  overlap: number;
  streak?: Streak;
}

interface Repeatable extends Omit<Streak, "length"> {
  rounds: number;
  /** What a step of its last streak cost. */
  stepCost: number;
}

export class Swarm {
  readonly #operations: Operation[];
  readonly #dice: Dice;
  readonly #repeatable = new Map<number, Repeatable>();
  readonly #spent = { steps: 0, cost: 0, onStreaks: 0, restarts: 0 };

  constructor({ operations }: Definition, dice: Dice) {
    this.#operations = operations;
    this.#dice = dice;
  }

  noteSent({ operation, result: { outcome, effect } }: Tried): void {
    if (operation.isRestart) this.#spent.restarts++;
    const known = this.#repeatable;
    if (effect.kind === 0 || operation.isRestart || known.has(outcome) || known.size === MAX_STREAK_KINDS)
      return;
    known.set(outcome, { operation, outcome, grows: (effect.kind & GREW) !== 0, rounds: 0, stepCost: 1 });
  }

  /** `cost` counts calls to the system, so that streaks which make many entities stay rare. */
  noteEnd({ streak }: Character, steps: number, cost: number): void {
    this.#spent.steps += steps;
    this.#spent.cost += cost;
    const repeated = streak && this.#repeatable.get(streak.outcome);
    if (!repeated) return;
    this.#spent.onStreaks += cost;
    repeated.stepCost = cost / Math.max(1, steps);
  }

  next(): Character {
    const dice = this.#dice;
    const { steps, restarts } = this.#spent;
    const isFirst = steps === 0;
    return {
      length: isFirst ? 24 : dice.pick(LENGTHS),
      weights: this.#operations.map(() => (isFirst ? 1 : dice.pick(OPERATION_WEIGHTS))),
      tactics: (isFirst ? TACTIC_WEIGHTS[0] : dice.pick(TACTIC_WEIGHTS)) as number[],
      entityCap: isFirst ? 2 : dice.pick(ENTITY_CAPS),
      focus: dice.pick([0.2, 0.5, 0.9]),
      restarts: restarts < EAGER_RESTARTS || dice.chance(0.1) ? dice.between(1, 3) : 0,
      overlap: dice.pick([0.2, 0.4, 0.6]),
      streak: this.#streak(),
    };
  }

  #streak(): Streak | undefined {
    const { steps, cost, onStreaks } = this.#spent;
    if (steps < FIRST_STREAK_AFTER_STEPS || onStreaks > STREAK_SHARE * cost) return undefined;
    const lengthOf = ({ rounds, grows }: Repeatable): number => {
      const lengths = grows ? STREAK_LENGTHS : [SHORT_STREAK, ...STREAK_LENGTHS];
      return lengths[rounds % lengths.length] as number;
    };
    const affordable = [...this.#repeatable.values()].filter(
      (each) => each.rounds === 0 || lengthOf(each) * each.stepCost <= STREAK_SHARE * cost,
    );
    const turnOf = ({ rounds, grows }: Repeatable): number =>
      rounds + (grows ? 0 : 0.5) + this.#dice.fraction() / 2;
    const [due] = affordable.map((each) => [turnOf(each), each] as const).sort(([a], [b]) => a - b);
    if (!due) return undefined;
    const length = lengthOf(due[1]);
    due[1].rounds++;
    return { ...due[1], length };
  }
}
