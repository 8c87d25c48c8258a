// What a sequence has done so far, and from that the features of a step that might come next.

import { kindOfId } from "../../compare/ids.js";
import { shapeOf } from "../../compare/values.js";
import type { Vocabulary } from "../source/vocabulary.js";
import { leavesIn } from "./aim.js";
import { classOf, isNumeric, sizeClass, sizeOf } from "./classes.js";
import { Features, hashOf, mix } from "./novelty.js";
import type { Survey } from "./survey.js";
import { distanceOf, sideOf, type Tried } from "./trial.js";

/** The last outcomes, of the whole sequence or of the steps that took one entity. */
class Trail {
  last = 0;
  beforeLast = 0;
  /** How often `last` came in a row, and how many steps changed something. */
  streak = 0;
  changes = 0;
  readonly seen = new Set<number>();

  add(outcome: number, isChange: boolean): void {
    this.streak = outcome === this.last ? this.streak + 1 : 1;
    [this.beforeLast, this.last] = [this.last, outcome];
    if (isChange) this.changes++;
    this.seen.add(outcome);
  }

  describe(features: Features, weight: number, sort: number, outcome: number): void {
    features.add(weight, sort, outcome, this.last);
    features.add(weight / 3, sort + 1, outcome, mix(this.last, this.beforeLast));
    if (outcome === this.last) features.add(weight, sort + 2, outcome, sizeClass(this.streak));
    features.add(weight / 3, sort + 3, outcome, sizeClass(this.changes));
    for (const earlier of this.seen) features.add(weight / 4, sort + 4, outcome, earlier);
  }
}

// Keeps the features of different sorts apart.
const [OUTCOME, PATH, SIDE, APPROACH, EFFECT, SPREAD, OVERALL, ENTITY, VALUE, ECHO, SEQUENCE] = [
  1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 20,
];
const SUBJECT = 30;

export class History {
  /** The entities of the last step that had any. */
  lastSubjects: unknown[] = [];
  readonly #vocabulary: Vocabulary;
  readonly #overall = new Trail();
  readonly #bySubject = new Map<unknown, Trail>();
  /** For each value that was an argument: where, in which outcome, and when. */
  readonly #uses = new Map<unknown, { place: number; outcome: number; step: number; subject: unknown }>();
  #steps = 0;

  constructor(vocabulary: Vocabulary) {
    this.#vocabulary = vocabulary;
  }

  /** The ids and keys among the arguments, and the ids that the step makes. */
  subjectsOf({ step, result }: Tried, survey: Survey): unknown[] {
    const isSubject = (leaf: unknown): boolean =>
      typeof leaf === "string"
        ? kindOfId(leaf) !== undefined || survey.entities.has(leaf)
        : survey.entities.has(leaf);
    return [...leavesIn(step.args).filter(isSubject), ...result.branch.made];
  }

  featuresOf(trial: Tried, survey: Survey): Features {
    const { outcome, effect } = trial.result;
    const features = new Features();
    features.add(8, OUTCOME, outcome);
    describePath(features, trial);
    for (const mark of effect.marks) features.add(1, EFFECT, outcome, mark);
    features.add(2, SPREAD, outcome, Math.min(4, effect.entries));
    features.add(0.5, OVERALL, outcome, survey.overall);
    // What a refused step meets matters less than what a step that works does.
    const weight = effect.kind !== 0 || trial.operation.isRestart ? 1 : 0.5;
    this.#overall.describe(features, weight * 0.7, SEQUENCE, outcome);
    const subjects = this.subjectsOf(trial, survey);
    for (const [position, subject] of subjects.slice(0, 3).entries()) {
      const role = mix(outcome, Math.min(position, 1));
      features.add(weight, ENTITY, role, survey.entities.get(subject) ?? 0);
      this.#bySubject.get(subject)?.describe(features, weight, SUBJECT, role);
    }
    const met = new Map<unknown, number>();
    walk(trial.step.args, hashOf(trial.operation.name), this.#vocabulary, (value, place) => {
      features.add(weight, VALUE, mix(outcome, place), this.#classOf(value, survey));
      if (typeof value === "object" || typeof value === "boolean" || value === undefined) return;
      const [twin, use] = [met.get(value), this.#uses.get(value)];
      if (twin !== undefined)
        features.add(weight * (isNumeric(value) ? 1 : 3), ECHO, mix(outcome, place), twin);
      else if (use && !kindOfId(value)) {
        const closeness = (use.step === this.#steps ? 1 : 0) + (use.subject === subjects[0] ? 2 : 0);
        features.add(
          weight * (use.place === place ? 1 : 0.3),
          ECHO,
          mix(outcome, place),
          mix(mix(use.place, use.outcome), closeness),
        );
      }
      met.set(value, place);
    });
    return features;
  }

  add(trial: Tried, survey: Survey): void {
    const { outcome, effect } = trial.result;
    const subjects = this.subjectsOf(trial, survey);
    this.#steps++;
    this.#overall.add(outcome, effect.kind !== 0);
    if (trial.operation.isRestart) for (const trail of this.#bySubject.values()) trail.add(outcome, false);
    for (const [position, subject] of subjects.entries()) {
      if (subjects.indexOf(subject) < position) continue;
      const trail = this.#bySubject.get(subject) ?? new Trail();
      this.#bySubject.set(subject, trail);
      trail.add(mix(outcome, Math.min(position, 1)), effect.kind !== 0);
    }
    if (subjects.length > 0) this.lastSubjects = subjects;
    walk(trial.step.args, hashOf(trial.operation.name), this.#vocabulary, (value, place) => {
      if (typeof value !== "object")
        this.#uses.set(value, { place, outcome, step: this.#steps, subject: subjects[0] });
    });
  }

  #classOf(value: unknown, survey: Survey): number {
    const size = typeof value === "string" && !kindOfId(value) ? value.length : sizeOf(value);
    const own = classOf(value, this.#vocabulary);
    if (size !== undefined) return mix(own, size > 12 ? sizeClass(size) : Math.min(size, 2));
    return isNumeric(value) && value > 2 && survey.numbers.includes(value) ? mix(own, 1) : own;
  }
}

/** The branches that the model took, and how near each of its comparisons came to tipping. */
function describePath(features: Features, { path, result: { outcome } }: Tried): void {
  let whole = 0;
  for (const branch of path.branches) {
    features.add(4, PATH, outcome, branch);
    whole = (whole + mix(branch, 1)) | 0;
  }
  features.add(1.5, PATH, mix(outcome, 1), whole);
  for (const comparison of path.comparisons) {
    const side = sideOf(comparison);
    features.add(3, SIDE, mix(outcome, comparison.site), side);
    // With nothing on either side a boundary is met trivially, as by spending 1 of 0.
    if (Math.abs(side) < 2 && isNumeric(comparison.left))
      features.add(2, SIDE, mix(outcome, comparison.site), mix(side, comparison.left > 2 ? 1 : 2));
    const distance = Math.abs(distanceOf(comparison) ?? 0);
    if (distance > 1 && distance < 128 && typeof comparison.left === "number")
      features.add(0.2, APPROACH, comparison.site, mix(side, sizeClass(Math.ceil(distance))));
  }
}

function walk(
  value: unknown,
  place: number,
  vocabulary: Vocabulary,
  visit: (value: unknown, place: number) => void,
  depth = 0,
): void {
  const shape = shapeOf(value);
  if (shape !== "object") visit(value, place);
  if (depth > 3) return;
  if (shape === "array")
    for (const item of (value as unknown[]).slice(0, 6))
      walk(item, mix(place, 1), vocabulary, visit, depth + 1);
  if (shape === "object") {
    for (const [field, part] of Object.entries(value as object))
      walk(
        part,
        mix(place, depth === 0 || vocabulary.names.has(field) ? hashOf(field) : 1),
        vocabulary,
        visit,
        depth + 1,
      );
  }
}

export function sideFeature(outcome: number, site: number, side: number): number {
  return mix(mix(SIDE, mix(outcome, site)), side);
}
