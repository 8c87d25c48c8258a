// Feeds known steps to a sequence again, leaving out those that no longer apply.

import { fingerprint } from "../compare/encode.js";
import { kindOfId, modelId, replaceIds } from "../compare/ids.js";
import { drawingIn, NO_CANDIDATE } from "./arbitraries.js";
import type { Definition, Operation } from "./definition.js";
import { type Draw, type PlannedStep, planStep, sourcesOf } from "./draws.js";
import { recognises, sample } from "./fast-check.js";
import { initialWorld, isApplicable, operationNamed, stepModel, type World } from "./model.js";
import type { Progress, StepSource } from "./sequence.js";

export class Replay implements StepSource {
  readonly reserved: ReadonlySet<string>;
  readonly #definition: Definition;
  readonly #remaining: PlannedStep[];

  constructor(definition: Definition, steps: PlannedStep[]) {
    this.reserved = new Set(steps.flatMap(({ makes }) => makes));
    this.#definition = definition;
    this.#remaining = [...steps];
  }

  next({ worlds }: Pick<Progress, "worlds">): PlannedStep | undefined {
    for (let given = this.#remaining.shift(); given; given = this.#remaining.shift()) {
      const operation = operationNamed(this.#definition, given.operation);
      const step = withinDomain(operation, given, worlds[0] as World);
      if (step && isApplicable(operation, step, worlds)) return step;
    }
    return undefined;
  }
}

/** Where `args` depends on the model, an argument that the new state rules out is drawn again. */
function withinDomain(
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

/** The steps that would really be sent, found on the model alone. Where the system has a choice, all of them. */
export function rehearse(definition: Definition, steps: PlannedStep[]): PlannedStep[] {
  const replay = new Replay(definition, steps);
  const sent: PlannedStep[] = [];
  let worlds = [initialWorld(definition)];
  for (let step = replay.next({ worlds }); step; step = replay.next({ worlds })) {
    const branches = stepModel(
      operationNamed(definition, step.operation),
      step,
      worlds[0] as World,
      replay.reserved,
    );
    if (branches.length > 1) return steps;
    worlds = branches.map(({ world }) => world);
    sent.push({ ...step, makes: branches.flatMap(({ made }) => made) });
  }
  return sent;
}

/** The steps as plain data, with the ids of each kind numbered from 1 in the order that they are made. */
export function renumbered(steps: PlannedStep[]): PlannedStep[] {
  const names = new Map<string, string>();
  const counts = new Map<string, number>();
  for (const id of steps.flatMap(({ makes }) => makes)) {
    const kind = kindOfId(id) ?? "";
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    names.set(id, modelId(kind, counts.get(kind) ?? 0));
  }
  return steps.map(({ operation, args, makes }) => ({
    operation,
    ...replaceIds({ args, makes }, (id) => names.get(id) ?? id),
  }));
}

export function identityOf(steps: PlannedStep[]): string {
  return fingerprint(renumbered(steps).map(({ operation, args }) => [operation, args]));
}
