// Follows a sequence that sends one outcome again and again, so that pages fill and limits are met.

import type { Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import type { Dice } from "../fast-check.js";
import { leavesIn } from "./aim.js";
import { GREW, SHRANK } from "./effect.js";
import type { Streak } from "./swarm.js";
import type { Trial, Tried } from "./trial.js";
import { T } from "./tune.js";

const MAX_STALLED_STEPS = 8;
const MAX_ENABLERS = 5;
const TRIES_PER_ENABLER = 3;
const MIN_TAIL = 6;
const MAX_TAIL = 14;
const BONUS = { repeats: 100, growsFurther: 100, staysOn: 30, enables: 50, untriedSince: 6 };

export class StreakProgress {
  readonly #streak: Streak | undefined;
  readonly #dice: Dice;
  #first: unknown[] = [];
  #latest: unknown[] = [];
  #last: PlannedStep | undefined;
  #sent = 0;
  #repeats = 0;
  #size = 0;
  #stalled = 0;
  #endedAt: number | undefined;
  /** After the streak, each operation gets its turn at what it built. */
  readonly #triedSince = new Map<Operation, number>();

  constructor(streak: Streak | undefined, dice: Dice) {
    this.#streak = streak;
    this.#dice = dice;
  }

  get isInTail(): boolean {
    return this.#endedAt !== undefined;
  }

  /** The entities that the streak is about. */
  get favoured(): unknown[] {
    if (this.isInTail) return this.#dice.chance(0.6) ? this.#first : this.#latest;
    // First in depth, each on what the last one made, and then in breadth.
    return this.#repeats < T.chain ? this.#latest : this.#first;
  }

  /** The step that the streak's next one should take after. */
  modelFor(operation: Operation): PlannedStep | undefined {
    return this.isRunning && operation === this.#streak?.operation && this.#dice.chance(0.85)
      ? this.#last
      : undefined;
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

  bonusFor(trial: Tried, isEnabler: boolean, isWriter: boolean): number {
    if (!this.#streak) return 0;
    if (!this.isRunning) {
      const { kind, touched } = trial.result.effect;
      const isUntried =
        (this.#triedSince.get(trial.operation) ?? 0) < (kind === 0 ? (isWriter ? 0 : 1) : T.tailTimes) &&
        trial.operation !== this.#streak.operation;
      // What would take the streak's work away has to wait until the rest has had its turn.
      const isEarly = this.#sent - (this.#endedAt ?? 0) < MIN_TAIL;
      if (kind & SHRANK && touched.size > 2 && isEarly) return -BONUS.repeats;
      const staysOn = leavesIn(trial.step.args).some((leaf) => this.#first.includes(leaf));
      return isUntried ? BONUS.untriedSince * (1 + Number(staysOn)) + Math.min(20, 2 * touched.size) : 0;
    }
    if (!this.#repeatsIn(trial)) return isEnabler ? BONUS.enables : 0;
    const growth = trial.result.effect.grownTo - this.#size;
    const { favoured } = this;
    const staysOn = leavesIn(trial.step.args).some((leaf) => favoured.includes(leaf));
    return (
      BONUS.repeats + (growth > 0 ? BONUS.growsFurther + 10 * growth : 0) + (staysOn ? BONUS.staysOn : 0)
    );
  }

  noteSent(trial: Tried, subjects: unknown[]): void {
    this.#sent++;
    if (!this.#streak) return;
    if (!this.isRunning)
      return void this.#triedSince.set(trial.operation, (this.#triedSince.get(trial.operation) ?? 0) + 1);
    const { grownTo, kind } = trial.result.effect;
    const isRepeat = this.#repeatsIn(trial);
    if (isRepeat && kind & GREW) this.#size = Math.max(this.#size, grownTo);
    if (isRepeat) {
      const { made } = trial.result.branch;
      if (this.#repeats <= T.chain) this.#last = trial.step;
      this.#latest = made.length > 0 ? made : subjects;
      if (this.#repeats++ === 0)
        this.#first = subjects.filter((subject) => !made.includes(subject as string));
      if (this.#first.length === 0) this.#first = made;
    }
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
