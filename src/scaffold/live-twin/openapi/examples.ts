// Makes up values for a JSON Schema. Taken together, the turns show its bounds, its alternatives and what it requires.

import { fc } from "../../../index.js";
import { wordsOf } from "../../../parity/comparison/ids/kinds.js";
import { findSecrets } from "../../../secrets/find.js";
import { isSensitive } from "../../../secrets/names.js";
import { kindOfName } from "../../../secrets/vocabulary.js";
import type { Json } from "../../../support/exact-json.js";
import { type ApiDocument, listOf, type Part } from "./document.js";

export const TURNS = 6;
const BARE_TURN = 1;
const MAX = { depth: 6, optionalDepth: 3, number: 1_000_000, length: 200, items: 5 };
const FORMATS: Record<string, string> = {
  "date-time": "2020-01-02T03:04:05Z",
  date: "2020-01-02",
  time: "03:04:05Z",
  duration: "P1D",
  email: "ada@example.invalid",
  hostname: "example.invalid",
  uri: "http://example.invalid/",
  url: "http://example.invalid/",
  uuid: "3f2b8c1e-7a4d-4e9b-8c55-0d6f1a2b3c4d",
  ipv4: "192.0.2.1",
  ipv6: "2001:db8::1",
  byte: "YQ==",
};
/** In place of a file's own example, which may be a real one. */
const MADE_UP_PASSWORD = "Made-up-4-the-twin";

export class Examples {
  readonly #follow: ApiDocument["follow"];
  readonly #turn: number;
  readonly #hidden: "readOnly" | "writeOnly";

  constructor({ follow }: ApiDocument, turn: number, side: "request" | "answer") {
    [this.#follow, this.#turn, this.#hidden] = [follow, turn, side === "request" ? "readOnly" : "writeOnly"];
  }

  get hasOptional(): boolean {
    return this.#turn !== BARE_TURN;
  }

  /** `within` holds the schemas around it. */
  of(given: unknown, name = "", within: Part[] = []): Json {
    const own = this.#follow(given);
    const schema = this.#flattened(own, []);
    const inner = [...within, own];
    const type =
      listOf([schema.type].flat()).find((each) => each !== "null") ?? (schema.items ? "array" : undefined);
    const isSecret =
      schema.format === "password" || (isSensitive(kindOfName(name)) && kindOfName(name) !== "doubtful");
    if (isSecret && type === "string" && !schema.enum) return MADE_UP_PASSWORD;
    if ("const" in schema) return schema.const as Json;
    if (listOf(schema.enum).length > 0) return this.#pick(listOf(schema.enum)) as Json;
    if (type === "object" || (!type && schema.properties)) return this.#object(schema, inner);
    if (type === "array") {
      const isEndless = within.includes(own) || within.length >= MAX.depth;
      const length = isEndless ? 0 : Math.min(MAX.items, Math.max(1, Number(schema.minItems) || 0));
      return Array.from({ length }, () => this.of(schema.items, name, inner));
    }
    if (type === "boolean") return this.#turn % 2 === 0;
    const shown = [schema.example, ...listOf(schema.examples), schema.default];
    if (type === "integer" || type === "number") return this.#pick(numbersFor(schema, shown));
    return this.#pick(textsFor({ format: wordsOf(name).at(-1), ...schema }, shown));
  }

  #pick<Item>(items: Item[]): Item {
    return items[this.#turn % items.length] as Item;
  }

  #object({ properties, required }: Part, within: Part[]): Json {
    const fields = Object.entries(this.#follow(properties)).filter(([name, given]) => {
      const schema = this.#follow(given);
      if (schema[this.#hidden] === true || within.length > MAX.depth) return false;
      const isRecursive = within.includes(schema) || within.includes(this.#follow(schema.items));
      return (
        listOf(required).includes(name) ||
        (this.hasOptional && !isRecursive && within.length <= MAX.optionalDepth)
      );
    });
    return Object.fromEntries(fields.map(([name, schema]) => [name, this.of(schema, name, within)]));
  }

  /** With all of `allOf` and this turn's alternative taken in. */
  #flattened(schema: Part, way: Part[]): Part {
    if (way.includes(schema)) return {};
    const alternatives = listOf(schema.oneOf ?? schema.anyOf).filter(
      (each) => this.#follow(each).type !== "null",
    );
    const parts = [...listOf(schema.allOf), ...(alternatives.length > 0 ? [this.#pick(alternatives)] : [])];
    const all = [...parts.map((part) => this.#flattened(this.#follow(part), [...way, schema])), schema];
    const properties = all.flatMap((part) => Object.entries(this.#follow(part.properties)));
    return Object.assign({}, ...all, {
      required: all.flatMap(({ required }) => listOf(required)),
      ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
    });
  }
}

function numbersFor(schema: Part, shown: unknown[]): number[] {
  // An exclusive bound is a number from 3.1 on, and was a flag before.
  const bound = (inclusive: unknown, exclusive: unknown, step: number): unknown =>
    typeof exclusive === "number"
      ? exclusive + step
      : exclusive === true
        ? Number(inclusive) + step
        : inclusive;
  const min = bound(schema.minimum, schema.exclusiveMinimum, 1);
  const max = bound(schema.maximum, schema.exclusiveMaximum, -1);
  const usable = (value: unknown): value is number =>
    typeof value === "number" && Math.abs(value) <= MAX.number;
  const numbers = [...shown, min, max].filter(usable);
  return numbers.length > 1 ? numbers : [numbers[0] ?? 1, (numbers[0] ?? 1) + (usable(max) ? -2 : 2)];
}

function textsFor({ format, pattern, minLength, maxLength }: Part, shown: unknown[]): string[] {
  const given = shown.filter(
    (text): text is string => typeof text === "string" && findSecrets(text).length === 0,
  );
  // The system might call a URL that it is sent.
  if (given.length > 0)
    return given.map((text) => (/^https?:\/\//.test(text) ? (FORMATS.uri as string) : text));
  if (pattern === undefined && Object.hasOwn(FORMATS, String(format)))
    return [FORMATS[String(format)] as string];
  const [min, max] = [Math.min(MAX.length, Number(minLength) || 0), Number(maxLength) || MAX.length];
  const matching = textsMatching(pattern).filter(({ length }) => length >= min && length <= max);
  return matching.length > 0
    ? matching
    : ["alpha", "beta"].map((word) => word.padEnd(min, "a").slice(0, max));
}

const textsByPattern = new Map<string, string[]>();

/** None for a pattern that fast-check cannot follow. */
function textsMatching(pattern: unknown): string[] {
  if (typeof pattern !== "string") return [];
  if (!textsByPattern.has(pattern)) {
    try {
      const whole = new RegExp(/^\^|\$$/.test(pattern) ? pattern : `^(?:${pattern})$`);
      textsByPattern.set(pattern, fc.sample(fc.stringMatching(whole), { seed: 1, numRuns: TURNS }));
    } catch {
      textsByPattern.set(pattern, []);
    }
  }
  return textsByPattern.get(pattern) as string[];
}
