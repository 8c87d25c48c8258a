// Whoever draws fc.uuid() counts on a new value each time, and asks for repeats with pool(). So the search does
// not repeat such a token, except to look up, with another operation, one that the model has kept.

import { leavesOf } from "../../../core/values/copy.js";
import { modelId } from "../../../core/values/model-ids.js";
import { groupBy } from "../../../support/lists.js";
import type { DrawContext } from "../../arbitraries.js";
import { type Draw, draw, type PlannedStep } from "../../draws.js";
import { Rng } from "../../rng.js";
import { leavesIn } from "./leaves.js";

/** A UUID, a ULID, a hash or the like. */
const TOKEN = /^[\w-]{20,}$/;
/** An arbitrary makes tokens if, left to chance, so many of its samples hold one that no other does. */
const PROOF = { samples: 64, unique: 16 };

/** By arbitrary, the texts that look like tokens but are constants of it. Nothing if it makes no tokens. */
const constants = new WeakMap<object, Set<unknown> | undefined>();

export class Tokens {
  readonly #sent = new Map<unknown, { operation: string; isKept: boolean }>();

  /** `model` is the one after the step. */
  noteSent(step: PlannedStep, model: unknown): void {
    for (const token of tokensOf(step).filter((each) => !this.#sent.has(each)))
      this.#sent.set(token, { operation: step.operation, isKept: leavesOf(model).includes(token) });
  }

  /** Whether these steps, sent now, would repeat a token. */
  areRepeatedBy(steps: PlannedStep[]): boolean {
    const drawn = steps.flatMap(tokensOf).filter((token) => !this.#sent.has(token));
    const repeats = (step: PlannedStep): boolean =>
      tokensOf(step).some((token) => {
        const first = this.#sent.get(token);
        return first !== undefined && (first.operation === step.operation || !first.isKept);
      });
    return new Set(drawn).size < drawn.length || steps.some(repeats);
  }
}

export function repeatedTokensIn(steps: PlannedStep[]): number {
  const tokens = steps.flatMap(({ args }) => leavesIn(args)).filter(looksLikeToken);
  return tokens.length - new Set(tokens).size;
}

function looksLikeToken(leaf: unknown): boolean {
  return typeof leaf === "string" && TOKEN.test(leaf);
}

function tokensOf({ draws = [] }: PlannedStep): unknown[] {
  return draws.flatMap((each) => {
    const found = leavesIn(each.value).filter(looksLikeToken);
    const fixed = found.length > 0 ? constantsOf(each) : undefined;
    return fixed ? found.filter((token) => !fixed.has(token)) : [];
  });
}

function constantsOf(source: Draw): Set<unknown> | undefined {
  if (!constants.has(source.arbitrary)) {
    const [rng, pooled] = [new Rng(0), [] as unknown[]];
    const drawContext: DrawContext = {
      pickId: (kind) => modelId(kind, rng.between(1, 3)),
      pickRepeat: () => undefined,
      onPoolDraw: ({ value }) => pooled.push(...leavesIn(value)),
    };
    const samples = Array.from({ length: PROOF.samples }, () =>
      draw(source, rng, drawContext, () => undefined, {}),
    );
    const found = samples.flatMap((sample) => [...new Set(leavesIn(sample?.value))]).filter(looksLikeToken);
    const repeated = [...groupBy(found, (token) => token)]
      .filter(([, all]) => all.length > 1)
      .map(([token]) => token);
    // With a pool in it, an arbitrary is meant to repeat.
    const makesTokens = !pooled.some(looksLikeToken) && new Set(found).size - repeated.length >= PROOF.unique;
    constants.set(source.arbitrary, makesTokens ? new Set(repeated) : undefined);
  }
  return constants.get(source.arbitrary);
}
