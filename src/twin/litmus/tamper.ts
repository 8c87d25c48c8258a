// Replays a sequence with something put between the twin and its system.

import { fingerprint } from "../../compare/encode.js";
import { copy } from "../../compare/values.js";
import { isLackmusError } from "../../support/errors.js";
import type { Definition, Observer, Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import type { Driver } from "../driver.js";
import { type Branch, operationNamed, stepModel, type World } from "../model.js";
import { isAllowedAfter } from "../overlap/allowed.js";
import { Replay } from "../replay.js";
import { runSequence, type StepSource, type Trace } from "../sequence.js";

/** The step that is under way, or the last one before a reading. */
export interface Current {
  index: number;
  world: World;
  branch: Branch;
  changesModel: boolean;
  /** Doing it a second time would change the model again. */
  canBeDoubled: boolean;
}

export interface Crossing {
  part: Operation | Observer;
  /** Equal for calls that ask the same: the arguments, or the id that is read. */
  question: string;
  isReading: boolean;
  /** Absent for the readings after the reset. */
  current: Current | undefined;
  call(): Promise<unknown>;
}

export function replayTampered(
  definition: Definition,
  driver: Driver,
  steps: PlannedStep[],
  tamper: (crossing: Crossing) => unknown,
): Promise<Trace> {
  const replay = new Replay(definition, steps);
  let current: Current | undefined;
  const source: StepSource = {
    reserved: replay.reserved,
    next(progress) {
      const unit = replay.next(progress);
      if (unit[0]) current = foresee(definition, unit[0], progress.worlds[0] as World, progress.steps.length);
      return unit;
    },
  };
  const wrap = <Part extends Operation | Observer>(part: Part, isReading: boolean, asked: number): Part => {
    const real = (handle: unknown, ...rest: unknown[]): unknown => {
      const call = async (): Promise<unknown> => (part as Observer).real(handle, ...copy(rest));
      return tamper({ part, question: fingerprint(rest.slice(0, asked)), isReading, current, call });
    };
    return { ...part, real: Object.defineProperty(real, "length", { value: part.real.length }) };
  };
  const operations = definition.operations.map((operation) => wrap(operation, false, 1));
  const observers = definition.observers.map((observer) => wrap(observer, true, observer.each ? 1 : 0));
  return runSequence({ ...definition, operations, observers }, driver, source);
}

function foresee(definition: Definition, step: PlannedStep, world: World, index: number): Current {
  const operation = operationNamed(definition, step.operation);
  const after = (from: World): Branch => stepModel(operation, step, from, new Set())[0] as Branch;
  const changes = (from: World, to: Branch): boolean =>
    fingerprint(from.model) !== fingerprint(to.world.model) || to.made.length > 0;
  const branch = after(world);
  const changesModel = changes(world, branch);
  let canBeDoubled = false;
  try {
    canBeDoubled =
      changesModel &&
      isAllowedAfter(operation, step, world, branch.world) &&
      changes(branch.world, after(branch.world));
  } catch (error) {
    if (!isLackmusError(error)) throw error;
  }
  return { index, world, branch, changesModel, canBeDoubled };
}
