// What each operation tends to do to the size of the model, learnt from the steps that were sent.

import type { Operation } from "../definition.js";
import type { Rng } from "../rng.js";
import type { SentStep } from "./features/reach.js";

/** One step that adds very much says little about the next. */
const MAX_COUNTED_GROWTH = 12;

export class OperationStats {
  readonly #counts = new Map<
    Operation,
    Record<"sent" | "sentLater" | "added" | "removals" | "chancesToWipe" | "wipes", number>
  >();

  note({ operation, growth, wipes }: SentStep, isFirst: boolean): void {
    const counts = this.#counts.get(operation) ?? {
      sent: 0,
      sentLater: 0,
      added: 0,
      removals: 0,
      chancesToWipe: 0,
      wipes: 0,
    };
    this.#counts.set(operation, counts);
    counts.sent++;
    if (!isFirst) counts.sentLater++;
    counts.added += Math.max(0, Math.min(growth, MAX_COUNTED_GROWTH));
    if (growth < 0) counts.removals++;
    if (wipes !== undefined) counts.chancesToWipe++;
    if (wipes) counts.wipes++;
  }

  /** It has only ever come first, as one does that calls a constructor. */
  setsOptions(operation: Operation): boolean {
    return (
      operation.isSetUp || (this.#counts.get(operation)?.sentLater === 0 && operation.when !== undefined)
    );
  }

  /** The items that a step adds, on average. */
  growthOf(operation: Operation): number {
    const counts = this.#counts.get(operation);
    return counts ? counts.added / counts.sent : 0;
  }

  pickBuilder(operations: Operation[], rng: Rng): Operation {
    return operations[
      rng.weighted(operations.map((each) => 0.01 + Math.min(1, this.growthOf(each))))
    ] as Operation;
  }

  removalChanceOf(operation: Operation): number {
    const counts = this.#counts.get(operation);
    return counts ? counts.removals / counts.sent : 0;
  }

  /** How likely a step leaves most of the model standing. */
  keepingChanceOf(operation: Operation): number {
    const counts = this.#counts.get(operation);
    if (!counts) return 1;
    return (
      1 - (counts.chancesToWipe > 0 ? counts.wipes / counts.chancesToWipe : counts.removals / counts.sent / 2)
    );
  }
}
