// Drafts the steps of one sequence: their arguments, the ids that they take, and what their pools repeat.

import type { World } from "../../../core/step/world.js";
import { idsIn, kindOfId } from "../../../core/values/model-ids.js";
import { addTo } from "../../../support/lists.js";
import { quote } from "../../../support/text.js";
import { withinDomain } from "../../applicable.js";
import type { DrawContext, Pooled } from "../../arbitraries.js";
import type { Coverage } from "../../coverage.js";
import type { Operation } from "../../definition.js";
import {
  type ArgumentSource,
  argsOf,
  type Draw,
  type PlannedStep,
  sourcesOf,
  withDraws,
  withValue,
} from "../../draws.js";
import type { Rng } from "../../rng.js";
import { modelForUser, runModelCode } from "../../user-code.js";
import { Aim, type DraftOptions, type Tactics } from "./aim.js";

const UNKNOWN_ID_CHANCE = 0.05;
const GONE_ID_CHANCE = 0.15;
const SAME_ID_AGAIN_CHANCE = 0.2;
const OLDEST_OR_NEWEST_CHANCE = 0.4;
const REPEAT_CHANCE = 0.45;
const MAX_FEW_CONSTANTS = 8;

/** Each `ref` takes one of the `favoured` ids with the chance `focus`. */
export interface Preference extends DraftOptions {
  favoured: unknown[];
  focus: number;
}

export class Drafts {
  readonly aim: Aim;
  readonly #rng: Rng;
  readonly #coverage: Coverage;
  readonly #pooled: Pooled[] = [];
  /** What a draft's pools drew anew, by its `makes`, which its variants share. Only what is sent can be repeated. */
  readonly #newlyPooled = new WeakMap<object, Pooled[]>();
  readonly #sent = new Map<string, PlannedStep[]>();
  readonly #byField = new Map<unknown, PlannedStep[]>();
  readonly #fixedSources = new Map<Operation, ArgumentSource[]>();

  constructor(rng: Rng, coverage: Coverage, tactics: Tactics, span?: number) {
    this.aim = new Aim(rng, tactics, span);
    this.#rng = rng;
    this.#coverage = coverage;
  }

  draft(operation: Operation, world: World, preference: Preference): PlannedStep | undefined {
    const [taken, fresh]: [string[], Pooled[]] = [[], []];
    let takesGoneIds: boolean | undefined;
    const drawContext: DrawContext = {
      pickId: (kind, unknown, gone) => {
        takesGoneIds ||= gone;
        this.#coverage.noteRef(operation.name, kind, unknown);
        if (unknown !== undefined && this.#rng.chance(UNKNOWN_ID_CHANCE)) return unknown;
        const retired = gone
          ? world.ids.entries().filter(([, each]) => each.kind === kind && each.retired)
          : [];
        if (retired.length > 0 && this.#rng.chance(GONE_ID_CHANCE)) return this.#rng.pick(retired)?.[0];
        const id = this.#pickId(world.ids.live(kind), taken, preference);
        if (id !== undefined) taken.push(id);
        return id;
      },
      pickRepeat: (pool) => {
        const earlier = [...this.#pooled, ...fresh].filter((each) => each.pool === pool);
        const favoured =
          this.#rng.chance(preference.focus / 2) &&
          earlier.find(({ value }) => preference.favoured.includes(value));
        return favoured || (this.#rng.chance(REPEAT_CHANCE) ? this.#rng.pick(earlier) : undefined);
      },
      onPoolDraw: (drawn) => fresh.push(drawn),
    };
    const draws = runModelCode(`"args" of ${quote(operation.name)}`, () => {
      const sources = this.#sources(operation, world);
      return sources && this.aim.draw(sources, drawContext, fresh, preference);
    });
    if (!draws) return undefined;
    const step = { operation: operation.name, args: argsOf(draws), makes: [], draws, takesGoneIds };
    if (fresh.length > 0) this.#newlyPooled.set(step.makes, fresh);
    return step;
  }

  /** An earlier step once more, as a client's retry is. */
  resend(operation: Operation, world: World): PlannedStep | undefined {
    const earlier = this.#rng.pick(this.#sent.get(operation.name) ?? []);
    if (!earlier || idsIn(earlier.args).some((id) => !world.ids.has(id) || world.ids.isRetired(id)))
      return undefined;
    return withinDomain(operation, { ...earlier, makes: [] }, world);
  }

  /** With the arguments that an earlier step of any operation had under the same names, as a lookup of what was stored needs. */
  withEarlierArguments(step: PlannedStep, world: World): PlannedStep {
    const [rng, { draws = [] }] = [this.#rng, step];
    const others = this.#byField.get(rng.pick(draws)?.field) ?? [];
    const earlier = rng.chance(0.4) ? others.at(-1) : rng.pick(others);
    const changed = draws.length > 1 && rng.chance(0.4) ? rng.pick(draws) : undefined;
    const taken = draws.map((draw) => {
      const old = draw === changed ? undefined : earlier?.draws?.find(({ field }) => field === draw.field);
      if (!old || idsIn(old.value).some((id) => world.ids.isRetired(id))) return draw;
      return old.arbitrary === draw.arbitrary ? old : (withValue(draw, old.value) ?? draw);
    });
    return earlier ? withDraws(step, taken) : step;
  }

  /** A new draft that keeps those arguments of `pattern` which pick a favoured entity or one of a few constants. */
  vary(
    operation: Operation,
    pattern: PlannedStep,
    world: World,
    preference: Preference,
  ): PlannedStep | undefined {
    const { favoured } = preference;
    const step = this.draft(operation, world, preference);
    if (!step?.draws || typeof operation.args === "function") return step;
    const isKept = (old: Draw | undefined): old is Draw =>
      kindOfId(old?.value)
        ? favoured.includes(old?.value) && !world.ids.isRetired(old?.value as string)
        : isOneOfAFew(old);
    return withDraws(
      step,
      step.draws.map((draw, index) => [pattern.draws?.[index]].find(isKept) ?? draw),
    );
  }

  noteSent(step: PlannedStep): void {
    this.aim.remember(step.draws ?? []);
    addTo(this.#sent, step.operation, step);
    for (const { field } of step.draws ?? []) addTo(this.#byField, field, step);
    this.#pooled.push(...(this.#newlyPooled.get(step.makes) ?? []));
  }

  /** `taken` holds the ids that this draft has so far. */
  #pickId(live: string[], taken: string[], { favoured, focus }: Preference): string | undefined {
    const rng = this.#rng;
    const isSecond = taken.some((id) => live.includes(id));
    const wanted: unknown[] = rng.chance(isSecond ? SAME_ID_AGAIN_CHANCE : focus)
      ? isSecond
        ? taken
        : favoured
      : [];
    const preferred = live.filter((id) => wanted.includes(id));
    if (preferred.length > 0) return rng.pick(preferred);
    return rng.pick(live.length > 3 && rng.chance(OLDEST_OR_NEWEST_CHANCE) ? [live[0], live.at(-1)] : live);
  }

  /** Nothing where `args` relies on a `when` that is false, as `fc.constantFrom(...keys)` does on there being keys. */
  #sources(operation: Operation, world: World): ArgumentSource[] | undefined {
    try {
      const sources = this.#fixedSources.get(operation) ?? sourcesOf(operation, world);
      if (typeof operation.args !== "function") this.#fixedSources.set(operation, sources);
      return sources;
    } catch (error) {
      if (isRuledOutWithoutArgs(operation, world)) return undefined;
      throw error;
    }
  }
}

function isOneOfAFew(draw: Draw | undefined): boolean {
  const [choice, ...others] = draw?.recipe?.choices ?? [];
  const isSingle = choice !== undefined && others.length === 0 && typeof draw?.value !== "object";
  return isSingle && Number(choice.max) - Number(choice.min) < MAX_FEW_CONSTANTS;
}

function isRuledOutWithoutArgs({ when }: Operation, world: World): boolean {
  try {
    return when !== undefined && !when(modelForUser(world), {});
  } catch {
    return false;
  }
}
