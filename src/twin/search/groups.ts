// Picks steps to overlap. A race needs two steps that get in each other's way, and the model can tell which do.

import { idsIn, kindOfId, replaceIds } from "../../compare/ids.js";
import { type Draw, type PlannedStep, withDraws, withValue } from "../draws.js";
import type { World } from "../model.js";
import { allowedPart } from "../overlap/allowed.js";
import type { Drafts } from "./drafts.js";
import type { Explorer } from "./explorer.js";
import { Features, mix } from "./novelty.js";
import type { Survey } from "./survey.js";
import { hasResult, type Tried } from "./trial.js";

const LEADERS = 4;
const PARTNERS_PER_LEADER = 6;
/** Up to this size, a group may hold more steps than there are clients, so that some start in mid-flight. */
const SMALL_GROUP = 6;
const LAGS = [0, 0, 0, 0, 0, 0, 1, 1, 2, 3];
const [PAIR, CONFLICT, CONTEXT] = [40, 41, 42];

interface Setting {
  explorer: Explorer;
  drafts: Drafts;
  leaders: Tried[];
  subjectsOf(trial: Tried): unknown[];
  worlds: World[];
  survey: Survey;
  group: number;
  clients: number;
  room: number;
}

interface Pair {
  trials: [Tried, Tried];
  features: Features;
  score: number;
}

/** No members if no two steps may overlap here. */
export function formGroup(setting: Setting): {
  members: { trial: Tried; step: PlannedStep }[];
  features: Features;
} {
  const { explorer, worlds, group, clients, room } = setting;
  const { dice, definition } = explorer;
  const largest = Math.min(room, Math.max(clients, Math.min(2 * clients, SMALL_GROUP)));
  const size = dice.chance(0.6) ? 2 : dice.between(2, largest);
  for (const { trials: pair, features } of rankedPairs(setting).slice(0, LEADERS)) {
    const trials: Tried[] = [...pair];
    for (let attempt = 0; trials.length < size && attempt < 2 * size; attempt++) {
      const alone = partnerOf(dice.pick(trials), setting, dice.chance(0.3) ? "copy" : "other");
      const after = alone && tryAfter(alone, trials.at(-1) as Tried, explorer);
      if (after) trials.push(after);
    }
    const steps = trials.map(({ step, result }, index): PlannedStep => {
      const lag = index === 0 ? 0 : dice.pick(LAGS);
      return {
        ...step,
        makes: result.branch.made,
        overlap: { group, client: (index % clients) + 1, ...(lag > 0 && { lag }) },
      };
    });
    const allowed = allowedPart(definition, steps, worlds);
    if (allowed.length > 1)
      return { members: allowed.map((step, index) => ({ step, trial: trials[index] as Tried })), features };
  }
  return { members: [], features: new Features() };
}

function rankedPairs(setting: Setting): Pair[] {
  const { explorer, subjectsOf, survey } = setting;
  const possible = setting.leaders.filter(({ operation }) => !operation.isRestart);
  const changing = possible.filter(({ result }) => result.effect.kind !== 0);
  const byOutcome = new Map(
    (changing.length > 0 ? changing : possible).toReversed().map((trial) => [trial.result.outcome, trial]),
  );
  const pairs: Pair[] = [];
  const leaders = [...byOutcome.values()]
    .map((trial) => [explorer.dice.fraction(), trial] as const)
    .sort(([a], [b]) => a - b);
  for (const [, leader] of leaders.slice(0, LEADERS)) {
    const subjects = subjectsOf(leader);
    for (let count = 0; count < PARTNERS_PER_LEADER; count++) {
      const alone = partnerOf(leader, setting, count === 0 ? "copy" : count === 1 ? "mirror" : "other");
      const after = alone && tryAfter(alone, leader, explorer);
      if (!after) continue;
      const shares = subjectsOf(alone).some(
        (subject) => subjects.includes(subject) && !leader.result.branch.made.includes(subject as string),
      );
      const conflicts = alone.result.outcome !== after.result.outcome;
      const pair = mix(leader.result.outcome, alone.result.outcome);
      const features = new Features();
      features.add(2, PAIR, pair, Number(shares) + 2 * Number(count === 0));
      features.add(conflicts ? 6 : 1, CONFLICT, pair, mix(after.result.outcome, Number(count === 0)));
      features.add(1, CONTEXT, pair, survey.entities.get(subjects[0]) ?? 0);
      const friction = Number(conflicts) + Number(shares) / 2 + Number(alone.result.effect.kind !== 0) / 2;
      const score = explorer.novelty.of(features) + friction + 1.5 * explorer.dice.fraction();
      pairs.push({ trials: [leader, after], features, score });
    }
  }
  return pairs.sort((a, b) => b.score - a.score);
}

/** The same step once more, the same with two ids swapped, or another on its entities; as it goes when it comes first. */
function partnerOf(
  trial: Tried,
  { explorer, drafts, subjectsOf, worlds }: Setting,
  sort: "copy" | "mirror" | "other",
): Tried | undefined {
  const { dice, definition, laboratory } = explorer;
  const world = worlds[0] as World;
  const same = sort === "copy" ? trial.step : sort === "mirror" ? mirrored(trial.step) : undefined;
  const operation = same || dice.chance(0.3) ? trial.operation : dice.pick(definition.operations);
  const step = same ?? drafts.draft(operation, world, subjectsOf(trial), 0.9);
  const tried = step && !operation.isRestart ? laboratory.try(operation, step, world) : undefined;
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

function tryAfter({ operation, step }: Tried, earlier: Tried, { laboratory }: Explorer): Tried | undefined {
  const trial = laboratory.try(operation, step, earlier.result.branch.world);
  return hasResult(trial) ? trial : undefined;
}
