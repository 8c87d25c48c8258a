// The state of one sequence while it runs, which lone steps and overlapping groups share.

import { unique } from "../../support/lists.js";
import { quote } from "../../support/text.js";
import { idsIn } from "../values/model-ids.js";
import type { Mismatch, SystemFailure, Undecided } from "./failure.js";
import type { InvariantCheck } from "./invariants.js";
import type { CallSpan } from "./linearize.js";
import { type Clock, type Observation, ObserverRound } from "./observers.js";
import type { Oracle, StepExplanation, StepWithIds } from "./oracle.js";
import type { OperationPart, TwinParts } from "./parts.js";
import { identityOfWorld, isBound, unboundId, type World } from "./world.js";

/** With more open choices than this the sequence ends early, since dropping a world could cause a false red. */
const MAX_WORLDS = 64;

/** Stands where the answer of a step would, if it got none. */
export const NO_ANSWER = Symbol("no answer");

export interface SequenceOptions {
  clock: Clock;
  /** Ids that particular steps are going to make. */
  reserved: ReadonlySet<string>;
  /** Is told what the steps reach. A rerun is no evidence, and has none. */
  coverage?: {
    noteSent(operation: string): void;
    noteAgreed(step: AgreedStep): void;
    noteOverlap(): void;
    noteFailure(step: StepWithIds): void;
  };
  /** The observers are not read until this many steps are done. */
  observeFrom?: number;
  /** The answer of this step, counted from 1, skips so many of the ways to pair its new ids. */
  otherPairing?: { step: number; skips: number };
}

/** A step on which the oracle and the system agreed. */
export interface AgreedStep extends StepExplanation {
  operation: OperationPart;
  /** Absent where it overlapped others. */
  args?: unknown;
  /** The criteria that it is certainly a case of. */
  hits: string[];
  observation?: Observation;
  invariants: InvariantCheck[];
}

export class SequenceState {
  readonly parts: TwinParts;
  readonly oracle: Oracle;
  readonly options: SequenceOptions;
  /** The states that explain everything so far. Never empty after the reset. */
  worlds: World[] = [];
  readonly steps: StepWithIds[] = [];
  /** By the index of the step: what the system answered, what the model expected, and when it overlapped others. */
  readonly answers: unknown[] = [];
  readonly expectations: ({ expected: unknown; outcome?: string } | undefined)[] = [];
  readonly spans = new Map<number, CallSpan>();
  /** What the steps under way are cases of. */
  criteria: string[] = [];
  ambiguousStep: number | undefined;
  timeouts = 0;
  /** Why the last step or group could be neither explained nor refuted. */
  undecided: Undecided | undefined;
  /** `worlds` may lack a possible state, so that going on could cause a false red. */
  isOver = false;
  /** Each world has its own, since two may know one entity by different ids. */
  #observations = new Map<World, Observation | undefined>();

  constructor(parts: TwinParts, oracle: Oracle, options: SequenceOptions) {
    this.parts = parts;
    this.oracle = oracle;
    this.options = options;
  }

  operationOf(step: StepWithIds): OperationPart {
    return this.parts.operations.find(({ name }) => name === step.operation) as OperationPart;
  }

  unboundIdOf({ args }: StepWithIds): string | undefined {
    return idsIn(args).find((id) => !isBound(this.worlds[0] as World, id));
  }

  send(step: StepWithIds): Promise<unknown> {
    const unbound = this.unboundIdOf(step);
    if (unbound) throw unboundId(unbound, `The operation ${quote(step.operation)}`);
    this.options.coverage?.noteSent(step.operation);
    return this.oracle.send(step, this.worlds);
  }

  /** With a clock, observers with `eventually` are read until they settle. */
  observerRound(clock?: Clock, hasRivals = false): ObserverRound | undefined {
    const isDue = this.steps.length >= (this.options.observeFrom ?? 0);
    return isDue ? new ObserverRound(this.parts.observers, this.oracle, clock, hasRivals) : undefined;
  }

  observationIn(world: World): Observation | undefined {
    return this.#observations.get(world);
  }

  moveTo(possible: { world: World; observation?: Observation }[]): void {
    this.#observations = new Map(
      possible.map(({ world, observation }) => [observation?.world ?? world, observation]),
    );
    this.worlds = [...this.#observations.keys()];
    // An identity takes long to compute, and one world needs none.
    if (this.worlds.length > 1)
      this.worlds = [...new Map(this.worlds.map((world) => [identityOfWorld(world), world])).values()];
    this.isOver ||= this.worlds.length > MAX_WORLDS;
  }

  divergence(
    inAnswers: Mismatch[],
    observation: Observation | undefined,
    invariants: InvariantCheck[],
  ): SystemFailure {
    const broken = invariants.filter(({ isBroken }) => isBroken).map(({ invariant }) => invariant);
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
