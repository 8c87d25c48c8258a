// A step is plain data. Beside it, its draws remember which arbitrary each argument came from.

import type { Arbitrary } from "fast-check";
import type { StepWithIds } from "../core/step/oracle.js";
import type { World } from "../core/step/world.js";
import { setField } from "../core/values/copy.js";
import { idsIn, kindOfId, replaceIds } from "../core/values/model-ids.js";
import { messageOf, mistake } from "../support/errors.js";
import { isRecord } from "../support/objects.js";
import { quote } from "../support/text.js";
import { type DrawContext, drawingIn, NO_CANDIDATE, NOWHERE, type Pooled } from "./arbitraries.js";
import type { Args, Operation } from "./definition.js";
import { type DrawnValue, isArbitrary, recognises } from "./fast-check.js";
import type { Choice, LongList, Rng, Steering } from "./rng.js";
import { modelForUser } from "./user-code.js";

const MAX_DEPTH = 60;

export interface PlannedStep extends StepWithIds {
  draws?: Draw[];
  wasInGroup?: boolean;
  /** One of its refs may draw a retired id. */
  takesGoneIds?: boolean;
  /** How the search expected it to go: a hash for an operation, and a text for an observer's reading. */
  outcome?: number | string;
}

export interface ArgumentSource {
  /** Absent where `args` is one arbitrary. */
  field?: string;
  arbitrary: Arbitrary<unknown>;
}

/** The one recorded form of an argument, which serves generating, varying, shrinking and replay. */
export interface RecordedDraw {
  field?: string;
  value: unknown;
  /** Absent once the value has been changed by hand. Then the arbitrary has recognised it. */
  recipe?: Recipe;
}

export interface Draw extends ArgumentSource, RecordedDraw {}

interface Manner {
  bias?: number;
  longList?: LongList;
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

export function sourcesOf(
  { name, args = {} }: Operation,
  world: Pick<World, "model" | "isMutable">,
): ArgumentSource[] {
  // In a context of its own, so that a pool() which is made here is noticed.
  const given = typeof args === "function" ? drawingIn(NOWHERE, () => args(modelForUser(world))) : args;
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
export function withValue(source: ArgumentSource & { value?: unknown }, value: unknown): Draw | undefined {
  const { field, arbitrary } = source;
  // fc.string() takes an id for a text of its own, but the system would get the real id in its place.
  const isIdAsText = (): boolean =>
    idsIn(value).length > idsIn(source.value).length &&
    recognises(
      arbitrary,
      replaceIds(value, (id) => id.replace("#", "_")),
    );
  return recognises(arbitrary, value) && !isIdAsText() ? { field, arbitrary, value } : undefined;
}

export function draw(
  { field, arbitrary }: ArgumentSource,
  rng: Rng,
  drawContext: DrawContext,
  steering: Steering,
  { bias, longList }: Manner,
): Draw | undefined {
  const [ids, repeats]: [Recipe["ids"], Recipe["repeats"]] = [[], []];
  const noting: DrawContext = {
    pickId: (...asked) => ids[ids.push(drawContext.pickId(...asked)) - 1],
    pickRepeat: (pool) => repeats[repeats.push(drawContext.pickRepeat(pool)) - 1],
    onPoolDraw: drawContext.onPoolDraw,
  };
  const drawn = drawingIn(noting, () => unlessTooDeep(() => rng.sample(arbitrary, steering, bias, longList)));
  if (drawn === NO_CANDIDATE || (longList && !recognises(arbitrary, drawn.value, Infinity))) return undefined;
  return {
    field,
    arbitrary,
    value: drawn.value,
    recipe: { bias, longList, choices: drawn.choices, ids, repeats },
  };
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

/** Draws as the recipe says. Where it does not fit this arbitrary, `otherwise` and `beyond` decide. */
export function follow(
  source: ArgumentSource,
  recipe: Recipe,
  rng: Rng,
  otherwise: DrawContext,
  beyond: Steering = () => undefined,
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
  const steering: Steering = (min, max, index) => recipe.choices[index]?.value ?? beyond(min, max, index);
  return draw(source, rng, drawContext, steering, recipe);
}
