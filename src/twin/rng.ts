// Seeded random numbers, and the steering of the choices that fast-check makes values of.

import { type Arbitrary, Random } from "fast-check";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { NO_CANDIDATE } from "./arbitraries.js";
import type { DrawnValue } from "./fast-check.js";

type RandomGenerator = ReturnType<typeof xoroshiro128plus>;

export type Numeric = number | bigint;

/** One of the whole numbers that an arbitrary asked for, to make a value of. */
export interface Choice {
  min: Numeric;
  max: Numeric;
  value: Numeric;
}

/** One of a value's lists and texts, counted from 0, may be longer than fast-check would make it. */
export interface LongList {
  nth: number;
  max: number;
}

/** Whether a choice has the range that fast-check documents for a length, where no size is given. */
export function isLengthRange(min: Numeric, max: Numeric): boolean {
  return typeof min === "number" && min >= 0 && max === 2 * min + 10;
}

/** Makes a choice in place of chance, or with `undefined` leaves it to chance. */
export type Steering = (min: Numeric, max: Numeric, index: number) => Numeric | undefined;

/** A filter may turn down all that is steered, and only chance would then end the draw. */
const MAX_STEERED_CHOICES = 2000;

/** Whatever the steering says, a choice stays in its range, so the value is one that the arbitrary can make. */
class SteeredRandom extends Random {
  draw:
    | { choices: Choice[]; steering: Steering; mostChoices: number; longList?: LongList; lists: number }
    | undefined;

  override nextInt(min = -0x80000000, usualMax = 0x7fffffff): number {
    const { draw } = this;
    const isLong = draw?.longList && isLengthRange(min, usualMax) && draw.lists++ === draw.longList.nth;
    const max = (isLong && draw.longList?.max) || usualMax;
    // Adding 0 turns -0 into 0.
    return this.#note(min, max, Math.trunc(Number(this.#steered(min, max) ?? super.nextInt(min, max))) + 0);
  }

  override nextBigInt(min: bigint, max: bigint): bigint {
    const value = this.#steered(min, max) ?? super.nextBigInt(min, max);
    return this.#note(min, max, typeof value === "bigint" ? value : BigInt(Math.trunc(value)));
  }

  /** `fc.clone` draws from copies and then from the original, and counts on equal values. So that ends the steering. */
  override clone(): Random {
    const { draw } = this;
    const copy = super.clone();
    for (const method of ["nextInt", "nextBigInt"] as const) {
      const next = copy[method].bind(copy) as (...range: unknown[]) => never;
      copy[method] = (...range: unknown[]): never => {
        if (draw) draw.steering = () => undefined;
        return next(...range);
      };
    }
    return copy;
  }

  #steered(min: Numeric, max: Numeric): Numeric | undefined {
    const { draw } = this;
    if (!draw || draw.choices.length >= MAX_STEERED_CHOICES) return undefined;
    const value = draw.steering(min, max, draw.choices.length);
    if (value === undefined || Number.isNaN(value)) return undefined;
    return value <= min ? min : value >= max ? max : value;
  }

  #note<Type extends Numeric>(min: Type, max: Type, value: Type): Type {
    if (this.draw && this.draw.choices.push({ min, max, value }) > this.draw.mostChoices) throw NO_CANDIDATE;
    return value;
  }
}

export class Rng {
  readonly #generator: RandomGenerator;
  readonly #random: SteeredRandom;
  readonly #usualMostChoices: number;
  #mostChoices: number;

  /** With `mostChoices`, a draw that takes more is given up, as some of a recursive arbitrary must be. */
  constructor(seed: number, mostChoices = Infinity) {
    [this.#mostChoices, this.#usualMostChoices] = [mostChoices, mostChoices];
    // Neighbouring seeds give related first numbers, so the seed is mixed and those are passed over.
    this.#generator = xoroshiro128plus(
      Math.imul(seed ^ Math.imul(Math.floor(seed / 2 ** 32), 0x85ebca6b), 0x9e3779b1),
    );
    for (let skipped = 0; skipped < 8; skipped++) this.#generator.next();
    this.#random = new SteeredRandom(this.#generator);
    this.#generator.jump();
  }

  /** Both ends included. */
  between(min: number, max: number): number {
    return min + Math.floor(this.fraction() * (max - min + 1));
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  fraction(): number {
    return (this.#generator.next() >>> 0) / 2 ** 32;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)] as Item;
  }

  /** An index, each as likely as its weight. */
  weighted(weights: readonly number[]): number {
    let left = this.fraction() * weights.reduce((sum, weight) => sum + weight, 0);
    for (let index = 0; index < weights.length; index++) {
      left -= weights[index] as number;
      if (left < 0) return index;
    }
    return weights.length - 1;
  }

  seed(): number {
    return this.between(0, 0x7fffffff);
  }

  /** With `bias`, fast-check now and then takes its own favourites: small values, ends, "__proto__". */
  sample(
    arbitrary: Arbitrary<unknown>,
    steering: Steering,
    bias?: number,
    longList?: LongList,
  ): DrawnValue & { choices: Choice[] } {
    const choices: Choice[] = [];
    const mostChoices = this.#mostChoices;
    this.#random.draw = { choices, steering, mostChoices, longList, lists: 0 };
    try {
      const { value, context } = arbitrary.generate(this.#random, bias);
      return { value, context, choices };
    } finally {
      // The limit gives way to an arbitrary whose values are all large.
      this.#mostChoices =
        choices.length > mostChoices ? 4 * mostChoices : Math.max(this.#usualMostChoices, 0.9 * mostChoices);
    }
  }
}
