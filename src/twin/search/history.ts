// What a sequence has done so far, and from that the features of a step that might come next.

import { kindOfId } from "../../compare/ids.js";
import { shapeOf } from "../../compare/values.js";
import type { Vocabulary } from "../source/vocabulary.js";
import { leavesIn } from "./aim.js";
import { classOf, isNumeric, sizeClass, sizeOf } from "./classes.js";
import { Features, hashOf, mix } from "./novelty.js";
import type { Survey } from "./survey.js";
import { distanceOf, sideOf, type Tried } from "./trial.js";
import { T } from "./tune.js";

// Keeps the features of different sorts apart.
const [OUTCOME, PATH, COUNT, SIDE, OPERANDS, APPROACH, EFFECT, SPREAD, OVERALL] = [1, 2, 3, 4, 5, 6, 7, 8, 9];
const [ENTITY, BETWEEN, AGE, VALUE, ECHO, KINSHIP, ORIGIN, DURABLE] = [10, 11, 12, 13, 14, 15, 16, 17];
const [SEQUENCE, SUBJECT, NEARBY] = [20, 30, 50];
const MAX_SUBJECTS = 3;
const MAX_ITEMS = 6;
const MAX_LINEAGE = 16;
const MAX_RECENT_TEXTS = 8;

/** The outcomes of the whole sequence, or of the steps that concerned one entity. */
class Trail {
  last = 0;
  beforeLast = 0;
  /** How often `last` came in a row, and how many steps changed something. */
  streak = 0;
  changes = 0;
  /** The number of the last step that changed something. */
  changedAt = 0;
  /** The last two outcomes that changed something. */
  lastChange = 0;
  earlierChange = 0;
  /** By outcome, the number of the last step that had it. */
  readonly seen = new Map<number, number>();
  /** The classes of the values that went into it. */
  readonly origins = new Set<number>();
  lineage: [step: number, outcome: number][] = [];

  add(outcome: number, isChange: boolean, step: number): void {
    this.streak = outcome === this.last ? this.streak + 1 : 1;
    [this.beforeLast, this.last] = [this.last, outcome];
    this.seen.set(outcome, step);
    if (!isChange) return;
    [this.earlierChange, this.lastChange, this.changedAt] = [this.lastChange, outcome, step];
    this.changes++;
  }

  describe(features: Features, weight: number, sort: number, outcome: number): void {
    features.add(weight, sort, outcome, this.last);
    features.add(weight * T.triple, sort + 1, outcome, mix(this.last, this.beforeLast));
    features.add(weight * T.changeTriple, sort + 5, outcome, mix(this.lastChange, this.earlierChange));
    if (outcome === this.last) features.add(weight * T.run, sort + 2, outcome, sizeClass(this.streak));
    features.add(weight * T.changes, sort + 3, outcome, sizeClass(this.changes));
    if (sort === SUBJECT)
      for (const earlier of this.seen.keys()) features.add(weight * T.earlier, sort + 4, outcome, earlier);
  }
}

interface Use {
  place: number;
  outcome: number;
  step: number;
  subject: unknown;
}

export class History {
  /** The entities of the last step that had any. */
  lastSubjects: unknown[] = [];
  readonly #vocabulary: Vocabulary;
  readonly #overall = new Trail();
  readonly #bySubject = new Map<unknown, Trail>();
  /** The last use of each value as an argument. */
  readonly #uses = new Map<unknown, Use>();
  readonly #recentTexts: string[] = [];
  /** What the steps since the last restart did, which the next must not lose. */
  readonly #atStake = new Set<number>();
  #steps = 0;
  #restartedAt = 0;

  constructor(vocabulary: Vocabulary) {
    this.#vocabulary = vocabulary;
  }

  /** The ids and keys that the step takes, changes or answers with. Those among its arguments come first. */
  subjectsOf({ step, result }: Tried, survey: Survey): unknown[] {
    const { touched } = result.effect;
    const isSubject = (leaf: unknown): boolean =>
      touched.has(leaf) ||
      this.#bySubject.has(leaf) ||
      survey.entities.has(leaf) ||
      kindOfId(leaf) !== undefined;
    const subjects = new Set(leavesIn(step.args).filter(isSubject));
    for (const subject of [...result.branch.made, ...touched]) subjects.add(subject);
    if (subjects.size === 0)
      for (const leaf of leavesIn(result.branch.expected)) if (kindOfId(leaf)) subjects.add(leaf);
    return [...subjects];
  }

  /** A step that changes nothing `isRefusal` if its operation can; else it is a read. */
  featuresOf(trial: Tried, survey: Survey, isRefusal = false): Features {
    const { outcome } = trial.result;
    const features = pathFeaturesOf(trial, this.#vocabulary);
    const subjects = this.subjectsOf(trial, survey);
    // What a refused step meets matters less than what a step that works does, and least if it takes no entity.
    const isKnown = subjects.some((subject) => this.#bySubject.has(subject));
    const weight =
      trial.result.effect.kind !== 0 || trial.operation.isRestart
        ? 1
        : !isRefusal
          ? T.read
          : isKnown
            ? T.noop
            : T.stray;
    features.add(T.overall * weight, OVERALL, outcome, survey.overall);
    this.#overall.describe(features, weight * T.sequence, SEQUENCE, outcome);
    if (trial.operation.isRestart) for (const stake of this.#atStake) features.add(T.durable, DURABLE, stake);
    // A step that takes no entity, such as a tick of the clock, may concern the latest one all the same.
    if (!isKnown && trial.result.branch.made.length === 0)
      this.#bySubject.get(this.lastSubjects[0])?.describe(features, weight * T.nearby, NEARBY, outcome);
    for (const [position, subject] of subjects.slice(0, MAX_SUBJECTS).entries()) {
      const role = mix(outcome, Math.min(position, 1));
      features.add(weight * T.entity, ENTITY, role, survey.entities.get(subject) ?? 0);
      const trail = this.#bySubject.get(subject);
      if (!trail) continue;
      trail.describe(features, weight * T.subject, SUBJECT, role);
      for (const origin of trail.origins) features.add(weight * T.origin, ORIGIN, outcome, origin);
      // What happened elsewhere since the entity last changed should not matter to it.
      for (const [other, step] of this.#overall.seen)
        if (step > trail.changedAt)
          features.add(weight * T.between, BETWEEN, mix(role, trail.lastChange), other);
      if (this.#restartedAt > trail.changedAt) features.add(T.restarted, BETWEEN, role, trail.lastChange);
    }
    this.#describeArguments(trial, survey, subjects[0], (share, ...parts) =>
      features.add(weight * share, ...parts),
    );
    return features;
  }

  /** Gives the outcomes that led to this one: those that changed its entities, or theirs, oldest first. */
  add(trial: Tried, survey: Survey): number[] {
    const { outcome, effect } = trial.result;
    const subjects = this.subjectsOf(trial, survey);
    const origins: number[] = [];
    this.#describeArguments(trial, survey, subjects[0], (_, sort, a, b) =>
      origins.push(mix(mix(sort, a), b)),
    );
    const step = ++this.#steps;
    const ancestors = new Map(
      subjects.slice(0, MAX_SUBJECTS).flatMap((subject) => this.#bySubject.get(subject)?.lineage ?? []),
    );
    const lineage = [...ancestors].sort(([a], [b]) => a - b).slice(-MAX_LINEAGE);
    this.#overall.add(outcome, effect.kind !== 0, step);
    if (trial.operation.isRestart) {
      this.#restartedAt = step;
      this.#atStake.clear();
    } else if (effect.kind !== 0)
      for (const stake of [outcome, ...effect.marks, ...origins]) this.#atStake.add(stake);
    for (const [position, subject] of subjects.entries()) {
      const trail = this.#bySubject.get(subject) ?? new Trail();
      this.#bySubject.set(subject, trail);
      trail.add(
        mix(outcome, Math.min(position, 1)),
        effect.kind !== 0 && (effect.touched.has(subject) || effect.touched.size === 0),
        step,
      );
      if (effect.kind === 0) continue;
      if (
        effect.touched.has(subject) ||
        trial.result.branch.made.includes(subject as string) ||
        effect.touched.size === 0
      )
        trail.lineage = [...lineage, [step, outcome]];
      if (trail.origins.size > 8) trail.origins.clear();
      for (const origin of origins) trail.origins.add(origin);
    }
    if (subjects.length > 0) this.lastSubjects = subjects;
    this.#walk(trial.step.args, hashOf(trial.operation.name), 0, (value, place) => {
      if (typeof value !== "object") this.#uses.set(value, { place, outcome, step, subject: subjects[0] });
      if (typeof value === "string" && value !== "" && !kindOfId(value) && effect.kind !== 0)
        this.#recentTexts.push(value);
    });
    this.#recentTexts.splice(0, this.#recentTexts.length - MAX_RECENT_TEXTS);
    return lineage.map(([, earlier]) => earlier);
  }

  /** The class of each argument, and how it relates to the others and to earlier ones. */
  #describeArguments(
    { operation, step, result: { outcome } }: Tried,
    survey: Survey,
    subject: unknown,
    add: (weight: number, sort: number, a: number, b: number) => void,
  ): void {
    const met = new Map<unknown, number>();
    let lastId: string | undefined;
    this.#walk(step.args, hashOf(operation.name), 0, (value, place) => {
      const where = mix(outcome, place);
      const isId = kindOfId(value) !== undefined;
      if (!isId) add(T.value, VALUE, where, this.#classOf(value, survey));
      if (typeof value === "object" || typeof value === "boolean" || value === undefined) return;
      const [twin, use] = [met.get(value), this.#uses.get(value)];
      met.set(value, place);
      if (twin !== undefined) add(isNumeric(value) ? 1 : T.twice, ECHO, where, twin);
      else if (isId) {
        if (lastId && kindOfId(lastId) === kindOfId(value))
          add(T.age, AGE, where, Number(isOlder(lastId, value as string)));
        lastId = value as string;
      } else if (use) {
        const closeness =
          Number(use.step === this.#steps) +
          2 * Number(use.subject === subject) +
          4 * Number(use.step < this.#restartedAt);
        add(
          T.echo * (use.place === place ? 1 : 0.3),
          ECHO,
          where,
          mix(mix(use.place, use.outcome), closeness),
        );
      } else if (typeof value === "string") {
        const kinship = this.#recentTexts.map((text) => kinshipOf(value, text)).find(Boolean);
        if (kinship) add(T.kinship, KINSHIP, where, kinship);
      }
    });
  }

  #classOf(value: unknown, survey: Survey): number {
    const size = typeof value === "string" ? value.length : sizeOf(value);
    const own = classOf(value, this.#vocabulary);
    if (size !== undefined) return mix(own, size > 12 ? sizeClass(size) : Math.min(size, 2));
    return isNumeric(value) && value > 2 && survey.numbers.includes(value) ? mix(own, 1) : own;
  }

  #walk(value: unknown, place: number, depth: number, visit: (value: unknown, place: number) => void): void {
    const shape = shapeOf(value);
    if (shape !== "object") visit(value, place);
    if (depth > 3) return;
    if (shape === "array")
      for (const item of (value as unknown[]).slice(0, MAX_ITEMS))
        this.#walk(item, mix(place, 1), depth + 1, visit);
    if (shape !== "object") return;
    for (const [field, part] of Object.entries(value as object))
      this.#walk(
        part,
        mix(place, depth === 0 || this.#vocabulary.names.has(field) ? hashOf(field) : 1),
        depth + 1,
        visit,
      );
  }
}

function isOlder(a: string, b: string): boolean {
  return a.length === b.length ? a < b : a.length < b.length;
}

/** Not 0 for two texts that careless code takes for one. */
function kinshipOf(a: string, b: string): number {
  if (a.toLowerCase() === b.toLowerCase()) return 1;
  if (a.trim() === b.trim()) return 2;
  return a.startsWith(b) ? 3 : a !== "" && b.startsWith(a) ? 4 : 0;
}

export function sideFeature(outcome: number, site: number, side: number): number {
  return mix(mix(SIDE, mix(outcome, site)), side);
}

/** Those features that do not depend on what came before. */
export function pathFeaturesOf(trial: Tried, vocabulary: Vocabulary): Features {
  const { outcome, effect } = trial.result;
  const features = new Features();
  features.add(T.outcome, OUTCOME, outcome);
  describePath(features, trial, vocabulary);
  for (const mark of effect.marks) features.add(T.effect, EFFECT, outcome, mark);
  features.add(T.spread, SPREAD, outcome, sizeClass(effect.touched.size));
  return features;
}

/** The branches that the model took, and how near each of its comparisons came to tipping. */
function describePath(features: Features, trial: Tried, vocabulary: Vocabulary): void {
  const {
    path,
    result: { outcome },
  } = trial;
  const weight = trial.result.effect.kind === 0 ? T.noopPath : 1;
  let whole = 0;
  for (const [index, branch] of path.branches.entries()) {
    features.add(T.branch * weight, PATH, outcome, branch);
    features.add(T.count * weight, COUNT, mix(outcome, branch), sizeClass(path.counts[index] as number));
    whole = (whole + mix(branch, 1)) | 0;
  }
  features.add(T.path * weight, PATH, mix(outcome, 1), whole);
  for (const comparison of path.comparisons) {
    const [side, site] = [sideOf(comparison), mix(outcome, comparison.site)];
    features.add(T.side, SIDE, site, side);
    if (!isNumeric(comparison.left)) continue;
    const operands = mix(classOf(comparison.left, vocabulary), classOf(comparison.right, vocabulary));
    features.add(T.operands * weight, OPERANDS, site, mix(side, operands));
    const distance = Math.abs(distanceOf(comparison) ?? 0);
    if (distance > 1 && distance < 128)
      features.add(0.2, APPROACH, comparison.site, mix(side, sizeClass(Math.ceil(distance))));
  }
}
