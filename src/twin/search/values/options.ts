// Chooses the arguments that hold for a whole sequence, such as a capacity. A run has few sequences, and each class
// of value should have its turn: a small capacity is reached in few steps, and a large one hides nothing.

import type { PlannedStep } from "../../draws.js";
import type { Tactics } from "./aim.js";
import { leavesIn } from "./leaves.js";

const DRAFTS = 3;
const TACTICS: Tactics = { least: 2, small: 1, dense: 1.5, wide: 3, chance: 1.5, threshold: 2, edge: 0.3 };
/** The largest number of each class. */
const CLASSES = [1, 4, 8, 31, 128];
/** With the smallest class, most operations have nothing to do. */
const RARER = { smallest: 2.5 };

export class OptionChooser {
  readonly #uses = new Map<string, number>();

  pick(draft: (tactics: Tactics) => PlannedStep | undefined, tactics = TACTICS): PlannedStep | undefined {
    const usesOf = (step: PlannedStep): number =>
      classesIn(step).reduce((sum, key) => sum + (this.#uses.get(key) ?? 0), 0);
    // Whoever asks for the least values alone wants them, however often they have come.
    const drafts = Array.from(
      { length: tactics.least === 1 ? 1 : DRAFTS },
      () => draft(tactics) ?? [],
    ).flat();
    return drafts.sort((a, b) => usesOf(a) - usesOf(b))[0];
  }

  noteSent(step: PlannedStep): void {
    for (const key of classesIn(step))
      this.#uses.set(key, (this.#uses.get(key) ?? 0) + (key.endsWith(" number 0") ? RARER.smallest : 1));
  }
}

function classesIn({ draws = [] }: PlannedStep): string[] {
  const classOf = (leaf: unknown): string =>
    typeof leaf === "number"
      ? `number ${CLASSES.findIndex((largest) => leaf <= largest)}`
      : String(leaf).slice(0, typeof leaf === "string" ? 2 : 8);
  return draws.flatMap(({ field, value }) =>
    leavesIn(value)
      .slice(0, 8)
      .map((leaf, at) => `${field} ${at} ${classOf(leaf)}`),
  );
}
