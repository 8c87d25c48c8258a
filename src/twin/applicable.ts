// Decides whether a step may be sent, whichever of the possible worlds is the true one.

import { fingerprint } from "../compare/encode.js";
import { idsIn } from "../compare/ids.js";
import { copy } from "../compare/values.js";
import { quote } from "../support/text.js";
import { drawingIn, NO_CANDIDATE } from "./arbitraries.js";
import { runModelCode } from "./blame.js";
import type { Operation } from "./definition.js";
import { type Draw, type PlannedStep, planStep, sourcesOf } from "./draws.js";
import { recognises, sample } from "./fast-check.js";
import type { World } from "./model.js";

/** The step's arguments must be ones that the first world allows. */
export function isApplicable(operation: Operation, step: PlannedStep, worlds: World[]): boolean {
  const { name, when } = operation;
  const [first, ...others] = worlds as [World, ...World[]];
  const used = idsIn(step.args);
  const canUse = ({ ids }: World, id: string): boolean => {
    const real = ids.bindingOf(id)?.real;
    // A retired id whose value went to another would reach the wrong entity.
    const isReused = real !== undefined && ids.isRetired(id) && ids.rivalOf(id, real) !== undefined;
    return ids.has(id) && real === first.ids.bindingOf(id)?.real && !isReused;
  };
  const allowsArgs = (world: World): boolean =>
    fingerprint(withinDomain(operation, step, world)?.args) === fingerprint(step.args);
  const meetsWhen = ({ model }: World): unknown =>
    !when || runModelCode(`"when" of ${quote(name)}`, () => when(copy(model), copy(step.args)));
  return (
    worlds.every((world) => used.every((id) => canUse(world, id))) &&
    others.every(allowsArgs) &&
    worlds.every(meetsWhen)
  );
}

/** Where `args` depends on the model, an argument that the new state rules out is drawn again. */
export function withinDomain(
  operation: Operation,
  step: PlannedStep,
  { model, ids }: World,
): PlannedStep | undefined {
  const { draws } = step;
  if (typeof operation.args !== "function" || !draws) return step;
  const redraw = (): Draw[] =>
    sourcesOf(operation, model).map((source) => {
      const old = draws.find(({ field }) => field === source.field);
      if (!old) throw NO_CANDIDATE;
      if (recognises(source.arbitrary, old.value)) return { ...old, ...source, context: undefined };
      return { ...old, ...source, ...sample(source.arbitrary, old.seed, old.bias) };
    });
  try {
    const fitted = drawingIn({ liveIds: (kind) => ids.live(kind), earlierDraws: () => [] }, redraw);
    return fitted === NO_CANDIDATE ? undefined : planStep(step.operation, fitted, step.makes);
  } catch {
    // The generator would have met this state only behind `when`, or have reported the throw itself.
    return undefined;
  }
}
