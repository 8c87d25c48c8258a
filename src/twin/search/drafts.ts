// Drafts steps for one sequence and tries them on the model.

import { idsIn, kindOfId } from "../../compare/ids.js";
import { copy } from "../../compare/values.js";
import { addTo } from "../../support/lists.js";
import { quote } from "../../support/text.js";
import { withinDomain } from "../applicable.js";
import type { Pooled, Surroundings } from "../arbitraries.js";
import { runModelCode } from "../blame.js";
import type { Coverage } from "../coverage.js";
import type { Operation } from "../definition.js";
import { argsOf, type Draw, type PlannedStep, type Source, sourcesOf, withDraws } from "../draws.js";
import type { Dice } from "../fast-check.js";
import type { World } from "../model.js";
import { Aim } from "./aim.js";
import { T } from "./tune.js";

const UNKNOWN_ID_CHANCE = 0.05;
const SAME_ID_AGAIN_CHANCE = 0.2;
const REPEAT_CHANCE = 0.45;

export class Drafts {
  readonly aim: Aim;
  readonly #dice: Dice;
  readonly #coverage: Coverage;
  readonly #pooled: Pooled[] = [];
  /** What a draft's pools drew anew. Only the values of steps that are sent can be repeated. */
  readonly #newlyPooled = new WeakMap<object, Pooled[]>();
  readonly #sent = new Map<string, PlannedStep[]>();
  readonly #fixedSources = new Map<Operation, Source[]>();

  constructor(dice: Dice, coverage: Coverage, tactics: number[]) {
    this.aim = new Aim(dice, tactics);
    this.#dice = dice;
    this.#coverage = coverage;
  }

  /** Each `ref` takes one of the `favoured` ids with the chance `focus`. */
  draft(
    operation: Operation,
    { model, ids }: World,
    favoured: unknown[],
    focus: number,
  ): PlannedStep | undefined {
    const dice = this.#dice;
    const taken: string[] = [];
    const fresh: Pooled[] = [];
    const surroundings: Surroundings = {
      pickId: (kind, unknown) => {
        this.#coverage.noteRef(operation.name, kind, unknown);
        if (unknown !== undefined && dice.chance(UNKNOWN_ID_CHANCE)) return unknown;
        const live = ids.live(kind);
        const again = taken.filter((id) => kindOfId(id) === kind);
        const preferred =
          again.length > 0
            ? dice.chance(SAME_ID_AGAIN_CHANCE) && again
            : dice.chance(focus) && live.filter((id) => favoured.includes(id));
        const id = dice.pick(
          preferred && preferred.length > 0
            ? preferred
            : live.length > 3 && dice.chance(0.4)
              ? [live[0], live.at(-1)]
              : live,
        );
        if (id !== undefined) taken.push(id);
        return id;
      },
      pickRepeat: (pool) => {
        if (!dice.chance(REPEAT_CHANCE)) return undefined;
        const earlier = [...this.#pooled, ...fresh].filter((each) => each.pool === pool);
        return dice.chance(focus / 2) ? earlier.at(-1) : dice.pick(earlier);
      },
      onPoolDraw: (drawn) => fresh.push(drawn),
    };
    const draws = runModelCode(`"args" of ${quote(operation.name)}`, () => {
      const sources = this.#sources(operation, model);
      return sources && this.aim.draw(sources, surroundings, fresh);
    });
    if (!draws) return undefined;
    const step = { operation: operation.name, args: argsOf(draws), makes: [], draws };
    if (fresh.length > 0) this.#newlyPooled.set(step.makes, fresh);
    return step;
  }

  /** An earlier step once more, as a client's retry is. */
  resend(operation: Operation, world: World): PlannedStep | undefined {
    const earlier = this.#dice.pick(this.#sent.get(operation.name) ?? []);
    const isStale =
      !earlier || idsIn(earlier.args).some((id) => !world.ids.has(id) || world.ids.isRetired(id));
    return isStale ? undefined : withinDomain(operation, { ...earlier, makes: [] }, world);
  }

  /** A new draft that keeps those arguments of `model` which pick an entity or one of a few constants. */
  vary(operation: Operation, model: PlannedStep, world: World, favoured: unknown[]): PlannedStep | undefined {
    const step = this.draft(operation, world, favoured, 1);
    if (!step?.draws || typeof operation.args === "function") return step;
    const picks = ({ value, recipe }: Draw): boolean =>
      kindOfId(value)
        ? !world.ids.isRetired(value as string) && favoured.includes(value)
        : typeof value !== "object" &&
          recipe?.choices.length === 1 &&
          Number(recipe.choices[0]?.max) - Number(recipe.choices[0]?.min) < 8 &&
          !kindOfId(value);
    return withDraws(
      step,
      step.draws.map((draw, index) =>
        model.draws?.[index] && picks(model.draws[index]) ? model.draws[index] : draw,
      ),
    );
  }

  noteSent(step: PlannedStep): void {
    this.aim.remember(step.draws ?? []);
    addTo(this.#sent, step.operation, step);
    this.#pooled.push(...(this.#newlyPooled.get(step.makes) ?? []));
  }

  /** Nothing where `args` relies on a `when` that is false, as `fc.constantFrom(...keys)` does on there being keys. */
  #sources(operation: Operation, model: unknown): Source[] | undefined {
    try {
      const sources = this.#fixedSources.get(operation) ?? sourcesOf(operation, model);
      if (typeof operation.args !== "function") this.#fixedSources.set(operation, sources);
      return sources;
    } catch (error) {
      if (isRuledOutWithoutArgs(operation, model)) return undefined;
      throw error;
    }
  }
}

function isRuledOutWithoutArgs({ when }: Operation, model: unknown): boolean {
  try {
    return when !== undefined && !when(copy(model), {});
  } catch {
    return false;
  }
}
