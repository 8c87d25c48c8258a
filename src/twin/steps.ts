// Steps as plain data. The gate's own process reads them, so this loads nothing of the engine.

import type { Step } from "../core/results/twin.js";

/** The steps in the units that they are sent in: one alone, or a group that overlaps. */
export function unitsOf<Each extends Step>(steps: Each[]): Each[][] {
  const units: Each[][] = [];
  for (const step of steps) {
    const last = units.at(-1);
    if (last && step.overlap && step.overlap.group === last[0]?.overlap?.group) last.push(step);
    else units.push([step]);
  }
  return units;
}

export function overlaps(steps: Step[]): boolean {
  return steps.some(({ overlap }) => overlap);
}

/** Whether the order of some steps is left to chance. */
export function overlapsFreely(steps: Step[]): boolean {
  return unitsOf(steps).some((unit) => unit.length > 1 && !unit.some(({ overlap }) => overlap?.hold));
}

export function plainStep({ operation, args, overlap, failure, instance, time }: Step): Step {
  return {
    operation,
    args,
    ...(overlap && { overlap }),
    ...(failure && { failure }),
    ...(instance && { instance }),
    ...(time && { time }),
  };
}
