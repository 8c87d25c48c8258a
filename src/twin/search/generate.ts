// Makes a sequence one step at a time: drafts several steps, tries each on the model, and sends the most novel.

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
import { gatherTrials, sequelsOf } from "./planning/candidates.js";
import type { SearchMemory } from "./memory.js";
import { formGroup } from "./planning/groups.js";
import { hasResult, type Tried } from "./model-runner.js";
import { planOpening } from "./planning/opening.js";
import { Route } from "./planning/route.js";
import { type Ranked, rank } from "./planning/ranking.js";
import { SequenceContext } from "./sequence-context.js";
import { Streak } from "./planning/streak.js";
import type { Plan } from "./strategies/plan.js";

/** A sequence that is still finding much that is new goes on, for so many further steps. */
const OVERTIME = { novelty: 8, steps: 24, stepsToRead: 4 };
const STEPS_AFTER_LAST_RESTART = 4;
/** Of the groups that a sequence would have, so many are left where the user has not asked for overlap. */
const SHARE_OF_FREE_GROUPS = { besideHeld: 0.2, alone: 0.5 };
const DRAIN_CHANCE = 0.4;
const ROUTE_CHANCE = 0.5;
/** A short concurrent run must not end before anything has overlapped. */
const FIRST_GROUP_AFTER_STEPS = 3;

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
  #hasJustFailed = false;
  #opening: PlannedStep[] | undefined;
  #sequel: Tried | undefined;
  #groups = 0;
  #lastNovelty = 0;
  #endsAt: number | undefined;

  constructor(memory: SearchMemory, limits: Limits) {
    this.#context = new SequenceContext(memory);
    this.#limits = limits;
    this.#timing = memory.definition.onTime && new Timing(this.#context);
  }

  get plan(): Plan {
    return this.#context.plan;
  }

  /** One step, or several that overlap. None ends the sequence. */
  next(worlds: World[]): PlannedStep[] {
    const unit = this.#timing ? this.#nextInTime(this.#timing, worlds) : this.#next(worlds);
    return this.#limits.planner?.spread(unit, this.#context.memory.rng) ?? unit;
  }

  #nextInTime(timing: Timing, worlds: World[]): PlannedStep[] {
    const context = this.#context;
    const isBusy = this.#hasJustFailed || !!this.#opening?.length || !!context.streak?.isRunning;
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
    context.moveTo(worlds);
    const followUp = this.#limits.planner?.followUp(context);
    if (followUp) return followUp;
    if (this.#endsAt === undefined && this.#isLongEnough()) return this.#close();
    return (aimed && this.#asAimed(aimed)) ?? this.#fromOpening() ?? this.#choose();
  }

  #asAimed(aimed: PlannedStep): PlannedStep[] | undefined {
    const { memory, world } = this.#context;
    const operation = operationNamed(memory.definition, aimed.operation);
    const step = withinDomain(operation, { ...aimed }, world);
    const isLive = step && !idsIn(step.args).some((id) => world.ids.isRetired(id));
    return isLive ? this.#ifPossible(operation, step) : undefined;
  }

  #isLongEnough(): boolean {
    const { streak, route, plan, memory, sent } = this.#context;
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
    this.#opening ??= streak || this.#context.isBuilding ? [] : planOpening(memory, world);
    const step = this.#opening.shift();
    const unit = step && this.#ifPossible(operationNamed(memory.definition, step.operation), step);
    if (!unit) this.#opening = [];
    return unit;
  }

  #ifPossible(operation: Operation, step: PlannedStep): PlannedStep[] | undefined {
    const context = this.#context;
    const trial = context.memory.modelRunner.try(operation, step, context.world);
    if (!hasResult(trial) || !context.maySend(trial)) return undefined;
    context.noteSent(trial, context.featuresOf(trial));
    return [step];
  }

  #choose(): PlannedStep[] {
    const context = this.#context;
    if (context.streak?.hasJustBeenRead && context.streak.goal === context.plan.streak?.goal)
      this.#drain();
    if (!context.route.next) this.#takeAnotherRoute();
    const trials = gatherTrials(context, this.#sequel);
    // Sending a step on which the model throws is how the user gets to hear of it.
    const failing = trials.find((trial) => trial.throws && context.maySend(trial));
    if (failing) return [failing.step];
    const tried = trials.filter(hasResult);
    const sequels = sequelsOf(context, tried);
    const ranked = rank(context, tried, sequels, this.#sequel);
    [this.#sequel, this.#lastNovelty] = [undefined, 0];
    const group = this.#underConditions(ranked) ?? (this.#wantsGroup() ? this.#group(ranked) : []);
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
    if (plan.isNarrow || this.#context.isBuilding || streak?.isRunning || !rng.chance(ROUTE_CHANCE))
      return;
    this.#context.route = new Route(streak ? outcomes.pickWayAfter(rng, streak.goal) : outcomes.pickWay(rng));
  }

  #underConditions(ranked: Ranked[]): PlannedStep[] | undefined {
    const context = this.#context;
    if (context.streak?.isRunning || this.#limits.steps - context.sent < 2) return undefined;
    const unit = this.#limits.planner?.propose(
      context,
      ranked.map(({ trial }) => trial),
      this.#groups + 1,
    );
    if (unit?.[0]?.overlap) this.#groups++;
    return unit;
  }

  #wantsGroup(): boolean {
    const { memory, plan, streak, sent } = this.#context;
    const { concurrency, isOverlapAsked, holds } = this.#limits.conditions;
    const room = this.#limits.steps - sent;
    if (concurrency === 1 || room < 2 || streak?.isRunning) return false;
    const isOverdue = memory.coverage.tally.groups === 0 && (sent >= FIRST_GROUP_AFTER_STEPS || room === 2);
    const share = isOverlapAsked ? 1 : SHARE_OF_FREE_GROUPS[holds ? "besideHeld" : "alone"];
    return isOverdue || memory.rng.chance(share * plan.overlap);
  }

  #group(ranked: Ranked[]): PlannedStep[] {
    const context = this.#context;
    const { steps, conditions, mayOverlap } = this.#limits;
    // Work that goes on after an answer could be overtaken by a step that starts later, with no fault.
    const isAllAtOnce =
      !conditions.isOverlapAsked &&
      context.memory.definition.observers.some(({ eventually }) => eventually);
    const leaders = ranked.map(({ trial }) => trial).filter(({ step }) => mayOverlap([step]));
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
