// Plans the next step while the system is busy with this one, so that planning adds little to the time of a run.
// What is planned never depends on when: if the system answers first, the same plan is made then.

import { clearImmediate, setImmediate } from "node:timers";
import type { World } from "../../core/step/world.js";
import { mistake } from "../../support/errors.js";
import { isApplicable } from "../applicable.js";
import { worldAt, worldsAt } from "../conditions/time/tell.js";
import type { Definition } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { initialWorld, operationNamed, stepModel } from "../model.js";
import type { SequenceProgress, StepSource } from "../sequence.js";
import type { Effort } from "./effort.js";
import type { SequenceGenerator } from "./generate.js";

type Prefetched = { unit: PlannedStep[] | undefined } | { error: unknown };

export class Prefetcher implements StepSource {
  readonly reserved = new Set<string>();
  readonly #definition: Definition;
  readonly #generator: SequenceGenerator;
  readonly #isOver: () => boolean;
  readonly #effort: Effort;
  /** Whether the event loop has turned since the last step was given out. */
  #hasWaited = false;
  #pending: (() => Prefetched) | undefined;

  constructor(definition: Definition, generator: SequenceGenerator, effort: Effort, isOver: () => boolean) {
    this.#effort = effort;
    this.#definition = definition;
    this.#generator = generator;
    this.#isOver = isOver;
    this.#planAhead(() => generator.next([initialWorld(definition)]));
  }

  next({ worlds, steps }: SequenceProgress): PlannedStep[] {
    if (this.#pending && steps.length > 0) this.#effort.noteStep(this.#hasWaited);
    const plan = this.settle();
    if (plan && "error" in plan) throw plan.error;
    if (this.#isOver()) return [];
    // The plan could not know which values the system would give to new ids.
    const fits = (step: PlannedStep): boolean =>
      isApplicable(
        operationNamed(this.#definition, step.operation),
        step,
        worldsAt(this.#definition, worlds, step.time),
      );
    const unit = plan?.unit?.every(fits) ? plan.unit : this.#generator.next(worlds);
    const [step, ...others] = unit;
    if (this.#generator.sharesModel) (worlds[0] as World).isMutable = true;
    else if (step && !step.failure && others.length === 0 && worlds.length === 1)
      this.#planAhead(() => this.#after(step, worlds[0] as World));
    return unit;
  }

  /** Makes the pending plan, if it is not made yet. After a sequence, that keeps the run the same for a seed. */
  settle(): Prefetched | undefined {
    const pending = this.#pending;
    this.#pending = undefined;
    return pending?.();
  }

  /** Nothing where the system has a choice. */
  #after(step: PlannedStep, world: World): PlannedStep[] | undefined {
    const [branch, ...others] = stepModel(
      operationNamed(this.#definition, step.operation),
      step,
      worldAt(this.#definition, world, step.time),
      this.reserved,
    );
    return branch && others.length === 0 ? this.#generator.next([branch.world]) : undefined;
  }

  #planAhead(make: () => PlannedStep[] | undefined): void {
    let [hasBegun, plan]: [boolean, Prefetched | undefined] = [false, undefined];
    const makeOnce = (): void => {
      if (hasBegun) return;
      hasBegun = true;
      try {
        plan = { unit: make() };
      } catch (error) {
        plan = { error };
      }
    };
    // One turn of the event loop lets a client put its request on the wire.
    this.#hasWaited = false;
    let turn = setImmediate(() => {
      this.#hasWaited = true;
      turn = setImmediate(makeOnce);
    });
    this.#pending = () => {
      clearImmediate(turn);
      makeOnce();
      // Only the watchdog ends a plan half way, and it must not be taken for a hang of the system.
      if (!plan) throw mistake("The model does not come to an end.", "Look for an endless loop in it.");
      return plan;
    };
  }
}
