// All that the search knows about the sequence under way.

import type { World } from "../../core/step/world.js";
import { copy } from "../../core/values/copy.js";
import { isApplicable } from "../applicable.js";
import type { Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { runModelCode } from "../user-code.js";
import { Drafts } from "./values/drafts.js";
import { GREW } from "./features/effect.js";
import type { SearchMemory } from "./memory.js";
import { SequenceHistory } from "./features/history.js";
import type { Trial, Tried } from "./model-runner.js";
import { ModelSummary } from "./features/model-summary.js";
import type { Features } from "./features/novelty.js";
import { Route } from "./planning/route.js";
import { Streak } from "./planning/streak.js";
import type { Plan } from "./strategies/plan.js";
import { Tokens } from "./values/tokens.js";

const RESEND_CHANCE = 0.18;
const FOCUS_ON_A_WAY = 0.7;
const MAX_READ_ENTITIES = 5;

export class SequenceContext {
  readonly memory: SearchMemory;
  readonly plan: Plan;
  readonly history: SequenceHistory;
  readonly drafts: Drafts;
  readonly tokens = new Tokens();
  streak: Streak | undefined;
  route: Route;
  /** The states that the system may be in. Drafts are made for the first. */
  worlds: World[] = [];
  summary!: ModelSummary;
  /** With `onTime`: the instant of the next step, which `worlds` have been told. */
  time: number | undefined;
  sent = 0;
  restarts = 0;
  /** The outcome of the last step, if that added something to the model. */
  lastGrowth: number | undefined;
  #lastAnswer: unknown;
  #changes = 0;
  /** By operation, how many changes the sequence had made when it was last sent. */
  readonly #sentAtChange = new Map<Operation, number>();

  constructor(memory: SearchMemory) {
    const { swarm, rng, coverage } = memory;
    this.memory = memory;
    this.plan = swarm.next(memory.restarts);
    const { tactics, streak } = this.plan;
    this.history = new SequenceHistory(coverage.vocabulary);
    this.drafts = new Drafts(rng, coverage, tactics);
    this.streak = streak && new Streak(streak.goal, streak.length, rng);
    this.route = new Route(streak?.goal.way ?? []);
  }

  get world(): World {
    return this.worlds[0] as World;
  }

  /** The sequence's first part, in which little is taken away, so that its second meets more than one of everything. */
  get isBuilding(): boolean {
    return this.sent < this.plan.building;
  }

  /** For an operation that only reads: the changes since it last did. */
  unreadBy(operation: Operation): number {
    const isRead = !operation.isRestart && !this.memory.outcomes.writers.has(operation);
    return isRead ? this.#changes - (this.#sentAtChange.get(operation) ?? 0) : 0;
  }

  moveTo(worlds: World[]): void {
    const { vocabulary } = this.memory.coverage;
    this.worlds = worlds;
    this.summary = new ModelSummary(this.world.model, vocabulary);
    // As the model gives them, since the system's may vary from run to run, as timestamps do.
    const seen = new ModelSummary([this.#lastAnswer, this.#readings()], vocabulary);
    const constants = { numbers: vocabulary.wholeNumbers, texts: vocabulary.words, others: [] };
    this.drafts.aim.targets.lookAt([this.summary, seen, { ...seen, texts: this.summary.texts }, constants]);
  }

  draft(operation: Operation): PlannedStep | undefined {
    const { drafts, streak, world } = this;
    const { rng } = this.memory;
    const pattern = streak?.patternFor(operation);
    const tactic = streak?.isClimbing && rng.chance(0.3) ? "largest" : undefined;
    if (streak && pattern)
      return drafts.vary(operation, pattern, world, { favoured: streak.favoured, focus: 1, tactic });
    const again = rng.chance(RESEND_CHANCE) && drafts.resend(operation, world);
    const favoured =
      streak && !streak.isRunning && rng.chance(0.7) ? streak.favoured : this.history.lastSubjects;
    const focus = this.route.next ? FOCUS_ON_A_WAY : this.plan.focus;
    return again || drafts.draft(operation, world, { favoured, focus });
  }

  /** A draft on the entities of `earlier`, tried in the state after it. */
  tryAfter(operation: Operation, earlier: Tried): Trial | undefined {
    const { world } = earlier.result.branch;
    const favoured = [...this.subjectsOf(earlier), ...(this.streak?.favoured ?? [])];
    const step = this.drafts.draft(operation, world, { favoured, focus: 1 });
    return step && this.memory.modelRunner.try(operation, step, world);
  }

  subjectsOf(trial: Tried): unknown[] {
    return this.history.subjectsOf(trial, this.summary);
  }

  featuresOf(trial: Tried): Features {
    return this.history.featuresOf(trial, this.summary, this.memory.outcomes.natureOf(trial));
  }

  /** By the user's own functions, and not by the copies that trials run. */
  maySend({ operation, step }: Trial): boolean {
    return !this.tokens.areRepeatedBy([step]) && isApplicable(operation, step, this.worlds);
  }

  noteSent(trial: Tried, features: Features): void {
    const { outcome, effect, branch } = trial.result;
    trial.step.outcome = outcome;
    this.memory.noteSent(trial, features, this.history.noteSent(trial, this.summary));
    this.drafts.noteSent(trial.step);
    this.tokens.noteSent(trial.step, branch.world.model);
    this.streak?.noteSent(trial, this.history.lastSubjects);
    this.route.noteSent(trial);
    this.sent++;
    if (effect.kind !== 0 || trial.operation.isRestart) this.#changes++;
    this.#sentAtChange.set(trial.operation, this.#changes);
    if (trial.operation.isRestart) this.restarts++;
    this.lastGrowth = effect.kind & GREW ? outcome : undefined;
    this.#lastAnswer = branch.expected;
  }

  /** What the observers should read, of the latest entities. A throw is for the real reading to report. */
  #readings(): unknown[] {
    const { model, ids } = this.world;
    const own = copy(model);
    try {
      return this.memory.definition.observers.flatMap((observer) => {
        const read =
          observer.each === undefined ? [undefined] : ids.live(observer.each).slice(-MAX_READ_ENTITIES);
        return read.map((id) => runModelCode("An observer", () => observer.model?.(own, id)));
      });
    } catch {
      return [];
    }
  }
}
