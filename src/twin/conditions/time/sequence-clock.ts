// Brings a running sequence to the instant of each step.

import { setTimeout as sleep } from "node:timers/promises";
import type { Step } from "../../../core/results/twin.js";
import type { Clock } from "../../../core/step/observers.js";
import type { SequenceState } from "../../../core/step/sequence-state.js";
import { START } from "../../../systems/clock/instants.js";
import type { Definition } from "../../definition.js";
import type { Driver } from "../../driver.js";
import { operationNamed } from "../../model.js";
import { worldAt } from "./tell.js";

/** It is also what observers with `eventually` wait by. */
export class SequenceClock implements Clock {
  readonly #definition: Definition;
  readonly #driver: Driver;
  /** Present during a step that may leave work to be tried again later. */
  #interrupted: { state: SequenceState; time: number; waitsSince?: number } | undefined;

  constructor(definition: Definition, driver: Driver) {
    this.#definition = definition;
    this.#driver = driver;
  }

  async moveTo({ time = START, failure, operation }: Step, state: SequenceState): Promise<void> {
    const definition = this.#definition;
    this.#interrupted = undefined;
    await this.#driver.setTime(time);
    // An invariant would take what has expired since the last readings for the step's doing, so it gets new ones.
    // In a live twin, they would replace the old system's earlier answers.
    const needsReadings = definition.invariants.length > 0 && !definition.oracle;
    const round = needsReadings ? state.observerRound(this, state.worlds.length > 1) : undefined;
    const possible: Parameters<SequenceState["moveTo"]>[0] = [];
    for (const earlier of state.worlds) {
      const world = worldAt(definition, earlier, time);
      // They are not judged here. What differs from the model is found after the step.
      const observation = round ? await round.check(world) : state.observationIn(earlier);
      possible.push({ world, observation: observation && { ...observation, world } });
    }
    state.moveTo(possible);
    if (failure || operationNamed(definition, operation).isRestart) this.#interrupted = { state, time };
  }

  now(): number {
    return performance.now();
  }

  /**
   * A worker that backs off after a failure waits for the clock. So when half of an observer's time is up, the clock
   * catches up and runs. The model cannot follow that, so the sequence ends there.
   */
  async sleep(ms: number): Promise<void> {
    const step = this.#interrupted;
    if (step) step.waitsSince ??= this.now();
    await sleep(ms);
    if (step?.waitsSince === undefined) return;
    const waitedMs = Math.floor(this.now() - step.waitsSince);
    const timeouts = this.#definition.observers.flatMap(({ eventually }) => eventually?.timeoutMs ?? []);
    if (waitedMs < Math.min(...timeouts) / 2) return;
    step.state.isOver = true;
    await this.#driver.setTime(step.time + waitedMs);
  }
}
