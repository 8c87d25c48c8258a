// `ref` and `pool`: arbitraries whose values depend on the sequence so far.

import type { Arbitrary } from "fast-check";
import { z } from "zod";
import { kindOfId } from "../core/values/model-ids.js";
import { mistake } from "../support/errors.js";
import { checkArgument, checkOptions } from "../support/schema.js";
import { quote } from "../support/text.js";
import { customArbitrary, type DrawnValue, isArbitrary, recognises, shrinks } from "./fast-check.js";

/** A filter that no id can pass, such as "two different accounts" with one account, would draw for ever. */
const MAX_DRAWS = 500;

/** What the sequence so far offers to one attempt at drawing arguments. */
export interface DrawContext {
  /** An id of this kind, which may be retired if `gone`, or the `unknown` value. Nothing if there is none to take. */
  pickId(kind: string, unknown: unknown, gone?: boolean): unknown;
  /** A value that the pool gave before. Nothing if it is to draw a new one. */
  pickRepeat(pool: object): Pooled | undefined;
  onPoolDraw?(drawn: Pooled): void;
}

export interface Pooled extends DrawnValue {
  pool: object;
}

export const NOWHERE: DrawContext = { pickId: () => undefined, pickRepeat: () => undefined };

/** These arguments cannot be drawn at this point of the sequence. */
export const NO_CANDIDATE = Symbol.for("lackmus.noCandidate");

// Arbitraries nest, and fast-check passes nothing down to them. Drawing is synchronous, so one slot is safe;
// it is global, because a twin file may load a second copy of this package.
const SLOT = Symbol.for("lackmus.surroundings");
const slot = globalThis as { [SLOT]?: { drawContext: DrawContext; decided?: Map<number, unknown> } };

export function drawingIn<T>(drawContext: DrawContext, draw: () => T): T | typeof NO_CANDIDATE {
  slot[SLOT] = { drawContext };
  try {
    return draw();
  } catch (error) {
    if (error === NO_CANDIDATE) return NO_CANDIDATE;
    throw error;
  } finally {
    slot[SLOT] = undefined;
  }
}

function decide<T>(caller: string, token: number, pick: (drawContext: DrawContext) => T): T {
  const current = slot[SLOT];
  if (!current)
    throw mistake(`${caller} was drawn outside a twin's run.`, 'Use it only in the "args" of an operation.');
  current.decided ??= new Map();
  const { decided, drawContext } = current;
  if (decided.size === MAX_DRAWS) throw NO_CANDIDATE;
  if (!decided.has(token)) decided.set(token, pick(drawContext));
  return decided.get(token) as T;
}

export const aKind = z
  .string()
  .regex(/^[^<>#]+$/)
  .describe("a name without <, > or #");
const anArbitrary = z.custom(isArbitrary).describe("a fast-check arbitrary");
const REF_OPTIONS = z.strictObject({
  unknown: z
    .custom((id) => ["string", "number"].includes(typeof id))
    .describe("a string or a number that is never an id")
    .optional(),
  gone: z.boolean().describe("true or false").optional(),
});

/** An id that `fresh(kind)` made earlier in the sequence; now and then the `unknown` value or, with `gone`, a retired id. */
export function ref(
  kind: string,
  options: { unknown?: string | number; gone?: boolean } = {},
): Arbitrary<string> {
  checkArgument("The kind of a ref()", kind, aKind);
  const name = `ref(${quote(kind)})`;
  checkOptions(name, options, REF_OPTIONS);
  const { unknown, gone } = options;
  return customArbitrary({
    draw(token) {
      const value = decide(name, token, (drawContext) => drawContext.pickId(kind, unknown, gone));
      if (value === undefined) throw NO_CANDIDATE;
      return { value };
    },
    recognises: (value) => kindOfId(value) === kind || (unknown !== undefined && value === unknown),
    // The shrinker points references elsewhere itself, since that depends on the other steps.
    shrinks: () => [],
  });
}

/** Draws from `source`, or repeats a value that this pool gave earlier in the sequence. */
export function pool<T>(source: Arbitrary<T>): Arbitrary<T> {
  checkArgument("The argument of pool()", source, anArbitrary);
  if (slot[SLOT]) {
    const fix = 'Make it once, outside the "args" function: const key = pool(…).';
    throw mistake("A pool() that is made anew for each step has nothing to repeat.", fix);
  }
  const self: Arbitrary<T> = customArbitrary({
    source,
    draw(token, fromSource) {
      const repeat = decide("pool()", token, (drawContext) => drawContext.pickRepeat(self));
      if (repeat) return repeat;
      const drawn = fromSource(source);
      slot[SLOT]?.drawContext.onPoolDraw?.({ value: drawn.value, context: drawn.context, pool: self });
      return drawn;
    },
    recognises: (value) => recognises(source, value),
    shrinks: (from) => shrinks(source, from),
  });
  return self;
}
