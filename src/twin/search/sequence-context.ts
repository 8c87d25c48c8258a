// All that the search knows about the sequence under way.

import type { Branch } from "../../core/step/oracle.js";
import type { World } from "../../core/step/world.js";
import { copy } from "../../core/values/copy.js";
import { isApplicable } from "../applicable.js";
import type { Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { runModelCode } from "../user-code.js";
import { GREW } from "./features/effect.js";
import { SequenceHistory } from "./features/history.js";
import { ModelSummary } from "./features/model-summary.js";
import type { Features } from "./features/novelty.js";
import type { SentStep } from "./features/reach.js";
import type { SearchMemory } from "./memory.js";
import type { Trial, Tried } from "./model-runner.js";
import { isWiped, sampleOfModel, sizeOfModel, totalOfModel } from "./model-size.js";
import { Route } from "./planning/route.js";
import { Streak } from "./planning/streak.js";
import type { Plan, SequenceSoFar } from "./strategies/plan.js";
import type { DraftOptions } from "./values/aim.js";
import { Drafts } from "./values/drafts.js";
import { Tokens } from "./values/tokens.js";

const RESEND_CHANCE = 0.18;
const REUSE_CHANCE = { alone: 0.25, amongMany: 0.2 };
const FOCUS_ON_A_WAY = 0.7;
const MAX_READ_ENTITIES = 5;

export class SequenceContext implements SequenceSoFar {
  readonly memory: SearchMemory;
  readonly plan: Plan;
  readonly history: SequenceHistory;
  readonly drafts: Drafts;
  readonly tokens = new Tokens();
  streak: Streak | undefined;
  route: Route;
  /** The states that the system may be in. Drafts are made for the first. */
  worlds: World[] = [];
  size = 0;
  total = 0;
  /** With `onTime`: the instant of the next step, which `worlds` have been told. */
  time: number | undefined;
  sent = 0;
  restarts = 0;
  /** The outcome of the last step, if that added something to the model. */
  lastGrowth: number | undefined;
  /** How many new features the sequence has reached, by which step, and the sum of the sizes that its steps met. */
  readonly reached = { found: 0, byStep: 0, sizes: 0 };
  /** Outcomes that are known to fail, and that this sequence keeps clear of. */
  avoided: unknown[] = [];
  #summary: ModelSummary | undefined;
  #last: SentStep | undefined;
  #lastAnswer: unknown;
  #lastIds: unknown[] = [];
  #changes = 0;
  /** By operation, how many changes the sequence had made when it was last sent. */
  readonly #sentAtChange = new Map<Operation, number>();

  constructor(memory: SearchMemory, plan: Plan) {
    const { rng, coverage, constants } = memory;
    const { tactics, span, streak } = plan;
    this.memory = memory;
    this.plan = plan;
    this.history = new SequenceHistory(coverage.vocabulary);
    this.drafts = new Drafts(rng, coverage, tactics, span);
    this.drafts.aim.targets.thresholds = constants.numbers;
    this.streak = streak && new Streak(streak.goal, streak.length, rng);
    this.route = new Route(streak?.goal.way ?? []);
  }

  get summary(): ModelSummary {
    this.#summary ??= new ModelSummary(this.world.model, this.memory.coverage.vocabulary);
    return this.#summary;
  }

  /** How many drafts the next step is chosen from. */
  get effort(): number {
    return Math.ceil(this.memory.effort.draftsFor(this.size) * (this.plan.isLight ? 0.5 : 1));
  }

  get world(): World {
    return this.worlds[0] as World;
  }

  /** For an operation that only reads: the changes since it last did. */
  unreadBy(operation: Operation): number {
    const isRead = !operation.isRestart && !this.memory.outcomes.writers.has(operation);
    return isRead ? this.#changes - (this.#sentAtChange.get(operation) ?? 0) : 0;
  }

  /** With `isPlanned`, values are aimed at all of the model and its readings; else at a sample of it. */
  moveTo(worlds: World[], isPlanned = true): void {
    const { coverage, rng, constants } = this.memory;
    const { vocabulary } = coverage;
    [this.worlds, this.#summary] = [worlds, undefined];
    this.size = sizeOfModel(this.world.model);
    this.total = totalOfModel(this.world.model);
    this.drafts.aim.targets.lookAt(() => {
      const code =
        rng.chance(0.3) && constants.numbers.length + constants.texts.length > 0
          ? constants
          : { numbers: vocabulary.wholeNumbers, texts: vocabulary.words, others: [] };
      const sample = isPlanned ? undefined : sampleOfModel(this.world.model, rng);
      if (sample) return [sample, sample, sample, sample, code];
      // As the model gives them, since the system's may vary from run to run, as timestamps do.
      const seen = new ModelSummary([this.#lastAnswer, this.#readings()], vocabulary);
      return [this.summary, seen, { ...seen, texts: this.summary.texts }, code];
    });
  }

  draft(operation: Operation, options: DraftOptions = {}): PlannedStep | undefined {
    const { drafts, streak, world, plan } = this;
    const { rng, stats, coverage } = this.memory;
    if (operation.isRestart && this.restarts >= plan.restarts && coverage.timesSent(operation.name) > 0)
      return undefined;
    if (this.sent === 0 && stats.setsOptions(operation))
      return this.memory.options.pick(
        (tactics) => drafts.draft(operation, world, { favoured: [], focus: 0, tactics }),
        plan.options,
      );
    const pattern = streak?.patternFor(operation);
    const tactics = streak?.isClimbing && rng.chance(0.3) ? { largest: 1 } : undefined;
    if (streak && pattern)
      return drafts.vary(operation, pattern, world, { favoured: streak.favoured, focus: 1, tactics });
    const mayRepeat = !options.isUnaimed && !options.fillsLists;
    const again = mayRepeat && !plan.proposer && rng.chance(RESEND_CHANCE) && drafts.resend(operation, world);
    const latest = world.isMutable ? this.#lastIds : this.history.lastSubjects;
    const favoured = streak && !streak.isRunning && rng.chance(0.7) ? streak.favoured : latest;
    const focus = this.route.next ? FOCUS_ON_A_WAY : plan.focus;
    const step = again || drafts.draft(operation, world, { favoured, focus, ...options });
    const chance = plan.proposer ? REUSE_CHANCE.alone : REUSE_CHANCE.amongMany;
    return step && !again && mayRepeat && rng.chance(chance)
      ? drafts.withEarlierArguments(step, world)
      : step;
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
  maySend({ operation, step, result }: Omit<Trial, "path">): boolean {
    return (
      !this.avoided.includes(result?.outcome) &&
      !this.tokens.areRepeatedBy([step]) &&
      isApplicable(operation, step, this.worlds)
    );
  }

  noteSent(trial: Tried, features: Features): void {
    const { outcome, effect, branch } = trial.result;
    trial.step.outcome = outcome;
    this.memory.noteTried(
      trial,
      features,
      this.history.noteSent(trial, this.summary, this.memory.outcomes.natureOf(trial)),
    );
    this.streak?.noteSent(trial, this.history.lastSubjects);
    this.route.noteSent(trial);
    if (effect.kind !== 0 || trial.operation.isRestart) this.#changes++;
    this.#sentAtChange.set(trial.operation, this.#changes);
    this.lastGrowth = effect.kind & GREW ? outcome : undefined;
    this.#lastAnswer = branch.expected;
    this.noteUntried(trial, branch);
  }

  /** The part of `noteSent` that needs no trial. */
  noteUntried({ operation, step, path }: Trial, { world, made }: Branch): void {
    const { size, reached } = this;
    this.drafts.noteSent(step);
    if (this.sent === 0) this.memory.options.noteSent(step);
    this.tokens.noteSent(step, this.memory.effort.isTooLargeToPlan(size) ? undefined : world.model);
    const ids = [...made, ...(step.draws ?? []).flatMap(({ recipe }) => recipe?.ids ?? [])];
    if (ids.length > 0) this.#lastIds = ids;
    if (operation.isRestart) this.restarts++;
    const sent = {
      operation,
      path,
      size,
      growth: sizeOfModel(world.model) - size,
      wipes: isWiped(this.total, totalOfModel(world.model)),
    };
    // A size that the model once had is where its contents once ended.
    if (sent.growth !== 0) this.drafts.aim.targets.remember(size);
    const found = this.memory.noteSent(sent, this.#last);
    this.#last = sent;
    this.sent++;
    reached.found += found;
    reached.sizes += size;
    if (found > 0) reached.byStep = this.sent;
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
