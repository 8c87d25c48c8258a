// Gathers the steps that might come next, each tried on the model.

import type { Operation } from "../../definition.js";
import { addOwnFeatures } from "../features/model.js";
import { Features } from "../features/novelty.js";
import { hasResult, type Trial, type Tried } from "../model-runner.js";
import type { SequenceContext } from "../sequence-context.js";

/** Where no draft applies, as under a narrow `when`. */
const MAX_DRAFTS = 200;
/** For each draft: attempts to reach a boundary, and looks one step further. */
const EFFORT = { boundaries: 0.2, sequels: 0.3 };
const SEQUEL_WORTH = { ofNovelty: 0.5, onTheWay: 5 };
const ENABLERS = { kinds: 5, tries: 2 };

/** A step that is worth sending next, if the one before it is sent. */
export interface Sequel {
  trial: Tried;
  worth: number;
}

/** `planned` is the sequel of the last step. */
export function gatherTrials(context: SequenceContext, planned: Tried | undefined): Trial[] {
  const { memory, plan, route, streak, world } = context;
  const { operations, coverage, rng, modelRunner, boundaries } = memory;
  const trials = planned ? [modelRunner.try(planned.operation, planned.step, world)] : [];
  const isUnsent = ({ name }: Operation): boolean => coverage.timesSent(name) === 0;
  const add = (operation: Operation): void => {
    if (operation.isSetUp) return;
    if (!operation.args && trials.some((trial) => trial.operation === operation)) return;
    const step = context.draft(operation);
    if (step) trials.push(modelRunner.try(operation, step, world));
  };
  const drafts = context.effort;
  const wanted = streak?.isRunning && !route.next ? [streak.goal.operation] : route.operations;
  const weights = [...plan.weights.values()];
  const reads = memory.isBlind ? operations.filter((operation) => context.unreadBy(operation) > 0) : [];
  for (const operation of [...operations.filter(isUnsent), ...wanted, ...reads]) add(operation);
  for (let count = 0; count < drafts; count++) {
    const isWanted = count % 2 === 0 && wanted.length > 0;
    add(
      (isWanted
        ? rng.chance(0.6)
          ? wanted[0]
          : rng.pick(wanted)
        : operations[rng.weighted(weights)]) as Operation,
    );
  }
  const isStalled = streak?.isRunning
    ? !trials.some(({ result }) => result?.outcome === streak.goal.outcome)
    : streak?.isOnShow;
  const isBroad = drafts > operations.length && !streak?.isRunning && !plan.isLight;
  if (isBroad || isStalled || !trials.some(({ result }) => result?.effect.kind))
    for (const operation of operations) add(operation);
  const isUsable = (trial: Trial): boolean =>
    (hasResult(trial) || trial.throws === true) && context.maySend(trial);
  if (!trials.some(isUsable)) {
    trials.length = 0;
    for (let count = 0; count < MAX_DRAFTS && !trials.slice(-1).some(isUsable); count++)
      add(rng.pick(operations));
  }
  for (
    let count = rng.fraction();
    count < drafts * EFFORT.boundaries && memory.uses("boundaries") && trials.length > 0;
    count++
  ) {
    const start = rng.pick(trials);
    trials.push(
      ...boundaries.approach(start.step, start, (step) => modelRunner.try(start.operation, step, world)),
    );
  }
  for (const { result } of trials) for (const id of result?.branch.hits ?? []) coverage.noteCriterion(id);
  return trials.filter(
    ({ step, result }) => !result?.effect.isRunaway && !context.tokens.areRepeatedBy([step]),
  );
}

/** On a way, looks one step further: only some carts can be checked out. */
export function sequelsOf(context: SequenceContext, trials: Tried[]): Map<Trial, Sequel> {
  const { rng, novelty, coverage } = context.memory;
  const sequels = new Map<Trial, Sequel>();
  const leaders = context.memory.uses("sequels") ? context.route.leaders(trials) : [];
  for (let count = rng.fraction(); count < context.effort * EFFORT.sequels && leaders.length > 0; count++) {
    const first = rng.pick(leaders);
    const next = context.route.after(first);
    const trial = next && context.tryAfter(next.operation, first);
    if (!hasResult(trial)) continue;
    const forNovelty =
      SEQUEL_WORTH.ofNovelty * novelty.of(addOwnFeatures(new Features(), trial, coverage.vocabulary));
    const worth = forNovelty + (trial.result.outcome === next?.outcome ? SEQUEL_WORTH.onTheWay : 0);
    if (worth > (sequels.get(first)?.worth ?? 0)) sequels.set(first, { trial, worth });
  }
  return sequels;
}

/** Where the goal of a way or a streak cannot come now, a step after which it can: a top-up before a spend. */
export function enablerAmong(context: SequenceContext, trials: Tried[]): Tried | undefined {
  const { route, streak } = context;
  const goal = route.next ?? (streak?.isRunning ? streak.goal : undefined);
  if (
    !goal ||
    route.leaders(trials).length > 0 ||
    trials.some(({ result }) => result.outcome === goal.outcome)
  )
    return undefined;
  const changing = trials.filter(({ result }) => result.effect.kind !== 0);
  const enables = (earlier: Tried): boolean =>
    context.tryAfter(goal.operation, earlier)?.result?.outcome === goal.outcome;
  // Steps that make no entity go first, so that the sequence stays on those that there are.
  return [...new Map(changing.map((trial) => [trial.result.outcome, trial])).values()]
    .sort((a, b) => a.result.branch.made.length - b.result.branch.made.length)
    .slice(0, ENABLERS.kinds)
    .find((earlier) => Array.from({ length: ENABLERS.tries }).some(() => enables(earlier)));
}
