// The one adapter over fast-check's generate and shrink, and the seeded dice that everything else rolls.

import { Arbitrary, integer, Random, Stream, Value } from "fast-check";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { leavesOf } from "../compare/values.js";
import { isRecord } from "../support/options.js";

type RandomGenerator = ReturnType<typeof xoroshiro128plus>;

export interface Sample {
  value: unknown;
  /** What the arbitrary needs to shrink the value; absent for a value that it did not make. */
  context?: unknown;
}

export type Numeric = number | bigint;

/** One of the whole numbers that an arbitrary asked for, to make a value of. */
export interface Choice {
  min: Numeric;
  max: Numeric;
  value: Numeric;
}

/** Makes a choice in place of chance, or with `undefined` leaves it to chance. */
export type Steering = (min: Numeric, max: Numeric, index: number) => Numeric | undefined;

/** A filter may turn down all that is steered, and only chance would then end the draw. */
const MAX_STEERED_CHOICES = 2000;
const MAX_RECOGNISED_TEXT = 48;
const MAX_SEARCHED_PARTS = 100;
/** A longer limit is one in name only, or too costly to send. */
const MAX_DECLARED_LENGTH = 1024;

/** Whatever the steering says, a choice stays in its range, so the value is one that the arbitrary can make. */
class SteeredRandom extends Random {
  draw: { choices: Choice[]; steering: Steering } | undefined;

  override nextInt(min = -0x80000000, max = 0x7fffffff): number {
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
    this.draw?.choices.push({ min, max, value });
    return value;
  }
}

export class Dice {
  readonly #generator: RandomGenerator;
  readonly #random: SteeredRandom;

  constructor(seed: number) {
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
  sample(arbitrary: Arbitrary<unknown>, steering: Steering, bias?: number): Sample & { choices: Choice[] } {
    const choices: Choice[] = [];
    this.#random.draw = { choices, steering };
    const { value, context } = arbitrary.generate(this.#random, bias);
    return { value, context, choices };
  }
}

/** By shape, since the user's fast-check may be another copy. */
export function isArbitrary(value: unknown): value is Arbitrary<unknown> {
  return isRecord(value) && typeof value.generate === "function" && typeof value.shrink === "function";
}

/** False also where the arbitrary cannot tell, as after `.map` without an inverse. */
export function recognises(arbitrary: Arbitrary<unknown>, value: unknown): boolean {
  // To read a text back, fast-check throws once for each part of it. That is slow even without stack traces.
  const isLong = (leaf: unknown): boolean => typeof leaf === "string" && leaf.length > MAX_RECOGNISED_TEXT;
  if (typeof value === "object" ? leavesOf(value).some(isLong) : isLong(value)) return false;
  const { stackTraceLimit } = Error;
  try {
    Reflect.set(Error, "stackTraceLimit", 0);
    return arbitrary.canShrinkWithoutContext(value);
  } catch {
    // A user's filter may not be ready for a value that its source never makes.
    return false;
  } finally {
    Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
  }
}

/** The fields of fast-check's arbitrary for lists and texts. They are not public, so all works without them too. */
interface ListArbitrary {
  minLength: number;
  maxGeneratedLength: number;
  maxLength: number;
  lengthArb: Arbitrary<number>;
}

const cutShortLists = new WeakMap<object, ListArbitrary[]>();

/** The lists and texts in an arbitrary that fast-check keeps shorter than the `maxLength` which the user declared. */
export function listsCutShortIn(arbitrary: Arbitrary<unknown>): ListArbitrary[] {
  if (!cutShortLists.has(arbitrary)) {
    const parts = new Set<object>([arbitrary]);
    for (const part of parts) {
      const inner = Object.values(part)
        .flat()
        .map((each) => each?.arbitrary ?? each);
      for (const each of inner.filter(isArbitrary)) if (parts.size < MAX_SEARCHED_PARTS) parts.add(each);
    }
    const isCutShort = ({ lengthArb, maxGeneratedLength, maxLength }: ListArbitrary): boolean =>
      isArbitrary(lengthArb) && maxGeneratedLength < maxLength && maxLength <= MAX_DECLARED_LENGTH;
    cutShortLists.set(arbitrary, ([...parts] as ListArbitrary[]).filter(isCutShort));
  }
  return cutShortLists.get(arbitrary) as ListArbitrary[];
}

/** During `draw`, the list may take every length that was declared, as with `size: "max"`. */
export function atFullLength<T>(list: ListArbitrary | undefined, draw: () => T): T {
  if (!list) return draw();
  const { lengthArb, minLength: min, maxLength: max } = list;
  Reflect.set(list, "lengthArb", integer({ min, max }));
  try {
    return draw();
  } finally {
    Reflect.set(list, "lengthArb", lengthArb);
  }
}

export function* shrinks(arbitrary: Arbitrary<unknown>, from: Sample): Generator<Sample> {
  if (from.context === undefined && !recognises(arbitrary, from.value)) return;
  for (const { value, context } of arbitrary.shrink(from.value, from.context)) yield { value, context };
}

interface Behaviour<T> {
  /** The arbitrary that it draws from, if any. */
  source?: Arbitrary<T>;
  /** `token` is equal only where fast-check wants the same value again. `fromSource` draws from another arbitrary. */
  draw(token: number, fromSource: (source: Arbitrary<T>) => Sample): Sample;
  recognises(value: unknown): boolean;
  shrinks(from: Sample): Iterable<Sample>;
}

export function customArbitrary<T>(behaviour: Behaviour<T>): Arbitrary<T> {
  const toValue = ({ value, context }: Sample): Value<T> => new Value(value as T, context);
  return new (class extends Arbitrary<T> {
    readonly source = behaviour.source;

    generate(random: Random, bias: number | undefined): Value<T> {
      return toValue(behaviour.draw(random.next(30), (source) => source.generate(random, bias)));
    }

    canShrinkWithoutContext(value: unknown): value is T {
      return behaviour.recognises(value);
    }

    shrink(value: T, context: unknown): Stream<Value<T>> {
      return Stream.of(undefined).flatMap(function* () {
        for (const smaller of behaviour.shrinks({ value, context })) yield toValue(smaller);
      });
    }
  })();
}
