// Orders the candidates for the next step: by novelty, by the sequence's plan, and by what it is after.

import { kindOfId } from "../../../core/values/model-ids.js";
import { stepsIn } from "../../tally.js";
import { SORTS } from "../features/model.js";
import { type Features, hashOf } from "../features/novelty.js";
import type { Trial, Tried } from "../model-runner.js";
import type { SequenceContext } from "../sequence-context.js";
import { enablerAmong, type Sequel } from "./candidates.js";

const BONUS = { change: 1.2, rareChange: 6, onTheWay: 8, planned: 4, stutter: 12 };
/** Steps that change nothing must go on being sent: where there is no observer, only they show the state. */
const IDLE_TURN_CHANCE = 0.2;
const STAYS_ON_THE_WAY_CHANCE = 0.75;
const READING = { blind: 2.5, observed: 0.3, mostChanges: 5, shareOfAMiss: 0.2 };
const CROWDING_SHARE = 0.15;
const SHARE_OF_NOISE = 0.55;

export interface Ranked {
  trial: Tried;
  features: Features;
  novelty: number;
  score: number;
}

/** The best comes first. `planned` is the sequel of the last step. */
export function rank(
  context: SequenceContext,
  trials: Tried[],
  sequels: Map<Trial, Sequel>,
  planned: Tried | undefined,
): Ranked[] {
  const { memory, plan, route, streak } = context;
  const { rng, outcomes } = memory;
  const enabler = enablerAmong(context, trials);
  const leaders = [enabler, ...(rng.chance(STAYS_ON_THE_WAY_CHANCE) ? route.leaders(trials) : [])];
  const stuttered = rng.chance(plan.stutter) ? context.lastGrowth : undefined;
  const changeBonus = rng.chance(IDLE_TURN_CHANCE) ? -BONUS.change / 2 : BONUS.change;
  const ranked = trials.map((trial): Ranked => {
    const { operation, result } = trial;
    const features = context.featuresOf(trial);
    if (route.next && route.isDetour(trial))
      features.add(SORTS.detour, 1, route.next.outcome, hashOf(operation.name));
    const novelty = memory.novelty.of(features);
    const progress =
      result.effect.kind === 0 ? 0 : changeBonus + BONUS.rareChange * outcomes.rarityOf(result.outcome);
    const appeal = (novelty + progress) * (1 + SHARE_OF_NOISE * (2 * rng.fraction() - 1)) + rng.fraction();
    const [isLeader, isStutter] = [leaders.includes(trial), result.outcome === stuttered];
    const bonus =
      (isLeader ? BONUS.onTheWay : 0) +
      (isStutter ? BONUS.stutter : 0) +
      bonusForReading(trial, context) +
      (trial.step === planned?.step ? BONUS.planned : 0) +
      (sequels.get(trial)?.worth ?? 0) +
      (streak?.bonusFor(trial, trial === enabler, outcomes.writers.has(operation)) ?? 0);
    return {
      trial,
      features,
      novelty,
      score: appeal * (isLeader ? 1 : likingFor(trial, context, isStutter)) + bonus,
    };
  });
  return ranked.sort((a, b) => b.score - a.score);
}

/** Where observers do not show the state, a write is wasted unless a read follows it. */
function bonusForReading(trial: Tried, context: SequenceContext): number {
  const unread = Math.min(READING.mostChanges, context.unreadBy(trial.operation));
  if (unread === 0 || trial.result.effect.kind !== 0) return 0;
  const isTelling = !trial.operation.args || context.subjectsOf(trial).length > 0;
  return (
    unread *
    (context.memory.isBlind ? READING.blind : READING.observed) *
    (isTelling ? 1 : READING.shareOfAMiss)
  );
}

function likingFor(
  { operation, result }: Tried,
  { memory, plan, world }: SequenceContext,
  isStutter: boolean,
): number {
  // Each id is observed after every later step.
  const isCrowding = result.branch.made.some(
    (id) => world.ids.live(kindOfId(id) ?? "").length >= plan.entityCap,
  );
  const sent = memory.coverage.timesSent(operation.name);
  // One with many arguments has the most features, and would take the whole run.
  const fairShare = 1 + stepsIn(memory.coverage.tally) / memory.definition.operations.length;
  const liking = sent === 0 ? 2 : Math.sqrt(plan.weights.get(operation) ?? 1) * (2 / (1 + sent / fairShare));
  return liking * (isCrowding && !isStutter ? CROWDING_SHARE : 1);
}
