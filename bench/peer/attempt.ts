// One sequence that an engine tries: it draws steps, sends them, and remembers them.

import type { Step } from "lackmus";
import type { Pooled } from "../../dist/twin/arbitraries.js";
import type { Operation } from "../../dist/twin/definition.js";
import { type Argument, argsOf, drawArgument, sourcesOf } from "./arguments.ts";
import type { Chooser } from "./chooser.ts";
import type { Sequence } from "./sequence.ts";
import type { Tuning } from "./tuning.ts";

/** Ends a sequence whose last step failed. */
export class Divergence extends Error {}
/** Ends a sequence that may send no more. */
export class OutOfBudget extends Error {}

/** The engine's part in drawing the argument number `at`. */
type Drawing = (draw: (chooser: Chooser) => Argument | undefined, at: number) => Argument | undefined;

export class Attempt {
  readonly sequence: Sequence;
  readonly steps: Step[] = [];
  readonly #maySend: () => boolean;
  readonly #pooled: Pooled[] = [];

  constructor(sequence: Sequence, maySend: () => boolean) {
    this.sequence = sequence;
    this.#maySend = maySend;
  }

  /** Nothing if the operation cannot be sent now, or not with what was drawn. */
  draw(operation: Operation, { repeatChance }: Tuning, drawing: Drawing): Argument[] | undefined {
    const { sequence } = this;
    const sources = sourcesOf(operation, sequence.model());
    if (!sources) return undefined;
    const offer = { liveIds: sequence.liveIds, pooled: this.#pooled, repeatChance };
    const drawn: Argument[] = [];
    for (const source of sources) {
      const argument = drawing((chooser) => drawArgument(source, chooser, offer), drawn.length);
      if (!argument) return undefined;
      drawn.push(argument);
      if (argument.pooled.length > 0) offer.pooled = offer.pooled.concat(argument.pooled);
    }
    return sequence.allows(operation, argsOf(drawn)) ? drawn : undefined;
  }

  /** The preconditions that an expert adds, so that the budget goes to steps that matter. */
  isWorthSending(
    operation: Operation,
    drawn: Argument[],
    tuning: Tuning,
    chance: Chooser["chance"],
  ): boolean {
    const { maxEntities = Infinity, idleChance = 1 } = tuning;
    if (!this.sequence.preview || (maxEntities === Infinity && idleChance === 1)) return true;
    const { changesModel, mostIds } = this.sequence.preview(operation, argsOf(drawn));
    return mostIds <= maxEntities && (changesModel || chance(idleChance));
  }

  async send(operation: Operation, drawn: Argument[]): Promise<void> {
    if (!this.#maySend()) throw new OutOfBudget();
    const args = argsOf(drawn);
    this.steps.push({ operation: operation.name, args });
    for (const { pooled } of drawn) this.#pooled.push(...pooled);
    if (!(await this.sequence.send(operation, args))) throw new Divergence();
  }
}
