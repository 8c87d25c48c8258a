// Draws arguments by tactics, each of which goes where some faults are. All stay within the user's arbitrary.

import { mapLeaves } from "../../../core/values/copy.js";
import { kindOfId } from "../../../core/values/model-ids.js";
import { addTo } from "../../../support/lists.js";
import type { DrawContext, Pooled } from "../../arbitraries.js";
import { type ArgumentSource, type Draw, draw, follow, withValue } from "../../draws.js";
import { recognises } from "../../fast-check.js";
import { isLengthRange, type Numeric, type Rng, type Steering } from "../../rng.js";
import { isNumeric } from "../features/classes.js";
import { asPreciseAs, leavesIn } from "./leaves.js";
import { longListsOf } from "./long-lists.js";
import { Targets } from "./targets.js";

/** All but the first three are methods of `Targets`. */
export type Tactic =
  | "chance"
  | "known"
  | "repeat"
  | "small"
  | "edge"
  | "least"
  | "largest"
  | "wide"
  | "dense"
  | "rising"
  | "threshold";

/** These leave a choice among a few to chance, and a text as it was drawn. */
const SPREADING: Tactic[] = ["chance", "wide", "dense", "rising", "threshold"];

/** How likely each tactic is. */
export type Tactics = Partial<Record<Tactic, number>>;

/** How a draft should draw, where not as the sequence's plan says. */
export interface DraftOptions {
  tactics?: Tactics;
  /** Each field keeps to one tactic, in all drafts that get this map. */
  habits?: Map<unknown, Tactic>;
  /** It takes nothing from earlier steps. */
  isUnaimed?: boolean;
  /** Lists are mostly as long as they can be. */
  fillsLists?: boolean;
}

/** A choice among fewer is one of a few constants, a length or a branch of a `oneof`. */
const MIN_NUMBER_RANGE = 12;
/** Steering the whole of a recursive arbitrary would let it grow without bound. */
const MAX_AIMED_CHOICES = 48;
const HABIT_CHANCE = 0.85;

export class Aim {
  readonly targets: Targets;
  readonly #rng: Rng;
  readonly #tactics: Tactics;
  /** Earlier draws, by their arbitrary and by their field's name. */
  readonly #earlier = new Map<unknown, Draw[]>();

  constructor(rng: Rng, tactics: Tactics, span?: number) {
    this.targets = new Targets(rng, span);
    this.#rng = rng;
    this.#tactics = tactics;
  }

  remember(draws: Draw[]): void {
    for (const each of draws) {
      for (const key of [each.arbitrary, each.field]) addTo(this.#earlier, key, each);
      this.targets.remember(each.value);
    }
  }

  /** Nothing if some argument cannot be drawn here. `fresh` gathers what pools draw anew, and is kept up to date. */
  draw(
    sources: ArgumentSource[],
    drawContext: DrawContext,
    fresh: Pooled[],
    { tactics = this.#tactics, habits, fillsLists }: DraftOptions,
  ): Draw[] | undefined {
    const rng = this.#rng;
    const [draws, numbers]: [Draw[], Numeric[]] = [[], []];
    const shared = rng.chance(0.4) ? this.#pick(tactics) : undefined;
    for (const source of sources) {
      if (habits && !habits.has(source.field)) habits.set(source.field, this.#pick(tactics));
      const habit = habits && rng.chance(HABIT_CHANCE) ? habits.get(source.field) : undefined;
      const tactic = habit ?? shared ?? this.#pick(tactics);
      const bias = tactic === "chance" && rng.chance(0.3) ? 2 : undefined;
      // An arbitrary that `args` makes anew for each step is not worth asking for its limits.
      const mayBeLong =
        (tactic === "edge" || fillsLists) && this.#earlier.has(source.arbitrary) && rng.chance(0.5);
      const longList = mayBeLong ? rng.pick(longListsOf(source)) : undefined;
      const steering = this.#steering(tactic, tactics, numbers, fillsLists);
      const drawn =
        ((tactic === "repeat" || (tactic === "dense" && this.#hasEnoughTexts(source))) &&
          this.#repeat(source, drawContext, tactic)) ||
        draw(source, rng, drawContext, steering, { bias, longList });
      if (!drawn) return undefined;
      draws.push(isOneChoice(drawn) ? drawn : (this.#aimValue(drawn, tactic, draws, fresh) ?? drawn));
    }
    return draws;
  }

  #pick(tactics: Tactics): Tactic {
    return Object.keys(tactics)[this.#rng.weighted(Object.values(tactics))] as Tactic;
  }

  /** Dense texts are as few as dense numbers. */
  #hasEnoughTexts({ arbitrary }: ArgumentSource): boolean {
    const earlier = this.#earlier.get(arbitrary) ?? [];
    if (typeof earlier[0]?.value !== "string" || kindOfId(earlier[0].value)) return false;
    return this.#rng.between(0, this.targets.span) < new Set(earlier.map(({ value }) => value)).size;
  }

  #repeat(source: ArgumentSource, drawContext: DrawContext, tactic: Tactic): Draw | undefined {
    const earlier = this.#earlier.get(source.arbitrary) ?? this.#earlier.get(source.field);
    const old =
      earlier && (tactic === "repeat" && this.#rng.chance(0.6) ? earlier.at(-1) : this.#rng.pick(earlier));
    if (!old) return undefined;
    // The ids are picked anew, since the old ones may be gone.
    if (old.recipe) return follow(source, { ...old.recipe, ids: [] }, this.#rng, drawContext);
    return leavesIn(old.value).some(kindOfId) ? undefined : withValue(source, old.value);
  }

  /** `numbers` gathers those that are chosen for this step. */
  #steering(main: Tactic, tactics: Tactics, numbers: Numeric[], fillsLists = false): Steering {
    const [rng, { targets }] = [this.#rng, this];
    return (min, max, index) => {
      if (index >= MAX_AIMED_CHOICES) return undefined;
      if (fillsLists && index === 0 && isLengthRange(min, max) && rng.chance(0.8)) return max;
      if (main === "chance") return undefined;
      const isMixed = index > 0 && main !== "largest" && !SPREADING.includes(main) && rng.chance(0.25);
      const tactic = isMixed ? this.#pick(tactics) : main;
      if (Number(max) - Number(min) < MIN_NUMBER_RANGE)
        return this.#amongFew(tactic, Number(min), Number(max));
      if (tactic === "chance") return undefined;
      const value =
        tactic === "known" || tactic === "repeat"
          ? targets.near(min, max, numbers)
          : targets[tactic](min, max);
      if (value !== undefined) numbers.push(value);
      return value;
    };
  }

  #amongFew(tactic: Tactic, min: number, max: number): number | undefined {
    const rng = this.#rng;
    const isShortList = tactic === "dense" && isLengthRange(min, max) && this.targets.span < max;
    if (SPREADING.includes(tactic) && !isShortList) return undefined;
    if (tactic === "edge") return rng.chance(0.5) ? rng.pick([min, max]) : undefined;
    return rng.chance(0.6) ? Math.min(max, min + rng.pick([0, 1, 1, 2, 2, 3])) : undefined;
  }

  /** Text, fractions and dates are made of many choices, so they are put in whole, where the arbitrary agrees. */
  #aimValue(drawn: Draw, tactic: Tactic, beside: Draw[], fresh: Pooled[]): Draw | undefined {
    const [rng, { targets }] = [this.#rng, this];
    if (SPREADING.includes(tactic) || tactic === "edge" || tactic === "largest") return undefined;
    if (drawn.value instanceof Date) return withValue(drawn, targets.date(drawn.value));
    const isSmall = tactic === "small" || tactic === "least";
    // What a pool repeats has to stay as it is.
    const fixed = drawn.recipe?.repeats.flatMap((repeat) => (repeat ? leavesIn(repeat.value) : [])) ?? [];
    const isText = (leaf: unknown): leaf is string => typeof leaf === "string" && !kindOfId(leaf) && !isSmall;
    const leaves = leavesIn(drawn.value).filter(
      (leaf) => (isText(leaf) || isFraction(leaf)) && !fixed.includes(leaf),
    );
    if (leaves.length === 0) return undefined;
    const old = rng.pick(leaves);
    const others = [...beside.flatMap(({ value }) => leavesIn(value)), ...leaves].filter(
      (leaf) => leaf !== old,
    );
    const aimed = isText(old)
      ? targets.text(others.filter(isText))
      : asPreciseAs(old as number, targets.fraction(isSmall));
    const change = (value: unknown): unknown =>
      mapLeaves(value, (leaf) => (Object.is(leaf, old) ? aimed : leaf));
    const changed = aimed === undefined ? undefined : withValue(drawn, change(drawn.value));
    for (const pooled of changed && drawn.recipe?.repeats.length ? fresh : []) {
      const value = change(pooled.value);
      if (recognises(pooled.pool as ArgumentSource["arbitrary"], value))
        Object.assign(pooled, { value, context: undefined });
    }
    return changed;
  }
}

/** A whole number, an id or a constant, which the steering has aimed already. */
function isOneChoice({ value, recipe }: Draw): boolean {
  return typeof value !== "object" && (isNumeric(value) ? !isFraction(value) : !recipe?.choices[1]);
}

function isFraction(value: unknown): boolean {
  return typeof value === "number" && !Number.isInteger(value);
}
