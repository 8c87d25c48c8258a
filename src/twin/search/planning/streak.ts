// Sends one outcome again and again, so that pages fill and limits are met. In the tail that follows, each
// other operation gets its turn at what was built.

import type { Operation } from "../../definition.js";
import type { PlannedStep } from "../../draws.js";
import type { Rng } from "../../rng.js";
import { isNumeric } from "../features/classes.js";
import { SHRANK } from "../features/effect.js";
import type { Tried } from "../model-runner.js";
import { leavesIn } from "../values/leaves.js";
import type { KnownOutcome } from "./outcomes.js";

/** The first repeats go in depth, each on what the last one made; the others in breadth, all on the first. */
const CHAINED_REPEATS = 5;
const MAX_STALLED_STEPS = 6;
export const SHORT_STREAK = 12;
const LONG_STREAK = 50;
const MAX_STEPS_PER_REPEAT = 1.5;
const TAIL = { least: 6, most: 12, turnsOfAChange: 3, turnsOfARead: 2 };
const BONUS = {
  repeats: 100,
  grows: 100,
  perItem: 10,
  staysOn: 30,
  enables: 50,
  hasTurn: 6,
  readsFirst: 45,
  mostForReach: 20,
};

export class Streak {
  readonly goal: KnownOutcome;
  readonly #length: number;
  readonly #rng: Rng;
  readonly #startsAt: number;
  readonly #turns = new Map<Operation, number>();
  /** The entities of the first repeat, and those of the latest. */
  #first: unknown[] = [];
  #latest: unknown[] = [];
  #pattern: PlannedStep | undefined;
  #sent = 0;
  #repeats = 0;
  #size = 0;
  #stalled = 0;
  #endedAt: number | undefined;

  /** `startsAt` counts the steps of the sequence before it. */
  constructor(goal: KnownOutcome, length: number, rng: Rng, startsAt = 0) {
    this.#startsAt = startsAt;
    this.goal = goal;
    this.#length = length;
    this.#rng = rng;
  }

  get isRunning(): boolean {
    return this.#endedAt === undefined;
  }

  /** In the first steps of the tail, nothing may take away what was built. */
  get isOnShow(): boolean {
    return this.#sent - (this.#endedAt ?? -Infinity) < TAIL.least;
  }

  /** The reads of the tail have had their turn. */
  get hasJustBeenRead(): boolean {
    return this.#endedAt === this.#sent - TAIL.turnsOfARead;
  }

  /** Its last third goes for the largest values, so that totals overflow and the greatest item comes last. */
  get isClimbing(): boolean {
    return this.isRunning && 3 * Math.max(this.#repeats, this.#size) >= 2 * this.#length;
  }

  /** How much it has built, for a streak that takes it all away again. */
  get height(): number {
    return this.#repeats;
  }

  /** The entities for a draft to take. */
  get favoured(): unknown[] {
    const isLatest = this.isRunning ? this.#repeats < CHAINED_REPEATS : this.#rng.chance(0.4);
    return isLatest ? this.#latest : this.#first;
  }

  /** The step that a draft should take after, if any. */
  patternFor(operation: Operation): PlannedStep | undefined {
    return this.isRunning && operation === this.goal.operation && this.#rng.chance(0.85)
      ? this.#pattern
      : undefined;
  }

  lengthOfSequence(operations: number): number {
    return this.#startsAt + (this.#endedAt ?? Infinity) + Math.min(TAIL.most, TAIL.least + operations);
  }

  /** `isEnabler` says that the goal can come after this step, and cannot now. */
  bonusFor(trial: Tried, isEnabler: boolean, isWriter: boolean): number {
    if (!this.isRunning) return this.#bonusInTail(trial, isWriter);
    if (trial.result.outcome !== this.goal.outcome) return isEnabler ? BONUS.enables : 0;
    const growth = trial.result.effect.grownTo - this.#size;
    const forGrowth = growth > 0 ? BONUS.grows + BONUS.perItem * growth : 0;
    const magnitude = this.isClimbing
      ? Math.log2(1 + Math.max(0, ...leavesIn(trial.step.args).filter(isNumeric).map(Number)))
      : 0;
    return BONUS.repeats + forGrowth + magnitude + (takesAny(trial, this.favoured) ? BONUS.staysOn : 0);
  }

  noteSent({ operation, step, result }: Tried, subjects: unknown[]): void {
    this.#sent++;
    if (!this.isRunning) {
      this.#turns.set(operation, (this.#turns.get(operation) ?? 0) + 1);
      return;
    }
    this.#stalled++;
    if (result.outcome === this.goal.outcome) {
      const made: unknown[] = result.branch.made;
      const taken = subjects.filter((subject) => !made.includes(subject));
      if (this.#first.length === 0) this.#first = taken.length > 0 ? taken : made;
      if (this.#repeats++ <= CHAINED_REPEATS) this.#pattern = step;
      this.#latest = made.length > 0 ? made : subjects;
      // One that only swaps what is there is over after a short streak.
      if (
        !this.goal.grows ||
        result.effect.grownTo > this.#size ||
        this.#repeats <= SHORT_STREAK / 2 ||
        made.length > 0
      )
        this.#stalled = 0;
      this.#size = Math.max(this.#size, result.effect.grownTo);
    }
    const isStuck =
      this.#stalled >= MAX_STALLED_STEPS ||
      this.#sent >= MAX_STEPS_PER_REPEAT * this.#length + MAX_STALLED_STEPS;
    // One that needs other steps in between is too costly to take far at first.
    const isSlow =
      this.#length < LONG_STREAK &&
      this.#repeats >= SHORT_STREAK &&
      this.#sent > MAX_STEPS_PER_REPEAT * this.#repeats;
    if (isStuck || isSlow || Math.max(this.#repeats, this.#size) >= this.#length) this.#endedAt = this.#sent;
  }

  #bonusInTail(trial: Tried, isWriter: boolean): number {
    const { kind, touched } = trial.result.effect;
    if (kind & SHRANK && touched.size > 2 && this.isOnShow) return -BONUS.repeats;
    const turns = kind !== 0 ? TAIL.turnsOfAChange : isWriter ? 0 : TAIL.turnsOfARead;
    if ((this.#turns.get(trial.operation) ?? 0) >= turns || trial.operation === this.goal.operation) return 0;
    // Reads disturb nothing, so they come first.
    if (kind === 0 && (takesAny(trial, this.#first) || !trial.operation.args)) return BONUS.readsFirst;
    return (
      BONUS.hasTurn * (takesAny(trial, this.#first) ? 3 : 1) + Math.min(BONUS.mostForReach, 2 * touched.size)
    );
  }
}

function takesAny({ step }: Tried, entities: unknown[]): boolean {
  return leavesIn(step.args).some((leaf) => entities.includes(leaf));
}
