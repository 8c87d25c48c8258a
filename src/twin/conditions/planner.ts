// Decides, for the search, when steps meet a condition and which. It only proposes.

import type { World } from "../../core/step/world.js";
import { fingerprint } from "../../core/values/encode.js";
import { idsIn } from "../../core/values/model-ids.js";
import { isApplicable, withinDomain } from "../applicable.js";
import type { Coverage } from "../coverage.js";
import type { Definition } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { allowedPart } from "../overlap/allowed.js";
import type { Rng } from "../rng.js";
import { Features } from "../search/features/novelty.js";
import { hasResult, type Tried } from "../search/model-runner.js";
import type { SequenceContext } from "../search/sequence-context.js";
import { stepsIn } from "../tally.js";
import type { Trace } from "../trace.js";
import type { Eligibility } from "./eligibility.js";
import { type FailureOption, failureOptions } from "./failure-options.js";
import { heldPairs, stepOf } from "./held-pairs.js";
import type { Profiles } from "./profiles.js";
import type { ConditionSettings } from "./settings.js";
import type { LoggedTrip } from "./step-log.js";
import { LEAK_SUSPECTED_AFTER_TRIPS } from "./step-log.js";
import { worldAt } from "./time/tell.js";
import { Tries } from "./tries.js";

const CHANCES = { held: 0.35, failure: 0.3, sameInstance: 0.25 };
const LEADERS = 4;
/** Of the best pairs, so many are tested for whether the twin allows them. */
const PAIRS_TO_TEST = 6;
/** A restart costs as much as a hundred steps. Counted in steps, so that a seed gives the same run. */
const RESTARTS = { atFirst: 6, stepsForAnother: 80 };
const EXITS_ON_A_CUT =
  "not all cuts: the process exits on a lost connection; add .onRestart() to have that judged";
/** A failure that may have leaked a connection is repeated past the size of a usual pool. */
const LEAK = { repeats: 32, suspects: 3 };

export class ConditionPlanner {
  readonly #definition: Definition;
  readonly #settings: ConditionSettings;
  readonly #profiles: Profiles;
  readonly #eligibility: Eligibility;
  readonly #tries = new Tries();
  /** The kinds of cut on which the process has exited. */
  readonly #fatalCuts = new Set<string>();
  readonly #hasRestart: boolean;
  /** Failures after which a connection may have leaked, and whether each has been repeated yet. */
  readonly #leaks = new Map<string, boolean>();
  #restarts = 0;
  /** The step that has just met a failure, with the state before it. */
  #failed: { option: FailureOption; before: World; repeats: number } | undefined;

  constructor(
    definition: Definition,
    settings: ConditionSettings,
    profiles: Profiles,
    eligibility: Eligibility,
  ) {
    this.#definition = definition;
    this.#hasRestart = definition.operations.some(({ isRestart }) => isRestart);
    this.#settings = settings;
    this.#profiles = profiles;
    this.#eligibility = eligibility;
  }

  /** `trials` are the candidates for a lone step, the best first. `group` is the number that a group would get. */
  propose(context: SequenceContext, trials: Tried[], group: number): PlannedStep[] | undefined {
    const { rng, coverage } = context.memory;
    const { holds, injectsFailures } = this.#settings;
    const sendable = (): Tried[] =>
      bestByOutcome(trials, rng).filter((trial) => !trial.operation.isRestart && context.maySend(trial));
    const hasSuspect = [...this.#leaks.values()].includes(false);
    const failing =
      injectsFailures &&
      (hasSuspect || rng.chance(CHANCES.failure)) &&
      this.#failure(context, sendable(), coverage);
    if (failing) return [failing];
    return holds && rng.chance(CHANCES.held) ? this.#heldPair(context, sendable(), group) : undefined;
  }

  /** After a failure: the same step again, as a client would send it. No step at all ends the sequence. */
  followUp(context: SequenceContext): PlannedStep[] | undefined {
    const failed = this.#failed;
    this.#failed = undefined;
    const again = failed && this.#again(context, failed.option, failed.before);
    if (!again) {
      // Worlds that disagree on whether an id was made would disagree on the name of each later one.
      const { worlds } = context;
      return worlds.length > 1 && worlds.some(({ ids }) => !ids.areAllBound()) ? [] : undefined;
    }
    context.noteSent(again, new Features());
    if (failed.repeats === 0 || !isUnchanged(context, failed.before)) return [again.step];
    this.#failed = { ...failed, repeats: failed.repeats - 1 };
    return [failed.option.step];
  }

  /** The clients of a group mostly go to different instances. */
  spread(unit: PlannedStep[], rng: Rng): PlannedStep[] {
    const { instances } = this.#settings;
    if (instances === 1 || unit.length === 0) return unit;
    // A leak drains the pool of one instance.
    const first = this.#failed?.repeats ? 0 : rng.between(0, instances - 1);
    const stride = rng.chance(CHANCES.sameInstance) ? 0 : 1;
    return unit.map(({ instance: _, ...step }) => {
      const index = (first + stride * ((step.overlap?.client ?? 1) - 1)) % instances;
      return index === 0 ? step : { ...step, instance: index + 1 };
    });
  }

  learn(trace: Trace, coverage: Coverage): void {
    this.#failed = undefined;
    for (const [index, step] of trace.steps.entries()) {
      const log = trace.logs[index];
      if (log?.wasRestarted) this.#restarts++;
      if (log?.wasRestarted && log.reached && step.failure?.kind === "cut") {
        this.#fatalCuts.add(kindOfCut(log.reached));
        if (!this.#hasRestart) coverage.noteNotTried("failures", EXITS_ON_A_CUT);
      }
      const isSuspect =
        log && log.tripsPastItsConnection >= LEAK_SUSPECTED_AFTER_TRIPS && this.#leaks.size < LEAK.suspects;
      if (isSuspect && !this.#leaks.has(leakKeyOf(step))) this.#leaks.set(leakKeyOf(step), false);
    }
  }

  #failure(context: SequenceContext, trials: Tried[], { tally }: Coverage): PlannedStep | undefined {
    const { observers } = this.#definition;
    const mayRestart =
      this.#hasRestart && this.#restarts < RESTARTS.atFirst + stepsIn(tally) / RESTARTS.stepsForAnother;
    const options = failureOptions(
      trials.filter(({ operation }) => this.#eligibility.mayFail(operation)),
      this.#profiles,
      {
        mayKill: mayRestart && context.restarts === 0,
        hasLateWork: observers.some(({ eventually }) => eventually),
        mayCut: (trip) => mayRestart || !this.#fatalCuts.has(kindOfCut(trip)),
      },
    );
    const suspect = options.find(({ step }) => this.#leaks.get(leakKeyOf(step)) === false);
    const mayChoose =
      ![...this.#leaks.values()].includes(false) || context.memory.rng.chance(CHANCES.failure / 3);
    const option = suspect ?? (mayChoose ? this.#tries.rank(options, context.memory.rng)[0] : undefined);
    if (!option) return undefined;
    this.#tries.note(option);
    if (suspect) this.#leaks.set(leakKeyOf(suspect.step), true);
    if (option.step.failure.kind === "kill") context.restarts++;
    this.#failed = { option, before: context.world, repeats: suspect ? LEAK.repeats : 0 };
    context.noteSent(option.trial, new Features());
    return option.step;
  }

  #again(
    context: SequenceContext,
    { trial: { operation, step } }: FailureOption,
    before: World,
  ): Tried | undefined {
    const { worlds, world, tokens } = context;
    const isAllowed =
      fingerprint(withinDomain(operation, step, world)?.args) === fingerprint(step.args) &&
      isApplicable(operation, step, worlds) &&
      !idsIn(step.args).some((id) => worlds.some(({ ids }) => ids.isRetired(id))) &&
      // A model need not know what to do with a random token that it has had already.
      (isUnchanged(context, before) || !tokens.areRepeatedBy([step]));
    const isDue = operation.onFailure !== "retry" || isUnchanged(context, before);
    const trial =
      isAllowed && isDue ? context.memory.modelRunner.try(operation, { ...step }, world) : undefined;
    return hasResult(trial) ? trial : undefined;
  }

  #heldPair(context: SequenceContext, trials: Tried[], group: number): PlannedStep[] | undefined {
    // A step that changes nothing may still take locks.
    const leaders = [
      ...trials.filter(({ result }) => result.effect.kind !== 0).slice(0, LEADERS),
      ...trials
        .filter(
          (trial) =>
            trial.result.effect.kind === 0 && this.#profiles.footprintOf(stepOf(trial)).locks.length > 0,
        )
        .slice(0, 1),
    ];
    const pairs = heldPairs(context, leaders, this.#profiles).filter(({ steps }) =>
      this.#eligibility.mayOverlap(steps),
    );
    for (const pair of this.#tries.rank(pairs, context.memory.rng).slice(0, PAIRS_TO_TEST)) {
      this.#tries.note(pair);
      const steps = pair.steps.map((step) => ({ ...step, overlap: { client: 1, ...step.overlap, group } }));
      if (allowedPart(this.#definition, steps, context.worlds).length < steps.length) continue;
      for (const trial of pair.trials) context.noteSent(trial, new Features());
      return steps;
    }
    return undefined;
  }
}

/** In random order. */
function bestByOutcome(trials: Tried[], rng: Rng): Tried[] {
  const best = new Map(trials.toReversed().map((trial) => [trial.result.outcome, trial]));
  const placed = [...best.values()].map((trial) => ({ trial, place: rng.fraction() }));
  return placed.sort((a, b) => a.place - b.place).map(({ trial }) => trial);
}

function isUnchanged({ worlds, memory, time }: SequenceContext, before: World): boolean {
  const untouched = fingerprint(worldAt(memory.definition, before, time).model);
  return worlds.every(({ model }) => fingerprint(model) === untouched);
}

/** A pool often handles a lost connection for a lone statement, and leaves it to the service in a transaction. */
function kindOfCut({ target, isInTransaction }: LoggedTrip): string {
  return `${target} ${isInTransaction}`;
}

function leakKeyOf({ operation, failure }: PlannedStep): string {
  return `${operation} ${failure?.kind} ${failure?.at?.statement}`;
}
