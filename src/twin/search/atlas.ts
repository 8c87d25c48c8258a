// The outcomes that a run has sent, how often, and the shortest known way to each.

import type { Operation } from "../definition.js";
import type { Rng } from "../rng.js";
import { GREW, SHRANK } from "./effect.js";
import type { Tried } from "./model-runner.js";

/** Data that passes for outcomes must not grow the atlas without end. */
const MAX_OUTCOMES = 256;
/** How likely a refusal is pursued, beside an outcome that changes the model. */
const REFUSAL_WEIGHT = 0.2;

export type Nature = "write" | "read" | "refusal";

export interface Landmark {
  outcome: number;
  operation: Operation;
  changes: boolean;
  grows: boolean;
  /** It takes something out, and touches few entities. */
  takesOne: boolean;
  /** The most items that one such step has added to a list. */
  growth: number;
  sent: number;
  way: Landmark[];
  /** All that came right before it, on one of its entities. */
  before: Set<Landmark | undefined>;
}

export class Atlas {
  /** The operations that have changed the model. */
  readonly writers = new Set<Operation>();
  readonly #landmarks = new Map<number, Landmark>();
  readonly #successes = new Set<number>();
  #sent = 0;

  get landmarks(): Landmark[] {
    return [...this.#landmarks.values()];
  }

  /** `lineage` holds the outcomes that led to this step. */
  note({ operation, result: { answer, outcome, effect } }: Tried, lineage: number[]): void {
    this.#sent++;
    const [changes, grows] = [effect.kind !== 0, (effect.kind & GREW) !== 0];
    if (changes) this.writers.add(operation);
    if (changes && this.#successes.size < MAX_OUTCOMES) this.#successes.add(answer);
    if (operation.isRestart || (this.#landmarks.size === MAX_OUTCOMES && !this.#landmarks.has(outcome)))
      return;
    const way = lineage.flatMap((earlier) => this.#landmarks.get(earlier) ?? []);
    const landmark = this.#landmarks.get(outcome) ?? {
      outcome,
      operation,
      changes,
      grows,
      takesOne: (effect.kind & SHRANK) !== 0,
      growth: 0,
      sent: 0,
      way,
      before: new Set(),
    };
    this.#landmarks.set(outcome, landmark);
    landmark.sent++;
    landmark.takesOne &&= effect.touched.size <= 2;
    landmark.growth = Math.max(landmark.growth, effect.grownBy);
    landmark.before.add(way.at(-1));
    if (way.length < landmark.way.length) landmark.way = way;
  }

  /** A step that changes nothing may still succeed, as setting a value that is there already does. */
  natureOf({ operation, result }: Tried): Nature {
    if (result.effect.kind !== 0 || operation.isRestart || this.#successes.has(result.answer)) return "write";
    return this.writers.has(operation) ? "refusal" : "read";
  }

  /** Near 1 for an outcome that was sent far less often than the others. Those lie deepest. */
  rarityOf(outcome: number): number {
    const fairShare = 1 + this.#sent / Math.max(1, this.#landmarks.size);
    return 1 / (1 + (2 * (this.#landmarks.get(outcome)?.sent ?? 0)) / fairShare) ** 2;
  }

  /** The way to a rare outcome that does not come by itself, ending with that outcome. */
  pickWay(rng: Rng, only?: Operation): Landmark[] {
    const deep = this.landmarks.filter(
      ({ way, changes, operation }) =>
        way.length >= (changes || only ? 1 : 2) && (!only || only === operation),
    );
    const goal =
      deep[rng.weighted(deep.map(({ sent, changes }) => (changes ? 1 : REFUSAL_WEIGHT) / (1 + sent)))];
    return goal ? [...goal.way, goal] : [];
  }

  /** A change that builds on this one, as a way of one step. */
  pickWayAfter(rng: Rng, earlier: Landmark): Landmark[] {
    const goal = rng.pick(
      this.landmarks.filter((each) => each.changes && each.before.has(earlier) && each !== earlier),
    );
    return goal ? [goal] : [];
  }
}
