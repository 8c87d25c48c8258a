// Makes a sequence one step at a time: drafts several steps, tries each on the model, and sends the most novel.

import { kindOfId } from "../../compare/ids.js";
import { isApplicable } from "../applicable.js";
import type { Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import type { World } from "../model.js";
import type { Progress, StepSource } from "../sequence.js";
import { Drafts } from "./drafts.js";
import type { Explorer } from "./explorer.js";
import { formGroup } from "./groups.js";
import { History, sideFeature } from "./history.js";
import type { Features } from "./novelty.js";
import { solve } from "./solve.js";
import { StreakProgress } from "./streak.js";
import { Survey } from "./survey.js";
import type { Character } from "./swarm.js";
import { hasResult, sideOf, type Trial, type Tried } from "./trial.js";

/** Where no draft applies, as under a narrow `when`. */
const MAX_DRAFTS = 200;
/** A sequence that is still finding much that is new goes on, for so many further steps. */
const MAX_EXTRA_STEPS = 24;
const MUCH_NOVELTY = 8;
const CHANGE_BONUS = 1.2;
const MAX_UNSOLVED = 6;

export interface Limits {
  steps: number;
  concurrency: number;
  isOver(): boolean;
}

interface Scored {
  trial: Tried;
  features: Features;
  novelty: number;
  score: number;
}

export class SequenceGenerator implements StepSource {
  readonly reserved = new Set<string>();
  readonly character: Character;
  readonly #explorer: Explorer;
  readonly #limits: Limits;
  readonly #drafts: Drafts;
  readonly #history: History;
  readonly #streak: StreakProgress;
  #restarts = 0;
  #groups = 0;
  #lastNovelty = 0;

  constructor(explorer: Explorer, limits: Limits) {
    this.character = explorer.swarm.next();
    this.#explorer = explorer;
    this.#limits = limits;
    this.#drafts = new Drafts(explorer.dice, explorer.coverage, this.character);
    this.#history = new History(explorer.coverage.vocabulary);
    this.#streak = new StreakProgress(this.character.streak);
  }

  next({ worlds, steps, observed }: Progress): PlannedStep[] {
    const room = this.#limits.steps - steps.length;
    if (room <= 0 || this.#hasRunItsCourse(steps.length) || this.#limits.isOver()) return [];
    const world = worlds[0] as World;
    const survey = this.#takeAim(world, observed);
    const trials = this.#trials(world);
    const failing = trials.find(
      ({ throws, operation, step }) => throws && isApplicable(operation, step, worlds),
    );
    if (failing) return [failing.step];

    const ranked = this.#rank(trials.filter(hasResult), world, survey);
    const best = ranked.find(({ trial }) => isApplicable(trial.operation, trial.step, worlds));
    if (!best) return [];
    const group = this.#wantsGroup(room, steps.length) ? this.#group(ranked, worlds, survey, room) : [];
    if (group.length > 0) return group;
    this.#lastNovelty = best.novelty;
    this.#noteSent(best.trial, best.features, survey);
    return [best.trial.step];
  }

  #hasRunItsCourse(sent: number): boolean {
    if (this.#streak.isRunning) return false;
    const length =
      this.#streak.lengthWithTail(this.#explorer.definition.operations.length) ?? this.character.length;
    return sent >= length + (this.#lastNovelty >= MUCH_NOVELTY ? MAX_EXTRA_STEPS : 0);
  }

  #takeAim({ model }: World, observed: unknown[]): Survey {
    const { vocabulary } = this.#explorer.coverage;
    const [state, seen] = [new Survey(model, vocabulary), new Survey(observed, vocabulary)];
    this.#drafts.aim.aimAt({
      numbers: [state.numbers, seen.numbers, seen.numbers, vocabulary.wholeNumbers],
      texts: [state.texts, state.texts, seen.texts, vocabulary.words],
      others: [...state.others, ...seen.others],
    });
    return state;
  }

  #trials(world: World): Trial[] {
    const { definition, coverage, dice, laboratory } = this.#explorer;
    const { operations } = definition;
    const trials: Trial[] = [];
    const add = (operation: Operation | undefined): void => {
      if (!operation || (operation.isRestart && !this.#mayRestart(operation))) return;
      if (!operation.args && trials.some((trial) => trial.operation === operation)) return;
      const step = this.#drafts.draft(operation, world, this.#history.lastSubjects, this.character.focus);
      if (step) trials.push(laboratory.try(operation, step, world));
    };
    const drafts = this.#explorer.draftsPerStep();
    for (const operation of operations) if (coverage.timesSent(operation.name) === 0) add(operation);
    for (let count = 0; count < drafts; count++)
      add(
        count % 2 === 0 && this.#streak.isRunning
          ? this.character.streak?.operation
          : operations[dice.weighted(this.character.weights)],
      );
    const changes = (trial: Trial): boolean => trial.result !== undefined && trial.result.effect.kind !== 0;
    if (!trials.some(changes) || this.#streak.needsHelp(trials))
      for (const operation of operations) add(operation);
    for (let count = 0; count < MAX_DRAFTS && !trials.some((trial) => trial.result || trial.throws); count++)
      add(dice.pick(operations));
    for (let count = dice.fraction(); count < drafts / 5 && trials.length > 0; count++)
      trials.push(...this.#towardsBoundary(dice.pick(trials), world));
    for (const { result } of trials) for (const id of result?.branch.hits ?? []) coverage.noteCriterion(id);
    return trials;
  }

  #mayRestart({ name }: Operation): boolean {
    return this.#restarts < this.character.restarts || this.#explorer.coverage.timesSent(name) === 0;
  }

  #towardsBoundary(start: Trial, world: World): Trial[] {
    const { dice, laboratory, novelty, unsolved } = this.#explorer;
    const open = start.path.comparisons.filter(
      ({ site }) => (unsolved.get(site) ?? 0) < MAX_UNSOLVED || dice.chance(0.05),
    );
    // The last comparisons are the deepest in the model.
    const comparison = dice.chance(0.5) ? open.at(-1) : dice.pick(open);
    if (!comparison || !start.step.draws?.length) return [];
    const { site } = comparison;
    const rarity = (side: number): number =>
      1 / (1 + novelty.timesSeen(sideFeature(start.result?.outcome ?? 0, site, side)));
    const sides = [0, 1, -1].filter((side) => side !== sideOf(comparison));
    const wanted = sides[dice.weighted(sides.map(rarity))] as number;
    const trials = solve(start, comparison, wanted, dice, (step) =>
      laboratory.try(start.operation, step, world),
    );
    const isSolved = trials
      .at(-1)
      ?.path.comparisons.some((each) => each.site === site && sideOf(each) === wanted);
    unsolved.set(site, isSolved ? 0 : (unsolved.get(site) ?? 0) + 1);
    return trials;
  }

  #rank(trials: Tried[], world: World, survey: Survey): Scored[] {
    const { dice, definition } = this.#explorer;
    // Steps that change nothing must go on being sent: where there is no observer, only they show the state.
    const changeBonus = dice.chance(0.8) ? CHANGE_BONUS : -CHANGE_BONUS / 2;
    const enabler = this.#streak.enablerAmong(trials, (operation, after) =>
      this.#tryAfter(operation, after, survey),
    );
    const scored = trials.map((trial): Scored => {
      const features = this.#history.featuresOf(trial, survey);
      const novelty = this.#explorer.novelty.of(features);
      const { branch, effect } = trial.result;
      const isCrowding = branch.made.some(
        (id) => world.ids.live(kindOfId(id) ?? "").length >= this.character.entityCap,
      );
      const liking = Math.sqrt(this.character.weights[definition.operations.indexOf(trial.operation)] ?? 1);
      const appeal =
        (novelty + (effect.kind === 0 ? 0 : changeBonus)) * (0.6 + 0.8 * dice.fraction()) + dice.fraction();
      const isUnreached = this.#explorer.coverage.timesSent(trial.operation.name) === 0;
      const score =
        appeal * (isUnreached ? 2 : liking) * (isCrowding ? 0.15 : 1) +
        this.#streak.bonusFor(trial, trial === enabler);
      return { trial, features, novelty, score };
    });
    return scored.sort((a, b) => b.score - a.score);
  }

  #tryAfter(operation: Operation, earlier: Tried, survey: Survey): Trial | undefined {
    const { world } = earlier.result.branch;
    const step = this.#drafts.draft(operation, world, this.#history.subjectsOf(earlier, survey), 1);
    return step && this.#explorer.laboratory.try(operation, step, world);
  }

  #wantsGroup(room: number, sent: number): boolean {
    const { dice, coverage } = this.#explorer;
    if (this.#limits.concurrency === 1 || room < 2 || this.#streak.isRunning) return false;
    return dice.chance(this.character.overlap) || (coverage.tally.groups === 0 && (sent >= 3 || room === 2));
  }

  #group(ranked: Scored[], worlds: World[], survey: Survey, room: number): PlannedStep[] {
    const { members, features } = formGroup({
      explorer: this.#explorer,
      drafts: this.#drafts,
      leaders: ranked.map(({ trial }) => trial),
      subjectsOf: (trial) => this.#history.subjectsOf(trial, survey),
      worlds,
      survey,
      group: ++this.#groups,
      clients: this.#limits.concurrency,
      room,
    });
    this.#lastNovelty = 0;
    for (const { trial } of members) this.#noteSent(trial, features, survey);
    return members.map(({ step }) => step);
  }

  #noteSent(trial: Tried, features: Features, survey: Survey): void {
    if (trial.operation.isRestart) this.#restarts++;
    this.#explorer.noteSent(trial, features);
    this.#drafts.noteSent(trial.step);
    this.#history.add(trial, survey);
    this.#streak.noteSent(trial);
  }
}
