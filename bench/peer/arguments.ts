// Draws the arguments of a step when its turn comes, since ids, pools and `args` depend on what came before.

import { fc } from "lackmus";
import { type DrawContext, drawingIn, NO_CANDIDATE, type Pooled } from "../../dist/twin/arbitraries.js";
import type { Args, Operation } from "../../dist/twin/definition.js";
import type { Chooser } from "./chooser.ts";

const UNKNOWN_ID_CHANCE = 0.1;
const POOL_REPEAT_CHANCE = 0.5;

export interface Source {
  /** Absent where `args` is one arbitrary. */
  field?: string;
  arbitrary: fc.Arbitrary<unknown>;
}

export interface Argument extends Source {
  value: unknown;
  /** What the arbitrary needs to shrink the value. */
  context?: unknown;
  /** The new values that it gives to the pools. */
  pooled: Pooled[];
  isRepeat: boolean;
}

/** What the sequence so far has to offer. */
export interface Offer {
  liveIds(kind: string): string[];
  pooled: Pooled[];
  /** How often an argument repeats what its arbitrary gave before, though that is no pool. */
  repeatChance?: number;
}

/** Nothing if the operation cannot be sent in this state. */
export function sourcesOf({ args = {}, when }: Operation, model: unknown): Source[] | undefined {
  let given: Args;
  try {
    given = typeof args === "function" ? args(model) : args;
  } catch (error) {
    // `args` may rely on `when`, as `fc.constantFrom(...keys)` does on there being keys.
    if (when) return undefined;
    throw error;
  }
  if (typeof given.generate === "function") return [{ arbitrary: given as fc.Arbitrary<unknown> }];
  return Object.entries(given).map(([field, arbitrary]) => ({ field, arbitrary }));
}

export function argsOf(drawn: Argument[]): unknown {
  const [first] = drawn;
  if (first && first.field === undefined) return first.value;
  return Object.fromEntries(drawn.map(({ field, value }) => [field, value]));
}

/** Nothing if it needs an id and there is none. */
export function drawArgument(
  { field, arbitrary }: Source,
  chooser: Chooser,
  offer: Offer,
): Argument | undefined {
  const pooled: Pooled[] = [];
  let isRepeat = false;
  const pick = <Item>(items: Item[]): Item | undefined => items[chooser.index(items.length)];
  const repeatOf = (pool: object, chance: number): Pooled | undefined => {
    if (!chooser.chance(chance)) return undefined;
    const repeat = pick([...offer.pooled, ...pooled].filter((each) => each.pool === pool));
    isRepeat ||= repeat !== undefined && pool === arbitrary;
    return repeat;
  };
  const drawContext: DrawContext = {
    pickId: (kind, unknown) =>
      unknown !== undefined && chooser.chance(UNKNOWN_ID_CHANCE) ? unknown : pick(offer.liveIds(kind)),
    pickRepeat: (pool) => repeatOf(pool, POOL_REPEAT_CHANCE),
    onPoolDraw: (drawn) => void pooled.push(drawn),
  };
  const repeat = offer.repeatChance ? repeatOf(arbitrary, offer.repeatChance) : undefined;
  const drawn = repeat ?? drawingIn(drawContext, () => chooser.generate(arbitrary));
  if (drawn === NO_CANDIDATE) return undefined;
  const { value, context } = drawn;
  if (offer.repeatChance && !repeat) pooled.push({ pool: arbitrary, value, context });
  return { field, arbitrary, value, context, pooled, isRepeat };
}

/** The `nth` of the simpler values that the argument's arbitrary offers. A repeat follows its original instead. */
export function nthShrink(argument: Argument, nth: number): Argument | undefined {
  const { arbitrary, isRepeat } = argument;
  if (isRepeat) return undefined;
  const found = drawingIn({ pickId: () => undefined, pickRepeat: () => undefined }, () =>
    fc.stream(arbitrary.shrink(argument.value, argument.context)).drop(nth).next(),
  );
  if (found === NO_CANDIDATE || found.done) return undefined;
  const { value, context } = found.value;
  const pooled = argument.pooled.map((each) =>
    each.pool === arbitrary ? { ...each, value, context } : each,
  );
  return { ...argument, value, context, pooled };
}
