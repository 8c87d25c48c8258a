// Runs one sequence against the system: a reset, then lone steps and overlapping groups until it ends or fails.

import type { Mismatch } from "../core/step/failure.js";
import { cutBeforeCrash } from "../core/step/injected-failure.js";
import type { AnswerCheck, Oracle } from "../core/step/oracle.js";
import { type SequenceOptions, SequenceState } from "../core/step/sequence-state.js";
import { checkReset, checkStep } from "../core/step/step.js";
import { Thrown } from "../core/values/markers.js";
import { isLackmusError, type Problem } from "../support/errors.js";
import { readingOperationsOf } from "./conditions/readings.js";
import { StepSender } from "./conditions/step-sender.js";
import { SequenceClock } from "./conditions/time/sequence-clock.js";
import type { Coverage } from "./coverage.js";
import type { Definition } from "./definition.js";
import { describeMismatch } from "./describe.js";
import type { PlannedStep } from "./draws.js";
import { Breakdown, type Driver } from "./driver.js";
import { ModelOracle } from "./model-oracle.js";
import { checkGroup } from "./overlap/send.js";
import { type Diagnosis, isSystemFailure, OracleFailure, type SequenceFailure, type Trace } from "./trace.js";
import { describeUndecided } from "./undecided.js";
import { placedProblems } from "./user-code.js";

/** A twin with the driver of its system. */
export interface DrivenTwin {
  definition: Definition;
  driver: Driver;
  /** Once a run is red, it may go on past a difference that it has reported. */
  tolerates?(operation: string, mismatch: Mismatch): boolean;
  /** Present where an old system is the oracle. */
  live?: {
    createOracle(coverage: Coverage | undefined): Oracle & { oldAnswers: unknown; close(): void };
    /** Why the old system cannot be trusted on this counterexample. */
    problemsWith(diagnosis: Diagnosis): Promise<Problem[]>;
  };
}

export type SequenceProgress = Pick<SequenceState, "worlds" | "steps">;

export interface StepSource {
  /** Ids that particular steps are going to make. */
  reserved: ReadonlySet<string>;
  /** One step, or several that overlap. None ends the sequence. */
  next(progress: SequenceProgress): PlannedStep[];
}

export async function runSequence(
  twin: DrivenTwin,
  source: StepSource,
  options: Pick<SequenceOptions, "observeFrom" | "otherPairing"> & { coverage?: Coverage } = {},
): Promise<Trace> {
  const { definition, driver } = twin;
  const live = twin.live?.createOracle(options.coverage);
  const sender =
    !live && driver.control ? new StepSender(driver.control, driver, !options.coverage) : undefined;
  const oracle = live ?? new ModelOracle(definition, driver, sender);
  if (twin.tolerates) tolerate(oracle, twin.tolerates);
  const parts = { ...definition, operations: [...definition.operations, ...readingOperationsOf(definition)] };
  const clock = new SequenceClock(definition, driver);
  // Before its set-up, the system has nothing to read.
  const observeFrom = Math.max(
    options.observeFrom ?? 0,
    Number(definition.operations.some(({ isSetUp }) => isSetUp)),
  );
  const state = new SequenceState(parts, oracle, {
    ...options,
    observeFrom,
    clock,
    reserved: source.reserved,
  });
  const ending = await runSteps(twin, state, source, sender, clock).catch((error) =>
    failureFrom(error, state),
  );
  const cut = ending?.kind === "crash" ? cutBeforeCrash(state) : undefined;
  const failure = cut ? undefined : ending;
  if (cut) sender?.noteExitAfter(cut);
  const logs = state.steps.map((step) => sender?.logs.get(step));
  if ((await sender?.end()) || cut) driver.hasPendingCalls = true;
  live?.close();
  options.coverage?.noteSequenceEnd(state.steps);
  if (isSystemFailure(failure)) failure.output = driver.output();
  const { steps, answers, expectations, spans, timeouts, worlds } = state;
  const undecided = state.undecided && describeUndecided(state.undecided, driver.stepTimeoutMs);
  // A call that nobody waits for could still change the state of the next sequence.
  driver.hasPendingCalls ||= timeouts > 0;
  // A system that has passed is up, so a reset that fails next is not tried a second time.
  if (!failure && !undecided) driver.mayBeDown = false;
  const [world, oldAnswers] = [worlds[0], live?.oldAnswers];
  return {
    ...{ steps, answers, expectations, spans, timeouts, undecided, world, failure, oldAnswers, logs },
    undecidedOperation:
      state.undecided && "operation" in state.undecided ? state.undecided.operation : undefined,
    requestsOfReadings: sender?.requestsOfReadings ?? new Map(),
  };
}

async function runSteps(
  { definition, driver, live }: DrivenTwin,
  state: SequenceState,
  source: StepSource,
  sender: StepSender | undefined,
  clock: SequenceClock,
): Promise<SequenceFailure | undefined> {
  let failure = await checkReset(state);
  // Only a model says what a reset leaves. Two systems that differ there have simply diverged.
  if (failure && !live) return leakingReset(failure.mismatches[0] as Mismatch);
  while (!failure && !state.isOver) {
    const unit = source.next(state);
    if (!unit[0] || (sender?.hasMetFailure && unit.some((step) => state.unboundIdOf(step)))) break;
    if (definition.onTime) await clock.moveTo(unit[0], state);
    failure = await (unit.length > 1
      ? checkGroup(definition, state, unit, sender)
      : checkStep(state, unit[0]));
  }
  // An error from `real` may only be the symptom of a crash.
  if (!failure || state.answers.at(-1) instanceof Thrown) await driver.check();
  return failure;
}

function tolerate(oracle: Oracle, tolerates: NonNullable<DrivenTwin["tolerates"]>): void {
  const [explain, checkReading] = [oracle.explain.bind(oracle), oracle.checkReading.bind(oracle)];
  const lenient = (check: AnswerCheck, name: string): AnswerCheck => ({
    ...check,
    mismatches: check.mismatches.filter((mismatch) => !tolerates(name, mismatch)),
  });
  oracle.explain = (step, ...rest) =>
    explain(step, ...rest).map((each) => ({ ...each, answer: lenient(each.answer, step.operation) }));
  oracle.checkReading = (request, ...rest) => lenient(checkReading(request, ...rest), request.observer.name);
}

function leakingReset(mismatch: Mismatch): SequenceFailure {
  const message = `The state after a reset is not the initial model's.\n${describeMismatch(mismatch)}`;
  const fix =
    "If the reset leaks state, make it clear that state. Otherwise correct the initial model or the observer.";
  return { kind: "reset", problems: [{ message, fix }] };
}

function failureFrom(error: unknown, { criteria }: SequenceState): SequenceFailure {
  if (error instanceof OracleFailure) return { kind: "oracle", problems: error.problems };
  if (isLackmusError(error)) return { kind: "mistake", problems: placedProblems(error) };
  if (!(error instanceof Breakdown)) throw error;
  return { kind: error.kind, detail: error.detail, mismatches: [], invariants: [], criteria };
}
