// Makes a sequence one step at a time: drafts several steps, tries each on the model, and sends the most novel.

import type { Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { operationNamed, type World } from "../model.js";
import { gatherTrials, sequelsOf } from "./candidates.js";
import { Course } from "./course.js";
import type { Explorer } from "./explorer.js";
import { formGroup } from "./groups.js";
import { planOpening } from "./opening.js";
import { Pursuit } from "./pursuit.js";
import { type Ranked, rank } from "./ranking.js";
import { Streak } from "./streak.js";
import type { Character } from "./swarm.js";
import { hasResult, type Tried } from "./trial.js";

/** A sequence that is still finding much that is new goes on, for so many further steps. */
const OVERTIME = { novelty: 8, steps: 24, stepsToRead: 4 };
const STEPS_AFTER_LAST_RESTART = 4;
const DRAIN_CHANCE = 0.4;
const PURSUIT_CHANCE = 0.5;
/** A short concurrent run must not end before anything has overlapped. */
const FIRST_GROUP_AFTER_STEPS = 3;

export interface Limits {
  steps: number;
  concurrency: number;
}

export class SequenceGenerator {
  readonly #course: Course;
  readonly #limits: Limits;
  #opening: PlannedStep[] | undefined;
  #sequel: Tried | undefined;
  #groups = 0;
  #lastNovelty = 0;
  #endsAt: number | undefined;

  constructor(explorer: Explorer, limits: Limits) {
    this.#course = new Course(explorer);
    this.#limits = limits;
  }

  get character(): Character {
    return this.#course.character;
  }

  /** One step, or several that overlap. None ends the sequence. */
  next(worlds: World[]): PlannedStep[] {
    const course = this.#course;
    if (course.sent >= Math.min(this.#limits.steps, this.#endsAt ?? Infinity)) return [];
    course.moveTo(worlds);
    if (this.#endsAt === undefined && this.#hasRunItsCourse()) return this.#close();
    return this.#fromOpening() ?? this.#choose();
  }

  #hasRunItsCourse(): boolean {
    const { streak, pursuit, character, explorer, sent } = this.#course;
    const isUnread =
      explorer.isBlind && explorer.definition.operations.some((each) => this.#course.unreadBy(each) > 1);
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
    const { explorer, character, sent } = this.#course;
    const restart = explorer.definition.operations.find(({ isRestart }) => isRestart);
    if (!restart || character.restarts === 0) return [];
    this.#endsAt = sent + 1 + STEPS_AFTER_LAST_RESTART;
    return this.#ifPossible(restart, { operation: restart.name, args: {}, makes: [] }) ?? [];
  }

  #fromOpening(): PlannedStep[] | undefined {
    const { explorer, streak, world } = this.#course;
    this.#opening ??= streak || this.#course.isBuilding ? [] : planOpening(explorer, world);
    const step = this.#opening.shift();
    const unit = step && this.#ifPossible(operationNamed(explorer.definition, step.operation), step);
    if (!unit) this.#opening = [];
    return unit;
  }

  #ifPossible(operation: Operation, step: PlannedStep): PlannedStep[] | undefined {
    const course = this.#course;
    const trial = course.explorer.laboratory.try(operation, step, course.world);
    if (!hasResult(trial) || !course.maySend(trial)) return undefined;
    course.noteSent(trial, course.featuresOf(trial));
    return [step];
  }

  #choose(): PlannedStep[] {
    const course = this.#course;
    if (course.streak?.hasJustBeenRead && course.streak.goal === course.character.streak?.goal) this.#drain();
    if (!course.pursuit.next) this.#pursueAnother();
    const trials = gatherTrials(course, this.#sequel);
    // Sending a step on which the model throws is how the user gets to hear of it.
    const failing = trials.find((trial) => trial.throws && course.maySend(trial));
    if (failing) return [failing.step];
    const tried = trials.filter(hasResult);
    const sequels = sequelsOf(course, tried);
    const ranked = rank(course, tried, sequels, this.#sequel);
    [this.#sequel, this.#lastNovelty] = [undefined, 0];
    const group = this.#wantsGroup() ? this.#group(ranked) : [];
    const best = group.length === 0 && ranked.find(({ trial }) => course.maySend(trial));
    if (!best) return group;
    [this.#sequel, this.#lastNovelty] = [sequels.get(best.trial)?.trial, best.novelty];
    course.noteSent(best.trial, best.features);
    return [best.trial.step];
  }

  /** Now and then, what a streak has filled is emptied again, one item after the other. */
  #drain(): void {
    const course = this.#course;
    const { atlas, dice } = course.explorer;
    const goal = dice.pick(
      atlas.landmarks.filter((each) => each.takesOne && each.operation !== course.streak?.goal.operation),
    );
    if (goal && course.streak?.goal.grows && dice.chance(DRAIN_CHANCE))
      course.streak = new Streak(goal, course.streak.height, dice, course.sent);
  }

  #pursueAnother(): void {
    const { explorer, streak, character } = this.#course;
    const { atlas, dice } = explorer;
    if (character.isNarrow || this.#course.isBuilding || streak?.isRunning || !dice.chance(PURSUIT_CHANCE))
      return;
    this.#course.pursuit = new Pursuit(streak ? atlas.pickWayAfter(dice, streak.goal) : atlas.pickWay(dice));
  }

  #wantsGroup(): boolean {
    const { explorer, character, streak, sent } = this.#course;
    const room = this.#limits.steps - sent;
    if (this.#limits.concurrency === 1 || room < 2 || streak?.isRunning) return false;
    const isOverdue = explorer.coverage.tally.groups === 0 && (sent >= FIRST_GROUP_AFTER_STEPS || room === 2);
    return isOverdue || explorer.dice.chance(character.overlap);
  }

  #group(ranked: Ranked[]): PlannedStep[] {
    const course = this.#course;
    const { steps, concurrency: clients } = this.#limits;
    const leaders = ranked.map(({ trial }) => trial);
    const { members, features } = formGroup(course, leaders, {
      group: ++this.#groups,
      clients,
      room: steps - course.sent,
    });
    for (const { trial } of members) course.noteSent(trial, features);
    return members.map(({ step }) => step);
  }
}
