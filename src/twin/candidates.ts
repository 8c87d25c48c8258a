// Simpler variants of a failing sequence. Every value stays within the arbitrary that it came from.

import { idsIn, kindOfId, replaceIds } from "../compare/ids.js";
import { leavesOf, mapLeaves } from "../compare/values.js";
import { unique } from "../support/lists.js";
import { type Draw, type PlannedStep, planStep, withValue } from "./draws.js";

export type Steps = PlannedStep[];

/** Pairing every number with every other is only worth it once the sequence is short. */
const MAX_PAIRED_NUMBERS = 12;
const SMALL_NUMBERS = [1, 0, 2];

/** Without the steps from `start` on, `size` of them. Steps that need an id of theirs go too, in the replay. */
export function without(steps: Steps, start: number, size: number): Steps {
  return [...steps.slice(0, start), ...steps.slice(start + size)];
}

/** Only the steps that touch the entities of the last step. */
export function* slicedByEntity(steps: Steps): Generator<Steps> {
  const idsOf = ({ args, makes }: PlannedStep): string[] => [...idsIn(args), ...makes];
  const wanted = new Set(steps.slice(-1).flatMap(idsOf));
  for (const step of steps.toReversed()) {
    if (step.makes.some((id) => wanted.has(id))) for (const id of idsOf(step)) wanted.add(id);
  }
  yield steps.filter((step, index) => index === steps.length - 1 || idsOf(step).some((id) => wanted.has(id)));
}

/** Without the step that makes an id, and with its references pointing at another of that kind. */
export function* withEntitiesMerged(steps: Steps): Generator<Steps> {
  const made = steps.flatMap(({ makes }) => makes);
  for (const [index, { makes }] of steps.entries()) {
    for (const id of makes) {
      for (const other of made.filter((next) => !makes.includes(next) && kindOfId(next) === kindOfId(id))) {
        yield mapDraws(without(steps, index, 1), (draw) =>
          idsIn(draw.value).includes(id)
            ? withValue(
                draw,
                replaceIds(draw.value, (found) => (found === id ? other : found)),
              )
            : draw,
        );
      }
    }
  }
}

/** Equal numbers lowered together, then each alone, then pairs by the same amount. */
export function* withSmallerNumbers(steps: Steps): Generator<Steps> {
  const numbers = numbersIn(steps);
  const isSmaller = (small: number, value: number): boolean =>
    Math.abs(small) < Math.abs(value) || small === -value;
  yield mapNumbers(steps, (value) => (isSmaller(1, value) ? 1 : value));
  for (const small of SMALL_NUMBERS) {
    for (const shared of unique(numbers).filter((value) => isSmaller(small, value))) {
      yield mapNumbers(steps, (value) => (value === shared ? small : value));
    }
    for (const [target, own] of numbers.entries()) {
      if (isSmaller(small, own))
        yield mapNumbers(steps, (value, index) => (index === target ? small : value));
    }
  }
  if (numbers.length > MAX_PAIRED_NUMBERS) return;
  for (const [lower, low] of numbers.entries()) {
    for (const [higher, high] of numbers.entries()) {
      if (low <= 1 || high <= low) continue;
      yield mapNumbers(steps, (value, index) =>
        index === lower || index === higher ? value - (low - 1) : value,
      );
    }
  }
}

/** Without one step, whose number goes into another: two top-ups become one. */
export function* withStepFolded(steps: Steps): Generator<Steps> {
  if (numbersIn(steps).length > MAX_PAIRED_NUMBERS) return;
  for (const [dropped, step] of steps.entries()) {
    const rest = without(steps, dropped, 1);
    yield mapNumbers(rest, () => 1);
    for (const amount of unique(numbersIn([step]))) {
      for (const target of numbersIn(rest).keys()) {
        for (const sign of [1, -1])
          yield mapNumbers(rest, (value, index) => (index === target ? value + sign * amount : value));
      }
    }
  }
}

/** One draw replaced: first along with its repeats, as a reused key needs, then alone. */
export function* withDrawReplaced(steps: Steps, old: Draw, smaller: Draw): Generator<Steps> {
  const [before, after] = [leavesOf(old.value), leavesOf(smaller.value)];
  const changed =
    before.length === after.length ? before.findIndex((leaf, index) => leaf !== after[index]) : -1;
  yield mapDraws(steps, (draw) => {
    if (draw === old) return smaller;
    if (draw.value === old.value && draw.arbitrary === old.arbitrary)
      return { ...draw, value: smaller.value, context: smaller.context };
    if (changed < 0 || !leavesOf(draw.value).includes(before[changed])) return draw;
    return withValue(
      draw,
      mapLeaves(draw.value, (leaf) => (leaf === before[changed] ? after[changed] : leaf)),
    );
  });
  yield mapDraws(steps, (draw) => (draw === old ? smaller : draw));
}

/** A draw for which `change` gives nothing stays as it is. */
function mapDraws(steps: Steps, change: (draw: Draw) => Draw | undefined): Steps {
  return steps.map(({ operation, draws = [], makes }) =>
    planStep(
      operation,
      draws.map((draw) => change(draw) ?? draw),
      makes,
    ),
  );
}

function isPlainNumber(leaf: unknown): boolean {
  return Number.isFinite(leaf) || (typeof leaf === "bigint" && Number.isSafeInteger(Number(leaf)));
}

function numbersIn(steps: Steps): number[] {
  return steps.flatMap(({ draws = [] }) =>
    draws.flatMap(({ value }) => leavesOf(value).filter(isPlainNumber).map(Number)),
  );
}

/** `index` counts the numbers of the whole sequence, as `numbersIn` lists them. */
function mapNumbers(steps: Steps, change: (value: number, index: number) => number): Steps {
  let index = 0;
  return mapDraws(steps, (draw) => {
    let touched = false;
    const value = mapLeaves(draw.value, (leaf) => {
      if (!isPlainNumber(leaf)) return leaf;
      const next = change(Number(leaf), index++);
      touched ||= next !== Number(leaf);
      return typeof leaf === "bigint" ? BigInt(Math.trunc(next)) : next;
    });
    return touched ? withValue(draw, value) : draw;
  });
}
