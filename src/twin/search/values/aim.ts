// Draws arguments by tactics, each of which goes where some faults are. All stay within the user's arbitrary.

import { mapLeaves } from "../../../core/values/copy.js";
import { kindOfId } from "../../../core/values/model-ids.js";
import { addTo } from "../../../support/lists.js";
import type { DrawContext, Pooled } from "../../arbitraries.js";
import { type ArgumentSource, type Draw, draw, follow, withValue } from "../../draws.js";
import { listsCutShortIn, recognises } from "../../fast-check.js";
import type { Numeric, Rng, Steering } from "../../rng.js";
import { isNumeric } from "../features/classes.js";
import { asPreciseAs, leavesIn } from "./leaves.js";
import { Targets } from "./targets.js";

const TACTICS = ["chance", "small", "edge", "known", "repeat", "least", "largest"] as const;
export type Tactic = (typeof TACTICS)[number];

/** How likely each tactic is. */
export type Tactics = Partial<Record<Tactic, number>>;

/** A choice among fewer is one of a few constants, a length or a branch of a `oneof`. */
const MIN_NUMBER_RANGE = 12;
/** Steering the whole of a recursive arbitrary would let it grow without bound. */
const MAX_AIMED_CHOICES = 48;

export class Aim {
  readonly targets: Targets;
  readonly #rng: Rng;
  readonly #weights: number[];
  /** Earlier draws, by their arbitrary and by their field's name. */
  readonly #earlier = new Map<unknown, Draw[]>();

  constructor(rng: Rng, tactics: Tactics) {
    this.targets = new Targets(rng);
    this.#rng = rng;
    this.#weights = TACTICS.map((tactic) => tactics[tactic] ?? 0);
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
    only?: Tactic,
  ): Draw[] | undefined {
    const rng = this.#rng;
    const [draws, numbers]: [Draw[], Numeric[]] = [[], []];
    const shared = only ?? (rng.chance(0.4) ? this.#tactic() : undefined);
    for (const source of sources) {
      const tactic = shared ?? this.#tactic();
      const bias = tactic === "chance" && rng.chance(0.3) ? 2 : undefined;
      const fullList =
        tactic === "edge" && rng.chance(0.5)
          ? rng.pick([...listsCutShortIn(source.arbitrary).keys()])
          : undefined;
      const repeated = tactic === "repeat" && this.#repeat(source, drawContext);
      const drawn =
        repeated || draw(source, rng, drawContext, this.#steering(tactic, numbers), { bias, fullList });
      if (!drawn) return undefined;
      draws.push(isOneChoice(drawn) ? drawn : (this.#aimValue(drawn, tactic, draws, fresh) ?? drawn));
    }
    return draws;
  }

  #tactic(): Tactic {
    return TACTICS[this.#rng.weighted(this.#weights)] as Tactic;
  }

  #repeat(source: ArgumentSource, drawContext: DrawContext): Draw | undefined {
    const earlier = this.#earlier.get(source.arbitrary) ?? this.#earlier.get(source.field);
    const old = earlier && (this.#rng.chance(0.6) ? earlier.at(-1) : this.#rng.pick(earlier));
    if (!old) return undefined;
    // The ids are picked anew, since the old ones may be gone.
    if (old.recipe) return follow(source, { ...old.recipe, ids: [] }, this.#rng, drawContext);
    return leavesIn(old.value).some(kindOfId) ? undefined : withValue({ ...old, ...source }, old.value);
  }

  /** `numbers` gathers those that are chosen for this step. */
  #steering(main: Tactic, numbers: Numeric[]): Steering {
    const { targets } = this;
    return (min, max, index) => {
      if (main === "chance" || index >= MAX_AIMED_CHOICES) return undefined;
      const tactic = index > 0 && main !== "largest" && this.#rng.chance(0.25) ? this.#tactic() : main;
      if (Number(max) - Number(min) < MIN_NUMBER_RANGE)
        return this.#amongFew(tactic, Number(min), Number(max));
      if (tactic === "chance" || tactic === "largest") return tactic === "largest" ? max : undefined;
      if (tactic === "least") return targets.least(min);
      const value =
        tactic === "small" || tactic === "edge" ? targets[tactic](min, max) : targets.near(min, max, numbers);
      numbers.push(value);
      return value;
    };
  }

  #amongFew(tactic: Tactic, min: number, max: number): number | undefined {
    const rng = this.#rng;
    if (tactic === "edge") return rng.chance(0.5) ? rng.pick([min, max]) : undefined;
    return rng.chance(0.6) ? Math.min(max, min + rng.pick([0, 1, 1, 2, 2, 3])) : undefined;
  }

  /** Text, fractions and dates are made of many choices, so they are put in whole, where the arbitrary agrees. */
  #aimValue(drawn: Draw, tactic: Tactic, beside: Draw[], fresh: Pooled[]): Draw | undefined {
    const [rng, { targets }] = [this.#rng, this];
    if (tactic === "chance" || tactic === "edge" || tactic === "largest") return undefined;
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
