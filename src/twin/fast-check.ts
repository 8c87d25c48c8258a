// The one adapter over fast-check's generate and shrink, and the seeded dice that everything else rolls.

import { Arbitrary, Random, Stream, Value } from "fast-check";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { isRecord } from "../support/options.js";

export interface Sample {
  value: unknown;
  /** What the arbitrary needs to shrink the value; absent for a value that it did not make. */
  context?: unknown;
}

export class Dice {
  readonly #random: Random;

  constructor(random: Random) {
    this.#random = random;
  }

  static seeded(seed: number): Dice {
    return new Dice(randomFrom(seed));
  }

  /** Both ends included. */
  between(min: number, max: number): number {
    return this.#random.nextInt(min, max);
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  fraction(): number {
    return this.#random.nextDouble();
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)] as Item;
  }

  seed(): number {
    return this.between(0, 0x7fffffff);
  }
}

function randomFrom(seed: number): Random {
  // Neighbouring seeds give related first numbers, so the seed is mixed and those are passed over.
  const generator = xoroshiro128plus(
    Math.imul(seed ^ Math.imul(Math.floor(seed / 2 ** 32), 0x85ebca6b), 0x9e3779b1),
  );
  for (let skipped = 0; skipped < 8; skipped++) generator.next();
  return new Random(generator);
}

/** By shape, since the user's fast-check may be another copy. */
export function isArbitrary(value: unknown): value is Arbitrary<unknown> {
  return isRecord(value) && typeof value.generate === "function" && typeof value.shrink === "function";
}

/** A lower `bias` makes small values and the ends of a range more likely. */
export function sample(arbitrary: Arbitrary<unknown>, seed: number, bias: number | undefined): Sample {
  const { value, context } = arbitrary.generate(randomFrom(seed), bias);
  return { value, context };
}

/** False also where the arbitrary cannot tell, as after `.map` without an inverse. */
export function recognises(arbitrary: Arbitrary<unknown>, value: unknown): boolean {
  try {
    return arbitrary.canShrinkWithoutContext(value);
  } catch {
    // A user's filter may not be ready for a value that its source never makes.
    return false;
  }
}

export function* shrinks(arbitrary: Arbitrary<unknown>, from: Sample): Generator<Sample> {
  if (from.context === undefined && !recognises(arbitrary, from.value)) return;
  for (const { value, context } of arbitrary.shrink(from.value, from.context)) yield { value, context };
}

interface Behaviour<T> {
  /** `fromSource` draws from another arbitrary, with the same randomness. */
  draw(dice: Dice, fromSource: (source: Arbitrary<T>) => Sample): Sample;
  recognises(value: unknown): boolean;
  shrinks(from: Sample): Iterable<Sample>;
}

export function customArbitrary<T>(behaviour: Behaviour<T>): Arbitrary<T> {
  const toValue = ({ value, context }: Sample): Value<T> => new Value(value as T, context);
  return new (class extends Arbitrary<T> {
    generate(random: Random, bias: number | undefined): Value<T> {
      return toValue(behaviour.draw(new Dice(random), (source) => source.generate(random, bias)));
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
