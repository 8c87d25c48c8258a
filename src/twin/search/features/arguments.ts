// The features of a step's arguments: the class of each, and how it relates to the others and to earlier ones.

import { kindOfId } from "../../../core/values/model-ids.js";
import { shapeOf } from "../../../core/values/shapes.js";
import type { Vocabulary } from "../../source/vocabulary.js";
import type { Tried } from "../model-runner.js";
import { isNumeric, sizeClass, sizeOf, valueClassOf } from "./classes.js";
import { type AddFeature, SORTS } from "./model.js";
import type { ModelSummary } from "./model-summary.js";
import { hashOf, mix, type Sort } from "./novelty.js";

const MAX_DEPTH = 3;
const MAX_ITEMS = 6;
const MAX_RECENT_TEXTS = 8;
/** fast-check's own texts and lists are no longer than this. */
const USUAL_LENGTH = 12;

interface Use {
  place: number;
  outcome: number;
  step: number;
  subject: unknown;
}

export class ArgumentFeatures {
  readonly #vocabulary: Vocabulary;
  /** The last use of each value as an argument. */
  readonly #uses = new Map<unknown, Use>();
  readonly #recentTexts: string[] = [];
  #steps = 0;
  #restartedAt = 0;

  constructor(vocabulary: Vocabulary) {
    this.#vocabulary = vocabulary;
  }

  /** `subject` is the first entity that the step concerns. */
  describe(trial: Tried, subject: unknown, summary: ModelSummary, add: AddFeature): void {
    const met = new Map<unknown, number>();
    let lastId: string | undefined;
    this.#walk(trial, (value, place) => {
      const where = mix(trial.result.outcome, place);
      const kind = kindOfId(value);
      if (!kind) add(SORTS.classOfValue, where, this.#valueClassOf(value, summary));
      if (typeof value !== "string" && !isNumeric(value)) return;
      const twin = met.get(value);
      met.set(value, place);
      if (twin !== undefined)
        add(isNumeric(value) ? SORTS.sameNumberTwice : SORTS.sameValueTwice, where, twin);
      else if (!kind) this.#describeReuse(value, place, subject, (sort, how) => add(sort, where, how));
      else if (lastId && kindOfId(lastId) === kind)
        add(SORTS.olderOrYounger, where, Number(isOlder(lastId, String(value))));
      if (kind) lastId = String(value);
    });
  }

  noteSent(trial: Tried, subject: unknown): void {
    const { outcome, effect } = trial.result;
    const step = ++this.#steps;
    if (trial.operation.isRestart) this.#restartedAt = step;
    this.#walk(trial, (value, place) => {
      if (typeof value !== "object") this.#uses.set(value, { place, outcome, step, subject });
      if (typeof value === "string" && value !== "" && !kindOfId(value) && effect.kind !== 0)
        this.#recentTexts.push(value);
    });
    this.#recentTexts.splice(0, this.#recentTexts.length - MAX_RECENT_TEXTS);
  }

  #describeReuse(
    value: unknown,
    place: number,
    subject: unknown,
    add: (sort: Sort, how: number) => void,
  ): void {
    const use = this.#uses.get(value);
    if (use) {
      const when = use.step === this.#steps ? 0 : use.step < this.#restartedAt ? 1 : 2;
      const how = mix(mix(use.place, use.outcome), 2 * when + Number(use.subject === subject));
      add(use.place === place ? SORTS.earlierValue : SORTS.valueFromElsewhere, how);
    } else if (typeof value === "string") {
      const likeness = this.#recentTexts.map((text) => likenessOf(value, text)).find(Boolean);
      if (likeness) add(SORTS.similarText, likeness);
    }
  }

  #valueClassOf(value: unknown, summary: ModelSummary): number {
    const size = typeof value === "string" ? value.length : sizeOf(value);
    const own = valueClassOf(value, this.#vocabulary);
    if (size !== undefined) return mix(own, size > USUAL_LENGTH ? sizeClass(size) : Math.min(size, 2));
    if (!isNumeric(value) || value <= 2) return own;
    return mix(mix(own, Number(summary.numbers.includes(value))), placeInWord(Number(value)));
  }

  /** A `place` is the same for all items of a list. */
  #walk({ operation, step }: Tried, visit: (value: unknown, place: number) => void): void {
    const walk = (value: unknown, place: number, depth: number): void => {
      const shape = shapeOf(value);
      if (shape !== "object") visit(value, place);
      if (depth > MAX_DEPTH) return;
      if (shape === "array")
        for (const item of (value as unknown[]).slice(0, MAX_ITEMS)) walk(item, mix(place, 1), depth + 1);
      if (shape !== "object") return;
      for (const [field, part] of Object.entries(value as object))
        walk(
          part,
          mix(place, depth === 0 || this.#vocabulary.names.has(field) ? hashOf(field) : 1),
          depth + 1,
        );
    };
    walk(step.args, hashOf(operation.name), 0);
  }
}

function isOlder(a: string, b: string): boolean {
  return a.length === b.length ? a < b : a.length < b.length;
}

/** Not 0 for two texts that careless code takes for one. */
function likenessOf(a: string, b: string): number {
  const ways = [
    a.toLowerCase() === b.toLowerCase(),
    a.trim() === b.trim(),
    a.startsWith(b),
    a !== "" && b.startsWith(a),
  ];
  return 1 + ways.indexOf(true);
}

/** For a size or an index: whether it lies in the first 32, at either end of a later 32, or inside. */
function placeInWord(value: number): number {
  if (value < 31 || value > 2 ** 12) return 0;
  return 1 + Math.min(3, (value + 1) % 32);
}

/** Where each number among the arguments lies, as an index into a model of this size, and how long each list is. */
export function placesOfArguments({ step }: Tried, size: number): number {
  let places = 0;
  for (const { value } of step.draws ?? []) {
    const place =
      typeof value !== "number"
        ? Math.min(2, sizeOf(value) ?? -1)
        : value <= 0
          ? Math.sign(value)
          : Math.abs(value - size) <= 1
            ? 2 + value - size
            : 4 + Number(value > size) + 2 * placeInWord(value);
    places = mix(places, place);
  }
  return places;
}
