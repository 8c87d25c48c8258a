// Makes a sequence one step at a time: drafts several steps, tries each on the model, and sends the most novel.

import { kindOfId } from "../../compare/ids.js";
import { copy } from "../../compare/values.js";
import { isApplicable } from "../applicable.js";
import type { Definition, Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { operationNamed, type World } from "../model.js";
import type { Landmark } from "./atlas.js";
import { Drafts } from "./drafts.js";
import { GREW } from "./effect.js";
import type { Explorer } from "./explorer.js";
import { formGroup } from "./groups.js";
import { History, pathFeaturesOf } from "./history.js";
import type { Features } from "./novelty.js";
import { planOpening } from "./opening.js";
import { Pursuit } from "./pursuit.js";
import { StreakProgress } from "./streak.js";
import { Survey } from "./survey.js";
import type { Character } from "./swarm.js";
import { hasResult, type Trial, type Tried } from "./trial.js";
import { T } from "./tune.js";

/** Where no draft applies, as under a narrow `when`. */
const MAX_DRAFTS = 200;
/** A sequence that is still finding much that is new goes on, for so many further steps. */
const MAX_EXTRA_STEPS = 24;

export interface Limits {
  steps: number;
  concurrency: number;
}

interface Scored {
  trial: Tried;
  features: Features;
  novelty: number;
  score: number;
}

/** A step that is worth sending next, if the one before it is sent. */
interface Sequel {
  trial: Tried;
  worth: number;
}

export class SequenceGenerator {
  readonly character: Character;
  readonly #explorer: Explorer;
  readonly #limits: Limits;
  readonly #drafts: Drafts;
  readonly #history: History;
  readonly #streak: StreakProgress;
  #pursuit = new Pursuit([]);
  #sequel: Tried | undefined;
  #opening: PlannedStep[] = [];
  #lastOutcome: number | undefined;
  #sent = 0;
  #lastExpected: unknown;
  #restarts = 0;
  #groups = 0;
  #lastNovelty = 0;
  #endsAt: number | undefined;

  constructor(explorer: Explorer, limits: Limits) {
    this.character = explorer.swarm.next(explorer.restarts);
    this.#explorer = explorer;
    this.#limits = limits;
    this.#drafts = new Drafts(explorer.dice, explorer.coverage, this.character.tactics);
    this.#history = new History(explorer.coverage.vocabulary);
    this.#streak = new StreakProgress(this.character.streak, explorer.dice);
  }

  next(worlds: World[]): PlannedStep[] {
    const { atlas, dice, definition, laboratory } = this.#explorer;
    const room = this.#limits.steps - this.#sent;
    if (room <= 0 || this.#sent >= (this.#endsAt ?? Infinity)) return [];
    const world = worlds[0] as World;
    const survey = this.#takeAim(world);
    if (this.#endsAt === undefined && this.#hasRunItsCourse(this.#sent)) {
      // All that the sequence built is at stake now, and a few steps more show what is left of it.
      const restart = definition.operations.find(({ isRestart }) => isRestart);
      if (!restart || this.character.restarts === 0 || !dice.chance(T.finalRestart)) return [];
      this.#endsAt = this.#sent + 1 + T.coda;
      const trial = laboratory.try(restart, { operation: restart.name, args: {}, makes: [] }, world);
      if (hasResult(trial)) this.#noteSent(trial, this.#history.featuresOf(trial, survey), survey);
      return [trial.step];
    }
    if (this.#sent === 0 && !this.character.streak)
      this.#opening = planOpening(
        this.#explorer,
        world,
        Math.floor(this.#explorer.draftsPerStep() * T.openings),
      );
    const planned = this.#opening.shift();
    const opened = planned && laboratory.try(operationNamed(definition, planned.operation), planned, world);
    if (hasResult(opened) && isApplicable(opened.operation, opened.step, worlds)) {
      this.#noteSent(opened, this.#history.featuresOf(opened, survey), survey);
      return [opened.step];
    }
    this.#opening = [];
    if (this.#streak.isInTail && this.#pursuit.isOver)
      this.#pursuit = new Pursuit(
        dice.chance(T.tailPursue) ? atlas.pickWayAfter(dice, this.character.streak?.outcome ?? 0) : [],
      );
    if (this.#pursuit.isOver && !this.character.streak && !this.character.isNarrow && dice.chance(T.pursue))
      this.#pursuit = new Pursuit(atlas.pickWay(dice));
    if (this.character.streak && this.#sent === 0)
      this.#pursuit = new Pursuit(
        this.character.streak.way.flatMap((outcome) => atlas.landmarks.get(outcome) ?? []),
      );
    const trials = this.#trials(world);
    const sequels = this.#sequels(trials, survey);
    const failing = trials.find(
      ({ throws, operation, step }) => throws && isApplicable(operation, step, worlds),
    );
    if (failing) return [failing.step];

    const ranked = this.#rank(trials.filter(hasResult), sequels, world, survey);
    const best = ranked.find(({ trial }) => isApplicable(trial.operation, trial.step, worlds));
    if (!best) return [];
    const group = this.#wantsGroup(room, this.#sent) ? this.#group(ranked, worlds, survey, room) : [];
    this.#sequel = group.length > 0 ? undefined : sequels.get(best.trial)?.trial;
    if (group.length > 0) return group;
    this.#lastNovelty = best.novelty;
    this.#noteSent(best.trial, best.features, survey);
    return [best.trial.step];
  }

  #hasRunItsCourse(sent: number): boolean {
    if (this.#streak.isRunning) return false;
    const length =
      this.#streak.lengthWithTail(this.#explorer.definition.operations.length) ?? this.character.length;
    return sent >= length + (this.#lastNovelty >= T.much || !this.#pursuit.isOver ? MAX_EXTRA_STEPS : 0);
  }

  #takeAim(world: World): Survey {
    const { vocabulary } = this.#explorer.coverage;
    const [state, seen] = [
      new Survey(world.model, vocabulary),
      new Survey([this.#lastExpected, readingsOf(this.#explorer.definition, world)], vocabulary),
    ];
    this.#drafts.aim.aimAt({
      numbers: [state.numbers, seen.numbers, seen.numbers, vocabulary.wholeNumbers],
      texts: [state.texts, state.texts, seen.texts, vocabulary.words],
      others: [...state.others, ...seen.others],
    });
    return state;
  }

  #trials(world: World): Trial[] {
    const { definition, coverage, dice, laboratory, boundaries } = this.#explorer;
    const { operations } = definition;
    const trials: Trial[] = [];
    const add = (operation: Operation | undefined): void => {
      if (!operation || (operation.isRestart && !this.#mayRestart(operation))) return;
      if (!operation.args && trials.some((trial) => trial.operation === operation)) return;
      const step = this.#draft(operation, world);
      if (step) trials.push(laboratory.try(operation, step, world));
    };
    const drafts = this.#explorer.draftsPerStep();
    if (this.#sequel) trials.push(laboratory.try(this.#sequel.operation, this.#sequel.step, world));
    for (const operation of operations) if (coverage.timesSent(operation.name) === 0) add(operation);
    const wanted =
      this.#streak.isRunning && this.#pursuit.isOver
        ? [this.character.streak?.operation]
        : this.#pursuit.operations;
    for (const operation of wanted) add(operation);
    for (let count = 0; count < drafts; count++)
      add(
        count % 2 === 0 && wanted.length > 0
          ? wanted[dice.chance(0.6) ? 0 : dice.between(0, wanted.length - 1)]
          : operations[dice.weighted(this.character.weights)],
      );
    const changes = (trial: Trial): boolean => trial.result !== undefined && trial.result.effect.kind !== 0;
    if (
      !trials.some(changes) ||
      this.#streak.needsHelp(trials) ||
      (drafts > operations.length && !this.#streak.isRunning && !this.character.isNarrow)
    )
      for (const operation of operations) add(operation);
    for (let count = 0; count < MAX_DRAFTS && !trials.some((trial) => trial.result || trial.throws); count++)
      add(dice.pick(operations));
    for (let count = dice.fraction(); count < drafts / 5 && trials.length > 0; count++) {
      const start = dice.pick(trials);
      trials.push(
        ...boundaries.approach(start.step, start, (step) => laboratory.try(start.operation, step, world)),
      );
    }
    for (const { result } of trials) for (const id of result?.branch.hits ?? []) coverage.noteCriterion(id);
    return trials;
  }

  /** On a way, looks one step further: only some carts can be checked out. */
  #sequels(trials: Trial[], survey: Survey): Map<Trial, Sequel> {
    const { dice, novelty, coverage } = this.#explorer;
    const sequels = new Map<Trial, Sequel>();
    const leaders = this.#pursuit.leaders(trials.filter(hasResult));
    for (
      let count = dice.fraction();
      count < this.#explorer.draftsPerStep() * T.ahead && leaders.length > 0;
      count++
    ) {
      const first = dice.pick(leaders);
      const next = this.#pursuit.after(first);
      const second = next && this.#tryAfter(next.operation, first, survey);
      if (!hasResult(second)) continue;
      const worth =
        T.sequel * novelty.of(pathFeaturesOf(second, coverage.vocabulary)) +
        (next?.outcome === second.result.outcome ? T.onWay : 0);
      if (worth > (sequels.get(first)?.worth ?? 0)) sequels.set(first, { trial: second, worth });
    }
    return sequels;
  }

  #draft(operation: Operation, world: World): PlannedStep | undefined {
    const { dice } = this.#explorer;
    const model = this.#streak.modelFor(operation);
    if (model) return this.#drafts.vary(operation, model, world, this.#streak.favoured);
    const again = dice.chance(T.resend) && this.#drafts.resend(operation, world);
    const favoured =
      this.#streak.isInTail && dice.chance(0.7) ? this.#streak.favoured : this.#history.lastSubjects;
    return (
      again ||
      this.#drafts.draft(operation, world, favoured, this.#pursuit.isOver ? this.character.focus : 0.7)
    );
  }

  #mayRestart({ name }: Operation): boolean {
    return this.#restarts < this.character.restarts || this.#explorer.coverage.timesSent(name) === 0;
  }

  #rank(trials: Tried[], sequels: Map<Trial, Sequel>, world: World, survey: Survey): Scored[] {
    const { dice, definition, atlas } = this.#explorer;
    // Steps that change nothing must go on being sent: where there is no observer, only they show the state.
    const changeBonus = dice.chance(0.8) ? T.change : -T.change / 2;
    const goal = this.#pursuit.next ?? (this.#streak.isRunning ? this.character.streak : undefined);
    const isBlocked =
      goal &&
      this.#pursuit.leaders(trials).length === 0 &&
      !trials.some(({ result }) => result.outcome === goal.outcome);
    const enabler = isBlocked ? this.#enablerOf(goal, trials, world, survey) : undefined;
    if (enabler && !trials.includes(enabler)) trials.push(enabler);
    const leaders = dice.chance(T.stay) ? this.#pursuit.leaders(trials) : [];
    const stutters = dice.chance(this.character.stutter) && !this.character.streak;
    const scored = trials.map((trial): Scored => {
      const features = this.#history.featuresOf(trial, survey, atlas.writers.has(trial.operation));
      const detour = this.#pursuit.detourOf(trial);
      if (detour !== undefined) features.add(T.detour, detour);
      const novelty = this.#explorer.novelty.of(features);
      const { branch, effect, outcome } = trial.result;
      const isLeader = leaders.includes(trial) || trial === enabler;
      const isCrowding =
        !isLeader &&
        !(stutters && outcome === this.#lastOutcome) &&
        branch.made.some((id) => world.ids.live(kindOfId(id) ?? "").length >= this.character.entityCap);
      const liking =
        (this.character.weights[definition.operations.indexOf(trial.operation)] ?? 1) ** T.swarm + 0.02;
      const progress = effect.kind === 0 ? 0 : changeBonus + T.rarity * atlas.rarityOf(outcome);
      const appeal =
        ((this.character.isNarrow ? novelty ** T.flat : novelty) + progress) *
          (1 - T.noise + 2 * T.noise * dice.fraction()) +
        dice.fraction() * (this.character.isNarrow ? T.narrowNoise : 1);
      const isUnreached = this.#explorer.coverage.timesSent(trial.operation.name) === 0;
      const score =
        appeal * (isUnreached ? 2 : isLeader ? 1 : liking) * (isCrowding ? T.crowd : 1) +
        (isLeader ? T.leader : 0) +
        (stutters && outcome === this.#lastOutcome ? T.stutterBonus : 0) +
        (sequels.get(trial)?.worth ?? 0) +
        (trial.step === this.#sequel?.step ? T.follow : 0) +
        this.#streak.bonusFor(trial, trial === enabler, atlas.writers.has(trial.operation));
      return { trial, features, novelty, score };
    });
    return scored.sort((a, b) => b.score - a.score);
  }

  /** A step after which the goal can come: a top-up before a spend. */
  #enablerOf(goal: Landmark, trials: Tried[], world: World, survey: Survey): Tried | undefined {
    const { boundaries, laboratory, dice } = this.#explorer;
    const changing = trials.filter(({ result }) => result.effect.kind !== 0);
    // Steps that make no entity go first, so that the sequence stays on those that there are.
    const kinds = [...new Map(changing.map((trial) => [trial.result.outcome, trial])).values()].sort(
      (a, b) => a.result.branch.made.length - b.result.branch.made.length,
    );
    for (const earlier of kinds.slice(0, 5)) {
      for (let tries = 0; tries < 2; tries++)
        if (this.#tryAfter(goal.operation, earlier, survey)?.result?.outcome === goal.outcome) return earlier;
    }
    return undefined;
  }

  #tryAfter(operation: Operation, earlier: Tried, survey: Survey): Trial | undefined {
    const { world } = earlier.result.branch;
    const step = this.#drafts.draft(
      operation,
      world,
      [...this.#history.subjectsOf(earlier, survey), ...this.#streak.favoured],
      1,
    );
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
    this.#explorer.noteSent(trial, features, this.#history.add(trial, survey));
    this.#drafts.noteSent(trial.step);
    this.#streak.noteSent(trial, this.#history.lastSubjects);
    this.#pursuit.noteSent(trial);
    this.#sent++;
    this.#lastExpected = trial.result.branch.expected;
    this.#lastOutcome = trial.result.effect.kind & GREW ? trial.result.outcome : undefined;
  }
}

/** What the observers should read, of the latest entities. A throw is for the real reading to report. */
function readingsOf({ observers }: Definition, { model, ids }: World): unknown[] {
  const own = copy(model);
  try {
    return observers.flatMap(({ each, model }) =>
      (each === undefined ? [undefined] : ids.live(each).slice(-5)).map((id) => model?.(own, id)),
    );
  } catch {
    return [];
  }
}
