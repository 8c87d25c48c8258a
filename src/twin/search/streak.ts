// Follows a sequence that sends one outcome again and again, so that pages fill and limits are met.

import type { Operation } from "../definition.js";
import { GREW } from "./effect.js";
import type { Streak } from "./swarm.js";
import type { Trial, Tried } from "./trial.js";

const MAX_STALLED_STEPS = 8;
const MAX_ENABLERS = 5;
const TRIES_PER_ENABLER = 3;
const MIN_TAIL = 6;
const MAX_TAIL = 14;
const BONUS = { repeats: 100, growsFurther: 100, enables: 50, untriedSince: 6 };

export class StreakProgress {
  readonly #streak: Streak | undefined;
  #sent = 0;
  #repeats = 0;
  #size = 0;
  #stalled = 0;
  #endedAt: number | undefined;
  /** After the streak, each operation gets its turn at what it built. */
  readonly #triedSince = new Set<Operation>();

  constructor(streak: Streak | undefined) {
    this.#streak = streak;
  }

  get isRunning(): boolean {
    return this.#streak !== undefined && this.#endedAt === undefined;
  }

  /** Nothing for a sequence without a streak. */
  lengthWithTail(operations: number): number | undefined {
    return this.#endedAt && this.#endedAt + Math.min(MAX_TAIL, MIN_TAIL + operations);
  }

  needsHelp(trials: Trial[]): boolean {
    return (
      (this.isRunning && !trials.some((trial) => this.#repeatsIn(trial))) || this.#endedAt === this.#sent
    );
  }

  /** Where the outcome cannot come now, a step after which it can: a top-up before a spend. */
  enablerAmong(
    trials: Tried[],
    tryAfter: (operation: Operation, earlier: Tried) => Trial | undefined,
  ): Tried | undefined {
    const streak = this.#streak;
    if (!streak || !this.isRunning || !this.needsHelp(trials)) return undefined;
    const changing = trials.filter(({ result }) => result.effect.kind !== 0);
    // Steps that make no entity go first, so that the streak stays on those that there are.
    const kinds = [...new Map(changing.map((trial) => [trial.result.outcome, trial])).values()].sort(
      (a, b) => a.result.branch.made.length - b.result.branch.made.length,
    );
    return kinds.slice(0, MAX_ENABLERS).find((earlier) => {
      for (let tries = 0; tries < TRIES_PER_ENABLER; tries++)
        if (this.#repeatsIn(tryAfter(streak.operation, earlier))) return true;
      return false;
    });
  }

  bonusFor(trial: Tried, isEnabler: boolean): number {
    if (!this.#streak) return 0;
    if (!this.isRunning) return this.#triedSince.has(trial.operation) ? 0 : BONUS.untriedSince;
    if (!this.#repeatsIn(trial)) return isEnabler ? BONUS.enables : 0;
    return BONUS.repeats + (trial.result.effect.grownTo > this.#size ? BONUS.growsFurther : 0);
  }

  noteSent(trial: Tried): void {
    this.#sent++;
    if (!this.#streak) return;
    if (!this.isRunning) return void this.#triedSince.add(trial.operation);
    const { grownTo, kind } = trial.result.effect;
    const isRepeat = this.#repeatsIn(trial);
    if (isRepeat && kind & GREW) this.#size = Math.max(this.#size, grownTo);
    this.#repeats += isRepeat ? 1 : 0;
    this.#stalled = isRepeat ? 0 : this.#stalled + 1;
    const { length } = this.#streak;
    const isDone =
      Math.max(this.#repeats, this.#size) >= length || this.#sent >= 1.5 * length + MAX_STALLED_STEPS;
    if (isDone || this.#stalled >= MAX_STALLED_STEPS) this.#endedAt = this.#sent;
  }

  #repeatsIn(trial: Trial | undefined): boolean {
    return trial?.result !== undefined && trial.result.outcome === this.#streak?.outcome;
  }
}
