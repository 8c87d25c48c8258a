// Shrinks a failing sequence: tries simpler variants, and keeps each that still fails in the same way.

import { isDeepStrictEqual } from "node:util";
import { isLackmusError } from "../../support/errors.js";
import { removeHalvingParts, removeParts, type TryWithout } from "../../support/minimize.js";
import { withoutWaits, withShorterWaits } from "../conditions/time/simpler-times.js";
import type { Definition } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { identityOf, rehearsal } from "../replay.js";
import { repeatedTokensIn } from "../search/values/tokens.js";
import type { Vocabulary } from "../source/vocabulary.js";
import type { Trace } from "../trace.js";
import { withStepsInBulk } from "./bulk.js";
import { numbersIn, type Steps } from "./edits.js";
import {
  sliced,
  withAHold,
  withAnEarlierLook,
  withEntitiesMerged,
  withFewerConditions,
  withLastNumberNudged,
  withLastStepRedirected,
  withNumberFolded,
  withNumbersSummed,
  withoutAnOperation,
  withoutAPair,
  withStepAbsorbed,
} from "./fewer-steps.js";
import { Repairer } from "./repair.js";
import { withAllSimplified, withDrawShrunk, withPlainRecords, withSmallerNumbers } from "./simpler-values.js";

const MAX_VARIANTS = 3000;

export interface Shrunk {
  trace: Trace;
  /** False if a limit ended the search, so that a shorter sequence may exist. */
  finished: boolean;
}

export interface Shrinking {
  definition: Definition;
  vocabulary: Vocabulary;
  timeMs: number;
  /** The system has round trips that can be held. */
  canHold?: boolean;
  rerun(steps: PlannedStep[]): Promise<Trace>;
}

/**
 * `mended` variants have their numbers repaired, and `alike` ones do not; both run only if, on the model, the
 * last step ends as it did. `any` runs whatever the model can follow.
 */
type Mode = "mended" | "alike" | "any";

export async function shrink(failing: Trace, shrinking: Shrinking): Promise<Shrunk> {
  const shrinker = new SequenceShrinker(failing, shrinking);
  // A service is slow, so the shortest variants come first.
  if (shrinking.canHold) await shrinker.repeat(sliced, "mended");
  await shrinker.repeat(withFewerConditions, "any");
  await shrinker.once(withoutWaits, "any");
  await shrinker.repeat(sliced, "mended");
  await shrinker.once(withAllSimplified, "mended");
  // Whatever fails in the few cheap passes need not be tried by the many costly ones, so each gain starts anew.
  while (
    (await shrinker.shorten()) ||
    (shrinking.canHold && (await shrinker.once(withAHold, "any"))) ||
    (await shrinker.once(withoutWaits, "any")) ||
    (await shrinker.repeat(withShorterWaits, "alike")) ||
    (await shrinker.once(withAllSimplified, "mended")) ||
    (await shrinker.repeat(withSmallerNumbers, "mended")) ||
    (await shrinker.once(withNumberFolded, "mended")) ||
    (await shrinker.once(withLastStepRedirected, "mended")) ||
    (await shrinker.once(withoutAPair, "mended")) ||
    (await shrinker.once(withAnEarlierLook, "any")) ||
    (await shrinker.dropAnyStep()) ||
    (await shrinker.shrinkValues()) ||
    (await shrinker.repeat(withLastNumberNudged, "any"))
  );
  await shrinker.dropNullPrototypes();
  return { trace: shrinker.best, finished: !shrinker.wasCutShort };
}

class SequenceShrinker {
  best: Trace;
  wasCutShort = false;
  readonly #shrinking: Shrinking;
  readonly #repairer: Repairer;
  readonly #deadline: number;
  readonly #tried = new Set<string>();
  #steps: Steps = [];

  constructor(failing: Trace, shrinking: Shrinking) {
    this.#shrinking = shrinking;
    this.#repairer = new Repairer(shrinking.definition, shrinking.vocabulary);
    this.#deadline = performance.now() + shrinking.timeMs;
    this.best = failing;
    this.#adopt(failing);
  }

  async shorten(): Promise<boolean> {
    const before = this.best;
    // A system that dies just after an answer is found dead by the next step.
    if (this.best.failure?.kind !== "divergence") await this.repeat((steps) => [steps.slice(0, -1)], "any");
    await this.repeat(withoutAnOperation, "mended");
    await this.repeat(withNumbersSummed, "mended");
    await removeHalvingParts(this.#droppable(), this.#tryWithout("mended"));
    await this.repeat((steps) => withStepsInBulk(this.#shrinking.definition, steps), "any");
    await this.repeat(withEntitiesMerged, "mended");
    await this.repeat(withStepAbsorbed, "any");
    await this.repeat(withFewerConditions, "any");
    return this.best !== before;
  }

  async repeat(variants: (steps: Steps) => Iterable<Steps>, mode: Mode): Promise<boolean> {
    const before = this.best;
    while (await this.once(variants, mode));
    return this.best !== before;
  }

  async dropAnyStep(): Promise<boolean> {
    const before = this.best;
    await removeParts(this.#droppable(), 1, this.#tryWithout("any"));
    return this.best !== before;
  }

  /** The last step is where it fails, so it stays; but of a group, any step may go. */
  #droppable(): Steps {
    return this.#steps.at(-1)?.overlap ? this.#steps : this.#steps.slice(0, -1);
  }

  #tryWithout(mode: Mode): TryWithout<Steps[number]> {
    return async (part) =>
      (await this.once((steps) => [steps.filter((step) => !part.includes(step))], mode))
        ? this.#droppable()
        : undefined;
  }

  async shrinkValues(): Promise<boolean> {
    const before = this.best;
    for (let step = 0; step < this.#steps.length; step++) {
      for (let field = 0; field < (this.#steps[step]?.draws?.length ?? 0); field++) {
        const variants =
          (isFirst: boolean) =>
          (steps: Steps): Iterable<Steps> => {
            const draw = steps[step]?.draws?.[field];
            return draw ? withDrawShrunk(steps, draw, isFirst) : [];
          };
        for (let isFirst = true; await this.once(variants(isFirst), "alike"); isFirst = false);
      }
    }
    return this.best !== before;
  }

  /** Apart from `once`, to which two sequences are the same if only their prototypes differ. */
  async dropNullPrototypes(): Promise<void> {
    const steps = withPlainRecords(this.#steps);
    if (
      this.wasCutShort ||
      steps.every(({ args }, index) => isDeepStrictEqual(args, this.#steps[index]?.args))
    )
      return;
    const trace = await this.#shrinking.rerun(steps);
    if (trace.failure?.kind === this.best.failure?.kind) this.#adopt(trace);
  }

  /** Keeps the first variant that fails. */
  async once(variants: (steps: Steps) => Iterable<Steps>, mode: Mode): Promise<boolean> {
    for (const variant of variants(this.#steps)) {
      this.wasCutShort ||= this.#tried.size >= MAX_VARIANTS || performance.now() > this.#deadline;
      if (this.wasCutShort) return false;
      const steps = this.#ifWorthRunning(variant, mode);
      if (!steps) continue;
      const trace = await this.#shrinking.rerun(steps);
      if (trace.failure?.kind !== this.best.failure?.kind || trace.steps.length === 0) continue;
      this.#adopt(trace);
      return true;
    }
    return false;
  }

  #adopt(trace: Trace): void {
    this.best = trace;
    this.#tried.add(identityOf(trace.steps));
    this.#steps = this.#repairer.annotate(trace.steps);
  }

  /** A repair may raise more than was lowered. And two tokens that shrink to one would be a failure of their own. */
  #isWorse(steps: Steps, mode: Mode): boolean {
    const sizeOf = (some: Steps): number =>
      numbersIn(some).reduce((sum, number) => sum + Math.abs(number), 0);
    const isLarger =
      mode === "mended" && steps.length === this.#steps.length && sizeOf(steps) > sizeOf(this.#steps);
    return isLarger || repeatedTokensIn(steps) > repeatedTokensIn(this.#steps);
  }

  #ifWorthRunning(variant: Steps, mode: Mode): Steps | undefined {
    try {
      if (variant.length === 0 || this.#tried.has(identityOf(variant))) return undefined;
      const repaired = mode === "mended" ? this.#repairer.repair(variant) : variant;
      const rehearsed = rehearsal(this.#shrinking.definition, repaired)?.steps;
      const steps = rehearsed ?? repaired;
      const endsAlike = (): boolean =>
        (steps.at(-1) as Steps[number]).original === repaired.at(-1)?.original &&
        this.#repairer.endsAlike(steps);
      // Where the system may choose, steps overlap or an old system judges, the model cannot say how a sequence ends.
      const isCertain =
        rehearsed !== undefined && !steps.at(-1)?.overlap && !this.#shrinking.definition.oracle;
      if (this.#isWorse(steps, mode)) return undefined;
      const identity = identityOf(steps);
      if (steps.length === 0 || this.#tried.has(identity) || (mode !== "any" && isCertain && !endsAlike()))
        return undefined;
      this.#tried.add(identity);
      return steps;
    } catch (error) {
      // The model cannot follow this variant, so it is no counterexample.
      if (isLackmusError(error)) return undefined;
      throw error;
    }
  }
}
