// Finds, by bisection on the model alone, an instant at which it begins to behave otherwise: a deadline, the end of a
// window, a new day. That needs no knowledge of how the model keeps or works out its times.

import { ruleOf } from "../../../core/values/markers.js";
import { kindOfId } from "../../../core/values/model-ids.js";
import { shapeOf } from "../../../core/values/shapes.js";
import { distanceOf } from "../../search/model-runner.js";
import type { ExecutionPath } from "../../source/probes.js";
import type { Vocabulary } from "../../source/vocabulary.js";

/** How far ahead to look, up to three years. None is round, so that what repeats by the hour or the week differs at some. */
const HORIZONS_MS = [97, 2_911, 87_313, 2_619_401, 48_582_031, 457_460_933, 3_723_827_993, 94_714_839_791];
const MAX_DEPTH = 6;
const MAX_FACTS = 400;

/** What can be said of the model at one instant. Each fact is a primitive, under the name of its place. */
export class Facts {
  readonly values = new Map<string, unknown>();
  /** Equal for the same fact about different entities. */
  readonly kinds = new Map<string, string>();
  readonly #names: Vocabulary["names"];

  constructor({ names }: Vocabulary) {
    this.#names = names;
  }

  addValue(place: string, value: unknown, kind = place, depth = 0): void {
    if (depth > MAX_DEPTH || this.values.size >= MAX_FACTS) return;
    const parts = partsOf(value);
    this.values.set(
      place,
      parts ? parts.length : value instanceof Date ? value.getTime() : primitiveOr(value),
    );
    this.kinds.set(place, kind);
    for (const [key, part] of parts ?? []) {
      const isField = this.#names.has(key) && !kindOfId(key);
      this.addValue(`${place}.${key}`, part, `${kind}.${isField ? key : "*"}`, depth + 1);
    }
  }

  /** Which side each comparison was on. That shows a deadline also where no value does, as in `Math.max(0, left)`. */
  addComparisons(place: string, { comparisons }: ExecutionPath): void {
    const counts = new Map<number, number>();
    for (const comparison of comparisons) {
      const { site, left, right } = comparison;
      const distance = distanceOf(comparison);
      counts.set(site, 1 + (counts.get(site) ?? 0));
      const side = distance === undefined ? left === right : distance >= 0;
      this.addValue(`${place} ${site} ${counts.get(site)}`, side, `${place} ${site}`);
    }
  }
}

export interface Change {
  kind: string;
  /** The first instant at which the fact is different. */
  locate(): number;
}

/** The facts that change in this span. Those that change with every millisecond, as the time itself does, are left out. */
export function changesIn(
  { from, latest }: { from: number; latest: number },
  factsAt: (time: number) => Facts,
): Change[] {
  const [first, second, third] = [from, from + 1, from + 2].map(factsAt) as [Facts, Facts, Facts];
  const differs = (place: string, a: Facts, b: Facts): boolean =>
    !Object.is(a.values.get(place), b.values.get(place));
  const changes = new Map<string, Change>();
  let earlier = from;
  for (const time of new Set(HORIZONS_MS.map((ms) => Math.min(from + ms, Math.max(latest, from))))) {
    const [facts, low] = [factsAt(time), earlier];
    for (const [place, kind] of first.kinds) {
      if (changes.has(place) || !differs(place, first, facts)) continue;
      if (differs(place, first, second) && differs(place, second, third)) continue;
      const hasChanged = (at: number): boolean => differs(place, first, factsAt(at));
      changes.set(place, { kind, locate: () => bisect(low, time, hasChanged) });
    }
    earlier = time;
  }
  return [...changes.values()];
}

function bisect(before: number, after: number, hasChanged: (time: number) => boolean): number {
  let [low, high] = [before, after];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (hasChanged(middle)) high = middle;
    else low = middle;
  }
  return high;
}

function partsOf(value: unknown): [string, unknown][] | undefined {
  const rule = ruleOf(value);
  if (rule) return Object.entries(rule.args);
  const shape = shapeOf(value);
  if (shape === "map") return [...(value as Map<unknown, unknown>)].map(([key, part]) => [String(key), part]);
  if (shape === "set") return Object.entries([...(value as Set<unknown>)]);
  return shape === "array" || shape === "object" ? Object.entries(value as object) : undefined;
}

function primitiveOr(value: unknown): unknown {
  return Object(value) === value ? "other" : value;
}
