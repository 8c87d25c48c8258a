// One pass over a model: the values in it, to aim at, and the rough state of each entity.

import { kindOfId } from "../../../core/values/model-ids.js";
import { shapeOf } from "../../../core/values/shapes.js";
import type { Numeric } from "../../rng.js";
import type { Vocabulary } from "../../source/vocabulary.js";
import { sizeOfModel } from "../model-size.js";
import { isNumeric, roughClassOf, sizeClass, sizeOf } from "./classes.js";
import { hashOf, mix } from "./novelty.js";

const MAX_DEPTH = 6;
/** Of a long list, the latest items matter most. */
const MAX_ITEMS = 12;

export class ModelSummary {
  readonly numbers: Numeric[] = [];
  readonly texts: string[] = [];
  /** Dates, fractions and the like, which no choice of a whole number reaches. */
  readonly others: unknown[] = [];
  /** By id or key: what the model holds on it, and where it is mentioned. */
  readonly entities = new Map<unknown, number>();
  /** The sizes and rough values of the model's own fields. */
  readonly overall: number;
  readonly size: number;
  readonly #vocabulary: Vocabulary;

  constructor(model: unknown, vocabulary: Vocabulary) {
    this.#vocabulary = vocabulary;
    this.size = sizeOfModel(model);
    this.#visit(model, 1, 0);
    const fields =
      shapeOf(model) === "object" && !this.#isDictionary(model as object)
        ? Object.values(model as object)
        : [model];
    this.overall = fields.reduce<number>((hash, field) => {
      const size = sizeOf(field) ?? (shapeOf(field) === "object" ? Object.keys(field).length : undefined);
      return mix(hash, size === undefined ? roughClassOf(field, vocabulary) : sizeClass(size));
    }, 0);
  }

  #visit(value: unknown, place: number, depth: number): void {
    const shape = shapeOf(value);
    if (shape === "primitive" || shape === "atom") this.#addLeaf(value, place);
    if (shape === "primitive" || shape === "atom" || shape === "opaque" || depth === MAX_DEPTH) return;
    const size = sizeOf(value);
    if (size !== undefined) this.numbers.push(size);
    if (shape === "array" || shape === "set") {
      for (const item of [...(value as Iterable<unknown>)].slice(-MAX_ITEMS)) {
        if (shape === "set") this.#mention(item, place);
        this.#visit(item, mix(place, 1), depth + 1);
      }
      return;
    }
    const isRecord = shape === "object" && !this.#isDictionary(value as object);
    for (const [key, item] of shape === "map"
      ? (value as Map<unknown, unknown>)
      : Object.entries(value as object)) {
      if (isRecord && kindOfId(item)) this.#mention(item, this.#stateOf(value));
      if (!isRecord) this.#mention(key, mix(place, this.#stateOf(item)));
      if (!isRecord && !kindOfId(key)) this.#addLeaf(key, place);
      this.#visit(item, mix(place, isRecord ? hashOf(key as string) : 1), depth + 1);
    }
  }

  #addLeaf(value: unknown, place: number): void {
    if (typeof value === "string") kindOfId(value) ? this.#mention(value, place) : this.texts.push(value);
    else if (isNumeric(value) && (typeof value === "bigint" || Number.isInteger(value)))
      this.numbers.push(value);
    else if (typeof value === "number" || (typeof value === "object" && value !== null))
      this.others.push(value);
  }

  /** As a set of bits, so that a second mention of the same sort changes nothing. */
  #mention(key: unknown, sort: number): void {
    this.entities.set(
      key,
      (this.entities.get(key) ?? 0) | (1 << (mix(sort, 7) & 31)) | (1 << (mix(sort, 8) & 31)),
    );
  }

  #stateOf(entity: unknown): number {
    if (shapeOf(entity) !== "object") return roughClassOf(entity, this.#vocabulary);
    let state = 0;
    for (const field of Object.values(entity as object))
      state = mix(state, roughClassOf(field, this.#vocabulary));
    return state;
  }

  /** Its keys are data, since the model's code does not name them. */
  #isDictionary(object: object): boolean {
    return Object.keys(object).some((key) => !this.#vocabulary.names.has(key));
  }
}
