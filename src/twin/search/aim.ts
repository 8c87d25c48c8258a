// Draws arguments where faults are: at values that the sequence has met, beside them, and at the edges.

import { kindOfId } from "../../compare/ids.js";
import { leavesOf, mapLeaves } from "../../compare/values.js";
import { addTo } from "../../support/lists.js";
import type { Pooled, Surroundings } from "../arbitraries.js";
import { type Draw, draw, follow, type Source, withValue } from "../draws.js";
import { type Dice, type Numeric, recognises, type Steering } from "../fast-check.js";
import { isNumeric, TYPE_LIMITS } from "./classes.js";
import { stretched } from "./lengths.js";

export const TACTICS = ["chance", "small", "edge", "known", "repeat"] as const;
export type Tactic = (typeof TACTICS)[number];

const SMALL_NUMBERS = [0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 4, 5, 10, 20, 100, -1];
const NUDGES = [0, 0, 0, 0, 1, -1];
const LIMITS = TYPE_LIMITS.flatMap((limit) => [limit, limit - 1n, -limit, -limit - 1n]);
/** A choice among fewer is one of a few constants, a length or a branch of a `oneof`. */
const MIN_NUMBER_RANGE = 12;
/** Steering the whole of a recursive arbitrary would let it grow without bound. */
const MAX_AIMED_CHOICES = 48;
const MAX_REMEMBERED = 32;

/** What a sequence has met so far. */
export interface Targets {
  /** Lists of numbers, each as likely to be drawn from. */
  numbers: Numeric[][];
  texts: string[][];
  others: unknown[];
}

export class Aim {
  readonly #dice: Dice;
  readonly #weights: number[];
  /** Earlier draws, by their arbitrary and by their field's name. */
  readonly #earlier = new Map<unknown, Draw[]>();
  readonly #numbers: Numeric[] = [];
  readonly #texts: string[] = [];
  readonly #others: unknown[] = [];
  #targets: Targets = { numbers: [], texts: [], others: [] };

  /** `weights` says how likely each of the TACTICS is. */
  constructor(dice: Dice, weights: number[]) {
    this.#dice = dice;
    this.#weights = weights;
  }

  aimAt({ numbers, texts, others }: Targets): void {
    const filled = <Item>(lists: Item[][]): Item[][] => lists.filter((list) => list.length > 0);
    this.#targets = {
      numbers: filled([...numbers, this.#numbers]),
      texts: filled([...texts, this.#texts]),
      others: [...others, ...this.#others],
    };
  }

  remember(draws: Draw[]): void {
    for (const each of draws) {
      for (const key of [each.arbitrary, each.field]) addTo(this.#earlier, key, each);
      for (const leaf of leavesOf(each.value)) {
        if (Number.isInteger(leaf) || typeof leaf === "bigint") this.#numbers.push(leaf as Numeric);
        else if (typeof leaf === "number") this.#others.push(leaf);
        else if (typeof leaf === "string" && !kindOfId(leaf)) this.#texts.push(leaf);
      }
    }
    for (const list of [this.#numbers, this.#texts, this.#others])
      list.splice(0, list.length - MAX_REMEMBERED);
  }

  /** Nothing if some argument cannot be drawn here. `fresh` gathers what pools draw anew, and is kept up to date. */
  draw(sources: Source[], surroundings: Surroundings, fresh: Pooled[]): Draw[] | undefined {
    const draws: Draw[] = [];
    // Numbers of this very step, so that an end can be its start, or one more.
    const own: Numeric[] = [];
    const shared = this.#dice.chance(0.4) ? this.#tactic() : undefined;
    for (const source of sources) {
      const tactic = shared ?? this.#tactic();
      const drawn =
        (tactic === "repeat" && this.#repeat(source, surroundings)) ||
        draw(source, this.#dice, surroundings, this.#steering(tactic, own), this.#bias(tactic));
      if (!drawn) return undefined;
      const { value, recipe } = drawn;
      const isPlain =
        typeof value !== "object" && (isNumeric(value) ? Number.isInteger(value) : !recipe?.choices[1]);
      draws.push(isPlain ? drawn : (this.#aimValue(drawn, tactic, draws, fresh) ?? drawn));
    }
    return draws;
  }

  #tactic(): Tactic {
    return TACTICS[this.#dice.weighted(this.#weights)] as Tactic;
  }

  #bias(tactic: Tactic): number | undefined {
    return tactic === "chance" && this.#dice.chance(0.3) ? 2 : undefined;
  }

  #repeat(source: Source, surroundings: Surroundings): Draw | undefined {
    const earlier = this.#earlier.get(source.arbitrary) ?? this.#earlier.get(source.field);
    const old = earlier && (this.#dice.chance(0.6) ? earlier.at(-1) : this.#dice.pick(earlier));
    if (!old) return undefined;
    // The ids are picked anew, since the old ones may be gone.
    if (old.recipe) return follow(source, { ...old.recipe, ids: [] }, this.#dice, surroundings);
    return leavesOf(old.value).some(kindOfId) ? undefined : withValue({ ...old, ...source }, old.value);
  }

  #steering(tactic: Tactic, own: Numeric[]): Steering {
    const dice = this.#dice;
    return (min, max, index) => {
      if (tactic === "chance" || index >= MAX_AIMED_CHOICES) return undefined;
      const now = index > 0 && dice.chance(0.25) ? this.#tactic() : tactic;
      const isNumber = Number(max) - Number(min) >= MIN_NUMBER_RANGE;
      const value = isNumber
        ? this.#number(now, min, max, own)
        : this.#amongFew(now, Number(min), Number(max));
      if (isNumber && value !== undefined) own.push(value);
      return value;
    };
  }

  #amongFew(tactic: Tactic, min: number, max: number): number | undefined {
    const dice = this.#dice;
    if (tactic === "edge") return dice.chance(0.5) ? dice.pick([min, max]) : undefined;
    return dice.chance(0.6) ? Math.min(max, min + dice.pick([0, 1, 1, 2, 2, 3])) : undefined;
  }

  #number(tactic: Tactic, min: Numeric, max: Numeric, own: Numeric[]): Numeric | undefined {
    const dice = this.#dice;
    const within = (value: Numeric): Numeric | undefined =>
      value >= min && value <= max ? value : undefined;
    const small = (): Numeric => {
      const offset = dice.pick(SMALL_NUMBERS);
      return within(offset) ?? (min >= 0 ? plus(min, Math.abs(offset)) : plus(max, -Math.abs(offset)));
    };
    if (tactic === "chance") return undefined;
    if (tactic === "small") return small();
    if (tactic === "edge") {
      const limit = dice.chance(0.5) && dice.pick(LIMITS.filter((each) => each > min && each < max));
      if (!limit) return dice.pick([min, max, max, max, plus(min, 1), plus(max, -1)]);
      // What is left up to a limit, so that a total lands on it.
      return (dice.chance(0.25) ? within(plus(limit, -(this.#known(own) ?? 0))) : undefined) ?? limit;
    }
    const known = this.#known(own);
    if (known === undefined) return small();
    const nudge = dice.pick(NUDGES);
    return within(plus(known, nudge)) ?? within(plus(-known, nudge)) ?? small();
  }

  #known(own: Numeric[]): Numeric | undefined {
    const dice = this.#dice;
    const list = own.length > 0 && dice.chance(0.3) ? own : dice.pick(this.#targets.numbers);
    return list && dice.pick(list);
  }

  /** Text, fractions and dates are made of many choices, so they are put in whole, where the arbitrary agrees. */
  #aimValue(drawn: Draw, tactic: Tactic, beside: Draw[], fresh: Pooled[]): Draw | undefined {
    const dice = this.#dice;
    if (tactic === "edge") return dice.chance(0.4) ? stretched(drawn, dice, this.#known([])) : undefined;
    if (tactic === "chance" || (tactic === "small" && typeof drawn.value !== "number")) return undefined;
    // What a pool repeats has to stay as it is.
    const fixed = drawn.recipe?.repeats.flatMap((repeat) => (repeat ? leavesIn(repeat.value) : [])) ?? [];
    const isAimable = (leaf: unknown): boolean =>
      (typeof leaf === "string" ? !kindOfId(leaf) : typeof leaf === "number" && !Number.isInteger(leaf)) &&
      !fixed.includes(leaf);
    if (drawn.value instanceof Date) return withValue(drawn, this.#date(drawn.value));
    const leaves = leavesIn(drawn.value).filter(isAimable);
    if (leaves.length === 0) return undefined;
    const old = dice.pick(leaves);
    const ownTexts = beside
      .flatMap(({ value }) => leavesIn(value))
      .concat(leaves)
      .filter((leaf) => leaf !== old && isAimable(leaf));
    const aimed = typeof old === "string" ? this.#text(ownTexts) : this.#fraction(tactic);
    const change = (value: unknown): unknown => mapLeaves(value, (leaf) => (leaf === old ? aimed : leaf));
    const changed = aimed === undefined ? undefined : withValue(drawn, change(drawn.value));
    for (const pooled of changed && drawn.recipe?.repeats.length ? fresh : []) {
      const value = change(pooled.value);
      if (recognises(pooled.pool as Source["arbitrary"], value))
        Object.assign(pooled, { value, context: undefined });
    }
    return changed;
  }

  #text(own: unknown[]): unknown {
    const dice = this.#dice;
    const list: unknown[] | undefined =
      own.length > 0 && dice.chance(0.25) ? own : dice.pick(this.#targets.texts);
    const text = list && dice.pick(list);
    if (typeof text !== "string" || dice.chance(0.5)) return text;
    const otherCase = text === text.toUpperCase() ? text.toLowerCase() : text.toUpperCase();
    return dice.pick([
      otherCase,
      otherCase,
      text + (text.at(-1) ?? "a"),
      `${text}a`,
      `${text} `,
      text.slice(0, -1),
    ]);
  }

  #fraction(tactic: Tactic): number {
    const dice = this.#dice;
    const fractions = this.#targets.others.filter((other) => typeof other === "number");
    if (tactic === "small") return dice.pick(SMALL_NUMBERS) / dice.pick([1, 1, 2, 10]);
    return fractions.length > 0 && dice.chance(0.5)
      ? dice.pick(fractions)
      : Number(this.#known([]) ?? 0) + dice.pick(NUDGES);
  }

  #date(drawn: Date): Date {
    const dates = this.#targets.others.filter((other) => other instanceof Date);
    return new Date((this.#dice.pick(dates) ?? drawn).getTime() + this.#dice.pick(NUDGES));
  }
}

/** The leaves of a value, without the names of its fields. */
export function leavesIn(value: unknown, leaves: unknown[] = []): unknown[] {
  if (typeof value !== "object" || value === null) leaves.push(value);
  else if (leaves.length < MAX_AIMED_CHOICES)
    for (const part of value instanceof Set || value instanceof Map ? value : Object.values(value))
      leavesIn(part, leaves);
  return leaves;
}

export function plus(a: Numeric, b: Numeric): Numeric {
  return typeof a === "number" && typeof b === "number" ? a + b : BigInt(a) + BigInt(b);
}
