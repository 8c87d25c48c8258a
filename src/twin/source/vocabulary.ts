// The constants and names in a model's code. They tell its own words from data, and are values to aim at.

import type { AnyNode, CallExpression } from "acorn";
import { full } from "acorn-walk";
import type { Definition } from "../definition.js";
import { reachedFrom, type UserFunction } from "./functions.js";

const MAX_TABLE_DEPTH = 3;
const MAX_TABLE_ITEMS = 64;

export class Vocabulary {
  readonly texts = new Set<string>();
  /** As lists to draw from. */
  readonly words: string[];
  readonly wholeNumbers: (number | bigint)[];
  readonly #numbers = new Set<number | bigint>();
  /** Its regular expressions, as text. */
  readonly patterns = new Set<string>();
  /** Variables and fields. */
  readonly names = new Set<string>();
  /** The ids that stand in calls of `hit`. */
  readonly criteria = new Set<string>();

  constructor(definition: Definition) {
    for (const each of modelCodeOf(definition)) this.#collect(each);
    this.words = [...this.texts].filter((text) => !this.criteria.has(text));
    this.wholeNumbers = [...this.#numbers];
  }

  #collect({ parsed, references }: UserFunction): void {
    for (const { value } of references) this.#addConstant(value, 0);
    if (!parsed) return;
    full(parsed.tree, (node) => {
      if (node.type === "Literal") this.#addConstant(node.value, 0);
      if (node.type === "TemplateLiteral" && node.expressions.length === 0)
        this.#addConstant(node.quasis[0]?.value.cooked, 0);
      const name = node.type === "Property" ? node.key : node.type === "MemberExpression" && node.property;
      if (name && name.type === "Identifier") this.names.add(name.name);
      if (node.type === "CallExpression" && callsHit(node))
        for (const id of node.arguments.flatMap(possibleTexts)) this.criteria.add(id);
    });
  }

  /** A table of prices or an enum counts with all that is in it. */
  #addConstant(value: unknown, depth: number): void {
    if (typeof value === "string") this.texts.add(value);
    else if (value instanceof RegExp) this.patterns.add(String(value));
    else if (typeof value === "bigint" || Number.isInteger(value))
      this.#numbers.add(value as number | bigint);
    else if (depth < MAX_TABLE_DEPTH)
      for (const part of partsOf(value).slice(0, MAX_TABLE_ITEMS)) this.#addConstant(part, depth + 1);
  }
}

export function modelCodeOf({ model, onTime, operations, observers }: Definition): UserFunction[] {
  return reachedFrom([
    model,
    onTime,
    ...operations.flatMap((operation) => [operation.model, operation.when]),
    ...observers.map((observer) => observer.model),
  ]);
}

function partsOf(value: unknown): unknown[] {
  if (typeof value !== "object" || value === null) return [];
  if (Array.isArray(value)) return value;
  if (value instanceof Map || value instanceof Set) return [...value].flat();
  if (Object.getPrototypeOf(Object.getPrototypeOf(value) ?? {}) !== null) return [];
  const fields = Object.entries(Object.getOwnPropertyDescriptors(value));
  return fields.flatMap(([name, field]) => [name, field.value]);
}

function callsHit({ callee }: CallExpression): boolean {
  const name = callee.type === "MemberExpression" ? callee.property : callee;
  return name.type === "Identifier" && name.name === "hit";
}

function possibleTexts(node: AnyNode): string[] {
  if (node.type === "ConditionalExpression") return [node.consequent, node.alternate].flatMap(possibleTexts);
  return node.type === "Literal" && typeof node.value === "string" ? [node.value] : [];
}
