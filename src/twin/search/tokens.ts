// Whoever draws fc.uuid() counts on a new value each time, and asks for repeats with pool(). So the search does
// not repeat such a token, except to look up, with another operation, one that the model has kept.

import { leavesOf } from "../../compare/values.js";
import type { Draw, PlannedStep } from "../draws.js";
import { leavesIn } from "./leaves.js";

/** A UUID, a ULID, a hash or the like. */
const TOKEN = /^[\w-]{20,}$/;
/** One of a few constants takes fewer choices. */
const MIN_CHOICES = 3;

export class Tokens {
  /** By token, the operation that it was first sent to. */
  readonly #sent = new Map<unknown, string>();

  noteSent(step: PlannedStep): void {
    for (const token of tokensOf(step)) if (!this.#sent.has(token)) this.#sent.set(token, step.operation);
  }

  /** Whether these steps, sent now, would repeat a token. */
  areRepeatedBy(steps: PlannedStep[], model: unknown): boolean {
    const drawn = steps.flatMap(tokensOf).filter((token) => !this.#sent.has(token));
    if (new Set(drawn).size < drawn.length) return true;
    if (this.#sent.size === 0) return false;
    const isRepeat = (token: unknown, { operation }: PlannedStep): boolean =>
      this.#sent.has(token) && (this.#sent.get(token) === operation || !leavesOf(model).includes(token));
    return steps.some((step) =>
      drawsOf(step).some(({ value }) => leavesIn(value).some((leaf) => isRepeat(leaf, step))),
    );
  }
}

export function repeatedTokensIn(steps: PlannedStep[]): number {
  const tokens = steps.flatMap(({ args }) => leavesIn(args)).filter(isToken);
  return tokens.length - new Set(tokens).size;
}

function isToken(leaf: unknown): boolean {
  return typeof leaf === "string" && TOKEN.test(leaf);
}

/** Those that no pool had a hand in, and that are no constant. */
function drawsOf({ draws = [] }: PlannedStep): Draw[] {
  return draws.filter(
    ({ recipe }) => !recipe || (recipe.repeats.length === 0 && recipe.choices.length >= MIN_CHOICES),
  );
}

function tokensOf(step: PlannedStep): unknown[] {
  const made = drawsOf(step).filter(({ recipe }) => recipe);
  return made.flatMap(({ value }) => leavesIn(value)).filter(isToken);
}
