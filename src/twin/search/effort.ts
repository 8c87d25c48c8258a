// How much planning a step is worth. All is counted and nothing is timed, so that a seed gives the same run on any machine.

/** Early on nearly all is new, and the choice of a step pays most. A model with few rules has soon shown all of them. */
const FREE_STEPS = { plain: 100, rich: 500 };
/** By then, planning for a system that answers at once has its full price. */
const FULL_PRICE_AT_STEP = { plain: 500, rich: 4000 };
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

/** `richness` goes from 0, for a model with hardly an `if`, to 1, for one full of rules. */
export function byRichness({ plain, rich }: { plain: number; rich: number }, richness: number): number {
  return plain + richness * (rich - plain);
}

export class Effort {
  readonly #stepsSoFar: () => number;
  readonly #freeSteps: number;
  readonly #fullPriceAtStep: number;
  /** Above 0 if most steps have waited for input or output. */
  #waits = 0;

  constructor(stepsSoFar: () => number, richness: number) {
    this.#stepsSoFar = stepsSoFar;
    this.#freeSteps = byRichness(FREE_STEPS, richness);
    this.#fullPriceAtStep = byRichness(FULL_PRICE_AT_STEP, richness);
  }

  /** A system that lets the event loop turn takes far longer than a trial, and leaves that time for planning. */
  noteStep(hasWaited: boolean): void {
    this.#waits += hasWaited ? 1 : -1;
  }

  isTooLargeToPlan(size: number): boolean {
    return size > LARGE_MODEL;
  }

  draftsFor(size: number): number {
    const thinned = Math.round(DRAFTS.most * (this.#freeSteps / (1 + this.#stepsSoFar())) ** 1.5);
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
    const progress = (this.#stepsSoFar() - this.#freeSteps) / (this.#fullPriceAtStep - this.#freeSteps);
    return this.#waits > 0 ? 0 : Math.min(1, Math.max(0, progress)) ** 2;
  }
}
