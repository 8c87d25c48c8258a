// Picks steps to overlap. A race needs two steps that get in each other's way, and the model can tell which do.

import { idsIn, kindOfId, replaceIds } from "../../../core/values/model-ids.js";
import { type Draw, type PlannedStep, withDraws, withValue } from "../../draws.js";
import { allowedPart } from "../../overlap/allowed.js";
import { SORTS } from "../features/model.js";
import { Features, mix } from "../features/novelty.js";
import { hasResult, type Tried } from "../model-runner.js";
import type { SequenceContext } from "../sequence-context.js";

const LEADERS = 4;
/** The same step once more, the same with two ids swapped, or another on its entities. */
export const PARTNERS = ["copy", "mirror", "other", "other", "other", "other"] as const;
const PAIR_CHANCE = 0.6;
/** Up to this size, a group may hold more steps than there are clients, so that some start in mid-flight. */
const SMALL_GROUP = 6;
const LAGS = [0, 0, 0, 0, 0, 0, 1, 1, 2, 3];

interface GroupLimits {
  group: number;
  clients: number;
  /** The steps that are left of the budget. */
  room: number;
  /** Whether steps may be held back a little. */
  lags: boolean;
}

interface FormedGroup {
  members: { trial: Tried; step: PlannedStep }[];
  features: Features;
}

interface RankedPair {
  trials: Tried[];
  features: Features;
  score: number;
}

/** No members if no two steps may overlap here. `ranked` holds the candidates for a lone step, the best first. */
export function formGroup(
  context: SequenceContext,
  ranked: Tried[],
  { group, clients, room, lags }: GroupLimits,
): FormedGroup {
  const { rng, definition } = context.memory;
  const largest = Math.min(room, Math.max(clients, Math.min(2 * clients, SMALL_GROUP)));
  const size = rng.chance(PAIR_CHANCE) ? 2 : rng.between(2, largest);
  for (const { trials, features } of rankedPairs(context, ranked).slice(0, LEADERS)) {
    for (let attempt = 0; trials.length < size && attempt < 2 * size; attempt++) {
      const alone = partnerOf(context, rng.pick(trials), rng.chance(0.3) ? "copy" : "other");
      const after = alone && follow(context, trials, alone);
      if (after) trials.push(after);
    }
    const steps = trials.map(({ step, result }, index): PlannedStep => {
      const lag = index === 0 || !lags ? 0 : rng.pick(LAGS);
      return {
        ...step,
        makes: result.branch.made,
        overlap: { group, client: (index % clients) + 1, ...(lag > 0 && { lag }) },
      };
    });
    const members = allowedPart(definition, steps, context.worlds).map((step, index) => ({
      step,
      trial: trials[index] as Tried,
    }));
    if (members.length > 1) return { members, features };
  }
  return { members: [], features: new Features() };
}

function rankedPairs(context: SequenceContext, ranked: Tried[]): RankedPair[] {
  const { rng } = context.memory;
  const possible = ranked.filter(({ operation }) => !operation.isRestart);
  const changing = possible.filter(({ result }) => result.effect.kind !== 0);
  const bestByOutcome = new Map(
    (changing.length > 0 ? changing : possible).toReversed().map((trial) => [trial.result.outcome, trial]),
  );
  const shuffled = [...bestByOutcome.values()]
    .map((trial) => ({ trial, place: rng.fraction() }))
    .sort((a, b) => a.place - b.place);
  const pairs = shuffled
    .slice(0, LEADERS)
    .flatMap(({ trial }) => PARTNERS.flatMap((sort) => pairOf(context, trial, sort) ?? []));
  return pairs.sort((a, b) => b.score - a.score);
}

function pairOf(
  context: SequenceContext,
  leader: Tried,
  sort: (typeof PARTNERS)[number],
): RankedPair | undefined {
  const { novelty, rng } = context.memory;
  const alone = partnerOf(context, leader, sort);
  const after = alone && follow(context, [leader], alone);
  if (!after) return undefined;
  const subjects = context
    .subjectsOf(leader)
    .filter((subject) => !leader.result.branch.made.includes(subject as string));
  const shares = context.subjectsOf(alone).some((subject) => subjects.includes(subject));
  const conflicts = alone.result.outcome !== after.result.outcome;
  const pair = mix(mix(leader.result.outcome, alone.result.outcome), PARTNERS.indexOf(sort));
  const features = new Features();
  features.add(SORTS.overlap, 1, pair, Number(shares));
  features.add(conflicts ? SORTS.conflict : SORTS.orderOfPair, 1, pair, after.result.outcome);
  features.add(SORTS.stateAtOverlap, 1, pair, context.summary.entities.get(subjects[0]));
  const friction = Number(conflicts) + Number(shares) / 2 + Number(alone.result.effect.kind !== 0) / 2;
  return {
    trials: [leader, after],
    features,
    score: novelty.of(features) + friction + 1.5 * rng.fraction(),
  };
}

/** As it goes when it comes first. */
export function partnerOf(
  context: SequenceContext,
  trial: Tried,
  sort: (typeof PARTNERS)[number],
): Tried | undefined {
  const { rng, operations, modelRunner } = context.memory;
  const same = sort === "copy" ? trial.step : sort === "mirror" ? mirrored(trial.step) : undefined;
  const operation = same || rng.chance(0.3) ? trial.operation : rng.pick(operations);
  const step =
    same ??
    context.drafts.draft(operation, context.world, { favoured: context.subjectsOf(trial), focus: 0.9 });
  const tried = step && !operation.isRestart ? modelRunner.try(operation, step, context.world) : undefined;
  return hasResult(tried) ? tried : undefined;
}

/** From b to a in place of from a to b, as makes deadlocks and cycles. */
function mirrored(step: PlannedStep): PlannedStep | undefined {
  const [a, ...others] = idsIn(step.args);
  const b = others.find((id) => id !== a && kindOfId(id) === kindOfId(a));
  if (!a || !b || !step.draws) return undefined;
  const swap = (id: string): string => (id === a ? b : id === b ? a : id);
  const draws = step.draws.map((draw) =>
    idsIn(draw.value).length > 0 ? withValue(draw, replaceIds(draw.value, swap)) : draw,
  );
  return draws.includes(undefined) ? undefined : withDraws(step, draws as Draw[]);
}

/** As it goes when it comes after the members so far. */
export function follow(
  context: SequenceContext,
  members: Tried[],
  { operation, step }: Tried,
): Tried | undefined {
  if (context.tokens.areRepeatedBy([...members.map((member) => member.step), step])) return undefined;
  const trial = context.memory.modelRunner.try(
    operation,
    step,
    (members.at(-1) as Tried).result.branch.world,
  );
  return hasResult(trial) ? trial : undefined;
}
