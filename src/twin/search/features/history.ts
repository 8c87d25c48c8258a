// What a sequence has done so far, and from that the features of a step that might come next.

import { kindOfId } from "../../../core/values/model-ids.js";
import type { Vocabulary } from "../../source/vocabulary.js";
import type { Tried } from "../model-runner.js";
import type { Nature } from "../planning/outcomes.js";
import { leavesIn } from "../values/leaves.js";
import { ArgumentFeatures, placesOfArguments } from "./arguments.js";
import { sizeClass } from "./classes.js";
import { addOwnFeatures, SORTS } from "./model.js";
import type { ModelSummary } from "./model-summary.js";
import { Features, featureOf, mix } from "./novelty.js";

const MAX_SUBJECTS = 3;
const MAX_LINEAGE = 16;
const MAX_ORIGINS = 8;
/** What a step's surroundings count for. Least with a refusal that takes no entity of the sequence. */
const SHARES = { write: 1, read: 0.6, refusal: 0.25, strayRefusal: 0.1 };
/** What the outcomes count for of the whole sequence, and of the latest entity for a step that takes none. */
const HISTORY_SHARES = { overall: 0.4, nearby: 0.5 };

/** The outcomes of the whole sequence, or of the steps that concerned one entity. */
class OutcomeHistory {
  /** By outcome, the number of the last step that had it. */
  readonly seen = new Map<number, number>();
  /** The features of the arguments that went into the entity. */
  readonly origins = new Set<number>();
  /** The steps that made the entity what it is. */
  lineage: [step: number, outcome: number][] = [];
  lastChange = 0;
  changedAt = 0;
  #earlierChange = 0;
  #changes = 0;
  #last = 0;
  #beforeLast = 0;
  #timesInARow = 0;

  add(outcome: number, isChange: boolean, step: number): void {
    this.#timesInARow = outcome === this.#last ? this.#timesInARow + 1 : 1;
    [this.#beforeLast, this.#last] = [this.#last, outcome];
    this.seen.set(outcome, step);
    if (!isChange) return;
    [this.#earlierChange, this.lastChange, this.changedAt] = [this.lastChange, outcome, step];
    this.#changes++;
  }

  /** `role` is the outcome, mixed with what this history is to the step. */
  describe(features: Features, share: number, outcome: number, role: number): void {
    features.add(SORTS.pair, share, role, this.#last);
    features.add(SORTS.triple, share, role, mix(this.#last, this.#beforeLast));
    features.add(SORTS.tripleOfChanges, share, role, mix(this.lastChange, this.#earlierChange));
    features.add(SORTS.changesSoFar, share, role, sizeClass(this.#changes));
    if (outcome === this.#last) features.add(SORTS.timesInARow, share, role, sizeClass(this.#timesInARow));
  }
}

export class SequenceHistory {
  /** The entities of the last step that had any. */
  lastSubjects: unknown[] = [];
  readonly #vocabulary: Vocabulary;
  readonly #arguments: ArgumentFeatures;
  readonly #overall = new OutcomeHistory();
  readonly #byEntity = new Map<unknown, OutcomeHistory>();
  /** What the steps since the last restart did, which the next must not lose. */
  readonly #atStake = new Set<number>();
  #steps = 0;
  #restartedAt = 0;
  /** The last write of the sequence that changed nothing in the model. It may have in the system. */
  #emptyWrite = 0;

  constructor(vocabulary: Vocabulary) {
    this.#vocabulary = vocabulary;
    this.#arguments = new ArgumentFeatures(vocabulary);
  }

  /** The ids and keys that the step takes, changes or answers with. Those among its arguments come first. */
  subjectsOf({ step, result: { branch, effect } }: Tried, summary: ModelSummary): unknown[] {
    const isSubject = (leaf: unknown): boolean =>
      effect.touched.has(leaf) ||
      this.#byEntity.has(leaf) ||
      summary.entities.has(leaf) ||
      kindOfId(leaf) !== undefined;
    const subjects = new Set([...leavesIn(step.args).filter(isSubject), ...branch.made, ...effect.touched]);
    return [...(subjects.size > 0 ? subjects : new Set(leavesIn(branch.expected).filter(kindOfId)))];
  }

  featuresOf(trial: Tried, summary: ModelSummary, nature: Nature): Features {
    const { operation, result } = trial;
    const { outcome, branch } = result;
    const features = addOwnFeatures(new Features(), trial, this.#vocabulary);
    const subjects = this.subjectsOf(trial, summary);
    const isKnown = subjects.some((subject) => this.#byEntity.has(subject));
    const share = SHARES[nature === "refusal" && !isKnown ? "strayRefusal" : nature];
    features.add(SORTS.overallState, share, outcome, summary.overall);
    this.#overall.describe(features, share * HISTORY_SHARES.overall, outcome, mix(outcome, 2));
    // Reads count in full here, since an index beside the end is where they fail.
    if (nature !== "refusal") {
      const places = placesOfArguments(trial, summary.size);
      features.add(SORTS.argumentsAfterChange, 1, mix(outcome, places), this.#overall.lastChange);
      features.add(
        SORTS.argumentsAfterChange,
        1,
        mix(outcome, places),
        mix(Math.min(summary.size, 2) + Number(summary.size > 32), this.#emptyWrite),
      );
    }
    if (operation.isRestart)
      for (const stake of this.#atStake) features.add(SORTS.atStakeInRestart, 1, stake);
    // A step that takes no entity, such as a tick of the clock, may concern the latest one all the same.
    const nearby = !isKnown && branch.made.length === 0 && this.#byEntity.get(this.lastSubjects[0]);
    if (nearby) nearby.describe(features, share * HISTORY_SHARES.nearby, outcome, mix(outcome, 3));
    for (const [position, subject] of subjects.slice(0, MAX_SUBJECTS).entries()) {
      features.add(SORTS.entityState, share, roleOf(outcome, position), summary.entities.get(subject));
      const history = this.#byEntity.get(subject);
      if (history) this.#describeEntity(features, share, history, roleOf(outcome, position));
    }
    this.#arguments.describe(trial, subjects[0], summary, (sort, a, b) =>
      features.add(sort, sort === SORTS.earlierValue ? Math.max(share, SHARES.read) : share, a, b),
    );
    return features;
  }

  /** Gives the outcomes that led to this one: those that changed its entities, or theirs, oldest first. */
  noteSent(trial: Tried, summary: ModelSummary, nature: Nature): number[] {
    const { outcome, effect, branch } = trial.result;
    if (effect.kind === 0 && nature === "write") this.#emptyWrite = outcome;
    const subjects = this.subjectsOf(trial, summary);
    const origins: number[] = [];
    this.#arguments.describe(trial, subjects[0], summary, (sort, a, b) =>
      origins.push(featureOf(sort, a, b)),
    );
    this.#arguments.noteSent(trial, subjects[0]);
    const step = ++this.#steps;
    this.#overall.add(outcome, effect.kind !== 0, step);
    if (effect.kind !== 0)
      for (const stake of [outcome, ...effect.marks, ...origins]) this.#atStake.add(stake);
    if (trial.operation.isRestart) {
      this.#restartedAt = step;
      this.#atStake.clear();
    }
    const ancestors = new Map(
      subjects.slice(0, MAX_SUBJECTS).flatMap((subject) => this.#byEntity.get(subject)?.lineage ?? []),
    );
    const lineage = [...ancestors].sort(([a], [b]) => a - b).slice(-MAX_LINEAGE);
    for (const [position, subject] of subjects.entries()) {
      const history = this.#byEntity.get(subject) ?? new OutcomeHistory();
      this.#byEntity.set(subject, history);
      const isTouched =
        effect.touched.has(subject) || effect.touched.size === 0 || branch.made.includes(subject as string);
      history.add(roleOf(outcome, position), effect.kind !== 0 && isTouched, step);
      if (effect.kind === 0) continue;
      if (isTouched) history.lineage = [...lineage, [step, outcome]];
      if (history.origins.size > MAX_ORIGINS) history.origins.clear();
      for (const origin of origins) history.origins.add(origin);
    }
    if (subjects.length > 0) this.lastSubjects = subjects;
    return lineage.map(([, earlier]) => earlier);
  }

  #describeEntity(features: Features, share: number, history: OutcomeHistory, role: number): void {
    history.describe(features, share, role, role);
    for (const earlier of history.seen.keys()) features.add(SORTS.anyEarlier, share, role, earlier);
    for (const origin of history.origins) features.add(SORTS.earlierArgument, share, role, origin);
    // What happened elsewhere since the entity last changed should not matter to it.
    for (const [other, step] of this.#overall.seen)
      if (step > history.changedAt) features.add(SORTS.between, share, mix(role, history.lastChange), other);
    if (this.#restartedAt > history.changedAt)
      features.add(SORTS.restartBetween, 1, role, history.lastChange);
  }
}

/** Being the source of a transfer is not the same as being its target. */
function roleOf(outcome: number, position: number): number {
  return mix(outcome, Math.min(position, 1));
}
