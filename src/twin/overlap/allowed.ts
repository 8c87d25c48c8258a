// Decides which steps may overlap: the system can take them in any order, so each must be allowed in all.

import { isSpent, linearizations } from "../../core/step/linearize.js";
import type { Branch } from "../../core/step/oracle.js";
import { identityOfWorld, type World } from "../../core/step/world.js";
import { idsIn, kindOfId } from "../../core/values/model-ids.js";
import { isLackmusError } from "../../support/errors.js";
import { isApplicable } from "../applicable.js";
import type { Definition, Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { operationNamed, stepModel } from "../model.js";

const MAX_MODEL_STEPS = 120;

/** Whether a step that was drawn in `start` may come in `world`, after other steps of its group. */
export function isAllowedAfter(operation: Operation, step: PlannedStep, start: World, world: World): boolean {
  const isRetiredSince = (id: string): boolean => world.ids.isRetired(id) && !start.ids.isRetired(id);
  return isApplicable(operation, step, [start, world]) && !idsIn(step.args).some(isRetiredSince);
}

/** Whether the ids of the step that are gone in `world` are ones that it would have retired itself, as a second delete does. */
export function retiresAgain(operation: Operation, step: PlannedStep, start: World, world: World): boolean {
  const gone = idsIn(step.args).filter((id) => world.ids.isRetired(id) && !start.ids.isRetired(id));
  const retiresAll = (branch: Branch): boolean => gone.every((id) => branch.world.ids.isRetired(id));
  return gone.length > 0 && stepModel(operation, step, start, new Set()).every(retiresAll);
}

/** The group, less as many of its last steps as it takes. Fewer than two steps do not overlap. */
export function allowedPart(definition: Definition, group: PlannedStep[], worlds: World[]): PlannedStep[] {
  let part = group;
  while (part.length > 1 && !mayOverlap(definition, part, worlds)) part = part.slice(0, -1);
  return part;
}

function mayOverlap(definition: Definition, group: PlannedStep[], worlds: World[]): boolean {
  const operations = group.map(({ operation }) => operationNamed(definition, operation));
  if (operations.some(({ isRestart, isSetUp }) => isRestart || isSetUp)) return false;
  const reserved = new Set(group.flatMap(({ makes }) => makes));
  const madeKinds = new Set([...reserved].map(kindOfId));
  const budget = { steps: MAX_MODEL_STEPS };
  let isAllowed = true;
  const follow = (world: World, index: number): World[] => {
    const [operation, step] = [operations[index] as Operation, group[index] as PlannedStep];
    // A new id may get the value of the retired one, and the second step would then retire that.
    const mayMeetNewId = idsIn(step.args).some((id) => madeKinds.has(kindOfId(id)));
    if (!mayMeetNewId && retiresAgain(operation, step, worlds[0] as World, world)) return [world];
    isAllowed &&= isAllowedAfter(operation, step, worlds[0] as World, world);
    return isAllowed ? stepModel(operation, step, world, reserved).map((branch) => branch.world) : [];
  };
  try {
    // Pairs first: in a large group, the budget does not reach all orders.
    for (const [first] of group.entries())
      for (const world of follow(worlds[0] as World, first))
        for (const [second] of group.entries()) if (second !== first) follow(world, second);
    const allAtOnce = group.map(() => ({ began: 0, ended: 1 }));
    const orders = linearizations(allAtOnce, worlds, { step: follow, identity: identityOfWorld }, budget);
    if (group.length > 2 || worlds.length > 1) Array.from(orders);
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    return false;
  }
  const hasConditions = operations.some(({ when, args }) => when || typeof args === "function");
  return isAllowed && !(hasConditions && isSpent(budget));
}
