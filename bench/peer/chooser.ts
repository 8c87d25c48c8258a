// Where an engine makes the choices that a twin's arbitraries ask for.

import { fc } from "lackmus";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import type { Tuning } from "./tuning.ts";

const EDGE_SHARE = 0.1;
/** Narrower ranges choose among constants or lengths, which should stay even. */
const WIDE_RANGE = 16;
/** The first numbers of the generator show its seed. */
const SKIPPED_NUMBERS = 8;

/** Its choices follow from a seed. */
export class Chooser extends fc.Random {
  /** What each `ref` and `pool` took. */
  readonly indexes: number[] = [];
  readonly #tuning: Tuning;
  readonly #givenIndexes: number[];

  constructor(seed: number, tuning: Tuning, givenIndexes: number[] = []) {
    const generator = xoroshiro128plus(Math.imul(seed, 0x9e3779b1));
    for (let skipped = 0; skipped < SKIPPED_NUMBERS; skipped++) generator.next();
    super(generator);
    this.#tuning = tuning;
    this.#givenIndexes = givenIndexes;
  }

  chance(probability: number): boolean {
    return this.next(30) < probability * 2 ** 30;
  }

  /** Both ends included. */
  between(min: number, max: number): number {
    return super.nextInt(min, max);
  }

  /** It uses the same random numbers whatever the count is, so that dropping a command disturbs few others. */
  index(count: number): number {
    const rolled = this.next(30);
    const index = (this.#givenIndexes[this.indexes.length] ?? rolled) % Math.max(count, 1);
    this.indexes.push(index);
    return index;
  }

  generate(arbitrary: fc.Arbitrary<unknown>): fc.Value<unknown> {
    return arbitrary.generate(this, this.#tuning.bias);
  }

  /** Stands for writing `fc.oneof(tiny, ends, any)` in place of each wide number. */
  override nextInt(min = -(2 ** 31), max = 2 ** 31 - 1): number {
    const { tinyChance, tinyValues = 4 } = this.#tuning;
    if (!tinyChance || max - min < WIDE_RANGE || !this.chance(tinyChance)) return this.between(min, max);
    if (this.chance(EDGE_SHARE)) return this.chance(0.5) ? min : max;
    const least = Math.min(Math.max(min, 0), max);
    return this.between(least, Math.min(least + tinyValues - 1, max));
  }
}
