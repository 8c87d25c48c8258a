// The strategies that differ in their values. Once planning has a price they send what they draw, at next to no cost.

import type { Operation } from "../../definition.js";
import type { SearchMemory } from "../memory.js";
import type { DraftOptions, Tactic, Tactics } from "../values/aim.js";
import { type Plan, type Proposer, type SequenceSoFar, usualPlan, weigh } from "./plan.js";

/** After so many refusals, as before a constructor has run, any operation will do. */
const PATIENCE = 18;
/** A `when` may refuse most arguments, so an operation gets several drafts before another has its turn. */
const TRIES = 3;

export const SPREAD: Tactics = {
  chance: 2,
  small: 1.5,
  edge: 1,
  known: 3,
  repeat: 1,
  wide: 1.5,
  dense: 3,
  threshold: 1.5,
};

/** As plain `fc.commands` draws, so that the search is not blind where its aim is wrong. */
export function unaimed(memory: SearchMemory): Plan {
  const [plan, tactics] = [usualPlan(memory), { chance: 1 }];
  const proposer = byWeights(plan.weights, { tactics, isUnaimed: true });
  return { ...plan, length: memory.rng.between(10, 50), focus: 0, options: tactics, proposer };
}

/** All sorts of value, in fields that may each keep to one sort. */
export function swarm(memory: SearchMemory): Plan {
  const habits = memory.rng.chance(0.6) ? new Map<unknown, Tactic>() : undefined;
  return { ...withSomeOperations(memory, [10, 20, 30], { habits }), tactics: SPREAD };
}

/** A handful of keys and numbers, which collide all the time, under options that are as small. */
export function fewValues(memory: SearchMemory): Plan {
  const tactics = { dense: 1 };
  return {
    ...withSomeOperations(memory, [8, 14, 24], {}),
    tactics,
    options: tactics,
    span: memory.rng.pick([1, 2, 3, 3, 5, 8]),
  };
}

/** Numbers on both sides of one size that the system may treat differently. */
export function aroundThreshold(memory: SearchMemory): Plan {
  const tactics = { threshold: 4, small: 1.5, known: 1, chance: 0.7 };
  return { ...withSomeOperations(memory, [6, 10, 16], {}), tactics, options: { threshold: 2, chance: 1 } };
}

/** The lengths hold at first. A long run has room for longer sequences. */
function withSomeOperations(memory: SearchMemory, lengths: number[], options: DraftOptions): Plan {
  const { rng, operations, stats, steps } = memory;
  const share = rng.pick([2, 3.5, 6, Infinity]) / operations.length;
  const weights = weigh(operations, (each) => {
    const worth = weightOfReads(memory, each);
    return rng.chance(share * worth) ? rng.pick([1, 1, 2]) * worth * (0.3 + stats.keepingChanceOf(each)) : 0;
  });
  const [builder, other] = [stats.pickBuilder(operations, rng), rng.pick(operations)];
  weights.set(other, weights.get(other) || 1).set(builder, rng.pick([1.5, 2.5, 4]));
  const length = rng.pick(lengths) * (steps > 1000 ? rng.pick([1, 1, 2, 4]) : 1);
  const plan = { ...usualPlan(memory), length, endsWithoutNews: false };
  const isPlanned =
    !options.habits && memory.uses("planned values") && !rng.chance(memory.effort.priceOfPlanning ** 0.5);
  return isPlanned ? { ...plan, isLight: true } : { ...plan, proposer: byWeights(weights, options) };
}

/** Where observers show the state, a read is worth less than a write. */
export function weightOfReads({ isBlind, outcomes }: SearchMemory, operation: Operation): number {
  return isBlind || outcomes.writers.has(operation) ? 1 : 0.5;
}

export function byWeights(weights: Plan["weights"], options: DraftOptions): Proposer {
  const [operations, shares] = [[...weights.keys()], [...weights.values()]];
  let operation = operations[0] as Operation;
  return {
    propose(sequence: SequenceSoFar, refusals: number) {
      const { rng } = sequence.memory;
      if (refusals % TRIES === 0)
        operation =
          refusals < PATIENCE ? (operations[rng.weighted(shares)] as Operation) : rng.pick(operations);
      return sequence.draft(
        operation,
        refusals % TRIES < TRIES - 1 || options.isUnaimed ? options : { tactics: SPREAD },
      );
    },
  };
}
