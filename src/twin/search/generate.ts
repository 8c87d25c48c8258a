// Makes a sequence one step at a time, as its plan says.

import type { World } from "../../core/step/world.js";
import { idsIn } from "../../core/values/model-ids.js";
import { withinDomain } from "../applicable.js";
import { worldsAt } from "../conditions/time/tell.js";
import { Timing } from "../conditions/time/timing.js";
import type { Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { operationNamed } from "../model.js";
import { hasResult } from "./model-runner.js";
import { NovelSteps } from "./planning/novel-steps.js";
import { planOpening } from "./planning/opening.js";
import type { SequenceContext } from "./sequence-context.js";
import { type Limits, StepConditions } from "./step-conditions.js";
import type { Proposer } from "./strategies/plan.js";
import { byWeights } from "./strategies/random.js";
import { UntriedSteps } from "./untried-steps.js";

/** One that has reached nothing new for so many steps ends. In a long run, little is new. */
const WITHOUT_NEWS = { steps: 5, shareOfRun: 0.01 };
/** A reset copies the model, so a sequence on a large one is longer: by its own length for so many items. */
const ITEMS_PER_LENGTH = 2000;
const STEPS_AFTER_LAST_RESTART = 4;
/** Where nothing applies, as under a narrow `when`. */
const MAX_REFUSALS = 200;
/** After so many proposals, any will do that can be sent. */
const MAX_VETOES = 24;

export class SequenceGenerator {
  readonly #context: SequenceContext;
  readonly #limits: Limits;
  readonly #conditions: StepConditions;
  readonly #novel: NovelSteps;
  readonly #timing: Timing | undefined;
  /** Present from the first step on that is sent without a trial. */
  #untried: UntriedSteps | undefined;
  #proposer: Proposer | undefined;
  #hasJustFailed = false;
  #opening: PlannedStep[] | undefined;
  #endsAt: number | undefined;

  constructor(context: SequenceContext, limits: Limits) {
    this.#context = context;
    this.#limits = limits;
    this.#conditions = new StepConditions(context, limits);
    this.#novel = new NovelSteps(context, this.#conditions);
    this.#proposer = context.plan.proposer;
    this.#timing = context.memory.definition.onTime && new Timing(context);
  }

  /** Its steps are no longer tried first, so nobody needs the model of an earlier step. */
  get sharesModel(): boolean {
    return this.#untried !== undefined;
  }

  /** One step, or several that overlap. None ends the sequence. */
  next(worlds: World[]): PlannedStep[] {
    const unit = this.#timing ? this.#nextInTime(this.#timing, worlds) : this.#next(worlds);
    return this.#limits.planner?.spread(unit, this.#context.memory.rng) ?? unit;
  }

  #nextInTime(timing: Timing, worlds: World[]): PlannedStep[] {
    const context = this.#context;
    const isBusy =
      this.#isSetUpDue() || this.#hasJustFailed || !!this.#opening?.length || !!context.streak?.isRunning;
    const { time, step } = timing.next(() => context.moveTo(worlds), isBusy);
    context.time = time;
    const unit = this.#next(worldsAt(context.memory.definition, worlds, time), step);
    this.#hasJustFailed = unit.some(({ failure }) => failure);
    return unit.map((each) => ({ ...each, time }));
  }

  /** `aimed` is the step that the instant was chosen for. */
  #next(worlds: World[], aimed?: PlannedStep): PlannedStep[] {
    const context = this.#context;
    if (context.sent >= Math.min(this.#limits.steps, this.#endsAt ?? Infinity)) return [];
    context.moveTo(worlds, !this.#proposer);
    if (!this.#untried && this.#mayGoUntried()) {
      this.#untried = new UntriedSteps(context);
      if (!this.#proposer)
        [this.#proposer, context.streak] = [byWeights(context.plan.weights, {}), undefined];
      context.moveTo(worlds, false);
    }
    if (this.#isSetUpDue()) return this.#setUp();
    const followUp = this.#limits.planner?.followUp(context);
    if (followUp) return followUp;
    if (this.#untried?.hasRunAway()) return [];
    if (this.#endsAt === undefined && this.#isLongEnough()) return this.#close();
    const unit = aimed && this.#asAimed(aimed);
    return (
      unit ?? (this.#proposer ? this.#propose(this.#proposer) : (this.#fromOpening() ?? this.#novel.next()))
    );
  }

  /** Conditions are chosen by what a trial shows. */
  #mayGoUntried(): boolean {
    const { memory, worlds, size } = this.#context;
    const { planner, conditions } = this.#limits;
    const needsTrials = planner || this.#timing || conditions.concurrency > 1;
    const looksAhead = this.#proposer?.accepts && memory.uses("lookahead") && memory.effort.isPlanningCheap;
    const isWanted = (this.#proposer !== undefined && !looksAhead) || memory.effort.isTooLargeToPlan(size);
    return isWanted && !needsTrials && memory.mayShareModel && worlds.length === 1;
  }

  #isSetUpDue(): boolean {
    return this.#context.sent === 0 && this.#context.memory.setUp !== undefined;
  }

  #setUp(): PlannedStep[] {
    const context = this.#context;
    const operation = context.memory.setUp as Operation;
    // A sequence of the corpus begins with its own.
    const recorded = context.plan.isRecorded ? this.#proposer?.propose(context, 0) : undefined;
    for (let refusals = 0; refusals < MAX_REFUSALS; refusals++) {
      const step =
        refusals === 0 && recorded?.operation === operation.name ? recorded : context.draft(operation);
      const unit = step && this.#ifPossible(operation, step);
      if (unit) return unit;
    }
    return [];
  }

  #propose(proposer: Proposer): PlannedStep[] {
    const context = this.#context;
    for (let refusals = 0; refusals < MAX_REFUSALS; refusals++) {
      const step = proposer.propose(context, refusals);
      const unit =
        step &&
        this.#ifPossible(
          operationNamed(context.memory.definition, step.operation),
          step,
          (after) => refusals >= MAX_VETOES || proposer.accepts?.(context, after) !== false,
        );
      if (unit) return unit;
    }
    return [];
  }

  #asAimed(aimed: PlannedStep): PlannedStep[] | undefined {
    const { memory, world } = this.#context;
    const operation = operationNamed(memory.definition, aimed.operation);
    const step = withinDomain(operation, { ...aimed }, world);
    const isLive = step && !idsIn(step.args).some((id) => world.ids.isRetired(id));
    return isLive ? this.#ifPossible(operation, step) : undefined;
  }

  #isLongEnough(): boolean {
    const { route, plan, memory, sent, reached, size } = this.#context;
    const stretch = 1 + Math.floor(size / ITEMS_PER_LENGTH);
    const patience = stretch * WITHOUT_NEWS.steps + WITHOUT_NEWS.shareOfRun * memory.steps;
    if (plan.endsWithoutNews && memory.uses("early ends") && sent - reached.byStep > patience && !route.next)
      return true;
    if (!this.#proposer) return this.#novel.isOver();
    return sent >= stretch * plan.length || this.#proposer.isOver?.(this.#context) === true;
  }

  /** With a restart, if any: all that the sequence built is at stake now, and a few more steps show what is left. */
  #close(): PlannedStep[] {
    const { memory, plan, sent } = this.#context;
    const restart = memory.definition.operations.find(({ isRestart }) => isRestart);
    if (!restart || plan.restarts === 0) return [];
    this.#endsAt = sent + 1 + STEPS_AFTER_LAST_RESTART;
    return this.#ifPossible(restart, { operation: restart.name, args: {}, makes: [] }) ?? [];
  }

  #fromOpening(): PlannedStep[] | undefined {
    const { memory, streak, world } = this.#context;
    this.#opening ??=
      !memory.uses("openings") || this.#context.plan.isLight || streak
        ? []
        : planOpening(memory, world, this.#context.effort);
    const step = this.#opening.shift();
    const unit = step && this.#ifPossible(operationNamed(memory.definition, step.operation), step);
    if (!unit) this.#opening = [];
    return unit;
  }

  #ifPossible(
    operation: Operation,
    step: PlannedStep,
    accepts?: (model: unknown) => boolean,
  ): PlannedStep[] | undefined {
    const context = this.#context;
    if (this.#untried) return this.#untried.send(operation, step);
    const trial = context.memory.modelRunner.try(operation, step, context.world);
    if (!(trial.result || trial.throws) || trial.result?.effect.isRunaway || !context.maySend(trial))
      return undefined;
    // Sending a step on which the model throws is how the user gets to hear of it.
    if (!hasResult(trial)) return [step];
    if (accepts?.(trial.result.branch.world.model) === false) return undefined;
    const unit = accepts ? this.#conditions.propose([trial]) : [];
    if (unit.length > 0) return unit;
    context.noteSent(trial, context.featuresOf(trial));
    return [step];
  }
}
