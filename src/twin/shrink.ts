// Shrinks a failing sequence: tries simpler variants, and keeps each that still fails in the same way.

import { isLackmusError } from "../support/errors.js";
import { drawingIn, NO_CANDIDATE } from "./arbitraries.js";
import {
  type Steps,
  slicedByEntity,
  withDrawReplaced,
  withEntitiesMerged,
  without,
  withSmallerNumbers,
  withStepFolded,
} from "./candidates.js";
import type { Definition } from "./definition.js";
import type { Draw } from "./draws.js";
import { recognises, type Sample, shrinks } from "./fast-check.js";
import { identityOf, rehearse } from "./replay.js";
import type { Trace } from "./sequence.js";

const MAX_RERUNS = 3000;
const MAX_TIME_MS = 60_000;
const MAX_SHRINKS_PER_VALUE = 200;

export interface Shrunk {
  trace: Trace;
  reruns: number;
  /** False if a limit ended the search, so that a shorter sequence may exist. */
  finished: boolean;
}

export async function shrink(
  definition: Definition,
  failing: Trace,
  rerun: (steps: Steps) => Promise<Trace>,
): Promise<Shrunk> {
  const shrinker = new Shrinker(definition, failing, rerun);
  for (let last: Trace | undefined; last !== shrinker.best; ) {
    last = shrinker.best;
    await shrinker.repeat(slicedByEntity);
    await shrinker.dropSteps();
    await shrinker.repeat(withEntitiesMerged);
    await shrinker.repeat(withSmallerNumbers);
    await shrinker.repeat(withStepFolded);
    await shrinker.shrinkValues();
  }
  return { trace: shrinker.best, reruns: shrinker.reruns, finished: !shrinker.isSpent() };
}

class Shrinker {
  best: Trace;
  reruns = 0;
  readonly #definition: Definition;
  readonly #rerun: (steps: Steps) => Promise<Trace>;
  readonly #tried = new Set<string>();
  readonly #deadline = performance.now() + MAX_TIME_MS;

  constructor(definition: Definition, failing: Trace, rerun: (steps: Steps) => Promise<Trace>) {
    this.#definition = definition;
    this.best = failing;
    this.#rerun = rerun;
    this.#tried.add(identityOf(failing.steps));
  }

  isSpent(): boolean {
    return this.reruns >= MAX_RERUNS || performance.now() > this.#deadline;
  }

  async repeat(variants: (steps: Steps) => Iterable<Steps>): Promise<void> {
    while (await this.#keepFirst(variants(this.best.steps)));
  }

  async dropSteps(): Promise<void> {
    for (let size = Math.ceil(this.best.steps.length / 2); size > 0; size = Math.floor(size / 2)) {
      // The last step is where it fails, so dropping starts just before it.
      for (
        let end = this.best.steps.length - 1;
        end > 0;
        end = Math.min(end - size, this.best.steps.length - 1)
      ) {
        const start = Math.max(0, end - size);
        await this.#keepFirst([without(this.best.steps, start, end - start)]);
      }
    }
  }

  async shrinkValues(): Promise<void> {
    for (let step = 0; step < this.best.steps.length; step++) {
      for (let field = 0; field < (this.best.steps[step]?.draws?.length ?? 0); field++) {
        for (let isFirst = true; await this.#shrinkValue(step, field, isFirst); isFirst = false);
      }
    }
  }

  async #shrinkValue(step: number, field: number, isFirst: boolean): Promise<boolean> {
    const { steps } = this.best;
    const draw = steps[step]?.draws?.[field];
    if (!draw) return false;
    // A context remembers what did not fail before, which the other steps may have changed since.
    const from = isFirst && recognises(draw.arbitrary, draw.value) ? { value: draw.value } : draw;
    for (const smaller of smallerValues(draw, from)) {
      if (await this.#keepFirst(withDrawReplaced(steps, draw, { ...draw, ...smaller }))) return true;
    }
    return false;
  }

  async #keepFirst(variants: Iterable<Steps>): Promise<boolean> {
    for (const variant of variants) {
      if (this.isSpent()) return false;
      const steps = this.#ifWorthRunning(variant);
      if (!steps) continue;
      this.reruns++;
      const trace = await this.#rerun(steps);
      if (trace.failure?.kind !== this.best.failure?.kind || trace.steps.length === 0) continue;
      this.#tried.add(identityOf(trace.steps));
      this.best = trace;
      return true;
    }
    return false;
  }

  #ifWorthRunning(variant: Steps): Steps | undefined {
    try {
      const steps = rehearse(this.#definition, variant);
      const identity = identityOf(steps);
      if (steps.length === 0 || this.#tried.has(identity)) return undefined;
      this.#tried.add(identity);
      return steps;
    } catch (error) {
      // The model cannot follow this variant, so it is no counterexample.
      if (isLackmusError(error)) return undefined;
      throw error;
    }
  }
}

/** Shrinking `.chain` or `fc.oneof` draws anew; with no ids on offer, such a value simply has no more shrinks. */
function smallerValues({ arbitrary }: Draw, from: Sample): Sample[] {
  const values: Sample[] = [];
  try {
    drawingIn({ liveIds: () => [], earlierDraws: () => [] }, () => {
      for (const value of shrinks(arbitrary, from))
        if (values.push(value) === MAX_SHRINKS_PER_VALUE) throw NO_CANDIDATE;
    });
  } catch {
    // A user's `.map` threw on a smaller value. The failure that was found still stands.
  }
  return values;
}
