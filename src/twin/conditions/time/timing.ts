// Chooses the instants of one sequence, for the search. It only proposes.

import { copy } from "../../../core/values/copy.js";
import { unique } from "../../../support/lists.js";
import { END, START } from "../../../systems/clock/instants.js";
import type { PlannedStep } from "../../draws.js";
import { operationNamed } from "../../model.js";
import type { SequenceContext } from "../../search/sequence-context.js";
import { DAY, UNITS } from "./spans.js";
import { worldAt } from "./tell.js";
import { type Change, changesIn, Facts } from "./turning-points.js";

/** The share of a sequence's steps that are aimed. Where it is small, much happens within one window. */
const PACES = [0.12, 0.25, 0.25, 0.45];
const CHANCES = {
  afterStreak: 0.6,
  leap: 0.15,
  calendar: 0.5,
  oneMs: 0.5,
  sameStep: 0.85,
  crossing: 0.85,
  midway: 0.1,
  runUp: 0.25,
  runUpToCalendar: 0.8,
};
const MAX_SMALL_GAP_MS = 40;
const MAX_LEAP_MS = 400 * DAY;
/** Room for the small gaps of the longest sequence. */
const LATEST = END - DAY;
const DRAFTS = 3;
const ANSWER = "the answer of ";
const MAX_READ_ENTITIES = 5;
/** From the first instant at which the model behaves otherwise. Either of the first two may be "exactly when it expires". */
const OFFSETS = [-1, -1, -1, 0, 0, 0, 1];
/** So many steps are sent shortly before a turning point, to build up what it then acts on, such as a day's quota. */
const RUN_UP = { least: 2, most: 14 };

export interface Proposal {
  time: number;
  /** The step whose outcome turns on that instant. */
  step?: PlannedStep;
}

export class Timing {
  #now = START;
  readonly #context: SequenceContext;
  readonly #pace: number;
  /** After the last millisecond before a turning point: the first one after it. */
  #crossing: Proposal | undefined;
  #wasBusy = false;
  #runUp: { turn: number; stepsLeft: number } | undefined;

  constructor(context: SequenceContext) {
    this.#context = context;
    this.#pace = context.memory.rng.pick(PACES);
  }

  /** `look` brings the context to the state before the step. With `isBusy`, the steps under way should stay close together. */
  next(look: () => void, isBusy: boolean): Proposal {
    const { rng } = this.#context.memory;
    const wanted = isBusy ? undefined : this.#wanted(look);
    this.#wasBusy = isBusy;
    const proposal =
      wanted && wanted.time > this.#now && wanted.time < LATEST
        ? wanted
        : { time: this.#now + (rng.chance(CHANCES.oneMs) ? 1 : rng.between(2, MAX_SMALL_GAP_MS)) };
    this.#now = proposal.time;
    return proposal;
  }

  #wanted(look: () => void): Proposal | undefined {
    const { rng } = this.#context.memory;
    const [crossing, runUp] = [this.#crossing, this.#runUp];
    this.#crossing = undefined;
    if (crossing) {
      look();
      return this.#putOff(crossing) ?? crossing;
    }
    // What a streak has just built up, such as a full window, is worth an instant most.
    const pace = this.#wasBusy ? CHANCES.afterStreak : this.#pace;
    if (runUp ? runUp.stepsLeft-- > 0 : !rng.chance(pace)) return undefined;
    this.#runUp = undefined;
    if (!runUp && rng.chance(CHANCES.leap)) return this.#leap();
    look();
    if (runUp) return this.#around(this.#turningPoint(runUp.turn) ?? { time: runUp.turn });
    const turn = this.#turningPoint(LATEST);
    return turn && this.#toward(turn);
  }

  /** Where the step has moved its own deadline, as one that keeps a session alive does, it is followed to the next. */
  #putOff({ time, step }: Proposal): Proposal | undefined {
    const change = step && this.#changesOf(step, LATEST).find(({ kind }) => kind.startsWith(ANSWER));
    const turn = change?.locate() ?? time;
    if (turn <= time) return undefined;
    this.#crossing = { time: turn, step };
    return { time: turn - Number(this.#context.memory.rng.chance(CHANCES.crossing)), step };
  }

  /** The system may have a deadline that the model lacks. */
  #leap(): Proposal {
    const { rng } = this.#context.memory;
    if (!rng.chance(CHANCES.calendar)) return { time: this.#now + Math.ceil(MAX_LEAP_MS ** rng.fraction()) };
    const date = new Date(this.#now);
    const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
    const unit = rng.pick([...UNITS, DAY, DAY, DAY]);
    const bounds = [Date.UTC(year, month + 1), Date.UTC(year + 1, 0)];
    const time = unit === 1 ? rng.pick(bounds) : (Math.floor(this.#now / unit) + 1) * unit;
    return this.#toward({ time }, CHANCES.runUpToCalendar);
  }

  #toward(turn: Proposal, runUpChance = CHANCES.runUp): Proposal {
    const { rng } = this.#context.memory;
    if (rng.chance(CHANCES.midway)) return { ...turn, time: rng.between(this.#now + 1, turn.time) };
    const stepsLeft = rng.between(RUN_UP.least, RUN_UP.most);
    const time = turn.time - (stepsLeft + 1) * MAX_SMALL_GAP_MS;
    if (time <= this.#now || !rng.chance(runUpChance)) return this.#around(turn);
    this.#runUp = { turn: turn.time, stepsLeft };
    return { time };
  }

  #around(turn: Proposal): Proposal {
    const { rng } = this.#context.memory;
    const time = Math.max(turn.time + rng.pick(OFFSETS), this.#now + 1);
    if (time < turn.time && rng.chance(CHANCES.crossing)) this.#crossing = turn;
    return { ...turn, time };
  }

  #turningPoint(latest: number): Proposal | undefined {
    const { rng, turningPoints } = this.#context.memory;
    const operations = this.#context.memory.operations.filter(({ isRestart }) => !isRestart);
    const drafts = Array.from({ length: DRAFTS }, () => rng.pick(operations)).flatMap((operation) => {
      const step = this.#context.draft(operation);
      return step ? this.#changesOf(step, latest) : [];
    });
    const changes: (Change & Pick<Proposal, "step">)[] = [
      ...drafts,
      ...changesIn({ from: this.#now, latest }, (time) => this.#factsOfState(time)),
    ];
    // A kind counts once, however many entities have it, and the least tried are the likeliest.
    const kinds = unique(changes.map(({ kind }) => kind));
    const kind = kinds[rng.weighted(kinds.map((each) => 1 / (1 + (turningPoints.get(each) ?? 0))))];
    if (kind === undefined) return undefined;
    turningPoints.set(kind, 1 + (turningPoints.get(kind) ?? 0));
    const { locate, step } = rng.pick(changes.filter((each) => each.kind === kind));
    return { time: locate(), step: rng.chance(CHANCES.sameStep) ? step : undefined };
  }

  #changesOf(step: PlannedStep, latest: number): (Change & { step: PlannedStep })[] {
    const changes = changesIn({ from: this.#now, latest }, (time) => this.#factsOfStep(step, time));
    return changes.map((change) => ({ ...change, step }));
  }

  #factsOfStep(step: PlannedStep, time: number): Facts {
    const { world, memory } = this.#context;
    const operation = operationNamed(memory.definition, step.operation);
    const facts = new Facts(memory.coverage.vocabulary);
    const { path, result } = memory.modelRunner.try(operation, step, worldAt(memory.definition, world, time));
    facts.addComparisons(operation.name, path);
    facts.addValue(`${operation.name} outcome`, result?.outcome);
    facts.addValue(ANSWER + operation.name, result?.branch.expected);
    return facts;
  }

  /** What `onTime` does to the model, and what the observers then read. */
  #factsOfState(time: number): Facts {
    const { world, memory } = this.#context;
    const { definition, coverage, modelRunner } = memory;
    const { probes } = modelRunner;
    const facts = new Facts(coverage.vocabulary);
    const model = copy(world.model);
    const path = probes.begin();
    try {
      if (definition.onTime) probes.copyOf(definition.onTime)(model, time);
      facts.addComparisons("onTime", path);
      for (const { name, each, model: read } of definition.observers) {
        const ids = each === undefined ? [undefined] : world.ids.live(each).slice(-MAX_READ_ENTITIES);
        const reads = probes.begin();
        facts.addValue(name, read && ids.map((id) => probes.copyOf(read)(model, id)));
        facts.addComparisons(name, reads);
      }
    } catch {
      // A throw is for the run to report, if it comes to this instant.
    }
    facts.addValue("model", model);
    return facts;
  }
}
