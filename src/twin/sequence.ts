// Runs one sequence against the system: reset, then step, compare, observe and check, until it ends or fails.

import { fingerprint } from "../compare/encode.js";
import { idsIn } from "../compare/ids.js";
import type { Match } from "../compare/match.js";
import { Thrown } from "../compare/matchers.js";
import { isLackmusError } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { quote } from "../support/text.js";
import { placedProblems } from "./blame.js";
import type { Coverage } from "./coverage.js";
import type { Definition, Operation } from "./definition.js";
import { describeMismatch } from "./describe.js";
import type { PlannedStep } from "./draws.js";
import { Breakdown, type Driver } from "./driver.js";
import { type Failure, isSystemFailure, type SystemFailure, type TwinFailure } from "./failure.js";
import { checkInvariants, type InvariantCheck } from "./invariants.js";
import { type Branch, initialWorld, operationNamed, stepModel, type World } from "./model.js";
import { Look, matchAnswer, type Observation, unboundId } from "./observe.js";

/** With more open choices than this the sequence ends early, since dropping a world could cause a false red. */
const MAX_WORLDS = 64;

export interface Progress {
  /** The states that explain everything so far. Never empty. */
  worlds: World[];
  steps: PlannedStep[];
  /** The last answer and readings as the model gave them; the system's may vary, as timestamps do. */
  observed: unknown[];
}

export interface StepSource {
  /** Ids that particular steps are going to make. */
  reserved: ReadonlySet<string>;
  next(progress: Progress): PlannedStep | undefined;
}

export interface Trace {
  /** If the sequence failed, it did so at the last of these. */
  steps: PlannedStep[];
  /** The system's, with the model's ids. One fewer than the steps if the last got none. */
  answers: unknown[];
  /** The state before the failure, or at the end. */
  world?: World;
  failure?: Failure;
}

export interface SequenceOptions {
  coverage?: Coverage;
  /** Observers stay silent until this many steps are done. */
  observeFrom?: number;
}

export function runSequence(
  definition: Definition,
  driver: Driver,
  source: StepSource,
  options: SequenceOptions = {},
): Promise<Trace> {
  return new Sequence(definition, driver, source, options).run();
}

/** A branch, held against the answer and then against the readings. */
interface Explanation {
  branch: Branch;
  answer: Match;
  observation?: Observation;
}

class Sequence {
  readonly #definition: Definition;
  readonly #driver: Driver;
  readonly #source: StepSource;
  readonly #options: SequenceOptions;
  readonly #progress: Progress = { worlds: [], steps: [], observed: [] };
  readonly #answers: unknown[] = [];
  #observation: Observation | undefined;
  #criteriaOfStep: string[] = [];
  #ambiguousStep: number | undefined;

  constructor(definition: Definition, driver: Driver, source: StepSource, options: SequenceOptions) {
    this.#definition = definition;
    this.#driver = driver;
    this.#source = source;
    this.#options = options;
  }

  async run(): Promise<Trace> {
    const failure = await this.#runSteps().catch((error) => this.#failureFrom(error));
    if (isSystemFailure(failure)) failure.output = this.#driver.output();
    const { steps, worlds } = this.#progress;
    return { steps, answers: this.#answers, world: worlds[0], failure };
  }

  async #runSteps(): Promise<Failure | undefined> {
    let failure: Failure | undefined = await this.#begin();
    while (!failure && this.#progress.worlds.length <= MAX_WORLDS) {
      const step = this.#source.next(this.#progress);
      if (!step) break;
      failure = await this.#take(step);
    }
    // An error from `real` may only be the symptom of a crash.
    if (!failure || this.#answers.at(-1) instanceof Thrown) await this.#driver.check();
    return failure;
  }

  #failureFrom(error: unknown): Failure {
    if (isLackmusError(error)) return { kind: "mistake", problems: placedProblems(error) };
    if (!(error instanceof Breakdown)) throw error;
    return {
      kind: error.kind,
      detail: error.detail,
      mismatches: [],
      invariants: [],
      criteria: this.#criteriaOfStep,
    };
  }

  async #begin(): Promise<TwinFailure | undefined> {
    const world = initialWorld(this.#definition);
    this.#progress.worlds = [world];
    await this.#driver.reset();
    const observation = await this.#look()?.from(world);
    this.#observation = observation;
    if (!observation?.mismatches[0]) return undefined;
    const message = `The state after a reset is not the initial model's.\n${describeMismatch(observation.mismatches[0])}`;
    const fix =
      "If the reset leaks state, make it clear that state. Otherwise correct the initial model or the observer.";
    return { kind: "reset", problems: [{ message, fix }] };
  }

  #look(): Look | undefined {
    const isDue = this.#progress.steps.length >= (this.#options.observeFrom ?? 0);
    return isDue ? new Look(this.#definition.observers, this.#driver) : undefined;
  }

  async #take(planned: PlannedStep): Promise<SystemFailure | undefined> {
    const { worlds, steps } = this.#progress;
    const operation = operationNamed(this.#definition, planned.operation);
    const step = { ...planned };
    steps.push(step);
    const branches = worlds.flatMap((world) => stepModel(operation, planned, world, this.#source.reserved));
    this.#settleOn(operation, step, branches);

    const actual = await this.#send(operation, step, worlds[0] as World);
    const answered = branches.map(
      (branch): Explanation => ({ branch, answer: matchAnswer(branch.expected, actual, branch.world) }),
    );
    const fitting = answered.filter(({ answer }) => answer.differences.length === 0);
    // After a wrong answer the observers still run, to name the invariants that it breaks.
    const candidates = fitting.length > 0 ? fitting : [closest(answered)];
    this.#answers.push(candidates[0]?.answer.seen);
    await this.#observe(candidates, fitting.length === 0);

    const explanations = candidates.filter((candidate) => mismatchCount(candidate) === 0);
    const best = explanations[0] ?? closest(candidates);
    this.#settleOn(
      operation,
      step,
      (explanations.length > 0 ? explanations : [best]).map(({ branch }) => branch),
    );
    const invariants = this.#checkInvariants(step, best);
    if (explanations.length === 0 || invariants.some(({ broken }) => broken))
      return this.#divergence(best, invariants);
    const error = best.observation?.unbound ?? invariants.find((check) => check.error)?.error;
    if (error) throw error;
    this.#advance(operation, step, explanations, invariants);
    return undefined;
  }

  /** Only what every possible branch hits is known to have happened. */
  #settleOn(operation: Operation, step: PlannedStep, branches: Branch[]): void {
    step.makes = branches[0]?.made ?? [];
    this.#criteriaOfStep = unique([...operation.covers, ...commonHits(branches)]);
  }

  #send(operation: Operation, { args }: PlannedStep, { model, ids }: World): Promise<unknown> {
    const unbound = idsIn(args).find((id) => !ids.bindingOf(id));
    if (unbound) throw unboundId(unbound, `The operation ${quote(operation.name)}`);
    this.#options.coverage?.noteSent(operation.name);
    return this.#driver.call((handle) =>
      operation.real(handle, ids.toReal(args), ids.toReal(model, idsIn(args))),
    );
  }

  async #observe(candidates: Explanation[], hasDiverged: boolean): Promise<void> {
    const look = this.#look();
    if (!look) return;
    try {
      for (const candidate of candidates) await observeUnderEachBinding(candidate, look);
    } catch (error) {
      // The divergence stands, whatever else goes wrong with the twin after it.
      if (!hasDiverged || !isLackmusError(error)) throw error;
    }
  }

  #checkInvariants({ operation, args }: PlannedStep, { answer, observation }: Explanation): InvariantCheck[] {
    if (!this.#observation || !observation || observation.unbound) return [];
    const { seen } = answer;
    const step = { operation, args, answer: seen instanceof Thrown ? seen.error : seen };
    const observers = new Set([...this.#observation.unguided, ...observation.unguided]);
    const moment = { before: this.#observation.readings, after: observation.readings, step };
    return checkInvariants(this.#definition, moment, {
      ids: observation.world.ids,
      observers,
      answer: answer.mayHoldRealIds,
    });
  }

  #divergence({ answer, observation }: Explanation, invariants: InvariantCheck[]): SystemFailure {
    const broken = invariants.filter((check) => check.broken).map(({ invariant }) => invariant);
    const parts = [...(observation?.differing ?? []), ...broken];
    return {
      kind: "divergence",
      ambiguousStep: this.#ambiguousStep,
      mismatches: [
        ...answer.differences.map((difference) => ({ ...difference, where: "answer" })),
        ...(observation?.mismatches ?? []),
      ],
      invariants: broken.map(({ name }) => name),
      criteria: unique([...this.#criteriaOfStep, ...parts.flatMap(({ covers }) => covers)]),
    };
  }

  #advance(
    operation: Operation,
    step: PlannedStep,
    explanations: Explanation[],
    invariants: InvariantCheck[],
  ): void {
    const { branch, answer, observation } = explanations[0] as Explanation;
    const worlds = explanations.map(
      (each) => each.observation?.world ?? { model: each.branch.world.model, ids: each.answer.ids },
    );
    this.#progress.worlds = worlds.length > 1 ? distinct(worlds) : worlds;
    if (!answer.alternatives().next().done) this.#ambiguousStep ??= this.#progress.steps.length;
    this.#progress.observed = [branch.expected, observation?.predicted];
    this.#observation = observation;
    this.#options.coverage?.noteAgreed({
      operation,
      hits: commonHits(explanations.map((each) => each.branch)),
      made: step.makes,
      comparedInAnswer: answer.compared,
      comparedByObserver: observation?.compared ?? new Map(),
      invariants,
    });
  }
}

/** Where an answer lets its new ids be paired in several ways, the readings decide. */
async function observeUnderEachBinding(candidate: Explanation, look: Look): Promise<void> {
  const { model } = candidate.branch.world;
  candidate.observation = await look.from({ model, ids: candidate.answer.ids });
  if (mismatchCount(candidate) === 0) return;
  for (const answer of candidate.answer.alternatives()) {
    const observation = await look.from({ model, ids: answer.ids });
    if (observation.mismatches.length > 0) continue;
    Object.assign(candidate, { answer, observation });
    return;
  }
}

function mismatchCount({ answer, observation }: Explanation): number {
  return answer.differences.length + (observation?.mismatches.length ?? 0);
}

function closest(explanations: Explanation[]): Explanation {
  return explanations.reduce((best, next) => (mismatchCount(next) < mismatchCount(best) ? next : best));
}

function commonHits(branches: Branch[]): string[] {
  return (branches[0]?.hits ?? []).filter((id) => branches.every(({ hits }) => hits.includes(id)));
}

function distinct(worlds: World[]): World[] {
  return [
    ...new Map(worlds.map((world) => [fingerprint([world.model, world.ids.entries()]), world])).values(),
  ];
}
