// Gives each sequence a plan of its own, since a fault that needs many of one thing, or none of another,
// hides from an even mix.

import type { Definition, Operation } from "../../definition.js";
import type { Rng } from "../../rng.js";
import type { Tactics } from "../values/aim.js";
import type { KnownOutcomes, KnownOutcome } from "../planning/outcomes.js";
import { SHORT_STREAK } from "../planning/streak.js";

const LENGTHS = [8, 12, 16, 24, 32];
const OPERATION_WEIGHTS = [0.1, 1, 1, 1, 3];
const LEFT_OUT = 0.001;
const ENTITY_CAPS = [1, 2, 2, 3, 3, 5];
const BUILDING_CHANCE = 0.4;
const NARROW_CHANCE = 0.4;

const EVEN: Tactics = { chance: 2, small: 3, edge: 2, known: 3, repeat: 2 };
const SMALL: Tactics = { chance: 0.3, small: 6, edge: 0.3, known: 3, repeat: 2 };
/** With so few values, things collide and fill up by themselves. */
const TINY: Tactics = { least: 6, small: 1, repeat: 1 };
const EXTREME: Tactics = { chance: 1, small: 1, edge: 6, known: 1, repeat: 2 };
const REPETITIVE: Tactics = { chance: 1, small: 2, edge: 1, known: 2, repeat: 6 };
/** An extreme value early in a streak would hide all that come after it. */
const VARIED: Tactics = { chance: 1.5, small: 5, edge: 0.1, known: 1.5, repeat: 1 };

/** Just past the sizes that limits like: 25 and 32, 50 and 64, 100 and 128, 256. */
const STREAK_LENGTHS = [34, 67, 131, 260];

/** The part of a run's cost that may go into streaks. */
const STREAK_SHARE = 0.4;
const FIRST_STREAK_AFTER_STEPS = 60;
/** Restarts are slow, so after this many only one sequence in ten has any. */
const EAGER_RESTARTS = 48;

export interface Plan {
  length: number;
  weights: Map<Operation, number>;
  tactics: Tactics;
  /** It keeps to a few operations, and to chance more than to novelty. */
  isNarrow: boolean;
  /** How likely a step that added something is followed by one of its kind. */
  stutter: number;
  /** For so many steps it builds: first its entities, then whatever grows. */
  building: number;
  /** Past this many ids of a kind, making another is seldom chosen. */
  entityCap: number;
  /** How likely a `ref` takes the entity of the last step. */
  focus: number;
  /** How many it may have before the one at its end. With 0, it has none at all. */
  restarts: number;
  /** How likely the next steps overlap, in a concurrent run. */
  overlap: number;
  streak?: { goal: KnownOutcome; length: number };
}

export class Swarm {
  readonly #operations: Operation[];
  readonly #outcomes: KnownOutcomes;
  readonly #rng: Rng;
  /** How many streaks each outcome has had, and what a step of the last one cost. */
  readonly #streaks = new Map<KnownOutcome, { rounds: number; stepCost: number }>();
  readonly #spent = { steps: 0, cost: 0, onStreaks: 0 };

  constructor({ operations }: Definition, outcomes: KnownOutcomes, rng: Rng) {
    this.#operations = operations;
    this.#outcomes = outcomes;
    this.#rng = rng;
  }

  next(restartsSoFar: number): Plan {
    const rng = this.#rng;
    const weigh = (weightOf: (operation: Operation) => number): Plan["weights"] =>
      new Map(this.#operations.map((operation) => [operation, weightOf(operation)]));
    const plain: Plan = {
      length: rng.pick(LENGTHS),
      weights: weigh(() => 1),
      tactics: rng.pick([EVEN, EVEN, SMALL, SMALL, EXTREME, REPETITIVE]),
      isNarrow: false,
      building: 0,
      stutter: rng.pick([0, 0.45, 0.45]),
      entityCap: rng.pick(ENTITY_CAPS),
      focus: rng.pick([0.2, 0.5, 0.9]),
      restarts: restartsSoFar < EAGER_RESTARTS || rng.chance(0.1) ? rng.between(1, 2) : 0,
      overlap: rng.pick([0.2, 0.4, 0.6]),
    };
    if (this.#spent.steps === 0) return { ...plain, length: 24, tactics: EVEN, stutter: 0, entityCap: 2 };
    const streak = this.#streak();
    if (streak) return { ...plain, streak, stutter: 0, tactics: rng.chance(0.8) ? VARIED : plain.tactics };
    if (rng.chance(BUILDING_CHANCE)) {
      const building = rng.between(2, 4) * Math.min(6, this.#outcomes.writers.size);
      const [entityCap, tactics] = [rng.pick([2, 2, 3]), rng.pick([SMALL, SMALL, TINY, TINY, plain.tactics])];
      return {
        ...plain,
        building,
        length: building + rng.pick([8, 12, 16]),
        entityCap,
        tactics,
        focus: 0.3,
      };
    }
    if (!rng.chance(NARROW_CHANCE)) return { ...plain, weights: weigh(() => rng.pick(OPERATION_WEIGHTS)) };
    const way = this.#outcomes.pickWay(rng).map(({ operation }) => operation);
    const few = [...way, rng.pick(this.#operations), rng.pick([...this.#outcomes.writers])];
    return {
      ...plain,
      isNarrow: true,
      weights: weigh((each) => (few.includes(each) ? rng.pick([1, 1, 2]) : LEFT_OUT)),
    };
  }

  /** `cost` counts calls to the system, so that streaks which make many entities stay rare. */
  noteEnd({ streak }: Plan, steps: number, cost: number): void {
    this.#spent.steps += steps;
    this.#spent.cost += cost;
    if (!streak) return;
    this.#spent.onStreaks += cost;
    this.#streaks.set(streak.goal, {
      rounds: this.#roundsOf(streak.goal) + 1,
      stepCost: cost / Math.max(1, steps),
    });
  }

  #roundsOf(goal: KnownOutcome): number {
    return this.#streaks.get(goal)?.rounds ?? 0;
  }

  /** Each outcome that changes the model has its turn, and a longer streak in each round. */
  #streak(): Plan["streak"] {
    const { steps, cost, onStreaks } = this.#spent;
    if (steps < FIRST_STREAK_AFTER_STEPS || onStreaks > STREAK_SHARE * cost) return undefined;
    const streaks = this.#outcomes.all
      .filter(({ changes }) => changes)
      .map((goal) => {
        const lengths = goal.grows ? STREAK_LENGTHS : [SHORT_STREAK, ...STREAK_LENGTHS];
        const rounds = this.#roundsOf(goal);
        // What grows goes first, the sooner if it grows fast and is easy to reach.
        const delay = (goal.grows ? 0 : 0.7) + (goal.growth > 2 ? -0.6 : 0) + 0.1 * goal.way.length;
        return {
          goal,
          length: lengths[rounds % lengths.length] as number,
          turn: rounds + delay + this.#rng.fraction() / 2,
        };
      });
    return streaks
      .filter(({ goal, length }) => length * (this.#streaks.get(goal)?.stepCost ?? 0) <= STREAK_SHARE * cost)
      .sort((a, b) => a.turn - b.turn)[0];
  }
}
