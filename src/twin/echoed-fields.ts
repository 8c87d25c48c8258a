// Learns which fields of an answer only give back what the twin has sent. Their values are data, and no outcomes.

import { ruleOf } from "../core/values/markers.js";
import { shapeOf } from "../core/values/shapes.js";
import { outcomeOf } from "./outcome.js";
import type { Vocabulary } from "./source/vocabulary.js";

/** Echoes show early, and looking for them costs as much as a quick step. */
const STEPS_TO_LEARN = 256;
const MAX_DEPTH = 3;
const MAX_PARTS = 32;

type Field = [name: string, value: unknown];

export class EchoedFields {
  readonly #vocabulary: Vocabulary;
  /** By type and name, since `status: "paid"` in a body is not `status: 200`. */
  readonly #fields = new Set<string>();
  /** What was sent and is no constant of the model, so that it cannot come back by chance. */
  readonly #data = new Set<unknown>();
  readonly #steps = new Map<string, number>();

  constructor(vocabulary: Vocabulary) {
    this.#vocabulary = vocabulary;
  }

  /** Names the outcome of an expected answer, without the echoes that are known so far. */
  outcomeOf(operation: string, expected: unknown): string {
    if (this.#fields.size === 0) return outcomeOf(expected, this.#vocabulary);
    return outcomeOf(expected, this.#vocabulary, (field, value) =>
      this.#fields.has(keyOf(field ?? wholeAnswerOf(operation), value)),
    );
  }

  /** Whether it has found a further one. */
  learn(operation: string, args: unknown, expected: unknown): boolean {
    const steps = this.#steps.get(operation) ?? 0;
    if (steps === STEPS_TO_LEARN) return false;
    this.#steps.set(operation, steps + 1);
    const { size } = this.#fields;
    const sent = fieldsIn("", args);
    for (const [, value] of sent) if (this.#isData(value)) this.#data.add(value);
    for (const [name, value] of fieldsIn(wholeAnswerOf(operation), expected)) {
      const isHttpStatus = /^status/.test(name) && typeof value === "number";
      const isSameField = sent.some(([field, given]) => field === name && given === value);
      if (!isHttpStatus && (isSameField || this.#data.has(value))) this.#fields.add(keyOf(name, value));
    }
    return this.#fields.size > size;
  }

  #isData(value: unknown): boolean {
    const { texts, wholeNumbers } = this.#vocabulary;
    return typeof value === "string"
      ? !texts.has(value)
      : typeof value === "number" && !wholeNumbers.includes(value);
  }
}

function wholeAnswerOf(operation: string): string {
  return `${operation}()`;
}

function keyOf(name: string, value: unknown): string {
  return `${typeof value} ${name}`;
}

function fieldsIn(name: string, given: unknown, depth = 0): Field[] {
  const rule = ruleOf(given);
  const value = rule?.kind === "partial" || rule?.kind === "throws" ? rule.args[0] : given;
  const shape = shapeOf(value);
  if (shape !== "object" && shape !== "array") return [[name, value]];
  const parts = depth < MAX_DEPTH ? Object.entries(value as object).slice(0, MAX_PARTS) : [];
  return parts.flatMap(([field, part]) => fieldsIn(field, part, depth + 1));
}
