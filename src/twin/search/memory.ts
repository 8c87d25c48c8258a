// What the search knows across the sequences of a run.

import type { Coverage } from "../coverage.js";
import type { Definition } from "../definition.js";
import { Rng } from "../rng.js";
import { stepsIn } from "../tally.js";
import { KnownOutcomes } from "./planning/outcomes.js";
import { Boundaries } from "./planning/boundaries.js";
import { ModelRunner, type Tried } from "./model-runner.js";
import { type Features, Novelty } from "./features/novelty.js";
import { Swarm } from "./strategies/plan.js";

/** Drafts for each step. Early on nearly all is new and the choice pays most; later it thins out to a trickle. */
const DRAFTS = { most: 16, least: 2, mostForSteps: 500 };

const MOST_CHOICES_IN_A_DRAW = 3000;

export class SearchMemory {
  readonly definition: Definition;
  readonly coverage: Coverage;
  readonly rng: Rng;
  readonly modelRunner: ModelRunner;
  readonly novelty = new Novelty();
  readonly swarm: Swarm;
  readonly outcomes = new KnownOutcomes();
  readonly boundaries: Boundaries;
  /** No observer compares anything, so only operations show the state. */
  readonly isBlind: boolean;
  /** How often an instant was aimed at each kind of change in the model. */
  readonly turningPoints = new Map<string, number>();
  restarts = 0;

  constructor(definition: Definition, coverage: Coverage, seed: number) {
    this.definition = definition;
    this.coverage = coverage;
    this.isBlind = !definition.observers.some(({ model }) => model || definition.oracle);
    this.rng = new Rng(seed, MOST_CHOICES_IN_A_DRAW);
    this.modelRunner = new ModelRunner(definition, coverage.vocabulary, this.rng);
    this.swarm = new Swarm(definition, this.outcomes, this.rng);
    this.boundaries = new Boundaries(this.rng, this.novelty);
  }

  /** By the count of steps and not by the clock, so that a seed gives the same run on any machine. */
  draftsPerStep(): number {
    const fair = Math.round(DRAFTS.most * (DRAFTS.mostForSteps / (1 + stepsIn(this.coverage.tally))) ** 1.5);
    return Math.max(DRAFTS.least, Math.min(DRAFTS.most, fair));
  }

  noteSent(trial: Tried, features: Features, lineage: number[]): void {
    for (const hash of features.hashes) this.novelty.see(hash);
    this.outcomes.note(trial, lineage);
    this.boundaries.noteSent(trial);
    if (trial.operation.isRestart) this.restarts++;
    for (const branch of trial.path.branches) {
      const text = this.modelRunner.probes.conditions.get(branch >> 1);
      if (text !== undefined) this.coverage.noteCondition(text, (branch & 1) === 1);
    }
  }
}
