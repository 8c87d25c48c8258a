// Runs one sequence against the system: a reset, then lone steps and overlapping groups until it ends or fails.

import { Thrown } from "../core/values/markers.js";
import { isLackmusError } from "../support/errors.js";
import type { Definition } from "./definition.js";
import { describeMismatch } from "./describe.js";
import type { PlannedStep } from "./draws.js";
import { Breakdown, type Driver, type Taker } from "./driver.js";
import { isSystemFailure, OracleFailure, type SequenceFailure, type TwinFailure } from "./failure.js";
import { initialWorld, type World } from "./model.js";
import { takeGroup } from "./overlap/send.js";
import { Scene, type SequenceOptions } from "./scene.js";
import { takeStep } from "./step.js";
import { placedProblems } from "./user-code.js";

/** With more open choices than this the sequence ends early, since dropping a world could cause a false red. */
const MAX_WORLDS = 64;

export type SequenceProgress = Pick<Scene, "worlds" | "steps">;

export interface StepSource {
  /** Ids that particular steps are going to make. */
  reserved: ReadonlySet<string>;
  /** One step, or several that overlap. None ends the sequence. */
  next(progress: SequenceProgress): PlannedStep[];
}

export interface Trace
  extends Pick<Scene, "expectations" | "spans" | "timeouts" | "undecided">,
    Pick<Taker, "tape"> {
  /** If the sequence failed, it did so at the last step or group. */
  steps: PlannedStep[];
  /** The system's, with the model's ids. */
  answers: unknown[];
  /** The state before the failure, or at the end. */
  world?: World;
  failure?: SequenceFailure;
}

export async function runSequence(
  definition: Definition,
  driver: Driver,
  source: StepSource,
  options: SequenceOptions = {},
): Promise<Trace> {
  const scene = new Scene(definition, driver, source.reserved, options);
  const taker: Taker = driver.live?.takerIn(scene) ?? {
    begin: () => begin(scene),
    take: (step) => takeStep(scene, step),
  };
  const failure = await runSteps(scene, taker, source).catch((error) => failureFrom(error, scene));
  taker.end?.();
  scene.end();
  if (isSystemFailure(failure)) failure.output = driver.output();
  const { steps, answers, expectations, spans, timeouts, undecided, worlds } = scene;
  // A call that nobody waits for could still change the state of the next sequence.
  driver.hasPendingCalls ||= timeouts > 0;
  // A system that has passed is up, so a reset that fails next is not tried a second time.
  if (!failure && !undecided) driver.mayBeDown = false;
  const [world, tape] = [worlds[0], taker.tape];
  return { steps, answers, expectations, spans, timeouts, undecided, world, failure, tape };
}

async function runSteps(
  scene: Scene,
  taker: Taker,
  source: StepSource,
): Promise<SequenceFailure | undefined> {
  let failure = await taker.begin();
  while (!failure && !scene.isOver && scene.worlds.length <= MAX_WORLDS) {
    const unit = source.next(scene);
    if (!unit[0]) break;
    failure = await (unit.length > 1 ? takeGroup(scene, unit) : taker.take(unit[0]));
  }
  // An error from `real` may only be the symptom of a crash.
  if (!failure || scene.answers.at(-1) instanceof Thrown) await scene.driver.check();
  return failure;
}

export async function begin(scene: Scene): Promise<TwinFailure | undefined> {
  const world = initialWorld(scene.definition);
  scene.worlds = [world];
  await scene.driver.reset();
  const observation = await scene.look()?.from(world);
  scene.moveTo([{ world, observation }]);
  const mismatch = observation?.mismatches[0];
  if (!mismatch) return undefined;
  const message = `The state after a reset is not the initial model's.\n${describeMismatch(mismatch)}`;
  const fix =
    "If the reset leaks state, make it clear that state. Otherwise correct the initial model or the observer.";
  return { kind: "reset", problems: [{ message, fix }] };
}

function failureFrom(error: unknown, { criteria }: Scene): SequenceFailure {
  if (error instanceof OracleFailure) return { kind: "oracle", problems: error.problems };
  if (isLackmusError(error)) return { kind: "mistake", problems: placedProblems(error) };
  if (!(error instanceof Breakdown)) throw error;
  return { kind: error.kind, detail: error.detail, mismatches: [], invariants: [], criteria };
}
