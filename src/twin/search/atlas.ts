// The outcomes that a run has sent: how often, how much each still brings, and the shortest known way to it.

import type { Operation } from "../definition.js";
import type { Dice } from "../fast-check.js";
import { GREW } from "./effect.js";
import type { Tried } from "./trial.js";
import { T } from "./tune.js";

/** Data that passes for outcomes must not grow the atlas without end. */
const MAX_OUTCOMES = 256;

export interface Landmark {
  outcome: number;
  operation: Operation;
  changes: boolean;
  grows: boolean;
  sent: number;
  /** The outcomes that came before it. */
  way: number[];
  /** All that came right before it, on one of its entities. */
  before: Set<number | undefined>;
  /** The most items that one such step has added. */
  growth: number;
}

export class Atlas {
  readonly landmarks = new Map<number, Landmark>();
  /** The operations that have changed the model. */
  readonly writers = new Set<Operation>();
  #sent = 0;

  note({ operation, result: { outcome, effect } }: Tried, way: number[]): void {
    this.#sent++;
    if (effect.kind !== 0) this.writers.add(operation);
    const known = this.landmarks.get(outcome);
    if (known) {
      known.sent++;
      known.before.add(way.at(-1));
      if (way.length < known.way.length) known.way = way;
    } else if (this.landmarks.size < MAX_OUTCOMES && !operation.isRestart) {
      this.landmarks.set(outcome, {
        outcome,
        operation,
        changes: effect.kind !== 0,
        grows: (effect.kind & GREW) !== 0,
        sent: 1,
        way,
        before: new Set([way.at(-1)]),
        growth: 0,
      });
    }
    const landmark = this.landmarks.get(outcome);
    if (landmark) landmark.growth = Math.max(landmark.growth, effect.grownBy);
  }

  /** Near 1 for an outcome that was sent far less often than the others. Those lie deepest. */
  rarityOf(outcome: number): number {
    const fairShare = 1 + this.#sent / Math.max(1, this.landmarks.size);
    return 1 / (1 + (2 * (this.landmarks.get(outcome)?.sent ?? 0)) / fairShare) ** 2;
  }

  /** The rest of a way that leads on from an outcome. */
  pickWayAfter(dice: Dice, outcome: number): Landmark[] {
    const goal = dice.pick(
      [...this.landmarks.values()]
        .filter(({ before, changes }) => changes && before.has(outcome))
        .filter((each) => each.outcome !== outcome),
    );
    return goal ? [goal] : [];
  }

  /** The way to a rare outcome that does not come by itself, ending with that outcome. */
  pickWay(dice: Dice, only?: Operation): Landmark[] {
    const deep = [...this.landmarks.values()].filter(
      ({ way, changes, operation }) => way.length >= (changes ? 1 : 2) && (!only || only === operation),
    );
    const goal =
      deep[
        dice.weighted(deep.map(({ sent, changes }) => (changes ? 1 : T.goalNoop) / (1 + sent) ** T.goalPower))
      ];
    return goal ? [...goal.way.flatMap((outcome) => this.landmarks.get(outcome) ?? []), goal] : [];
  }
}
