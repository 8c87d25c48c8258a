// A step is plain data. Beside it, its draws remember which arbitrary each argument came from.

import type { Arbitrary } from "fast-check";
import type { StepWithIds } from "../core/step/oracle.js";
import { copy, setField } from "../core/values/copy.js";
import { kindOfId } from "../core/values/model-ids.js";
import { messageOf, mistake } from "../support/errors.js";
import { isRecord } from "../support/objects.js";
import { quote } from "../support/text.js";
import { type DrawContext, drawingIn, NO_CANDIDATE, NOWHERE, type Pooled } from "./arbitraries.js";
import type { Args, Operation } from "./definition.js";
import { atFullLength, type DrawnValue, isArbitrary, listsCutShortIn, recognises } from "./fast-check.js";
import type { Choice, Rng, Steering } from "./rng.js";

const MAX_DEPTH = 60;

export interface PlannedStep extends StepWithIds {
  draws?: Draw[];
  wasInGroup?: boolean;
  /** How the search expected it to go: a hash for an operation, and a text for an observer's reading. */
  outcome?: number | string;
}

export interface ArgumentSource {
  /** Absent where `args` is one arbitrary. */
  field?: string;
  arbitrary: Arbitrary<unknown>;
}

export interface Draw extends ArgumentSource, DrawnValue {
  /** Absent once the value has been changed by hand. */
  recipe?: Recipe;
}

interface Manner {
  bias?: number;
  /** Which of the lists that fast-check cuts short may have its full length. */
  fullList?: number;
}

/** All that decided a draw. Changing a choice and following it again aims even behind a `.map`. */
export interface Recipe extends Manner {
  choices: Choice[];
  /** What each `ref` took, and what each `pool` repeated. */
  ids: unknown[];
  repeats: (Pooled | undefined)[];
}

export function isArgs(value: unknown): value is Args {
  return isArbitrary(value) || (isRecord(value) && Object.values(value).every(isArbitrary));
}

export function sourcesOf({ name, args = {} }: Operation, model: unknown): ArgumentSource[] {
  // In a context of its own, so that a pool() which is made here is noticed.
  const given = typeof args === "function" ? drawingIn(NOWHERE, () => args(copy(model))) : args;
  if (!isArgs(given)) {
    throw mistake(
      `"args" of ${quote(name)} did not return arbitraries.`,
      "Wrap a fixed value in fc.constant().",
    );
  }
  return isArbitrary(given)
    ? [{ arbitrary: given }]
    : Object.entries(given).map(([field, arbitrary]) => ({ field, arbitrary }));
}

export function argsOf(draws: Draw[]): unknown {
  const [first] = draws;
  if (first && first.field === undefined) return first.value;
  const args = {};
  for (const { field = "", value } of draws) setField(args, field, value);
  return args;
}

export function withDraws(step: PlannedStep, draws: Draw[]): PlannedStep {
  return { ...step, args: argsOf(draws), draws };
}

/** The draw with another value, if the user's arbitrary could have given that value. */
export function withValue({ field, arbitrary }: Draw, value: unknown): Draw | undefined {
  return recognises(arbitrary, value) ? { field, arbitrary, value } : undefined;
}

export function draw(
  { field, arbitrary }: ArgumentSource,
  rng: Rng,
  drawContext: DrawContext,
  steering: Steering,
  { bias, fullList }: Manner,
): Draw | undefined {
  const [ids, repeats]: [Recipe["ids"], Recipe["repeats"]] = [[], []];
  const noting: DrawContext = {
    pickId: (...asked) => ids[ids.push(drawContext.pickId(...asked)) - 1],
    pickRepeat: (pool) => repeats[repeats.push(drawContext.pickRepeat(pool)) - 1],
    onPoolDraw: drawContext.onPoolDraw,
  };
  const list = fullList === undefined ? undefined : listsCutShortIn(arbitrary)[fullList];
  const drawn = drawingIn(noting, () =>
    atFullLength(list, () => unlessTooDeep(() => rng.sample(arbitrary, steering, bias))),
  );
  if (drawn === NO_CANDIDATE) return undefined;
  const { value, context, choices } = drawn;
  return { field, arbitrary, value, context, recipe: { bias, fullList, choices, ids, repeats } };
}

/** Among very many draws of a recursive arbitrary, some go deeper than can be compared, or than the stack. */
function unlessTooDeep<Drawn extends DrawnValue & { choices: Choice[] }>(sample: () => Drawn): Drawn {
  const isTooDeep = (value: unknown, depth: number): boolean =>
    typeof value === "object" &&
    value !== null &&
    !ArrayBuffer.isView(value) &&
    (depth > MAX_DEPTH || Object.values(value).some((part) => isTooDeep(part, depth + 1)));
  try {
    const drawn = sample();
    if (drawn.choices.length <= MAX_DEPTH || !isTooDeep(drawn.value, 0)) return drawn;
  } catch (error) {
    if (!/call stack size/.test(messageOf(error))) throw error;
  }
  throw NO_CANDIDATE;
}

/** Draws as the recipe says. Where it does not fit this arbitrary, `otherwise` and chance decide. */
export function follow(
  source: ArgumentSource,
  recipe: Recipe,
  rng: Rng,
  otherwise: DrawContext,
): Draw | undefined {
  const [ids, repeats] = [[...recipe.ids], [...recipe.repeats]];
  const drawContext: DrawContext = {
    pickId(kind, unknown) {
      const id = ids.shift();
      const fits = kindOfId(id) === kind || (id !== undefined && id === unknown);
      return fits ? id : otherwise.pickId(kind, unknown);
    },
    pickRepeat: (pool) => {
      const repeat = repeats.shift();
      return repeat?.pool === pool ? repeat : undefined;
    },
    onPoolDraw: otherwise.onPoolDraw,
  };
  return draw(source, rng, drawContext, (_min, _max, index) => recipe.choices[index]?.value, recipe);
}
