// Sequences that reached something new. They are only proposals: each step is drawn, checked and judged again.

import type { PlannedStep, RecordedDraw } from "../draws.js";
import type { Rng } from "../rng.js";

const MAX_SEQUENCES = 200;
const MAX_STEPS = 20_000;

export interface RecordedStep {
  operation: string;
  draws: RecordedDraw[];
}

export class Corpus {
  readonly #entries: { steps: RecordedStep[]; uses: number }[] = [];

  get sequences(): RecordedStep[][] {
    return this.#entries.map(({ steps }) => steps);
  }

  /** Without their conditions, which the search chooses anew. */
  add(steps: (PlannedStep | RecordedStep)[]): void {
    const entries = this.#entries;
    const recorded = steps.flatMap(({ operation, draws }) => (draws ? [{ operation, draws }] : []));
    if (recorded.length > 0) entries.push({ steps: recorded, uses: 0 });
    while (
      entries.length > MAX_SEQUENCES ||
      entries.reduce((sum, each) => sum + each.steps.length, 0) > MAX_STEPS
    )
      entries.splice(
        entries.indexOf(entries.reduce((most, next) => (next.uses > most.uses ? next : most))),
        1,
      );
  }

  /** The least used are the likeliest. Nothing while there are none. */
  pick(rng: Rng): RecordedStep[] | undefined {
    const entry = this.#entries[rng.weighted(this.#entries.map(({ uses }) => 1 / (1 + uses) ** 2))];
    if (entry) entry.uses++;
    return entry?.steps;
  }
}
