// Feeds known steps to a sequence again, leaving out those that no longer apply.

import { fingerprint } from "../compare/encode.js";
import { kindOfId, modelId, replaceIds } from "../compare/ids.js";
import { isApplicable, withinDomain } from "./applicable.js";
import type { Definition } from "./definition.js";
import type { PlannedStep } from "./draws.js";
import { initialWorld, operationNamed, stepModel, type World } from "./model.js";
import type { Progress, StepSource, Trace } from "./sequence.js";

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
  return replaceIds(
    steps.map(({ operation, args, makes }) => ({ operation, args, makes })),
    renumbering(steps),
  );
}

export function renumberedTrace({ steps, answers, failure }: Trace): Trace {
  return { steps: renumbered(steps), ...replaceIds({ answers, failure }, renumbering(steps)) };
}

function renumbering(steps: PlannedStep[]): (id: string) => string {
  const names = new Map<string, string>();
  const counts = new Map<string, number>();
  for (const id of steps.flatMap(({ makes }) => makes)) {
    const kind = kindOfId(id) ?? "";
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    names.set(id, modelId(kind, counts.get(kind) ?? 0));
  }
  return (id) => names.get(id) ?? id;
}

export function identityOf(steps: PlannedStep[]): string {
  return fingerprint(renumbered(steps).map(({ operation, args }) => [operation, args]));
}
