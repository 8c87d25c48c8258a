// How much planning a step is worth. All is counted and nothing is timed, so that a seed gives the same run on any machine.

/** Early on nearly all is new, and the choice of a step pays most. */
const FREE_STEPS = 500;
/** By then, planning for a system that answers at once has its full price. */
const FULL_PRICE_AT_STEP = 4000;
const DRAFTS = { most: 16, whileWaiting: 6, least: 3 };
/** A trial copies the model. So many items cost as much as the rest of the trial. */
const ITEMS_PER_TRIAL = 50;
/** Above this, a model is too large to copy for each step. */
const LARGE_MODEL = 1000;
/** Readings go side by side, so several cost as much as one step. */
const READINGS_PER_STEP = 6;

export interface Work {
  steps: number;
  readings: number;
  trials: number;
  /** Of the model, on average. */
  size: number;
}

export class Effort {
  readonly #stepsSoFar: () => number;
  /** Above 0 if most steps have waited for input or output. */
  #waits = 0;

  constructor(stepsSoFar: () => number) {
    this.#stepsSoFar = stepsSoFar;
  }

  /** A system that lets the event loop turn takes far longer than a trial, and leaves that time for planning. */
  noteStep(hasWaited: boolean): void {
    this.#waits += hasWaited ? 1 : -1;
  }

  isTooLargeToPlan(size: number): boolean {
    return size > LARGE_MODEL;
  }

  draftsFor(size: number): number {
    const thinned = Math.round(DRAFTS.most * (FREE_STEPS / (1 + this.#stepsSoFar())) ** 1.5);
    const drafts = Math.max(
      this.#waits > 0 ? DRAFTS.whileWaiting : DRAFTS.least,
      Math.min(DRAFTS.most, thinned),
    );
    return Math.ceil(drafts / Math.max(1, (4 * size) / LARGE_MODEL));
  }

  /** In steps of the system. */
  costOf({ steps, readings, trials, size }: Work): number {
    const engine = trials + ((steps + trials) * size) / ITEMS_PER_TRIAL;
    return 1 + steps + readings / READINGS_PER_STEP + this.priceOfPlanning * engine;
  }

  get isPlanningCheap(): boolean {
    return this.priceOfPlanning < 0.3;
  }

  /** From 0, where planning is free, to 1, where a trial costs as much as a step. */
  get priceOfPlanning(): number {
    const progress = (this.#stepsSoFar() - FREE_STEPS) / (FULL_PRICE_AT_STEP - FREE_STEPS);
    return this.#waits > 0 ? 0 : Math.min(1, Math.max(0, progress)) ** 2;
  }
}
