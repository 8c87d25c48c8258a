// Tells the model the time.

import type { World } from "../../../core/step/world.js";
import { copy } from "../../../core/values/copy.js";
import type { Definition } from "../../definition.js";
import { runModelCode } from "../../user-code.js";

/** The world as a step at this instant finds it. Without an instant, or without `onTime`, it is the same world. */
export function worldAt(
  { onTime }: Pick<Definition, "onTime">,
  world: World,
  time: number | undefined,
): World {
  if (!onTime || time === undefined) return world;
  const model = copy(world.model);
  runModelCode("The function given to .onTime()", () => onTime(model, time));
  return { ...world, model };
}

export function worldsAt(definition: Definition, worlds: World[], time: number | undefined): World[] {
  return definition.onTime ? worlds.map((world) => worldAt(definition, world, time)) : worlds;
}
