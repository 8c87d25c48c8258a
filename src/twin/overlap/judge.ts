// Decides whether some order of a group's calls explains every answer and the state observed after them.

import { setTimeout as sleep } from "node:timers/promises";
import type { Match } from "../../compare/match.js";
import { isLackmusError, type Problem } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { count, quote } from "../../support/text.js";
import { placedProblems } from "../blame.js";
import type { Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import type { Mismatch, SystemFailure } from "../failure.js";
import { checkInvariants, type InvariantCheck } from "../invariants.js";
import { type Branch, identityOfWorld, stepModel, type World } from "../model.js";
import { type Look, matchAnswer, type Observation } from "../observe.js";
import { NO_ANSWER, type Scene } from "../scene.js";
import { isAllowedAfter } from "./allowed.js";
import { type Allowance, isSpent, linearizations, type Span } from "./linearize.js";
import type { ModelReads } from "./reads.js";

/** Enough for every order of eight calls. */
const MAX_MODEL_STEPS = 120_000;
/** Once one order fits, the others are only needed to go on with the sequence. */
const MAX_FURTHER_STEPS = 400;
const POLL_MS = 10;

export interface Call extends Span {
  /** Of its step, in the sequence. */
  index: number;
  operation: Operation;
  actual: unknown;
  reads?: ModelReads;
}

interface Placed {
  call: Call;
  branch: Branch;
  /** Absent if the call timed out. */
  answer?: Match;
}

/** Some of the calls, in an order that explains their answers. */
interface Order {
  world: World;
  placed: Placed[];
  observation?: Observation;
}

export function judgeGroup(scene: Scene, calls: Call[]): Promise<SystemFailure | undefined> {
  return new Hearing(scene, calls).run();
}

class Hearing {
  readonly #scene: Scene;
  readonly #calls: Call[];
  readonly #timeouts: number;
  /** The ids that each call makes, in whichever order it comes, so that equal states look equal. */
  readonly #makes = new Map<Call, string[]>();
  readonly #reserved: Set<string>;
  /** The longest order that fits, and a call that cannot follow it. */
  #deadEnd: { order: Order; call: Call; branch: Branch; answer: Match } | undefined;
  /** Of the orders that explain all answers, the one that is nearest to the readings. */
  #nearest: Order | undefined;
  #endings = 0;
  /** Why an order that may be the true one could not be followed. */
  #doubt: Problem | undefined;

  constructor(scene: Scene, calls: Call[]) {
    this.#scene = scene;
    this.#calls = calls;
    this.#timeouts = calls.filter(({ actual }) => actual === NO_ANSWER).length;
    for (const call of calls) this.#makes.set(call, [...this.#stepOf(call).makes]);
    this.#reserved = new Set([...scene.reserved, ...[...this.#makes.values()].flat()]);
  }

  async run(): Promise<SystemFailure | undefined> {
    const scene = this.#scene;
    const patienceMs = Math.max(
      0,
      ...scene.definition.observers.map(({ eventually }) => eventually?.timeoutMs ?? 0),
    );
    const deadline = performance.now() + patienceMs;
    scene.timeouts += this.#timeouts;
    // A call that timed out may take effect between two readings, so each earns another look.
    for (let looks = 0; ; looks++) {
      const allowance = { steps: MAX_MODEL_STEPS };
      const isLast = looks >= this.#timeouts && (patienceMs === 0 || performance.now() >= deadline);
      const fitting = await this.#search(scene.look(false), allowance);
      if (fitting[0]) {
        // A reading that lags may fit the wrong order, so it must not rule out the others.
        scene.isOver ||= isSpent(allowance) || this.#timeouts > 0 || (patienceMs > 0 && this.#endings > 1);
        return this.#accept(fitting);
      }
      if (isSpent(allowance)) this.#doubt = outOfBudget(this.#calls.length);
      if (isLast || isSpent(allowance) || this.#endings === 0) return this.#reject();
      await sleep(POLL_MS);
    }
  }

  async #search(look: Look | undefined, allowance: Allowance): Promise<Order[]> {
    const fitting: Order[] = [];
    [this.#nearest, this.#endings] = [undefined, 0];
    const orders = linearizations(
      this.#calls,
      this.#scene.worlds.map((world): Order => ({ world, placed: [] })),
      {
        step: (order, index) => this.#extend(order, this.#calls[index] as Call),
        identity: ({ world }) => identityOfWorld(world),
      },
      allowance,
    );
    for (const order of orders) {
      this.#endings++;
      order.observation = await look?.from(order.world);
      if (!this.#nearest || mismatchesOf(order) < mismatchesOf(this.#nearest)) this.#nearest = order;
      if (mismatchesOf(order) === 0 && fitting.push(order) === 1) allowance.steps = MAX_FURTHER_STEPS;
    }
    return fitting;
  }

  #extend(order: Order, call: Call): Order[] {
    const extended: Order[] = [];
    for (const branch of this.#branches(order.world, call)) {
      const placed = (answer?: Match): Placed[] => [...order.placed, { call, branch, answer }];
      if (call.actual === NO_ANSWER) {
        extended.push({ world: branch.world, placed: placed() });
        continue;
      }
      const answer = matchAnswer(branch.expected, call.actual, branch.world);
      if (answer.differences.length > 0) {
        if (order.placed.length > (this.#deadEnd?.order.placed.length ?? -1))
          this.#deadEnd = { order, call, branch, answer };
        continue;
      }
      for (const each of [answer, ...answer.alternatives()])
        extended.push({ world: { model: branch.world.model, ids: each.ids }, placed: placed(each) });
    }
    return extended;
  }

  #branches(world: World, call: Call): Branch[] {
    const { operation, reads } = call;
    const makes = this.#makes.get(call) as string[];
    const step = { ...this.#stepOf(call), makes };
    try {
      if (!isAllowedAfter(operation, step, this.#scene.worlds[0] as World, world)) {
        this.#doubt ??= notAllowed(operation);
        return [];
      }
      if (reads && !reads.areTheSameIn(world.ids.toReal(world.model))) this.#doubt ??= staleModel(operation);
      const branches = stepModel(operation, step, world, this.#reserved);
      for (const id of branches.flatMap(({ made }) => made)) {
        if (!makes.includes(id)) makes.push(id);
        this.#reserved.add(id);
      }
      return branches;
    } catch (error) {
      if (!isLackmusError(error)) throw error;
      this.#doubt ??= placedProblems(error)[0];
      return [];
    }
  }

  #accept(fitting: Order[]): SystemFailure | undefined {
    const scene = this.#scene;
    const { placed, observation } = fitting[0] as Order;
    this.#record(placed);
    const invariants = this.#checkInvariants(observation);
    if (invariants.some(({ broken }) => broken)) return scene.divergence([], observation, invariants);
    // An id that only a lost answer would have shown cannot be read for.
    const error =
      (this.#timeouts === 0 && observation?.unbound) || invariants.find((check) => check.error)?.error;
    if (error) throw error;
    const worlds = fitting.map((order) => order.observation?.world ?? order.world);
    scene.moveTo(worlds, observation, placed.at(-1)?.branch.expected);
    for (const { call, branch, answer } of placed) {
      // Another order may fit as well and hit other criteria, so no hit counts here.
      const agreed = { operation: call.operation, branch, hits: [], observation, invariants };
      if (answer) scene.options.coverage?.noteAgreed({ ...agreed, answer });
    }
    if (this.#calls.length > 1) scene.options.coverage?.noteOverlap();
    return undefined;
  }

  async #reject(): Promise<SystemFailure | undefined> {
    const scene = this.#scene;
    if (this.#doubt) {
      scene.undecided = this.#doubt;
      scene.isOver = true;
      return undefined;
    }
    const { order, inAnswer, observation } = await this.#bestAttempt();
    this.#record(order);
    scene.criteria = unique([...scene.criteria, ...(order.at(-1)?.branch.hits ?? [])]);
    const failure = scene.divergence(inAnswer, observation, this.#checkInvariants(observation));
    const numbers = order.map(({ call }) => call.index + 1).join(", ");
    const what = inAnswer.length > 0 ? "their answers" : "the state after them";
    return {
      ...failure,
      order: `No order of the overlapping steps explains ${what}. The nearest is ${numbers}:`,
    };
  }

  async #bestAttempt(): Promise<{ order: Placed[]; inAnswer: Mismatch[]; observation?: Observation }> {
    if (this.#nearest || !this.#deadEnd)
      return { order: this.#nearest?.placed ?? [], inAnswer: [], observation: this.#nearest?.observation };
    const { order, call, branch, answer } = this.#deadEnd;
    const where = `answer of step ${call.index + 1}`;
    const inAnswer = answer.differences.map((difference) => ({ ...difference, where }));
    // The observers still run, to name the invariants that broke. The model cannot say what they should read.
    const seen = await this.#scene
      .look(false)
      ?.from({ model: branch.world.model, ids: answer.ids })
      .catch(() => undefined);
    const observation = seen && { ...seen, mismatches: [], differing: new Set<never>() };
    return { order: [...order.placed, { call, branch, answer }], inAnswer, observation };
  }

  #record(placed: Placed[]): void {
    for (const call of this.#calls) this.#stepOf(call).makes = [];
    for (const { call, branch, answer } of placed) {
      this.#stepOf(call).makes = branch.made;
      if (answer) this.#scene.answers[call.index] = answer.seen;
    }
  }

  /** No reading lies between overlapping steps, so only invariants over the state can be checked. */
  #checkInvariants(after: Observation | undefined): InvariantCheck[] {
    if (this.#timeouts > 0) return [];
    const { definition, observation: before } = this.#scene;
    const step = { operation: "", args: {}, answer: undefined };
    return checkInvariants(definition, before, after, { step, lacks: "step" }, false);
  }

  #stepOf({ index }: Call): PlannedStep {
    return this.#scene.steps[index] as PlannedStep;
  }
}

function mismatchesOf({ observation }: Order): number {
  return observation?.mismatches.length ?? 0;
}

function outOfBudget(calls: number): Problem {
  return {
    message: `The search for an order that explains ${count(calls, "overlapping step")} ran out of budget.`,
    fix: "Lower the concurrency, or have the model check more of each answer, which rules out orders early.",
  };
}

function notAllowed({ name }: Operation): Problem {
  return {
    message: `No order explains the overlapping steps, but in some order ${quote(name)} may not be sent.`,
    fix: 'Have its model answer the cases that "when", "args" or retire() rule out.',
  };
}

function staleModel({ name }: Operation): Problem {
  return {
    message: `No order explains the overlapping steps, but "real" of ${quote(name)} read a part of the model that they change.`,
    fix: 'Draw that value in "args", so that the model is told what was sent.',
  };
}
