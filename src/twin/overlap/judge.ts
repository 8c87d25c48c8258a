// Decides whether some order of a group's calls explains every answer and the state observed after them.

import { setTimeout as sleep } from "node:timers/promises";
import type { Match } from "../../core/compare/match.js";
import { fingerprint } from "../../core/values/encode.js";
import { isLackmusError, type Problem } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import type { Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import type { Mismatch, SystemFailure } from "../failure.js";
import { checkInvariants, type InvariantCheck } from "../invariants.js";
import { type Branch, identityOfWorld, stepModel, type World } from "../model.js";
import { type Look, matchAnswer, type Observation } from "../observe.js";
import type { Scene } from "../scene.js";
import { NO_ANSWER } from "../steps.js";
import { placedProblems } from "../user-code.js";
import { isAllowedAfter } from "./allowed.js";
import { noAnswer, notAllowed, outOfBudget, staleModel, TOO_MANY_PAIRINGS } from "./doubts.js";
import { type Allowance, isSpent, linearizations, type Span } from "./linearize.js";
import { otherPairings } from "./pairings.js";
import type { ModelReads } from "./reads.js";

/** Enough for every order of eight calls. */
const MAX_MODEL_STEPS = 120_000;
/** Once one order fits, the others are only needed to go on with the sequence. */
const MAX_FURTHER_STEPS = 400;
/** Enough for every pairing of four new ids that nothing tells apart. */
const MAX_PAIRINGS = 24;
const POLL_MS = 10;

export interface Call extends Span {
  /** Of its step, in the sequence. */
  index: number;
  operation: Operation;
  actual: unknown;
  reads: ModelReads;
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
  /** How long the readings may take to come right, in the order that gives them longest. */
  #patienceMs = 0;
  /** Why an order that may be the true one could not be followed. */
  #doubt: Problem | undefined;

  constructor(scene: Scene, calls: Call[]) {
    this.#scene = scene;
    this.#calls = calls;
    this.#timeouts = calls.filter(({ actual }) => actual === NO_ANSWER).length;
    for (const call of calls) {
      // Of two equal requests with one idempotency key, either may be the one that makes the id.
      const alike = calls.filter((other) => this.#requestOf(other) === this.#requestOf(call));
      this.#makes.set(call, unique([call, ...alike].flatMap((each) => this.#stepOf(each).makes)));
    }
    this.#reserved = new Set([...scene.reserved, ...[...this.#makes.values()].flat()]);
  }

  async run(): Promise<SystemFailure | undefined> {
    const scene = this.#scene;
    const began = performance.now();
    scene.timeouts += this.#timeouts;
    // It counts as done or not done, so that a wrong answer beside it still shows. But it is never a pass.
    if (this.#timeouts > 0) scene.undecided = noAnswer(scene.driver.stepTimeoutMs);
    // A call that timed out may take effect between two readings, so each earns another look.
    for (let looks = 0; ; looks++) {
      const allowance = { steps: MAX_MODEL_STEPS };
      const waitedMs = performance.now() - began;
      const fitting = await this.#search(scene.look(false), allowance);
      if (fitting[0]) {
        scene.isOver ||= isSpent(allowance) || this.#mayHaveMissedAState();
        return this.#accept(fitting);
      }
      if (isSpent(allowance)) this.#doubt = outOfBudget(this.#calls.length);
      const isLast = looks >= this.#timeouts && waitedMs >= this.#patienceMs;
      if (isLast || isSpent(allowance) || this.#endings === 0) return this.#reject();
      await sleep(POLL_MS);
    }
  }

  #mayHaveMissedAState(): boolean {
    // A reading that lags may fit the wrong order, so it must not rule out the others.
    const mayLag = this.#scene.definition.observers.some(({ eventually }) => eventually);
    return this.#timeouts > 0 || this.#doubt !== undefined || (mayLag && this.#endings > 1);
  }

  async #search(look: Look | undefined, allowance: Allowance): Promise<Order[]> {
    const fitting: Order[] = [];
    [this.#nearest, this.#endings, this.#patienceMs] = [undefined, 0, 0];
    const orders = linearizations(
      this.#calls,
      this.#scene.worlds.map((world): Order => ({ world, placed: [] })),
      {
        step: (order, index) => this.#extend(order, this.#calls[index] as Call),
        identity: ({ world }) => identityOfWorld(world),
      },
      allowance,
    );
    for (const ending of orders) {
      for (const order of await this.#observed(ending, look, allowance)) {
        this.#endings++;
        this.#patienceMs = Math.max(this.#patienceMs, patienceFor(order));
        if (!this.#nearest || mismatchesOf(order) < mismatchesOf(this.#nearest)) this.#nearest = order;
        if (mismatchesOf(order) === 0 && fitting.push(order) === 1) allowance.steps = MAX_FURTHER_STEPS;
      }
    }
    return fitting;
  }

  /** The order with its readings, once for each way to pair the ids that only they show. */
  async #observed(order: Order, look: Look | undefined, allowance: Allowance): Promise<Order[]> {
    if (!look) return [order];
    const { model, ids } = order.world;
    const observation = await look.from(order.world);
    const observed = [{ ...order, observation }];
    for (const other of this.#limited(otherPairings(ids, observation.world.ids))) {
      allowance.steps--;
      observed.push({ ...order, observation: await look.from({ model, ids: other }) });
    }
    return observed;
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
      for (const each of [answer, ...this.#limited(answer.alternatives())])
        extended.push({ world: { model: branch.world.model, ids: each.ids }, placed: placed(each) });
    }
    return extended;
  }

  #limited<Pairing>(pairings: Iterable<Pairing>): Pairing[] {
    const taken: Pairing[] = [];
    for (const pairing of pairings) {
      if (taken.push(pairing) < MAX_PAIRINGS) continue;
      this.#doubt ??= TOO_MANY_PAIRINGS;
      break;
    }
    return taken;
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
      if (!reads.areTheSameIn(world)) this.#doubt ??= staleModel(operation);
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
    scene.moveTo(fitting);
    for (const { call, branch, answer } of placed) {
      // Another order may fit as well and hit other criteria, so no hit counts here.
      const agreed = { operation: call.operation, branch, hits: [], observation, invariants };
      if (answer) scene.noteAgreed({ ...agreed, answer });
    }
    if (didOverlap(this.#calls)) scene.options.coverage?.noteOverlap();
    return undefined;
  }

  async #reject(): Promise<SystemFailure | undefined> {
    const scene = this.#scene;
    if (this.#doubt) {
      scene.undecided ??= this.#doubt;
      scene.isOver = true;
      return undefined;
    }
    const { order, inAnswer, observation } = await this.#bestAttempt();
    this.#record(order);
    scene.criteria = unique([...scene.criteria, ...(order.at(-1)?.branch.hits ?? [])]);
    const failure = scene.divergence(inAnswer, observation, this.#checkInvariants(observation));
    const numbers = order.map(({ call }) => call.index + 1).join(", ") || "none of them";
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
      this.#scene.expectations[call.index] = { expected: branch.expected };
      if (answer) this.#scene.answers[call.index] = answer.seen;
    }
  }

  /** No reading lies between overlapping steps, so only invariants over the state can be checked. */
  #checkInvariants(after: Observation | undefined): InvariantCheck[] {
    if (this.#timeouts > 0) return [];
    const { definition, worlds } = this.#scene;
    const before = this.#scene.observationIn(worlds[0] as World);
    const step = { operation: "", args: {}, answer: undefined };
    return checkInvariants(definition, before, after, { step, lacks: "step" }, false);
  }

  #requestOf(call: Call): string {
    return fingerprint([call.operation.name, this.#stepOf(call).args]);
  }

  #stepOf({ index }: Call): PlannedStep {
    return this.#scene.steps[index] as PlannedStep;
  }
}

function mismatchesOf({ observation }: Order): number {
  return observation?.mismatches.length ?? 0;
}

/** An observer without `eventually` must be right at once, however long another may lag. */
function patienceFor({ observation }: Order): number {
  return Math.min(...[...(observation?.differing ?? [])].map(({ eventually }) => eventually?.timeoutMs ?? 0));
}

/** The clients start together, but a step that is held back may begin after the others have ended. */
function didOverlap(calls: Call[]): boolean {
  return calls.some(({ began, ended = Infinity }) =>
    calls.some((other) => began < other.began && other.began < ended),
  );
}
