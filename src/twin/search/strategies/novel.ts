// The strategies that try many drafts of each step on the model, and send the most novel.

import type { SearchMemory } from "../memory.js";
import { SHORT_STREAK } from "../planning/streak.js";
import type { Tactics } from "../values/aim.js";
import { EVEN, type Plan, type Strategy, usualPlan, weigh } from "./plan.js";

const OPERATION_WEIGHTS = [0.1, 1, 1, 1, 3];
/** An extreme value early in a streak would hide all that come after it. */
const VARIED: Tactics = { chance: 1.5, small: 5, edge: 0.1, known: 1.5, repeat: 1 };
/** Just past the sizes that limits like: 25 and 32, 50 and 64, 100 and 128, 256. */
const STREAK_LENGTHS = [34, 67, 131, 260];
const FIRST_STREAK_AFTER_STEPS = 60;
/** One streak is at most this part of the steps so far. */
const LONGEST_STREAK = 0.6;

export function mixed(memory: SearchMemory): Plan {
  const plan = usualPlan(memory);
  return memory.steps === 0
    ? { ...plan, length: 24, tactics: EVEN, stutter: 0, entityCap: 2 }
    : { ...plan, weights: weigh(memory.operations, () => memory.rng.pick(OPERATION_WEIGHTS)) };
}

/** Each outcome that changes the model has its turn at being repeated, and a longer streak in each round. */
export const streak: Strategy["begin"] = (memory) => {
  const { rng, outcomes, steps } = memory;
  const [next] = outcomes.all
    .filter(({ changes }) => changes && steps >= FIRST_STREAK_AFTER_STEPS)
    .map((goal) => {
      const lengths = goal.grows ? STREAK_LENGTHS : [SHORT_STREAK, ...STREAK_LENGTHS];
      // What grows goes first, the sooner if it grows fast and is easy to reach.
      const delay = (goal.grows ? 0 : 0.7) + (goal.growth > 2 ? -0.6 : 0) + 0.1 * goal.way.length;
      const length = lengths[goal.streaks % lengths.length] as number;
      return { goal, length, turn: goal.streaks + delay + rng.fraction() / 2 };
    })
    .filter(({ length }) => length <= LONGEST_STREAK * steps)
    .sort((a, b) => a.turn - b.turn);
  if (!next) return undefined;
  next.goal.streaks++;
  const plan = usualPlan(memory);
  return {
    ...plan,
    streak: next,
    endsWithoutNews: false,
    stutter: 0,
    tactics: rng.chance(0.8) ? VARIED : plan.tactics,
  };
};
