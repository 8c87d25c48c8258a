// Makes a sequence one step at a time, from the state that the model is in.

import { copy, leavesOf, mapLeaves } from "../compare/values.js";
import { addTo } from "../support/lists.js";
import { quote } from "../support/text.js";
import { isApplicable } from "./applicable.js";
import { drawingIn, NO_CANDIDATE, type Surroundings } from "./arbitraries.js";
import { runModelCode } from "./blame.js";
import type { Coverage } from "./coverage.js";
import type { Definition, Operation } from "./definition.js";
import { type Draw, type PlannedStep, planStep, type Source, sourcesOf, withValue } from "./draws.js";
import { type Dice, type Sample, sample } from "./fast-check.js";
import type { World } from "./model.js";
import type { Progress, StepSource } from "./sequence.js";

const MAX_LENGTHS = [8, 16, 24, 48];
const WEIGHTS = [1, 2, 2, 6];
const UNREACHED_BOOST = 20;
/** Now and then one operation that makes ids is let loose, so that pages fill and limits are met. */
const GROWTH = { everyRuns: 25, length: 48, weight: 30 };
const BIASES = [undefined, 2, 5];
const ATTEMPTS_PER_STEP = 200;
const AIM_CHANCE = 0.5;
const SMALL_NUMBERS = [0, 1, 2, 3];
const NUDGES = [0, 0, 0, 0, 1, -1];

export class SequenceGenerator implements StepSource {
  readonly reserved = new Set<string>();
  readonly #operations: Operation[];
  readonly #dice: Dice;
  readonly #coverage: Coverage;
  readonly #growing: string | undefined;
  readonly #length: number;
  readonly #weights: number[];
  readonly #pools = new Map<object, Sample[]>();

  constructor(
    { operations }: Definition,
    dice: Dice,
    coverage: Coverage,
    run: { number: number; maxSteps: number },
  ) {
    this.#operations = operations;
    this.#dice = dice;
    this.#coverage = coverage;
    const makers = run.number % GROWTH.everyRuns === 0 ? coverage.makers() : [];
    this.#growing = makers[(run.number / GROWTH.everyRuns) % makers.length];
    this.#length = Math.min(
      run.maxSteps,
      this.#growing ? GROWTH.length : dice.between(3, dice.pick(MAX_LENGTHS)),
    );
    this.#weights = operations.map(() => dice.pick(WEIGHTS));
  }

  next(progress: Progress): PlannedStep | undefined {
    if (progress.steps.length >= this.#length) return undefined;
    const weights = this.#operations.map((operation, index) => this.#weigh(operation, index, progress));
    for (let attempt = 0; attempt < ATTEMPTS_PER_STEP; attempt++) {
      const index = this.#pickIndex(weights);
      const step = this.#attempt(this.#operations[index] as Operation, progress);
      if (step) return step;
    }
    return undefined;
  }

  /** An operation gives way as it makes ids, since each id is observed after every later step. */
  #weigh({ name }: Operation, index: number, { steps }: Progress): number {
    if (name === this.#growing) return GROWTH.weight;
    const made = steps.filter(({ operation, makes }) => operation === name && makes.length > 0).length;
    const boost = this.#coverage.timesSent(name) === 0 ? UNREACHED_BOOST : 1;
    return ((this.#weights[index] ?? 1) * boost) / (1 + made);
  }

  #pickIndex(weights: number[]): number {
    let left = this.#dice.fraction() * weights.reduce((sum, weight) => sum + weight, 0);
    for (const [index, weight] of weights.entries()) {
      left -= weight;
      if (left < 0) return index;
    }
    return weights.length - 1;
  }

  #attempt(operation: Operation, progress: Progress): PlannedStep | undefined {
    const { model, ids } = progress.worlds[0] as World;
    const newlyPooled: [object, Sample][] = [];
    const surroundings: Surroundings = {
      liveIds: (kind) => ids.live(kind),
      earlierDraws: (pool) => [
        ...(this.#pools.get(pool) ?? []),
        ...newlyPooled.filter(([own]) => own === pool).map(([, drawn]) => drawn),
      ],
      onRef: (kind, unknown) => this.#coverage.noteRef(operation.name, kind, unknown),
      onPoolDraw: (pool, drawn) => newlyPooled.push([pool, drawn]),
    };
    const draws = drawingIn(surroundings, () =>
      runModelCode(`"args" of ${quote(operation.name)}`, () =>
        sourcesIfAllowed(operation, model).map((source) => this.#draw(source)),
      ),
    );
    if (draws === NO_CANDIDATE) return undefined;
    // A pooled value has to be sent as it was drawn, or its repeats would repeat nothing.
    const pooled = new Set(
      leavesOf(
        [...[...this.#pools.values()].flat(), ...newlyPooled.map(([, drawn]) => drawn)].map(
          ({ value }) => value,
        ),
      ),
    );
    const step = planStep(
      operation.name,
      draws.map((draw) => this.#aim(draw, progress, pooled)),
    );
    if (!isApplicable(operation, step, progress.worlds)) return undefined;
    for (const [pool, drawn] of newlyPooled) addTo(this.#pools, pool, drawn);
    return step;
  }

  #draw(source: Source): Draw {
    const [seed, bias] = [this.#dice.seed(), this.#dice.pick(BIASES)];
    return { ...source, ...sample(source.arbitrary, seed, bias), seed, bias };
  }

  /** Chance alone never spends exactly a balance, so numbers are often taken from the state. */
  #aim(draw: Draw, { worlds, steps, observed }: Progress, pooled: Set<unknown>): Draw {
    const dice = this.#dice;
    const isAimable = (leaf: unknown): leaf is number | bigint => isNumeric(leaf) && !pooled.has(leaf);
    const aimable = leavesOf(draw.value).filter(isAimable).length;
    if (aimable === 0 || !dice.chance(AIM_CHANCE)) return draw;
    const state = dice.pick([
      observed,
      observed,
      worlds[0]?.model,
      steps.map(({ args }) => args),
      SMALL_NUMBERS,
    ]);
    const numbers = [...new Set(leavesOf(state).filter(isNumeric))].filter((number) =>
      Number.isFinite(Number(number)),
    );
    const [target, nudge] = [dice.pick(numbers.length > 0 ? numbers : SMALL_NUMBERS), dice.pick(NUDGES)];
    let countdown = dice.between(1, aimable);
    const aimed = mapLeaves(draw.value, (leaf) => {
      if (!isAimable(leaf) || --countdown !== 0) return leaf;
      if (typeof leaf === "number") return Number(target) + nudge;
      return BigInt(typeof target === "bigint" ? target : Math.trunc(target)) + BigInt(nudge);
    });
    return withValue(draw, aimed) ?? draw;
  }
}

function isNumeric(value: unknown): value is number | bigint {
  return typeof value === "number" || typeof value === "bigint";
}

/** `args` may rely on `when`, as `fc.constantFrom(...keys)` does on there being keys. */
function sourcesIfAllowed(operation: Operation, model: unknown): Source[] {
  try {
    return sourcesOf(operation, model);
  } catch (error) {
    throw isRuledOutWithoutArgs(operation, model) ? NO_CANDIDATE : error;
  }
}

function isRuledOutWithoutArgs({ when }: Operation, model: unknown): boolean {
  try {
    return when !== undefined && !when(copy(model), {});
  } catch {
    return false;
  }
}
