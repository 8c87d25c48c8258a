// `ref` and `pool`: arbitraries whose values depend on the sequence so far.

import type { Arbitrary } from "fast-check";
import { kindOfId } from "../compare/ids.js";
import { mistake } from "../support/errors.js";
import { checkOptions, checkValue, expecting, optional } from "../support/options.js";
import { quote } from "../support/text.js";
import { customArbitrary, isArbitrary, recognises, type Sample, shrinks } from "./fast-check.js";

const UNKNOWN_ID_CHANCE = 0.06;
const REPEAT_CHANCE = 0.5;
/** A filter that no id can pass, such as "two different accounts" with one account, would draw for ever. */
const MAX_DRAWS = 2000;

/** What the sequence so far offers to one attempt at drawing arguments. */
export interface Surroundings {
  liveIds(kind: string): string[];
  earlierDraws(pool: object): Sample[];
  onRef?(kind: string, unknown: unknown): void;
  onPoolDraw?(pool: object, drawn: Sample): void;
}

/** These arguments cannot be drawn at this point of the sequence. */
export const NO_CANDIDATE = Symbol.for("lackmus.noCandidate");

// Arbitraries nest, and fast-check passes nothing down to them. Drawing is synchronous, so one slot is safe;
// it is global, because a twin file may load a second copy of this package.
const SLOT = Symbol.for("lackmus.surroundings");
const slot = globalThis as { [SLOT]?: { surroundings: Surroundings; draws: number } };

export function drawingIn<T>(surroundings: Surroundings, draw: () => T): T | typeof NO_CANDIDATE {
  slot[SLOT] = { surroundings, draws: 0 };
  try {
    return draw();
  } catch (error) {
    if (error === NO_CANDIDATE) return NO_CANDIDATE;
    throw error;
  } finally {
    slot[SLOT] = undefined;
  }
}

function currentSurroundings(caller: string): Surroundings {
  const current = slot[SLOT];
  if (!current)
    throw mistake(`${caller} was drawn outside a twin's run.`, 'Use it only in the "args" of an operation.');
  if (++current.draws > MAX_DRAWS) throw NO_CANDIDATE;
  return current.surroundings;
}

export const aKind = expecting(
  "a name without <, > or #",
  (kind) => typeof kind === "string" && /^[^<>#]+$/.test(kind),
);

/** An id that `fresh(kind)` made earlier in the sequence, or now and then the `unknown` value. */
export function ref(kind: string, options: { unknown?: string | number } = {}): Arbitrary<string> {
  checkValue("The kind of a ref()", kind, aKind);
  const name = `ref(${quote(kind)})`;
  checkOptions(name, options, {
    unknown: optional(
      expecting("a string or a number that is never an id", (id) => ["string", "number"].includes(typeof id)),
    ),
  });
  const { unknown } = options;
  return customArbitrary({
    draw(dice) {
      const surroundings = currentSurroundings(name);
      surroundings.onRef?.(kind, unknown);
      if (unknown !== undefined && dice.chance(UNKNOWN_ID_CHANCE)) return { value: unknown };
      const ids = surroundings.liveIds(kind);
      if (ids.length === 0) throw NO_CANDIDATE;
      return { value: dice.pick(ids) };
    },
    recognises: (value) => kindOfId(value) === kind || (unknown !== undefined && value === unknown),
    // The shrinker points references elsewhere itself, since that depends on the other steps.
    shrinks: () => [],
  });
}

/** Draws from `source`, or repeats a value that this pool gave earlier in the sequence. */
export function pool<T>(source: Arbitrary<T>): Arbitrary<T> {
  checkValue("The argument of pool()", source, expecting("a fast-check arbitrary", isArbitrary));
  if (slot[SLOT]) {
    const fix = 'Make it once, outside the "args" function: const key = pool(…).';
    throw mistake("A pool() that is made anew for each step has nothing to repeat.", fix);
  }
  const self: Arbitrary<T> = customArbitrary({
    draw(dice, fromSource) {
      const surroundings = currentSurroundings("pool()");
      const earlier = surroundings.earlierDraws(self);
      if (earlier.length > 0 && dice.chance(REPEAT_CHANCE)) return dice.pick(earlier);
      const drawn = fromSource(source);
      surroundings.onPoolDraw?.(self, drawn);
      return drawn;
    },
    recognises: (value) => recognises(source, value),
    shrinks: (from) => shrinks(source, from),
  });
  return self;
}
