// The values that are worth aiming at: those that a sequence has met, their neighbours, and the edges of types.

import { kindOfId, splitAtIds } from "../../../core/values/model-ids.js";
import type { Numeric, Rng } from "../../rng.js";
import { TYPE_LIMITS } from "../features/classes.js";
import { leavesIn, plus } from "./leaves.js";

const SMALL_NUMBERS = [0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 4, 5, 10, 20, 100, -1];
const NUDGES = [0, 0, 0, 0, 1, -1];
const LIMITS = TYPE_LIMITS.flatMap((limit) => [limit, limit - 1n, -limit, -limit - 1n]);
const MAX_REMEMBERED = 32;
/** Sizes of words, pages and tree nodes. */
const USUAL_THRESHOLDS = [8, 16, 32, 32, 32, 32, 64, 64, 128, 256];

export interface Values {
  numbers: Numeric[];
  texts: string[];
  /** Dates and fractions. */
  others: unknown[];
}

export class Targets {
  readonly #rng: Rng;
  readonly #sent: Values = { numbers: [], texts: [], others: [] };
  readonly span: number;
  /** How far the dense numbers reach below 0. */
  readonly #below: number;
  #pivot: number | undefined;
  readonly #stride: number;
  #risen = 0;
  #look: () => Values[] = () => [];
  #sources: Values[] | undefined;
  /** The whole numbers in the system's code. */
  thresholds: Numeric[] = [];

  /** `span` says how many different numbers the dense ones are. */
  constructor(rng: Rng, span = rng.pick([4, 8, 16, 40])) {
    this.#rng = rng;
    this.span = span;
    this.#below = rng.chance(0.4) ? Math.ceil(span / 3) : 0;
    this.#stride = rng.pick([1, 1, 2, -1]);
  }

  /** Each source is as likely to be drawn from, beside the arguments that were sent. Many steps need none. */
  lookAt(sources: () => Values[]): void {
    [this.#look, this.#sources] = [sources, undefined];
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

  largest(_min: Numeric, max: Numeric): Numeric {
    return max;
  }

  /** Each order of magnitude is as likely. */
  wide(min: Numeric, max: Numeric): Numeric {
    const rng = this.#rng;
    const origin = originOf(min, max);
    const end = origin === max || (origin !== min && rng.chance(0.3)) ? min : max;
    const reach = Number(end) - Number(origin);
    return plus(origin, Math.sign(reach) * Math.floor((Math.abs(reach) + 2) ** rng.fraction() - 1));
  }

  /** From so few numbers that keys collide, and from so many that they fill a structure. */
  dense(min: Numeric, max: Numeric): Numeric | undefined {
    const first = plus(originOf(min, max), min < -this.#below ? -this.#below : 0);
    return within(plus(first, this.#rng.between(0, this.span)), min, max);
  }

  /** Each is the next in a row, as keys that come in order are. */
  rising(min: Numeric, max: Numeric): Numeric | undefined {
    this.#risen += this.#stride;
    return within(plus(originOf(min, max), this.#risen + (this.#stride < 0 ? this.span : 0)), min, max);
  }

  /** At or beside a size that the system may treat differently, or a multiple of it. A sequence mostly keeps to one. */
  threshold(min: Numeric, max: Numeric): Numeric | undefined {
    const rng = this.#rng;
    if (this.#pivot === undefined || rng.chance(0.1)) {
      const own = rng.chance(0.4)
        ? rng.pick(this.thresholds.filter((each) => each >= min && each <= max))
        : undefined;
      this.#pivot = Number(own ?? rng.pick(USUAL_THRESHOLDS));
    }
    return within(this.#pivot * rng.pick([1, 1, 1, 1, 2, 3]) + rng.pick([-1, 0, 1]), min, max);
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
    const isOwn = own.length > 0 && this.#rng.chance(0.3);
    const known = isOwn ? this.#rng.pick(own) : this.number();
    if (known === undefined) return this.small(min, max);
    const nudge = isOwn && this.#rng.chance(0.3) ? this.#rng.between(2, 6) : this.#rng.pick(NUDGES);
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
    this.#sources ??= [...this.#look(), this.#sent];
    const list: Item[] | undefined = this.#rng.pick(
      this.#sources.map(listOf).filter(({ length }) => length > 0),
    );
    return list && this.#rng.pick(list);
  }
}

function within(value: Numeric, min: Numeric, max: Numeric): Numeric | undefined {
  return value >= min && value <= max ? value : undefined;
}

/** The number in the range that is nearest to 0. */
export function originOf(min: Numeric, max: Numeric): Numeric {
  return min >= 0 ? min : max <= 0 ? max : 0;
}
