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
import { gatherTrials, sequelsOf } from "./candidates.js";
import type { Explorer } from "./explorer.js";
import { formGroup } from "./groups.js";
import { hasResult, type Tried } from "./model-runner.js";
import { planOpening } from "./opening.js";
import { Pursuit } from "./pursuit.js";
import { type Ranked, rank } from "./ranking.js";
import { SequenceContext } from "./sequence-context.js";
import { Streak } from "./streak.js";
import type { Character } from "./swarm.js";

/** A sequence that is still finding much that is new goes on, for so many further steps. */
const OVERTIME = { novelty: 8, steps: 24, stepsToRead: 4 };
const STEPS_AFTER_LAST_RESTART = 4;
/** Of the groups that a sequence would have, so many are left where the user has not asked for overlap. */
const SHARE_OF_FREE_GROUPS = { besideHeld: 0.2, alone: 0.5 };
const DRAIN_CHANCE = 0.4;
const PURSUIT_CHANCE = 0.5;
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

  constructor(explorer: Explorer, limits: Limits) {
    this.#context = new SequenceContext(explorer);
    this.#limits = limits;
    this.#timing = explorer.definition.onTime && new Timing(this.#context);
  }

  get character(): Character {
    return this.#context.character;
  }

  /** One step, or several that overlap. None ends the sequence. */
  next(worlds: World[]): PlannedStep[] {
    const unit = this.#timing ? this.#nextInTime(this.#timing, worlds) : this.#next(worlds);
    return this.#limits.planner?.spread(unit, this.#context.explorer.rng) ?? unit;
  }

  #nextInTime(timing: Timing, worlds: World[]): PlannedStep[] {
    const context = this.#context;
    const isBusy = this.#hasJustFailed || !!this.#opening?.length || !!context.streak?.isRunning;
    const { time, step } = timing.next(() => context.moveTo(worlds), isBusy);
    context.time = time;
    const unit = this.#next(worldsAt(context.explorer.definition, worlds, time), step);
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
    const { explorer, world } = this.#context;
    const operation = operationNamed(explorer.definition, aimed.operation);
    const step = withinDomain(operation, { ...aimed }, world);
    const isLive = step && !idsIn(step.args).some((id) => world.ids.isRetired(id));
    return isLive ? this.#ifPossible(operation, step) : undefined;
  }

  #isLongEnough(): boolean {
    const { streak, pursuit, character, explorer, sent } = this.#context;
    const isUnread =
      explorer.isBlind && explorer.definition.operations.some((each) => this.#context.unreadBy(each) > 1);
    const length = streak?.lengthOfSequence(explorer.definition.operations.length) ?? character.length;
    return (
      sent >=
      length +
        (this.#lastNovelty >= OVERTIME.novelty || pursuit.next
          ? OVERTIME.steps
          : isUnread
            ? OVERTIME.stepsToRead
            : 0)
    );
  }

  /** With a restart, if any: all that the sequence built is at stake now, and a few more steps show what is left. */
  #close(): PlannedStep[] {
    const { explorer, character, sent } = this.#context;
    const restart = explorer.definition.operations.find(({ isRestart }) => isRestart);
    if (!restart || character.restarts === 0) return [];
    this.#endsAt = sent + 1 + STEPS_AFTER_LAST_RESTART;
    return this.#ifPossible(restart, { operation: restart.name, args: {}, makes: [] }) ?? [];
  }

  #fromOpening(): PlannedStep[] | undefined {
    const { explorer, streak, world } = this.#context;
    this.#opening ??= streak || this.#context.isBuilding ? [] : planOpening(explorer, world);
    const step = this.#opening.shift();
    const unit = step && this.#ifPossible(operationNamed(explorer.definition, step.operation), step);
    if (!unit) this.#opening = [];
    return unit;
  }

  #ifPossible(operation: Operation, step: PlannedStep): PlannedStep[] | undefined {
    const context = this.#context;
    const trial = context.explorer.modelRunner.try(operation, step, context.world);
    if (!hasResult(trial) || !context.maySend(trial)) return undefined;
    context.noteSent(trial, context.featuresOf(trial));
    return [step];
  }

  #choose(): PlannedStep[] {
    const context = this.#context;
    if (context.streak?.hasJustBeenRead && context.streak.goal === context.character.streak?.goal)
      this.#drain();
    if (!context.pursuit.next) this.#pursueAnother();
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
    const { atlas, rng } = context.explorer;
    const goal = rng.pick(
      atlas.landmarks.filter((each) => each.takesOne && each.operation !== context.streak?.goal.operation),
    );
    if (goal && context.streak?.goal.grows && rng.chance(DRAIN_CHANCE))
      context.streak = new Streak(goal, context.streak.height, rng, context.sent);
  }

  #pursueAnother(): void {
    const { explorer, streak, character } = this.#context;
    const { atlas, rng } = explorer;
    if (character.isNarrow || this.#context.isBuilding || streak?.isRunning || !rng.chance(PURSUIT_CHANCE))
      return;
    this.#context.pursuit = new Pursuit(streak ? atlas.pickWayAfter(rng, streak.goal) : atlas.pickWay(rng));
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
    const { explorer, character, streak, sent } = this.#context;
    const { concurrency, isOverlapAsked, holds } = this.#limits.conditions;
    const room = this.#limits.steps - sent;
    if (concurrency === 1 || room < 2 || streak?.isRunning) return false;
    const isOverdue = explorer.coverage.tally.groups === 0 && (sent >= FIRST_GROUP_AFTER_STEPS || room === 2);
    const share = isOverlapAsked ? 1 : SHARE_OF_FREE_GROUPS[holds ? "besideHeld" : "alone"];
    return isOverdue || explorer.rng.chance(share * character.overlap);
  }

  #group(ranked: Ranked[]): PlannedStep[] {
    const context = this.#context;
    const { steps, conditions, mayOverlap } = this.#limits;
    // Work that goes on after an answer could be overtaken by a step that starts later, with no fault.
    const isAllAtOnce =
      !conditions.isOverlapAsked &&
      context.explorer.definition.observers.some(({ eventually }) => eventually);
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
