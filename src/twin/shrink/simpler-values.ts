// Variants of a failing sequence with simpler arguments. Related values change together, or the failure is lost.

import { isDeepStrictEqual } from "node:util";
import { leavesOf, mapLeaves } from "../../core/values/copy.js";
import { shapeOf } from "../../core/values/shapes.js";
import { unique } from "../../support/lists.js";
import { drawingIn, NO_CANDIDATE, NOWHERE } from "../arbitraries.js";
import { type Draw, follow, withValue } from "../draws.js";
import { recognises, shrinks } from "../fast-check.js";
import { type Choice, isLengthRange, Rng } from "../rng.js";
import { TYPE_LIMITS } from "../search/features/classes.js";
import { leavesIn } from "../search/values/leaves.js";
import { originOf } from "../search/values/targets.js";
import { isText, mapDraws, mapNumbers, mapValues, numbersIn, type Steps } from "./edits.js";

const MAX_PAIRED_NUMBERS = 8;
const MAX_SHRINKS_PER_VALUE = 200;
const MAX_SHRUNK_CHOICES = 40;
const MAX_NAME_LENGTH = 16;
const LETTERS = "abcdefghijklmnopqrstuvwxyz";

/** Everything at once: often the failure does not care, and this one rerun saves dozens. */
export function* withAllSimplified(steps: Steps): Generator<Steps> {
  const named = withPlainTexts(withShortLists(steps));
  yield mapNumbers(named, () => 1);
  // In the order that they had, and equal where they were.
  const sizes = unique(numbersIn(steps).filter((value) => value > 0)).sort((a, b) => a - b);
  yield mapNumbers(withPlainTexts(steps), (value) =>
    value > 0 ? Math.min(value, sizes.indexOf(value) + 1) : value,
  );
  yield named;
  yield withPlainTexts(steps);
}

/** fast-check makes some records without a prototype. That is worth showing only where the failure needs it. */
export function withPlainRecords(steps: Steps): Steps {
  const plain = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(plain);
    if (shapeOf(value) !== "object" || ![null, Object.prototype].includes(Object.getPrototypeOf(value)))
      return value;
    return Object.fromEntries(Object.entries(value as object).map(([field, part]) => [field, plain(part)]));
  };
  return mapDraws(steps, (draw) =>
    isDeepStrictEqual(plain(draw.value), draw.value) ? draw : withValue(draw, plain(draw.value)),
  );
}

function withShortLists(steps: Steps): Steps {
  return mapDraws(steps, (draw) =>
    Array.isArray(draw.value) && draw.value.length > 1 ? withValue(draw, draw.value.slice(0, 1)) : draw,
  );
}

function withPlainTexts(steps: Steps): Steps {
  const texts = unique(steps.flatMap(({ args }) => leavesIn(args).filter(isText))).filter(
    (text) => text !== "",
  );
  const taken = new Set(texts.filter(isPlainText));
  const free = [...LETTERS].filter((letter) => ![...taken].some((text) => text.startsWith(letter)));
  return texts
    .filter((text) => !taken.has(text) || text > (free[0] ?? text))
    .reduce(
      (current, text) =>
        taken.has(text) && text < (free[0] ?? "") ? current : (renamed(current, text, free) ?? current),
      steps,
    );
}

/** With the text as a run of the next free letter, as short as every arbitrary that holds it allows. */
function renamed(steps: Steps, text: string, free: string[]): Steps | undefined {
  for (let length = 1; free[0] && length <= Math.min(text.length, MAX_NAME_LENGTH); length++) {
    const name = free[0].repeat(length);
    const changed = mapValues(steps, (leaf) => (leaf === text ? name : leaf));
    if (changed.some(({ args }) => leavesIn(args).includes(text))) continue;
    free.shift();
    return changed;
  }
  return undefined;
}

function isPlainText(text: string): boolean {
  return /^([a-z])\1*$/.test(text);
}

/** Equal numbers lowered together, then each alone, then pairs by the same amount. */
export function* withSmallerNumbers(steps: Steps): Generator<Steps> {
  const numbers = numbersIn(steps);
  const goalsOf = (value: number): number[] => {
    const limit = TYPE_LIMITS.map(Number).findLast((each) => each <= Math.abs(value) && each >= 2 ** 15) ?? 0;
    const limits = limit === 0 ? [] : [2 ** 31, limit].map((each) => each * Math.sign(value));
    return [1, 0, 2, ...limits]
      .filter((goal) => Math.abs(goal) < Math.abs(value) || (goal === -value && goal > 0))
      .filter((goal) => goal !== 0 || value !== 1);
  };
  for (const shared of unique(numbers))
    for (const goal of goalsOf(shared)) yield mapNumbers(steps, (value) => (value === shared ? goal : value));
  if (numbers.length > MAX_PAIRED_NUMBERS) return;
  for (const [target, own] of numbers.entries())
    for (const goal of goalsOf(own).slice(0, 1))
      yield mapNumbers(steps, (value, index) => (index === target ? goal : value));
  for (const [lower, low] of numbers.entries()) {
    for (const [higher, high] of numbers.entries()) {
      if (low <= 1 || high <= low) continue;
      yield mapNumbers(steps, (value, index) =>
        index === lower || index === higher ? value - (low - 1) : value,
      );
    }
  }
}

/** What fast-check knows of the shrinks that led to a value. It spares those that have passed. */
const contexts = new WeakMap<Draw, unknown>();

/** What the draw's own arbitrary offers. `isFirst` drops its memory of what did not fail, which may be outdated. */
export function* withDrawShrunk(steps: Steps, old: Draw, isFirst: boolean): Generator<Steps> {
  const before = leavesOf(old.value);
  const context = isFirst ? undefined : contexts.get(old);
  const isKnown = context !== undefined || recognises(old.arbitrary, old.value);
  for (const smaller of isKnown ? smallerValues(old, context) : withSimplerChoices(old)) {
    const { value } = smaller;
    const after = leavesOf(value);
    const changed =
      before.length === after.length ? before.findIndex((leaf, index) => leaf !== after[index]) : -1;
    const [was, now] = [before[changed], after[changed]];
    // fast-check's simplest text is blank, which is harder to read than a letter.
    if (isText(was) && isPlainText(was) && isText(now) && now.length >= was.length) continue;
    // First along with its repeats, as a reused key needs, then alone.
    yield mapDraws(steps, (draw) => {
      if (draw === old || (draw.value === old.value && draw.arbitrary === old.arbitrary))
        return draw.field === smaller.field ? smaller : { ...smaller, field: draw.field };
      if (changed < 0 || !leavesOf(draw.value).includes(was)) return draw;
      return withValue(
        draw,
        mapLeaves(draw.value, (leaf) => (leaf === was ? now : leaf)),
      );
    });
    yield mapDraws(steps, (draw) => (draw === old ? smaller : draw));
  }
}

/** Shrinking `.chain` or `fc.oneof` draws anew; with no ids on offer, such a value simply has no more shrinks. */
function smallerValues({ field, arbitrary, value: old }: Draw, known: unknown): Draw[] {
  const draws: Draw[] = [];
  try {
    drawingIn(NOWHERE, () => {
      for (const { value, context } of shrinks(arbitrary, { value: old, context: known })) {
        const draw = { field, arbitrary, value };
        contexts.set(draw, context);
        if (draws.push(draw) === MAX_SHRINKS_PER_VALUE) throw NO_CANDIDATE;
      }
    });
  } catch {
    // A user's `.map` threw on a smaller value. The failure that was found still stands.
  }
  return draws;
}

/** For a value that its arbitrary does not recognise, as after `.map`: draws again, with one choice nearer to 0. */
function* withSimplerChoices(old: Draw): Generator<Draw> {
  const { recipe } = old;
  if (!recipe) return;
  const { choices } = recipe;
  const edits = choices.slice(0, MAX_SHRUNK_CHOICES).flatMap((choice, at) => {
    const gap = BigInt(choice.value) - BigInt(originOf(choice.min, choice.max));
    const lowered = (by: bigint): Choice[] =>
      choices.with(at, { ...choice, value: BigInt(choice.value) - by });
    const halvings: Choice[][] = [];
    for (let by = gap; by !== 0n; by /= 2n) halvings.push(lowered(by));
    // A list that is one shorter, without its first item, which took up to three choices.
    const withoutFirst = gap > 0n && isLengthRange(choice.min, choice.max) ? [1, 2, 3] : [];
    return [...halvings, ...withoutFirst.map((size) => lowered(1n).toSpliced(at + 1, size))];
  });
  const rng = new Rng(0);
  // With a bias, fast-check first chooses a part of the range, and its last choice cannot leave that.
  const unbiased = [[], choices.slice(-1)].map((some) => ({ ...recipe, bias: undefined, choices: some }));
  const recipes = [...unbiased, ...edits.map((edited) => ({ ...recipe, choices: edited }))];
  for (const simpler of recipes.slice(0, MAX_SHRINKS_PER_VALUE)) {
    try {
      const draw = follow(old, simpler, rng, NOWHERE, originOf);
      if (draw?.recipe && isSimpler(draw.recipe.choices, choices)) yield draw;
    } catch {
      // As above.
    }
  }
}

/** Fewer choices, or else the first that differs is nearer to 0. */
function isSimpler(choices: Choice[], than: Choice[]): boolean {
  const at = choices.findIndex(({ value }, index) => value !== than[index]?.value);
  const sizeAt = (all: Choice[]): number => Math.abs(Number(all[at]?.value));
  return choices.length === than.length ? sizeAt(choices) < sizeAt(than) : choices.length < than.length;
}
