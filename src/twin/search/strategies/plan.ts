// A strategy gives each sequence a plan of its own, since a fault that needs many of one thing, or none of another,
// hides from an even mix (swarm testing).

import type { World } from "../../../core/step/world.js";
import type { Operation } from "../../definition.js";
import type { PlannedStep } from "../../draws.js";
import type { SearchMemory } from "../memory.js";
import type { KnownOutcome } from "../planning/outcomes.js";
import type { DraftOptions, Tactics } from "../values/aim.js";

const LENGTHS = [8, 12, 16, 24, 32];
const ENTITY_CAPS = [1, 2, 2, 3, 3, 5];
/** Restarts are slow, so after this many only one sequence in ten has any. */
const EAGER_RESTARTS = 48;

export const EVEN: Tactics = { chance: 2, small: 3, edge: 2, known: 3, repeat: 2, wide: 1, threshold: 0.5 };
const SMALL: Tactics = { chance: 0.3, small: 6, edge: 0.3, known: 3, repeat: 2 };
const EXTREME: Tactics = { chance: 1, small: 1, edge: 6, known: 1, repeat: 2, threshold: 2 };
const REPETITIVE: Tactics = { chance: 1, small: 2, edge: 1, known: 2, repeat: 6 };

export interface Strategy {
  name: string;
  /** Of a run's cost, before anything is learnt: for a model with hardly an `if`, as a data structure's, and for one full of rules. */
  shares: { plain: number; rich: number };
  /** Nothing where it cannot run yet. */
  begin(memory: SearchMemory): Plan | undefined;
}

export interface Plan {
  length: number;
  weights: Map<Operation, number>;
  tactics: Tactics;
  /** For the arguments that hold for the whole sequence, such as a constructor's. */
  options?: Tactics;
  /** How many different numbers the dense ones are. */
  span?: number;
  /** How likely a `ref` takes the entity of the last step. */
  focus: number;
  /** How many it may have before the one at its end. With 0, it has none at all. */
  restarts: number;
  /** How likely the next steps overlap, in a concurrent run. */
  overlap: number;
  /** With one, each step is the first that it proposes. Without, it is the most novel of many drafts, by the fields below. */
  proposer?: Proposer;
  /** It ends early once its steps reach nothing new. */
  endsWithoutNews: boolean;
  /** Its point is its values, so it compares only half as many drafts, and plans no opening. */
  isLight?: boolean;
  /** Its steps come from the corpus. */
  isRecorded?: boolean;
  /** How likely a step that added something is followed by one of its kind. */
  stutter: number;
  /** Past this many ids of a kind, making another is seldom chosen. */
  entityCap: number;
  streak?: { goal: KnownOutcome; length: number };
}

export interface Proposer {
  /** `refusals` counts its earlier proposals for this step, which could not be sent. */
  propose(sequence: SequenceSoFar, refusals: number): PlannedStep | undefined;
  /** Where trials are cheap: whether a step that leaves this model should be sent. */
  accepts?(sequence: SequenceSoFar, after: unknown): boolean;
  /** Asked once for each step. It may end the sequence before the plan's length. */
  isOver?(sequence: SequenceSoFar): boolean;
}

export interface SequenceSoFar {
  readonly memory: SearchMemory;
  readonly world: World;
  readonly sent: number;
  /** The items in the model's largest field, and in all. */
  readonly size: number;
  readonly total: number;
  draft(operation: Operation, options?: DraftOptions): PlannedStep | undefined;
}

export function usualPlan({ rng, operations, restarts }: SearchMemory): Plan {
  return {
    length: rng.pick(LENGTHS),
    weights: weigh(operations, () => 1),
    tactics: rng.pick([EVEN, EVEN, SMALL, SMALL, EXTREME, REPETITIVE]),
    focus: rng.pick([0.2, 0.5, 0.9]),
    restarts: restarts < EAGER_RESTARTS || rng.chance(0.1) ? rng.between(1, 2) : 0,
    overlap: rng.pick([0.2, 0.4, 0.6]),
    endsWithoutNews: true,
    stutter: rng.pick([0, 0.45, 0.45]),
    entityCap: rng.pick(ENTITY_CAPS),
  };
}

export function weigh(operations: Operation[], weightOf: (operation: Operation) => number): Plan["weights"] {
  return new Map(operations.map((operation) => [operation, weightOf(operation)]));
}
