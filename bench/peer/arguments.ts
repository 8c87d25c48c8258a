// Draws one argument of a command when the command runs, since ids, pools and `args` depend on what came before.
// As with `fc.gen`, the arbitrary's own shrinker still applies.

import { fc } from "lackmus";
import {
  type DrawContext,
  drawingIn,
  NO_CANDIDATE,
  NOWHERE,
  type Pooled,
} from "../../dist/twin/arbitraries.js";
import type { ArgumentSource } from "../../dist/twin/draws.js";
import { type DrawnValue, shrinks } from "../../dist/twin/fast-check.js";
import { Rng, type Steering } from "../../dist/twin/rng.js";
import type { Tuning } from "./tuning.ts";

const UNKNOWN_ID_CHANCE = 0.1;
const REPEAT_CHANCE = 0.5;
const EDGE_SHARE = 0.1;
/** Narrower ranges choose among constants or lengths, which should stay even. */
const WIDE_RANGE = 16;

/** What shrinking has changed in an argument. */
export interface Edits {
  /** For each `ref` and `pool` in turn, the index that it takes. None for an unknown id or a new value. */
  indexes: (number | undefined)[];
  /** Which of the arbitrary's shrinks to take, one after the other, as in fast-check's own `path`. */
  path: number[];
}

export interface Argument extends ArgumentSource, DrawnValue, Edits {
  /** The new values that its pools gave. */
  pooled: Pooled[];
  isRepeat: boolean;
}

export interface Offer {
  live(kind: string): string[];
  pooled: Pooled[];
}

/** Nothing if it needs an id and there is none. */
export function drawArgument(
  source: ArgumentSource,
  seed: number,
  edits: Edits | undefined,
  offer: Offer,
  tuning: Tuning,
): Argument | undefined {
  const rng = new Rng(seed);
  const argument: Argument = {
    ...source,
    value: undefined,
    indexes: [],
    path: [],
    pooled: [],
    isRepeat: false,
  };
  /** An index modulo the items, with this chance. It uses the same random numbers whatever the items are. */
  const pick = <Item>(items: Item[], chance: number): { isWanted: boolean; item?: Item } => {
    const [isWanted, rolled] = [rng.chance(chance), rng.seed()];
    const index = (edits?.indexes[argument.indexes.length] ?? rolled) % items.length;
    const isTaken = isWanted && items.length > 0;
    argument.indexes.push(isTaken ? index : undefined);
    return { isWanted, item: isTaken ? items[index] : undefined };
  };
  const drawContext: DrawContext = {
    pickId(kind, unknown) {
      const { isWanted, item } = pick(offer.live(kind), unknown === undefined ? 1 : 1 - UNKNOWN_ID_CHANCE);
      return isWanted ? item : unknown;
    },
    pickRepeat(pool) {
      const used = [...offer.pooled, ...argument.pooled].filter((each) => each.pool === pool);
      const { item } = pick(used, REPEAT_CHANCE);
      argument.isRepeat ||= item !== undefined && pool === source.arbitrary;
      return item;
    },
    onPoolDraw: (drawn) => void argument.pooled.push(drawn),
  };
  const steering = towardsTiny(rng, tuning.tinyChance ?? 0);
  const sample = drawingIn(drawContext, () => rng.sample(source.arbitrary, steering, tuning.bias));
  if (sample === NO_CANDIDATE) return undefined;
  return followed({ ...argument, value: sample.value, context: sample.context }, edits?.path ?? []);
}

/** Lower indexes first, then simpler values. */
export function* simplerEdits(argument: Argument): Generator<Edits> {
  const { indexes, path } = argument;
  for (const [at, index] of indexes.entries()) {
    if (index === undefined) continue;
    for (const { value } of fc.nat().shrink(index, undefined))
      yield { indexes: indexes.with(at, value), path };
  }
  for (let nth = 0; nthShrink(argument, nth); nth++) yield { indexes, path: [...path, nth] };
}

function followed(start: Argument, path: number[]): Argument {
  let argument = start;
  for (const nth of path) {
    const simpler = nthShrink(argument, nth);
    if (!simpler) break;
    // Later repeats get the simpler value too, so that equal keys shrink together.
    const pooled = argument.pooled.map((each) =>
      each.pool === start.arbitrary ? { ...each, ...simpler } : each,
    );
    argument = { ...argument, ...simpler, pooled, path: [...argument.path, nth] };
  }
  return argument;
}

function nthShrink(argument: Argument, nth: number): DrawnValue | undefined {
  if (argument.isRepeat) return undefined;
  const found = drawingIn(NOWHERE, () => fc.stream(shrinks(argument.arbitrary, argument)).drop(nth).next());
  return found === NO_CANDIDATE || found.done ? undefined : found.value;
}

/** Stands for writing `fc.oneof(tiny, ends, any)` in place of each wide number. */
function towardsTiny(rng: Rng, chance: number): Steering {
  return (min, max) => {
    if (Number(max) - Number(min) < WIDE_RANGE || !rng.chance(chance)) return undefined;
    if (rng.chance(EDGE_SHARE)) return rng.pick([min, max]);
    return Math.max(Number(min), 0) + rng.between(0, 3);
  };
}
