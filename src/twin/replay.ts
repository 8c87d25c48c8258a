// Feeds known steps to a sequence again, leaving out those that no longer apply.

import type { Branch } from "../core/step/oracle.js";
import type { World } from "../core/step/world.js";
import { fingerprint } from "../core/values/encode.js";
import { idsIn, kindOfId, modelId, replaceIds } from "../core/values/model-ids.js";
import { unique } from "../support/lists.js";
import { START } from "../systems/clock/instants.js";
import { isApplicable, withinDomain } from "./applicable.js";
import { worldAt, worldsAt } from "./conditions/time/tell.js";
import type { Definition, Operation } from "./definition.js";
import type { PlannedStep } from "./draws.js";
import { initialWorld, operationNamed, stepModel } from "./model.js";
import { allowedPart } from "./overlap/allowed.js";
import { type DrivenTwin, runSequence, type SequenceProgress, type StepSource } from "./sequence.js";
import { plainStep, unitsOf } from "./steps.js";
import type { Trace } from "./trace.js";

export class ReplaySource implements StepSource {
  readonly reserved: ReadonlySet<string>;
  readonly #definition: Definition;
  readonly #remaining: PlannedStep[][];
  #now = START;
  /** Until it is sent. */
  #setUp: Operation | undefined;

  constructor(definition: Definition, steps: PlannedStep[]) {
    this.reserved = new Set(steps.flatMap(({ makes }) => makes));
    this.#definition = definition;
    this.#remaining = unitsOf(steps);
    this.#setUp = definition.operations.find(({ isSetUp }) => isSetUp);
  }

  next(progress: Pick<SequenceProgress, "worlds">): PlannedStep[] {
    for (let unit = this.#remaining.shift(); unit; unit = this.#remaining.shift()) {
      // Steps that no longer overlap cannot keep the instant that they shared.
      const time = this.#definition.onTime && Math.max(unit[0]?.time ?? 0, this.#now + 1);
      const worlds = worldsAt(this.#definition, progress.worlds, time);
      const applicable = unit.flatMap((given) => {
        const operation = operationNamed(this.#definition, given.operation);
        // Two steps that retire one id may overlap, and one may follow a failed attempt. No twin has to handle it otherwise.
        if (idsFromRefs(operation, given, unit.length === 1).some((id) => worlds[0]?.ids.isRetired(id)))
          return [];
        const step = withinDomain(operation, time ? { ...given, time } : given, worlds[0] as World);
        return step && isApplicable(operation, step, worlds) ? [step] : [];
      });
      const [first, ...others] = applicable;
      // Without its set-up, a sequence cannot begin.
      if (this.#setUp && first?.operation !== this.#setUp.name) return [];
      this.#setUp = undefined;
      if (!first) continue;
      this.#now = time ?? START;
      const group = allowedPart(this.#definition, applicable, worlds);
      if (unique(group.map(({ overlap }) => overlap?.client)).length > 1) return group;
      this.#remaining.unshift(...others.map((step) => [step]));
      return [alone(first)];
    }
    return [];
  }
}

export function rerun(
  twin: DrivenTwin,
  steps: PlannedStep[],
  options?: Parameters<typeof runSequence>[2],
): Promise<Trace> {
  return runSequence(twin, new ReplaySource(twin.definition, steps), options);
}

/** Those that must be live. A step from a file is sent as it stands, unless it has lost its group. */
function idsFromRefs({ args }: Operation, step: PlannedStep, isAlone: boolean): string[] {
  const hasLostGroup = isAlone && (step.overlap || step.wasInGroup);
  if (step.takesGoneIds || !(step.draws || hasLostGroup)) return [];
  // An `args` function may take a retired id from the model on purpose.
  return idsIn(
    typeof args === "function" && step.draws ? step.draws.map(({ recipe }) => recipe?.ids) : step.args,
  );
}

export function alone({ overlap, ...step }: PlannedStep): PlannedStep {
  return overlap ? { ...step, wasInGroup: true } : step;
}

/** The steps that would really be sent, with the state and the answer of the last, found on the model alone. Nothing where the system has a choice. */
export function rehearsal(
  definition: Definition,
  steps: PlannedStep[],
): { steps: PlannedStep[]; world: World; expected: unknown } | undefined {
  if (steps.some(({ failure }) => failure)) return undefined;
  const replay = new ReplaySource(definition, steps);
  const sent: PlannedStep[] = [];
  let from = initialWorld(definition);
  let expected: unknown;
  for (let unit = replay.next({ worlds: [from] }); unit[0]; unit = replay.next({ worlds: [from] })) {
    from = worldAt(definition, from, unit[0].time);
    for (const step of unit) {
      const operation = operationNamed(definition, step.operation);
      if (unit.length > 1 && idsIn(step.args).some((id) => from.ids.isRetired(id))) return undefined;
      const [branch, ...others] = stepModel(operation, step, from, replay.reserved) as [Branch, ...Branch[]];
      if (others.length > 0) return undefined;
      sent.push({ ...step, makes: branch.made });
      [from, expected] = [branch.world, branch.expected];
    }
  }
  return { steps: sent, world: from, expected };
}

/** The steps as plain data: ids, groups and clients are numbered from 1 in the order that they come. */
export function renumbered(steps: PlannedStep[]): PlannedStep[] {
  let groups = 0;
  const plain = unitsOf(steps).flatMap((unit) => {
    const clients = unique(unit.map(({ overlap }) => overlap?.client));
    const group = unit[0]?.overlap ? ++groups : 0;
    return unit.map(({ overlap, ...step }) => ({
      ...plainStep(step),
      makes: step.makes,
      ...(overlap && { overlap: { ...overlap, group, client: clients.indexOf(overlap.client) + 1 } }),
    }));
  });
  return replaceIds(plain, renumbering(steps));
}

export function renumberedTrace(trace: Trace): Trace {
  const { steps, answers, expectations, failure } = trace;
  const renamed = replaceIds({ answers, expectations, failure }, renumbering(steps));
  return { ...trace, steps: renumbered(steps), ...renamed };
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
  return fingerprint(renumbered(steps).map(plainStep));
}
