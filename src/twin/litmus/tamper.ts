// Replays a sequence with something put between the twin and its system.

import { match } from "../../core/compare/match.js";
import type { Branch } from "../../core/step/oracle.js";
import type { Observer } from "../../core/step/parts.js";
import type { World } from "../../core/step/world.js";
import { copy, snapshot } from "../../core/values/copy.js";
import { fingerprint } from "../../core/values/encode.js";
import { Thrown } from "../../core/values/markers.js";
import { isLackmusError } from "../../support/errors.js";
import { worldsAt } from "../conditions/time/tell.js";
import type { Definition, Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { operationNamed, stepModel } from "../model.js";
import { isAllowedAfter } from "../overlap/allowed.js";
import { ReplaySource } from "../replay.js";
import { type DrivenTwin, runSequence, type StepSource } from "../sequence.js";
import type { Trace } from "../trace.js";

/** The step that is under way, or the last one before a reading. */
interface Current {
  index: number;
  /** The state before the step. */
  world: World;
  /** What the step is in the model, if the system answers so. The answer picks among the ways of `choose`. */
  meaningOf(answer: unknown): StepInModel;
}

interface StepInModel {
  expected: unknown;
  changesModel: boolean;
  /** The way that the step goes a second time, if that changes the model again. */
  again: Branch | undefined;
}

export interface SystemCall {
  part: Operation | Observer;
  /** Equal for calls that ask the same: the arguments, or the id that is read. */
  question: string;
  isReading: boolean;
  /** Absent for the readings after the reset. */
  current: Current | undefined;
  call(): Promise<unknown>;
}

export function replayTampered(
  { definition, driver }: DrivenTwin,
  steps: PlannedStep[],
  tamper: (systemCall: SystemCall) => unknown,
): Promise<Trace> {
  const replay = new ReplaySource(definition, steps);
  let current: Current | undefined;
  const source: StepSource = {
    reserved: replay.reserved,
    next(progress) {
      const unit = replay.next(progress);
      const [step] = unit;
      const worlds = worldsAt(definition, progress.worlds, step?.time);
      if (step) {
        const meaningOf = (answer: unknown): StepInModel => meaningIn(definition, step, worlds, answer);
        current = { index: progress.steps.length, world: worlds[0] as World, meaningOf };
      }
      return unit;
    },
  };
  const wrap = <Part extends Operation | Observer>(part: Part, isReading: boolean, asked: number): Part => {
    const real = (handle: unknown, ...rest: unknown[]): unknown => {
      const question = rest.slice(0, asked);
      const call = async (): Promise<unknown> => part.real(handle, ...copy(question), ...rest.slice(asked));
      return tamper({ part, question: fingerprint(question), isReading, current, call });
    };
    return { ...part, real };
  };
  const operations = definition.operations.map((operation) => wrap(operation, false, 1));
  const observers = definition.observers.map((observer) => wrap(observer, true, observer.each ? 1 : 0));
  return runSequence({ definition: { ...definition, operations, observers }, driver }, source);
}

function meaningIn(definition: Definition, step: PlannedStep, worlds: World[], answer: unknown): StepInModel {
  const operation = operationNamed(definition, step.operation);
  const branchesFrom = (from: World): Branch[] => stepModel(operation, step, from, new Set());
  const changes = (from: World, to: Branch): boolean =>
    fingerprint(from.model) !== fingerprint(to.world.model) || to.made.length > 0;
  const ways = worlds.flatMap((world) => branchesFrom(world).map((branch) => ({ world, branch })));
  const { world, branch } =
    ways.find((way) => explains(way.branch, answer)) ?? (ways[0] as (typeof ways)[number]);
  const meaning = { expected: branch.expected, changesModel: changes(world, branch), again: undefined };
  try {
    if (!meaning.changesModel || !isAllowedAfter(operation, step, world, branch.world)) return meaning;
    return { ...meaning, again: branchesFrom(branch.world).find((next) => changes(branch.world, next)) };
  } catch (error) {
    // The generator may never send this step twice, so the model need not be ready for it.
    if (!isLackmusError(error)) throw error;
    return meaning;
  }
}

export function explains({ expected, world }: Branch, answer: unknown): boolean {
  return match(expected, answer, world.ids).differences.length === 0;
}

/** A copy of the answer, or a Thrown. */
export function answerOf({ call }: SystemCall): Promise<unknown> {
  return call().then(
    (answer) => snapshot(answer),
    (error) => new Thrown(error),
  );
}

/** Gives an answer back as the system did. */
export function deliver(answer: unknown): unknown {
  if (answer instanceof Thrown) throw answer.error;
  return answer;
}
