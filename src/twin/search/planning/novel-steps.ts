// Chooses each step of a planned sequence: drafts several, tries each on the model, and takes the most novel.

import type { PlannedStep } from "../../draws.js";
import { hasResult, type Tried } from "../model-runner.js";
import type { SequenceContext } from "../sequence-context.js";
import type { StepConditions } from "../step-conditions.js";
import { gatherTrials, sequelsOf } from "./candidates.js";
import { rank } from "./ranking.js";
import { Route } from "./route.js";
import { Streak } from "./streak.js";

/** A sequence that is still finding much that is new goes on, for so many further steps. */
const OVERTIME = { novelty: 8, steps: 24, stepsToRead: 4 };
const DRAIN_CHANCE = 0.4;
const ROUTE_CHANCE = 0.5;

export class NovelSteps {
  readonly #context: SequenceContext;
  readonly #conditions: StepConditions;
  #sequel: Tried | undefined;
  #lastNovelty = 0;

  constructor(context: SequenceContext, conditions: StepConditions) {
    this.#context = context;
    this.#conditions = conditions;
  }

  isOver(): boolean {
    const context = this.#context;
    const { streak, route, plan, memory, sent } = context;
    const length = streak?.lengthOfSequence(memory.operations.length) ?? plan.length;
    if (this.#lastNovelty >= OVERTIME.novelty || route.next) return sent >= length + OVERTIME.steps;
    const isUnread = memory.isBlind && memory.operations.some((each) => context.unreadBy(each) > 1);
    return sent >= length + (isUnread ? OVERTIME.stepsToRead : 0);
  }

  next(): PlannedStep[] {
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
    const group = this.#conditions.propose(ranked.map(({ trial }) => trial));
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
    const { memory, streak } = this.#context;
    const { outcomes, rng } = memory;
    if (!memory.uses("routes") || streak?.isRunning || !rng.chance(ROUTE_CHANCE)) return;
    this.#context.route = new Route(streak ? outcomes.pickWayAfter(rng, streak.goal) : outcomes.pickWay(rng));
  }
}
