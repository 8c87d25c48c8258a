// The outcomes that a run has sent, how often, and the shortest known way to each.

import type { Operation } from "../../definition.js";
import type { Rng } from "../../rng.js";
import { GREW, SHRANK } from "../features/effect.js";
import type { Tried } from "../model-runner.js";

/** Data that passes for outcomes must not grow this without end. */
const MAX_OUTCOMES = 256;
/** How likely a refusal is pursued, beside an outcome that changes the model. */
const REFUSAL_WEIGHT = 0.2;

export type Nature = "write" | "read" | "refusal";

export interface KnownOutcome {
  outcome: number;
  operation: Operation;
  changes: boolean;
  grows: boolean;
  /** It takes something out, and touches few entities. */
  takesOne: boolean;
  /** The most items that one such step has added to a list. */
  growth: number;
  sent: number;
  streaks: number;
  way: KnownOutcome[];
  /** All that came right before it, on one of its entities. */
  before: Set<KnownOutcome | undefined>;
}

export class KnownOutcomes {
  /** The operations that have changed the model. */
  readonly writers = new Set<Operation>();
  readonly #known = new Map<number, KnownOutcome>();
  readonly #successes = new Set<number>();
  #sent = 0;

  get all(): KnownOutcome[] {
    return [...this.#known.values()];
  }

  /** `lineage` holds the outcomes that led to this step. */
  note({ operation, result: { answer, outcome, effect } }: Tried, lineage: number[]): void {
    this.#sent++;
    const [changes, grows] = [effect.kind !== 0, (effect.kind & GREW) !== 0];
    if (operation.isSetUp) return;
    if (changes) this.writers.add(operation);
    if (changes && this.#successes.size < MAX_OUTCOMES) this.#successes.add(answer);
    if (operation.isRestart || (this.#known.size === MAX_OUTCOMES && !this.#known.has(outcome))) return;
    const way = lineage.flatMap((earlier) => this.#known.get(earlier) ?? []);
    const known = this.#known.get(outcome) ?? {
      outcome,
      operation,
      changes,
      grows,
      takesOne: (effect.kind & SHRANK) !== 0,
      growth: 0,
      sent: 0,
      streaks: 0,
      way,
      before: new Set(),
    };
    this.#known.set(outcome, known);
    known.sent++;
    known.takesOne &&= effect.touched.size <= 2;
    known.growth = Math.max(known.growth, effect.grownBy);
    known.before.add(way.at(-1));
    if (way.length < known.way.length) known.way = way;
  }

  /** A step that changes nothing may still succeed, as setting a value that is there already does. */
  natureOf({ operation, result }: Tried): Nature {
    if (result.effect.kind !== 0 || operation.isRestart || this.#successes.has(result.answer)) return "write";
    return this.writers.has(operation) ? "refusal" : "read";
  }

  /** Near 1 for an outcome that was sent far less often than the others. Those lie deepest. */
  rarityOf(outcome: number): number {
    const fairShare = 1 + this.#sent / Math.max(1, this.#known.size);
    return 1 / (1 + (2 * (this.#known.get(outcome)?.sent ?? 0)) / fairShare) ** 2;
  }

  /** The way to a rare outcome that does not come by itself, ending with that outcome. */
  pickWay(rng: Rng, only?: Operation): KnownOutcome[] {
    const deep = this.all.filter(
      ({ way, changes, operation }) =>
        way.length >= (changes || only ? 1 : 2) && (!only || only === operation),
    );
    const goal =
      deep[rng.weighted(deep.map(({ sent, changes }) => (changes ? 1 : REFUSAL_WEIGHT) / (1 + sent)))];
    return goal ? [...goal.way, goal] : [];
  }

  /** A change that builds on this one, as a way of one step. */
  pickWayAfter(rng: Rng, earlier: KnownOutcome): KnownOutcome[] {
    const goal = rng.pick(
      this.all.filter((each) => each.changes && each.before.has(earlier) && each !== earlier),
    );
    return goal ? [goal] : [];
  }
}
