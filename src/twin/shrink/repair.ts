// Makes a simpler sequence go as the failing one did. Take a top-up away, and a spend of the whole
// balance is refused; on the model alone, this finds the amount that is the whole balance again.

import type { World } from "../../core/step/world.js";
import { worldAt } from "../conditions/time/tell.js";
import type { Definition } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { initialWorld, operationNamed } from "../model.js";
import { Rng } from "../rng.js";
import { distanceOf, ModelRunner, sideOf, type Trial } from "../search/model-runner.js";
import { solve } from "../search/planning/solve.js";
import type { ProbedComparison } from "../source/probes.js";
import type { Vocabulary } from "../source/vocabulary.js";

const MAX_ATTEMPTS = 4;
/** How many steps back the cause is looked for, when a step's own numbers cannot mend it. */
const MAX_STEPS_BACK = 10;

/** How a step went in the failing sequence. */
interface Original {
  answer: number | undefined;
  comparisons: ProbedComparison[];
  changesModel: boolean;
}

export interface AnnotatedStep extends PlannedStep {
  original?: Original;
}

/** A step as it went on the model, and the state after it. */
interface Leg {
  trial: Trial;
  world: World;
}

export class Repairer {
  readonly #definition: Definition;
  readonly #rng = new Rng(0);
  readonly #modelRunner: ModelRunner;
  #reserved: ReadonlySet<string> = new Set();

  constructor(definition: Definition, vocabulary: Vocabulary) {
    this.#definition = definition;
    this.#modelRunner = new ModelRunner(definition, vocabulary, this.#rng);
  }

  annotate(steps: PlannedStep[]): AnnotatedStep[] {
    return this.#walk(steps).map(({ trial: { step, result, path } }) => ({
      ...step,
      original: {
        answer: result?.answer,
        comparisons: path.comparisons,
        changesModel: result?.effect.kind !== 0,
      },
    }));
  }

  endsAlike(steps: AnnotatedStep[]): boolean {
    return this.#walk(steps)
      .slice(-1)
      .every(({ trial }) => goesAsOriginal(trial));
  }

  /** The steps with their numbers mended, as far as they can be. The last keeps to its boundaries too. */
  repair(steps: AnnotatedStep[]): AnnotatedStep[] {
    this.#reserved = new Set(steps.flatMap(({ makes }) => makes));
    let legs: Leg[] = [];
    for (const [index, step] of steps.entries()) {
      const isLast = index === steps.length - 1;
      legs = this.#extended(legs, [step]);
      for (let back = 0; back <= Math.min(index, MAX_STEPS_BACK) && !isMended(legs, isLast); back++) {
        // Only a step that goes wrong altogether is worth changing another one for.
        if (back > 0 && isMended(legs, false)) break;
        legs = this.#mended(legs, index - back, isLast);
      }
    }
    return legs.map(({ trial }) => trial.step);
  }

  /** Turns the numbers of step `turned` so that the last step goes as it did. */
  #mended(start: Leg[], turned: number, isExact: boolean): Leg[] {
    let [legs, best] = [start, start];
    for (let attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
      const { trial } = legs.at(-1) as Leg;
      const astray = firstAstray(trial, isExact);
      if (!astray || !start[turned]?.trial.step.draws?.length) break;
      const { comparison, side } = astray;
      // The nearest value on the old side may be the boundary itself, as with <=.
      const wanted = Math.abs(side) < 2 ? side : attempts % 2 === 0 ? 0 : Math.sign(side);
      const [before, after] = [legs.slice(0, turned), legs.slice(turned + 1).map((leg) => leg.trial.step)];
      solve({ ...trial, step: (legs[turned] as Leg).trial.step }, comparison, wanted, this.#rng, (step) => {
        const again = this.#extended(before, [step, ...after]);
        const keepsTheRest = again
          .slice(turned, -1)
          .every(
            (leg, offset) =>
              goesAsOriginal(leg.trial) || !goesAsOriginal((start[turned + offset] as Leg).trial),
          );
        if (keepsTheRest && (isMended(again, false) || !isMended(legs, false))) legs = again;
        return (again.at(-1) as Leg).trial;
      });
      if (isMended(legs, isExact)) return legs;
      if (isMended(legs, false) && !isMended(best, false)) best = legs;
    }
    return best;
  }

  #walk(steps: PlannedStep[]): Leg[] {
    this.#reserved = new Set(steps.flatMap(({ makes }) => makes));
    return this.#extended([], steps);
  }

  #extended(start: Leg[], steps: PlannedStep[]): Leg[] {
    const legs = [...start];
    for (const step of steps) {
      const last = legs.at(-1);
      const isNewInstant = step.time !== last?.trial.step.time;
      const before = last?.world ?? initialWorld(this.#definition);
      const from = isNewInstant ? worldAt(this.#definition, before, step.time) : before;
      const trial = this.#modelRunner.try(
        operationNamed(this.#definition, step.operation),
        step,
        from,
        this.#reserved,
      );
      legs.push({ trial, world: trial.result?.branch.world ?? from });
    }
    return legs;
  }
}

function isMended(legs: Leg[], isExact: boolean): boolean {
  const { trial } = legs.at(-1) as Leg;
  return goesAsOriginal(trial) && !(isExact && firstAstray(trial, true));
}

function goesAsOriginal({ step, result }: Trial): boolean {
  const { original }: AnnotatedStep = step;
  return (
    !original || (result?.answer === original.answer && (result?.effect.kind !== 0) === original.changesModel)
  );
}

/** The first comparison that has left its side; or, if `isExact`, a boundary that it was on. */
function firstAstray(
  trial: Trial,
  isExact: boolean,
): { comparison: ProbedComparison; side: number } | undefined {
  const olds = [...((trial.step as AnnotatedStep).original?.comparisons ?? [])];
  for (const comparison of trial.path.comparisons) {
    const index = olds.findIndex(({ site }) => site === comparison.site);
    const [old] = index < 0 ? [] : olds.splice(index, 1);
    if (!old || distanceOf(comparison) === undefined) continue;
    const [side, now] = [sideOf(old), sideOf(comparison)];
    const isDivergedOrOrphaned = goesAsOriginal(trial)
      ? isExact && Math.abs(side) < 2 && now !== side
      : Math.sign(now) * Math.sign(side) < 0 || (now === 0) !== (side === 0);
    if (isDivergedOrOrphaned) return { comparison, side };
  }
  return undefined;
}
