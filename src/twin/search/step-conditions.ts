// Decides whether the next step meets a failure or overlaps others.

import type { ConditionPlanner } from "../conditions/planner.js";
import type { ConditionSettings } from "../conditions/settings.js";
import type { PlannedStep } from "../draws.js";
import type { Tried } from "./model-runner.js";
import { formGroup } from "./planning/groups.js";
import type { SequenceContext } from "./sequence-context.js";

/** Of the groups that a sequence would have, so many are left where the user has not asked for overlap. */
const SHARE_OF_FREE_GROUPS = { besideHeld: 0.2, alone: 0.5 };
/** A short concurrent run must not end before anything has overlapped. */
const FIRST_GROUP_AFTER_STEPS = 3;
/** Each group may leave more states open, and every later step is checked in all of them. */
const MAX_ITEMS_IN_OPEN_STATES = 100;

export interface Limits {
  steps: number;
  conditions: ConditionSettings;
  /** Present for a service. */
  planner?: ConditionPlanner;
  mayOverlap(steps: PlannedStep[]): boolean;
}

export class StepConditions {
  readonly #context: SequenceContext;
  readonly #limits: Limits;
  #groups = 0;

  constructor(context: SequenceContext, limits: Limits) {
    this.#context = context;
    this.#limits = limits;
  }

  /** `trials` are the candidates for a lone step, the best first. No steps if the next one is to be plain. */
  propose(trials: Tried[]): PlannedStep[] {
    const context = this.#context;
    if (context.streak?.isRunning || this.#limits.steps - context.sent < 2) return [];
    if ((context.worlds.length - 1) * context.size > MAX_ITEMS_IN_OPEN_STATES) return [];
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
