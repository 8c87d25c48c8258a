// Brings a running sequence to the instant of its next step.

import type { SequenceState } from "../../../core/step/sequence-state.js";
import type { World } from "../../../core/step/world.js";
import type { Definition } from "../../definition.js";
import type { Driver } from "../../driver.js";
import { worldAt } from "./tell.js";

export async function moveClock(
  definition: Definition,
  driver: Driver,
  state: SequenceState,
  time: number,
): Promise<void> {
  await driver.setTime(time);
  // An invariant would take what has expired since the last readings for the step's doing, so it gets new ones.
  // In a live twin, they would replace the old system's earlier answers.
  const needsReadings = definition.invariants.length > 0 && !definition.oracle;
  const round = needsReadings ? state.observerRound(state.options.clock, state.worlds.length > 1) : undefined;
  const possible: Parameters<SequenceState["moveTo"]>[0] = [];
  for (const earlier of state.worlds) {
    const world: World = worldAt(definition, earlier, time);
    // They are not judged here. What differs from the model is found after the step.
    const observation = round ? await round.check(world) : state.observationIn(earlier);
    possible.push({ world, observation: observation && { ...observation, world } });
  }
  state.moveTo(possible);
}
