// Gathers the steps that might come next, each tried on the model.

import type { Operation } from "../definition.js";
import type { Course } from "./course.js";
import { addOwnFeatures } from "./features.js";
import { Features } from "./novelty.js";
import { hasResult, type Trial, type Tried } from "./trial.js";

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
export function gatherTrials(course: Course, planned: Tried | undefined): Trial[] {
  const { explorer, character, pursuit, streak, world } = course;
  const { definition, coverage, dice, laboratory, boundaries } = explorer;
  const { operations } = definition;
  const trials = planned ? [laboratory.try(planned.operation, planned.step, world)] : [];
  const isUnsent = ({ name }: Operation): boolean => coverage.timesSent(name) === 0;
  const add = (operation: Operation): void => {
    if (operation.isRestart && course.restarts >= character.restarts && !isUnsent(operation)) return;
    if (!operation.args && trials.some((trial) => trial.operation === operation)) return;
    const step = course.draft(operation);
    if (step) trials.push(laboratory.try(operation, step, world));
  };
  const drafts = explorer.draftsPerStep();
  const wanted = streak?.isRunning && !pursuit.next ? [streak.goal.operation] : pursuit.operations;
  const weights = [...character.weights.values()];
  const reads = explorer.isBlind ? operations.filter((operation) => course.unreadBy(operation) > 0) : [];
  for (const operation of [...operations.filter(isUnsent), ...wanted, ...reads]) add(operation);
  for (let count = 0; count < drafts; count++) {
    const isWanted = count % 2 === 0 && wanted.length > 0;
    add(
      (isWanted
        ? dice.chance(0.6)
          ? wanted[0]
          : dice.pick(wanted)
        : operations[dice.weighted(weights)]) as Operation,
    );
  }
  const isStalled = streak?.isRunning
    ? !trials.some(({ result }) => result?.outcome === streak.goal.outcome)
    : streak?.isOnShow;
  const isBroad = drafts > operations.length && !streak?.isRunning && !character.isNarrow;
  if (isBroad || isStalled || !trials.some(({ result }) => result?.effect.kind))
    for (const operation of operations) add(operation);
  const isUsable = (trial: Trial): boolean =>
    (hasResult(trial) || trial.throws === true) && course.maySend(trial);
  if (!trials.some(isUsable)) {
    trials.length = 0;
    for (let count = 0; count < MAX_DRAFTS && !trials.slice(-1).some(isUsable); count++)
      add(dice.pick(operations));
  }
  for (let count = dice.fraction(); count < drafts * EFFORT.boundaries && trials.length > 0; count++) {
    const start = dice.pick(trials);
    trials.push(
      ...boundaries.approach(start.step, start, (step) => laboratory.try(start.operation, step, world)),
    );
  }
  for (const { result } of trials) for (const id of result?.branch.hits ?? []) coverage.noteCriterion(id);
  return trials.filter(
    ({ step, result }) => !result?.effect.isRunaway && !course.tokens.areRepeatedBy([step]),
  );
}

/** On a way, looks one step further: only some carts can be checked out. */
export function sequelsOf(course: Course, trials: Tried[]): Map<Trial, Sequel> {
  const { dice, novelty, coverage } = course.explorer;
  const sequels = new Map<Trial, Sequel>();
  const leaders = course.pursuit.leaders(trials);
  for (
    let count = dice.fraction();
    count < course.explorer.draftsPerStep() * EFFORT.sequels && leaders.length > 0;
    count++
  ) {
    const first = dice.pick(leaders);
    const next = course.pursuit.after(first);
    const trial = next && course.tryAfter(next.operation, first);
    if (!hasResult(trial)) continue;
    const forNovelty =
      SEQUEL_WORTH.ofNovelty * novelty.of(addOwnFeatures(new Features(), trial, coverage.vocabulary));
    const worth = forNovelty + (trial.result.outcome === next?.outcome ? SEQUEL_WORTH.onTheWay : 0);
    if (worth > (sequels.get(first)?.worth ?? 0)) sequels.set(first, { trial, worth });
  }
  return sequels;
}

/** Where the goal of a way or a streak cannot come now, a step after which it can: a top-up before a spend. */
export function enablerAmong(course: Course, trials: Tried[]): Tried | undefined {
  const { pursuit, streak } = course;
  const goal = pursuit.next ?? (streak?.isRunning ? streak.goal : undefined);
  if (
    !goal ||
    pursuit.leaders(trials).length > 0 ||
    trials.some(({ result }) => result.outcome === goal.outcome)
  )
    return undefined;
  const changing = trials.filter(({ result }) => result.effect.kind !== 0);
  const enables = (earlier: Tried): boolean =>
    course.tryAfter(goal.operation, earlier)?.result?.outcome === goal.outcome;
  // Steps that make no entity go first, so that the sequence stays on those that there are.
  return [...new Map(changing.map((trial) => [trial.result.outcome, trial])).values()]
    .sort((a, b) => a.result.branch.made.length - b.result.branch.made.length)
    .slice(0, ENABLERS.kinds)
    .find((earlier) => Array.from({ length: ENABLERS.tries }).some(() => enables(earlier)));
}
