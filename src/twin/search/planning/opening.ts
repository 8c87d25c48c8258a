// Plans the first steps of a sequence as a whole. A total that sits on a limit, or overflows, is settled by
// steps long before the one that shows it, and choosing one step at a time cannot see that.

import type { World } from "../../../core/step/world.js";
import type { PlannedStep } from "../../draws.js";
import { addOwnFeatures } from "../features/model.js";
import { Features } from "../features/novelty.js";
import type { SearchMemory } from "../memory.js";
import { hasResult, type Trial, type Tried } from "../model-runner.js";
import type { Tactics } from "../values/aim.js";
import { Drafts } from "../values/drafts.js";
import type { KnownOutcome } from "./outcomes.js";

const ATTEMPTS_PER_DRAFT = 0.5;
const MIN_NOVELTY = 2.5;
const DRAFTS_PER_OUTCOME = 4;
const MAX_LENGTH = 8;
/** Small numbers divide a limit evenly, and large ones overflow. */
const TACTICS: Tactics[] = [
  { small: 1 },
  { small: 1 },
  { small: 3, known: 1 },
  { chance: 1, small: 1, edge: 4 },
];
const NO_PATH = { branches: [], counts: [], comparisons: [] };

/** No steps if none of the attempts ends in something new. */
export function planOpening(memory: SearchMemory, start: World, effort: number): PlannedStep[] {
  const { outcomes, boundaries, rng, novelty } = memory;
  let best = { steps: [] as PlannedStep[], worth: MIN_NOVELTY };
  const offer = (trials: Trial[]): void => {
    const last = trials.at(-1);
    const worth = hasResult(last)
      ? novelty.of(addOwnFeatures(new Features(), last, memory.coverage.vocabulary))
      : 0;
    if (worth > best.worth) best = { steps: trials.map(({ step }) => step), worth };
  };
  for (let attempt = 0; attempt < effort * ATTEMPTS_PER_DRAFT; attempt++) {
    const way = outcomes.pickWay(rng, rng.chance(0.7) ? rng.pick(boundaries.open) : undefined);
    const trials = way.length <= MAX_LENGTH ? walk(way, memory, start) : [];
    const last = trials.at(-1);
    if (!last || trials.length < way.length) continue;
    offer(trials);
    for (const [index, { step }] of trials.slice(0, -1).entries()) {
      boundaries.approach(step, last, (turned) => {
        const again = rerun(trials, index, turned, memory, start);
        if (again.length < trials.length) return { ...last, path: NO_PATH, result: undefined };
        offer(again);
        return again.at(-1) as Trial;
      });
    }
  }
  return best.steps;
}

/** As far as drafts can be found that have the outcomes of the way. */
function walk(way: KnownOutcome[], { rng, coverage, modelRunner }: SearchMemory, start: World): Tried[] {
  const drafts = new Drafts(rng, coverage, rng.pick(TACTICS));
  const trials: Tried[] = [];
  for (const { operation, outcome } of way) {
    const world = trials.at(-1)?.result.branch.world ?? start;
    const { length } = trials;
    for (let draft = 0; draft < DRAFTS_PER_OUTCOME && trials.length === length; draft++) {
      const step = drafts.draft(operation, world, {
        favoured: trials.at(-1)?.result.branch.made ?? [],
        focus: 0.8,
      });
      const trial = step && modelRunner.try(operation, step, world);
      if (hasResult(trial) && trial.result.outcome === outcome) trials.push(trial);
    }
    if (trials.length === length) break;
    drafts.noteSent((trials.at(-1) as Tried).step);
  }
  return trials;
}

/** With the step at `index` replaced. It ends early where a step before the last one goes another way. */
function rerun(
  trials: Tried[],
  index: number,
  turned: PlannedStep,
  { modelRunner }: SearchMemory,
  start: World,
): Trial[] {
  const again: Trial[] = trials.slice(0, index);
  for (const [position, { operation, step, result }] of [...trials.entries()].slice(index)) {
    const world = again.at(-1)?.result?.branch.world ?? start;
    const trial = modelRunner.try(operation, position === index ? turned : step, world);
    if (position < trials.length - 1 && trial.result?.outcome !== result.outcome) break;
    again.push(trial);
  }
  return again;
}
