// Makes a sequence one step at a time, as its plan says, and puts its steps under their conditions.

import type { World } from "../../core/step/world.js";
import { idsIn } from "../../core/values/model-ids.js";
import { withinDomain } from "../applicable.js";
import type { ConditionPlanner } from "../conditions/planner.js";
import type { ConditionSettings } from "../conditions/settings.js";
import { worldsAt } from "../conditions/time/tell.js";
import { Timing } from "../conditions/time/timing.js";
import type { Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { operationNamed } from "../model.js";
import { hasResult, type Tried } from "./model-runner.js";
import { gatherTrials, sequelsOf } from "./planning/candidates.js";
import { formGroup } from "./planning/groups.js";
import { planOpening } from "./planning/opening.js";
import { rank } from "./planning/ranking.js";
import { Route } from "./planning/route.js";
import { Streak } from "./planning/streak.js";
import type { SequenceContext } from "./sequence-context.js";
import type { Proposer } from "./strategies/plan.js";
import { byWeights } from "./strategies/random.js";
import { UntriedSteps } from "./untried-steps.js";

/** A sequence that is still finding much that is new goes on, for so many further steps. */
const OVERTIME = { novelty: 8, steps: 24, stepsToRead: 4 };
/** One that has reached nothing new for so many steps ends. In a long run, little is new. */
const BARREN = { steps: 5, shareOfRun: 0.01 };
const STEPS_AFTER_LAST_RESTART = 4;
/** Of the groups that a sequence would have, so many are left where the user has not asked for overlap. */
const SHARE_OF_FREE_GROUPS = { besideHeld: 0.2, alone: 0.5 };
const DRAIN_CHANCE = 0.4;
const ROUTE_CHANCE = 0.5;
/** A short concurrent run must not end before anything has overlapped. */
const FIRST_GROUP_AFTER_STEPS = 3;
/** Where nothing applies, as under a narrow `when`. */
const MAX_REFUSALS = 200;
const MAX_VETOES = 24;

export interface Limits {
  steps: number;
  conditions: ConditionSettings;
  /** Present for a service. */
  planner?: ConditionPlanner;
  mayOverlap(steps: PlannedStep[]): boolean;
}

export class SequenceGenerator {
  readonly #context: SequenceContext;
  readonly #limits: Limits;
  readonly #timing: Timing | undefined;
  /** Present from the first step on that is sent without a trial. */
  #untried: UntriedSteps | undefined;
  #proposer: Proposer | undefined;
  #hasJustFailed = false;
  #opening: PlannedStep[] | undefined;
  #sequel: Tried | undefined;
  #groups = 0;
  #lastNovelty = 0;
  #endsAt: number | undefined;

  constructor(context: SequenceContext, limits: Limits) {
    this.#context = context;
    this.#limits = limits;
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
    return unit ?? (this.#proposer ? this.#propose(this.#proposer) : (this.#fromOpening() ?? this.#choose()));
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
    const { streak, route, plan, memory, sent, harvest } = this.#context;
    if (
      plan.endsWhenBarren &&
      memory.uses("early ends") &&
      sent - harvest.byStep > BARREN.steps + BARREN.shareOfRun * memory.steps &&
      !route.next
    )
      return true;
    if (this.#proposer) return sent >= plan.length || this.#proposer.isOver?.(this.#context) === true;
    const isUnread =
      memory.isBlind && memory.definition.operations.some((each) => this.#context.unreadBy(each) > 1);
    const length = streak?.lengthOfSequence(memory.definition.operations.length) ?? plan.length;
    return (
      sent >=
      length +
        (this.#lastNovelty >= OVERTIME.novelty || route.next
          ? OVERTIME.steps
          : isUnread
            ? OVERTIME.stepsToRead
            : 0)
    );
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
      !memory.uses("openings") || this.#context.plan.keepsToTactics || streak || this.#context.isBuilding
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
    const unit = accepts ? this.#underConditions([trial]) : [];
    if (unit.length > 0) return unit;
    context.noteSent(trial, context.featuresOf(trial));
    return [step];
  }

  #choose(): PlannedStep[] {
    const context = this.#context;
    if (context.streak?.hasJustBeenRead && context.streak.goal === context.plan.streak?.goal) this.#drain();
    if (!context.route.next) this.#takeAnotherRoute();
    const trials = gatherTrials(context, this.#sequel);
    // Sending a step on which the model throws is how the user gets to hear of it.
    const failing = trials.find((trial) => trial.throws && context.maySend(trial));
    if (failing) return [failing.step];
    const tried = trials.filter(hasResult);
    const sequels = sequelsOf(context, tried);
    const ranked = rank(context, tried, sequels, this.#sequel);
    [this.#sequel, this.#lastNovelty] = [undefined, 0];
    const group = this.#underConditions(ranked.map(({ trial }) => trial));
    const best = group.length === 0 && ranked.find(({ trial }) => context.maySend(trial));
    if (!best) return group;
    [this.#sequel, this.#lastNovelty] = [sequels.get(best.trial)?.trial, best.novelty];
    context.noteSent(best.trial, best.features);
    return [best.trial.step];
  }

  /** Now and then, what a streak has filled is emptied again, one item after the other. */
  #drain(): void {
    const context = this.#context;
    const { outcomes, rng } = context.memory;
    const goal = rng.pick(
      outcomes.all.filter((each) => each.takesOne && each.operation !== context.streak?.goal.operation),
    );
    if (goal && context.streak?.goal.grows && rng.chance(DRAIN_CHANCE))
      context.streak = new Streak(goal, context.streak.height, rng, context.sent);
  }

  #takeAnotherRoute(): void {
    const { memory, streak, plan } = this.#context;
    const { outcomes, rng } = memory;
    if (
      !memory.uses("routes") ||
      plan.isNarrow ||
      this.#context.isBuilding ||
      streak?.isRunning ||
      !rng.chance(ROUTE_CHANCE)
    )
      return;
    this.#context.route = new Route(streak ? outcomes.pickWayAfter(rng, streak.goal) : outcomes.pickWay(rng));
  }

  /** `trials` are the candidates for a lone step, the best first. No steps if the next one is to be plain. */
  #underConditions(trials: Tried[]): PlannedStep[] {
    const context = this.#context;
    if (context.streak?.isRunning || this.#limits.steps - context.sent < 2) return [];
    const unit = this.#limits.planner?.propose(context, trials, this.#groups + 1);
    if (unit?.[0]?.overlap) this.#groups++;
    return unit ?? (this.#wantsGroup() ? this.#group(trials) : []);
  }

  #wantsGroup(): boolean {
    const { memory, plan, sent } = this.#context;
    const { concurrency, isOverlapAsked, holds } = this.#limits.conditions;
    const room = this.#limits.steps - sent;
    // A system that cannot take one plain step should fail at that.
    if (concurrency === 1 || (memory.steps + sent === 0 && room > 2)) return false;
    const isOverdue = memory.coverage.tally.groups === 0 && (sent >= FIRST_GROUP_AFTER_STEPS || room === 2);
    const share = isOverlapAsked ? 1 : SHARE_OF_FREE_GROUPS[holds ? "besideHeld" : "alone"];
    return isOverdue || memory.rng.chance(share * plan.overlap);
  }

  #group(trials: Tried[]): PlannedStep[] {
    const context = this.#context;
    const { steps, conditions, mayOverlap } = this.#limits;
    // Work that goes on after an answer could be overtaken by a step that starts later, with no fault.
    const isAllAtOnce =
      !conditions.isOverlapAsked && context.memory.definition.observers.some(({ eventually }) => eventually);
    const leaders = trials.filter(({ step }) => mayOverlap([step]));
    const { members, features } = formGroup(context, leaders, {
      group: ++this.#groups,
      clients: conditions.concurrency,
      room: Math.min(steps - context.sent, isAllAtOnce ? conditions.concurrency : Infinity),
      lags: !isAllAtOnce,
    });
    const group = members.map(({ step }) => step);
    if (!mayOverlap(group)) return [];
    for (const { trial } of members) context.noteSent(trial, features);
    return group;
  }
}
