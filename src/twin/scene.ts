// The state of one sequence while it runs, and what a lone step and an overlapping group both do with it.

import { idsIn } from "../core/values/model-ids.js";
import type { Problem } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { quote } from "../support/text.js";
import type { AgreedStep, Coverage } from "./coverage.js";
import type { Definition, Operation } from "./definition.js";
import type { PlannedStep } from "./draws.js";
import type { Driver } from "./driver.js";
import type { Mismatch, SystemFailure } from "./failure.js";
import type { InvariantCheck } from "./invariants.js";
import { identityOfWorld, type World } from "./model.js";
import { Look, type Observation, unboundId } from "./observe.js";
import type { Span } from "./overlap/linearize.js";
import type { ModelReads } from "./overlap/reads.js";
import { mayUseArgument } from "./source/functions.js";

export interface SequenceOptions {
  coverage?: Coverage;
  /** Observers stay silent until this many steps are done. */
  observeFrom?: number;
  /** The answer of this step, counted from 1, passes over so many of the ways to pair its new ids. */
  otherPairing?: { step: number; skips: number };
}

/** A state that explains everything so far, with the readings as they look from it. */
export interface Standing {
  world: World;
  observation?: Observation;
}

export class Scene {
  readonly definition: Definition;
  readonly driver: Driver;
  readonly options: SequenceOptions;
  /** Ids that particular steps are going to make. */
  readonly reserved: ReadonlySet<string>;
  /** The states that explain everything so far. Never empty once the sequence has begun. */
  worlds: World[] = [];
  readonly steps: PlannedStep[] = [];
  readonly answers: unknown[] = [];
  /** What the model expected, by the index of the step. A step that no order reached has nothing. */
  readonly expectations: ({ expected: unknown } | undefined)[] = [];
  /** When each step that overlaps others was sent and answered, by its index. */
  readonly spans = new Map<number, Span>();
  /** What the steps under way are cases of. */
  criteria: string[] = [];
  ambiguousStep: number | undefined;
  timeouts = 0;
  /** Why the last step or group could be neither explained nor refuted. */
  undecided: Problem | undefined;
  /** `worlds` may lack a possible state, so that going on could cause a false red. */
  isOver = false;
  /** Each world has its own, since two may know one entity by different ids. */
  #observations = new Map<World, Observation | undefined>();
  readonly #restarts: AgreedStep[] = [];

  constructor(
    definition: Definition,
    driver: Driver,
    reserved: ReadonlySet<string>,
    options: SequenceOptions,
  ) {
    this.definition = definition;
    this.driver = driver;
    this.reserved = reserved;
    this.options = options;
  }

  look(polls = true): Look | undefined {
    const isDue = this.steps.length >= (this.options.observeFrom ?? 0);
    return isDue ? new Look(this.definition.observers, this.driver, polls) : undefined;
  }

  send(operation: Operation, { args }: PlannedStep, reads?: ModelReads): Promise<unknown> {
    const { model, ids } = this.worlds[0] as World;
    const used = idsIn(args);
    const unbound = used.find((id) => !ids.bindingOf(id));
    if (unbound) throw unboundId(unbound, `The operation ${quote(operation.name)}`);
    this.options.coverage?.noteSent(operation.name);
    if (operation.isRestart) return this.driver.restart();
    const realArgs = ids.toReal(args);
    const realModel = mayUseArgument(operation.real, 2) ? ids.toReal(model, used) : undefined;
    if (realModel !== undefined) reads?.watch(realModel);
    return this.driver.call((handle) => operation.real(handle, realArgs, realModel));
  }

  moveTo(standings: Standing[]): void {
    this.#observations = new Map(
      standings.map(({ world, observation }) => [observation?.world ?? world, observation]),
    );
    const worlds = [...this.#observations.keys()];
    const distinct = (): World[] => [
      ...new Map(worlds.map((world) => [identityOfWorld(world), world])).values(),
    ];
    this.worlds = worlds.length > 1 ? distinct() : worlds;
  }

  observationIn(world: World): Observation | undefined {
    return this.#observations.get(world);
  }

  /** A restart has no answer to compare. Where no observer does, only later answers show what it kept. */
  noteAgreed(step: AgreedStep): void {
    if (step.operation.isRestart) {
      this.#restarts.push({ ...step, answer: { ...step.answer, compared: 0 } });
      return;
    }
    for (const { answer } of this.#restarts) answer.compared += step.answer.compared;
    this.options.coverage?.noteAgreed(step);
  }

  end(): void {
    for (const restart of this.#restarts) this.options.coverage?.noteAgreed(restart);
  }

  divergence(
    inAnswers: Mismatch[],
    observation: Observation | undefined,
    invariants: InvariantCheck[],
  ): SystemFailure {
    const broken = invariants.filter((check) => check.broken).map(({ invariant }) => invariant);
    const parts = [...(observation?.differing ?? []), ...broken];
    return {
      kind: "divergence",
      ambiguousStep: this.ambiguousStep,
      mismatches: [...inAnswers, ...(observation?.mismatches ?? [])],
      invariants: broken.map(({ name }) => name),
      criteria: unique([...this.criteria, ...parts.flatMap(({ covers }) => covers)]),
    };
  }
}
