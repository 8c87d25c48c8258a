// Takes the branches and constants of the system's code. A take costs milliseconds, so on a quick system it
// comes after several sequences at once.

import type { PlannedStep } from "../../draws.js";
import type { Driver } from "../../driver.js";
import type { SearchMemory } from "../memory.js";

const EARLY_STEPS = 300;
const MOST_STEPS_BETWEEN_TAKES = 2000;
/** Of several sequences, any may have reached the new code. So many are kept: the longest. */
const KEPT_OF_SEVERAL = 3;
const MAX_CONSTANTS = 400;

export class CodeFeedback {
  readonly #memory: SearchMemory;
  readonly #driver: Driver;
  readonly #sinceTake: PlannedStep[][] = [];
  #takenAt = 0;

  constructor(memory: SearchMemory, driver: Driver) {
    this.#memory = memory;
    this.#driver = driver;
  }

  /** How many new features this sequence is known to have reached. */
  async newIn(steps: PlannedStep[]): Promise<number> {
    const memory = this.#memory;
    const { effort, reach, corpus, constants } = memory;
    this.#sinceTake.push(steps);
    // At first nearly all code is new, whichever sequence runs it, and only its constants are of use.
    const isEarly = memory.steps < EARLY_STEPS;
    const pause = isEarly ? 3 * this.#takenAt : effort.priceOfPlanning * MOST_STEPS_BETWEEN_TAKES;
    if (memory.steps - this.#takenAt < pause) return 0;
    this.#takenAt = memory.steps;
    const sequences = this.#sinceTake.splice(0);
    const taken = await this.#driver.codeCoverage?.take();
    for (const constant of taken?.constants ?? []) {
      const known: unknown[] = typeof constant === "string" ? constants.texts : constants.numbers;
      const isUsable =
        typeof constant === "number" ? Number.isInteger(constant) && Math.abs(constant) > 5 : true;
      if (isUsable && known.length < MAX_CONSTANTS && !known.includes(constant)) known.push(constant);
    }
    const found = reach.add(taken?.features ?? []);
    if (isEarly) return 0;
    if (sequences.length === 1 || found === 0) return found;
    for (const kept of sequences.sort((a, b) => b.length - a.length).slice(0, KEPT_OF_SEVERAL))
      corpus.add(kept);
    return 0;
  }
}
