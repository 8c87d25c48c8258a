// Decides whether a step may be sent, whichever of the possible worlds is the true one.

import type { IdTable } from "../core/compare/id-table.js";
import type { World } from "../core/step/world.js";
import { copy } from "../core/values/copy.js";
import { fingerprint } from "../core/values/encode.js";
import { idsIn } from "../core/values/model-ids.js";
import { quote } from "../support/text.js";
import type { DrawContext } from "./arbitraries.js";
import type { Operation } from "./definition.js";
import {
  type ArgumentSource,
  type Draw,
  follow,
  type PlannedStep,
  type Recipe,
  type RecordedDraw,
  sourcesOf,
  withDraws,
  withValue,
} from "./draws.js";
import { Rng } from "./rng.js";
import { modelForUser, runModelCode } from "./user-code.js";

const NO_RECIPE: Recipe = { choices: [], ids: [], repeats: [] };

/** The step's arguments must be ones that the first world allows. */
export function isApplicable(operation: Operation, step: PlannedStep, worlds: World[]): boolean {
  const { name, when } = operation;
  const [first, ...others] = worlds as [World, ...World[]];
  const used = idsIn(step.args);
  const canUse = ({ ids, oldIds }: World, id: string): boolean =>
    ids.has(id) &&
    ids.bindingOf(id)?.real === first.ids.bindingOf(id)?.real &&
    !isReused(ids, id) &&
    !(oldIds && isReused(oldIds, id));
  const allowsArgs = (world: World): boolean =>
    fingerprint(withinDomain(operation, step, world)?.args) === fingerprint(step.args);
  const meetsWhen = (world: World): unknown =>
    !when || runModelCode(`"when" of ${quote(name)}`, () => when(modelForUser(world), copy(step.args)));
  return (
    worlds.every((world) => used.every((id) => canUse(world, id))) &&
    others.every(allowsArgs) &&
    worlds.every(meetsWhen)
  );
}

/** A retired id whose value went to another would reach the wrong entity. */
function isReused(ids: IdTable, id: string): boolean {
  const real = ids.bindingOf(id)?.real;
  return real !== undefined && ids.isRetired(id) && ids.rivalOf(id, real) !== undefined;
}

/** Where `args` depends on the model, an argument that the new state rules out is drawn again. */
export function withinDomain(operation: Operation, step: PlannedStep, world: World): PlannedStep | undefined {
  return typeof operation.args === "function" && step.draws
    ? redrawn(operation, step, step.draws, world)
    : step;
}

/** The step with arguments that the operation can draw in this world, as near to the recorded ones as they can be. */
export function redrawn(
  operation: Operation,
  step: PlannedStep,
  draws: RecordedDraw[],
  world: World,
): PlannedStep | undefined {
  const oldestIds: DrawContext = { pickId: (kind) => world.ids.live(kind)[0], pickRepeat: () => undefined };
  const redraw = (source: ArgumentSource): Draw | undefined => {
    const old = draws.find(({ field }) => field === source.field);
    return (
      old && (withValue(source, old.value) ?? follow(source, old.recipe ?? NO_RECIPE, new Rng(0), oldestIds))
    );
  };
  try {
    const fitted = sourcesOf(operation, world).map(redraw);
    return fitted.includes(undefined) ? undefined : withDraws(step, fitted as Draw[]);
  } catch {
    // The generator would have met this state only behind `when`, or have reported the throw itself.
    return undefined;
  }
}
