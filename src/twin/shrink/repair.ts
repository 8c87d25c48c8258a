// Keeps a simpler sequence on the course of the failing one. Take a top-up away, and a spend of the whole
// balance is refused; on the model alone, this finds the amount that is the whole balance again.

import type { Definition } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { Dice } from "../fast-check.js";
import { initialWorld, operationNamed, type World } from "../model.js";
import { solve } from "../search/solve.js";
import { distanceOf, Laboratory, sideOf, type Trial } from "../search/trial.js";
import type { Comparison } from "../source/probes.js";
import type { Vocabulary } from "../source/vocabulary.js";

const MAX_ATTEMPTS = 4;

/** How a step went in the failing sequence. */
interface Course {
  outcome: number | undefined;
  comparisons: Comparison[];
  changesModel: boolean;
}

export interface Charted extends PlannedStep {
  course?: Course;
}

export class Repairer {
  readonly #definition: Definition;
  readonly #dice = new Dice(0);
  readonly #laboratory: Laboratory;

  constructor(definition: Definition, vocabulary: Vocabulary) {
    this.#definition = definition;
    this.#laboratory = new Laboratory(definition, vocabulary, this.#dice);
  }

  chart(steps: PlannedStep[]): Charted[] {
    return this.#walk(steps, (trial) => trial).map(({ step, result, path }) => ({
      ...step,
      course: {
        outcome: result?.outcome,
        comparisons: path.comparisons,
        changesModel: result?.branch === undefined || result.effect.kind !== 0,
      },
    }));
  }

  /** The steps with their numbers mended, as far as they can be. */
  repair(steps: Charted[]): Charted[] {
    return this.#walk(steps, (trial, attempt, isLast) => this.#mend(trial, attempt, isLast)).map(
      ({ step }) => step,
    );
  }

  endsAlike(steps: Charted[]): boolean {
    return this.#walk(steps, (trial) => trial)
      .slice(-1)
      .every(isOnCourse);
  }

  #walk(
    steps: Charted[],
    adjust: (trial: Trial, attempt: (step: PlannedStep) => Trial, isLast: boolean) => Trial,
  ): Trial[] {
    const reserved = new Set(steps.flatMap(({ makes }) => makes));
    let world: World = initialWorld(this.#definition);
    return steps.map((step, index) => {
      const operation = operationNamed(this.#definition, step.operation);
      const attempt = (variant: PlannedStep): Trial =>
        this.#laboratory.try(operation, variant, world, reserved);
      const trial = adjust(attempt(step), attempt, index === steps.length - 1);
      world = trial.result?.branch.world ?? world;
      return trial;
    });
  }

  /** The last step keeps to its boundaries too, since the fault may well lie on one. */
  #mend(start: Trial, attempt: (step: PlannedStep) => Trial, isLast: boolean): Trial {
    let [trial, best] = [start, start];
    for (let attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
      const astray = firstAstray(trial, isLast);
      if (isOnCourse(trial) && (!isLast || !astray)) return trial;
      if (!astray) break;
      const { comparison, side } = astray;
      // The nearest value on the old side may be the boundary itself, as with <=.
      const wanted = Math.abs(side) < 2 ? side : attempts % 2 === 0 ? 0 : Math.sign(side);
      const solved = solve(trial, comparison, wanted, this.#dice, attempt).at(-1);
      if (solved && (isOnCourse(solved) || !isOnCourse(trial))) trial = solved;
      if (isOnCourse(trial) && !isOnCourse(best)) best = trial;
    }
    return isOnCourse(trial) && !firstAstray(trial, isLast) ? trial : best;
  }
}

function isOnCourse({ step, result }: Trial): boolean {
  const { course }: Charted = step;
  return !course || result?.outcome === course.outcome;
}

/** The first comparison that has left its side: any boundary that it was on, if `isExact`. */
function firstAstray(trial: Trial, isExact: boolean): { comparison: Comparison; side: number } | undefined {
  const olds = [...((trial.step as Charted).course?.comparisons ?? [])];
  for (const comparison of trial.path.comparisons) {
    const index = olds.findIndex(({ site }) => site === comparison.site);
    const [old] = index < 0 ? [] : olds.splice(index, 1);
    if (!old || distanceOf(comparison) === undefined) continue;
    const [side, now] = [sideOf(old), sideOf(comparison)];
    const isAstray =
      isExact && Math.abs(side) < 2 ? now !== side : Math.sign(now) !== Math.sign(side) && !isOnCourse(trial);
    if (isAstray) return { comparison, side };
  }
  return undefined;
}
