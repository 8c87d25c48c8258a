// What the search knows across the sequences of a run.

import type { Coverage } from "../coverage.js";
import type { Definition, Operation } from "../definition.js";
import { Rng } from "../rng.js";
import { stepsIn } from "../tally.js";
import { Corpus } from "./corpus.js";
import { Effort } from "./effort.js";
import { type Features, Novelty } from "./features/novelty.js";
import { featuresInModel, Reach, type SentStep } from "./features/reach.js";
import { ModelRunner, type Tried } from "./model-runner.js";
import { OperationStats } from "./operation-stats.js";
import { Boundaries } from "./planning/boundaries.js";
import { KnownOutcomes } from "./planning/outcomes.js";
import type { SearchSetup } from "./setup.js";
import { OptionChooser } from "./values/options.js";
import type { Values } from "./values/targets.js";

const MOST_CHOICES_IN_A_DRAW = 3000;
/** With so many `if`s for each operation, a model is rich. */
const RICH_MODEL = 1.5;

export class SearchMemory {
  readonly definition: Definition;
  /** Those that can come at any point of a sequence. */
  readonly operations: Operation[];
  readonly setUp: Operation | undefined;
  readonly coverage: Coverage;
  readonly rng: Rng;
  readonly modelRunner: ModelRunner;
  readonly richness: number;
  readonly effort: Effort;
  readonly novelty = new Novelty();
  readonly reach = new Reach();
  readonly corpus = new Corpus();
  readonly outcomes = new KnownOutcomes();
  readonly options = new OptionChooser();
  readonly stats = new OperationStats();
  readonly boundaries: Boundaries;
  /** The constants in the system's code. */
  readonly constants: Values = { numbers: [], texts: [], others: [] };
  /** No observer compares anything, so only operations show the state. */
  readonly isBlind: boolean;
  /** How often an instant was aimed at each kind of change in the model. */
  readonly turningPoints = new Map<string, number>();
  /** Whether the user's functions may get the model itself. That ends if they choose, or change what they only should read. */
  mayShareModel: boolean;
  /** The corpus began with the sequences of an earlier run. */
  hasEarlierCorpus = false;
  /** How many sequences have set out to build one. */
  largeStates = 0;
  restarts = 0;
  readonly #leftOut: string[];

  constructor({ definition, coverage, budget, driver, leftOut = [] }: SearchSetup) {
    this.definition = definition;
    this.operations = definition.operations.filter(({ isSetUp }) => !isSetUp);
    this.setUp = definition.operations.find(({ isSetUp }) => isSetUp);
    this.coverage = coverage;
    this.isBlind = !definition.observers.some(({ model }) => model || definition.oracle);
    this.mayShareModel = !definition.oracle && !coverage.vocabulary.names.has("choose");
    this.rng = new Rng(budget.seed, MOST_CHOICES_IN_A_DRAW);
    this.modelRunner = new ModelRunner(definition, coverage.vocabulary, this.rng);
    this.boundaries = new Boundaries(this.rng, this.novelty);
    const conditions = this.modelRunner.probes.conditions.size / this.operations.length;
    // A service's steps are too slow to build large states by chance.
    this.richness = driver.control || definition.oracle ? 1 : Math.min(1, conditions / RICH_MODEL) ** 2;
    this.effort = new Effort(() => this.steps, this.richness);
    this.#leftOut = leftOut;
  }

  get steps(): number {
    return stepsIn(this.coverage.tally);
  }

  uses(part: string): boolean {
    return !this.#leftOut.includes(part);
  }

  noteTried(trial: Tried, features: Features, lineage: number[]): void {
    for (const hash of features.hashes) this.novelty.see(hash);
    this.outcomes.note(trial, lineage);
    this.boundaries.noteSent(trial);
  }

  /** Gives how many of its features are new. */
  noteSent(sent: SentStep, previous: SentStep | undefined): number {
    if (sent.operation.isRestart) this.restarts++;
    this.stats.note(sent, previous === undefined);
    for (const branch of sent.path.branches) {
      const text = this.modelRunner.probes.conditions.get(branch >> 1);
      if (text !== undefined) this.coverage.noteCondition(text, (branch & 1) === 1);
    }
    return this.uses("model") ? this.reach.add(featuresInModel(sent, previous)) : 0;
  }
}
