// The values that are worth aiming at: those that a sequence has met, their neighbours, and the edges of types.

import { kindOfId, splitAtIds } from "../../../core/values/model-ids.js";
import type { Numeric, Rng } from "../../rng.js";
import { TYPE_LIMITS } from "../features/classes.js";
import { leavesIn, plus } from "./leaves.js";

const SMALL_NUMBERS = [0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 4, 5, 10, 20, 100, -1];
const NUDGES = [0, 0, 0, 0, 1, -1];
const LIMITS = TYPE_LIMITS.flatMap((limit) => [limit, limit - 1n, -limit, -limit - 1n]);
const MAX_REMEMBERED = 32;

export interface Values {
  numbers: Numeric[];
  texts: string[];
  /** Dates and fractions. */
  others: unknown[];
}

export class Targets {
  readonly #rng: Rng;
  readonly #sent: Values = { numbers: [], texts: [], others: [] };
  #sources: Values[] = [];

  constructor(rng: Rng) {
    this.#rng = rng;
  }

  /** Each source is as likely to be drawn from, beside the arguments that were sent. */
  lookAt(sources: Values[]): void {
    this.#sources = [...sources, this.#sent];
  }

  remember(args: unknown): void {
    const { numbers, texts, others } = this.#sent;
    for (const leaf of leavesIn(args)) {
      if (Number.isInteger(leaf) || typeof leaf === "bigint") numbers.push(leaf as Numeric);
      else if (typeof leaf === "number") others.push(leaf);
      else if (typeof leaf === "string" && !kindOfId(leaf)) texts.push(leaf);
    }
    for (const list of [numbers, texts, others]) list.splice(0, list.length - MAX_REMEMBERED);
  }

  small(min: Numeric, max: Numeric): Numeric {
    const small = this.#rng.pick(SMALL_NUMBERS);
    return within(small, min, max) ?? (min >= 0 ? plus(min, Math.abs(small)) : plus(max, -Math.abs(small)));
  }

  least(min: Numeric): Numeric {
    return min > 0 ? plus(min, this.#rng.pick([0, 0, 0, 1])) : this.#rng.pick([0, 1, 1, 2]);
  }

  edge(min: Numeric, max: Numeric): Numeric {
    const rng = this.#rng;
    const limit = rng.chance(0.5) && rng.pick(LIMITS.filter((each) => each > min && each < max));
    if (!limit) return rng.pick([min, max, max, max, plus(min, 1), plus(max, -1)]);
    // What is left up to a limit, so that a total lands on it.
    return (rng.chance(0.25) ? within(plus(limit, -(this.number() ?? 0)), min, max) : undefined) ?? limit;
  }

  /** `own` holds the numbers of this very step, so that an end can be its start, or one more. */
  near(min: Numeric, max: Numeric, own: Numeric[]): Numeric {
    const known = own.length > 0 && this.#rng.chance(0.3) ? this.#rng.pick(own) : this.number();
    if (known === undefined) return this.small(min, max);
    const nudge = this.#rng.pick(NUDGES);
    return (
      within(plus(known, nudge), min, max) ?? within(plus(-known, nudge), min, max) ?? this.small(min, max)
    );
  }

  number(): Numeric | undefined {
    return this.#pick(({ numbers }) => numbers);
  }

  /** A known text, or one that careless code takes for it. */
  text(own: string[]): string | undefined {
    const rng = this.#rng;
    const text = own.length > 0 && rng.chance(0.25) ? rng.pick(own) : this.#pick(({ texts }) => texts);
    // The system would get the real id in its place, which no arbitrary has agreed to.
    if (text === undefined || splitAtIds(text).length > 1) return undefined;
    if (rng.chance(0.5)) return text;
    const otherCase = text === text.toUpperCase() ? text.toLowerCase() : text.toUpperCase();
    return rng.pick([
      otherCase,
      otherCase,
      text + (text.at(-1) ?? "a"),
      `${text}a`,
      `${text} `,
      text.slice(0, -1),
    ]);
  }

  fraction(isSmall: boolean): number {
    const rng = this.#rng;
    if (isSmall) return rng.pick(SMALL_NUMBERS) / rng.pick([1, 1, 2, 10]);
    const known =
      rng.chance(0.5) && this.#pick(({ others }) => others.filter((other) => typeof other === "number"));
    return known || Number(this.number() ?? 0) + rng.pick(NUDGES);
  }

  date(drawn: Date): Date {
    const known = this.#pick(({ others }) => others.filter((other) => other instanceof Date));
    return new Date((known ?? drawn).getTime() + this.#rng.pick(NUDGES));
  }

  #pick<Item>(listOf: (values: Values) => Item[]): Item | undefined {
    const list: Item[] | undefined = this.#rng.pick(
      this.#sources.map(listOf).filter(({ length }) => length > 0),
    );
    return list && this.#rng.pick(list);
  }
}

function within(value: Numeric, min: Numeric, max: Numeric): Numeric | undefined {
  return value >= min && value <= max ? value : undefined;
}
