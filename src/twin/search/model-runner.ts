// Tries a step on the model alone, and says what happened there.

import type { Branch } from "../../core/step/oracle.js";
import type { World } from "../../core/step/world.js";
import { copy } from "../../core/values/copy.js";
import type { Definition, Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { takeBranch } from "../model.js";
import { outcomeOf } from "../outcome.js";
import type { Rng } from "../rng.js";
import { type ExecutionPath, type ProbedComparison, Probes } from "../source/probes.js";
import type { Vocabulary } from "../source/vocabulary.js";
import { isNumeric } from "./features/classes.js";
import { Effect } from "./features/effect.js";
import { hashOf, mix } from "./features/novelty.js";

export interface Trial {
  operation: Operation;
  step: PlannedStep;
  path: ExecutionPath;
  /** Absent where `when` rules the step out, or the model throws. */
  result?: TrialResult;
  throws?: boolean;
}

interface TrialResult {
  branch: Branch;
  effect: Effect;
  /** A hash of the operation, the kind of its answer, and its hits. */
  answer: number;
  /** The same with how and where it changed the model. */
  outcome: number;
}

export type Tried = Trial & { result: TrialResult };

const NOTHING_RESERVED = new Set<string>();

export class ModelRunner {
  readonly probes = new Probes();
  readonly vocabulary: Vocabulary;
  trials = 0;
  readonly #rng: Rng;
  readonly #probed = new Map<Operation, Operation>();

  constructor({ operations }: Definition, vocabulary: Vocabulary, rng: Rng) {
    this.vocabulary = vocabulary;
    this.#rng = rng;
    for (const operation of operations) {
      const { model, when } = operation;
      this.#probed.set(operation, {
        ...operation,
        model: this.probes.copyOf(model),
        when: when && this.probes.copyOf(when),
      });
    }
  }

  try(
    operation: Operation,
    step: PlannedStep,
    from: World,
    reserved: ReadonlySet<string> = NOTHING_RESERVED,
  ): Trial {
    this.trials++;
    const probed = this.#probed.get(operation) as Operation;
    const trial = this.#run(operation, probed, step, from, reserved);
    if (trial.result || probed === operation) return trial;
    // Only the user's own function may rule a step out. A copy can be wrong, as over a variable that has changed.
    const plain = this.#run(operation, operation, step, from, reserved);
    if (!plain.result && plain.throws === trial.throws) return trial;
    this.#probed.set(operation, operation);
    return plain;
  }

  /** Takes a step that is sent anyway, on a model of the search's own, which it changes. */
  follow(operation: Operation, step: PlannedStep, from: World): { path: ExecutionPath; branch?: Branch } {
    const path = this.probes.begin();
    const code = { ...(this.#probed.get(operation) as Operation), takesModel: false };
    try {
      return { path, branch: takeBranch(code, step, from, NOTHING_RESERVED, () => 0) };
    } catch {
      return { path };
    }
  }

  #run(
    operation: Operation,
    code: Operation,
    step: PlannedStep,
    from: World,
    reserved: ReadonlySet<string>,
  ): Trial {
    const path = this.probes.begin();
    let branch: Branch;
    try {
      if (code.when && !code.when(copy(from.model), copy(step.args))) return { operation, step, path };
      branch = takeBranch(code, step, from, reserved, (candidates) => this.#rng.between(0, candidates - 1));
    } catch {
      return { operation, step, path, throws: true };
    }
    const effect = new Effect(from.model, branch.world.model, this.vocabulary);
    let answer = mix(hashOf(operation.name), hashOf(outcomeOf(branch.expected, this.vocabulary)));
    for (const id of branch.hits) answer = mix(answer, hashOf(id));
    return {
      operation,
      step,
      path,
      result: { branch, effect, answer, outcome: mix(mix(answer, effect.kind), effect.places) },
    };
  }
}

export function hasResult(trial: Trial | undefined): trial is Tried {
  return trial?.result !== undefined;
}

/** Nothing where the two sides are not numbers. */
export function distanceOf({ left, right }: ProbedComparison): number | undefined {
  if (left instanceof Date && right instanceof Date) return left.getTime() - right.getTime();
  if (!isNumeric(left) || !isNumeric(right)) return undefined;
  return typeof left === "bigint" && typeof right === "bigint"
    ? Number(left - right)
    : Number(left) - Number(right);
}

/** -2 to 2: below, just below, at, just above or above the boundary. */
export function sideOf(comparison: ProbedComparison): number {
  const distance = distanceOf(comparison);
  if (distance === undefined) return comparison.left === comparison.right ? 0 : 2;
  return Math.sign(distance) * (Math.abs(distance) > 1 ? 2 : 1);
}
