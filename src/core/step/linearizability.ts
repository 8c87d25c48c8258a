// Decides whether some order of overlapping calls explains every answer, and the readings after them.

import { isLackmusError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { fingerprint } from "../values/encode.js";
import type { Mismatch, SystemFailure, Undecided } from "./failure.js";
import { explainGivingWay, explainRepeat } from "./injected-failure.js";
import { checkInvariants, type InvariantCheck } from "./invariants.js";
import { type CallSpan, isSpent, linearizations, type SearchBudget } from "./linearize.js";
import type { Observation, ObserverRound } from "./observers.js";
import type { AnswerCheck, Branch, StepWithIds } from "./oracle.js";
import { otherPairings } from "./pairings.js";
import type { Observer } from "./parts.js";
import type { SequenceState } from "./sequence-state.js";
import { identityOfWorld, type World } from "./world.js";

/** Enough for every order of eight calls. */
const MAX_MODEL_STEPS = 120_000;
/** Once one order fits, the others are only needed to go on with the sequence. */
const MAX_FURTHER_STEPS = 400;
/** Enough for every pairing of four new ids that nothing tells apart. */
export const MAX_PAIRINGS = 24;
const POLL_MS = 10;

export interface OverlappingCall extends CallSpan {
  /** One of the sequence's steps. */
  step: StepWithIds;
  answer: unknown;
  /** Whether the twin allows the step in this world, after other steps of its group. */
  isAllowedIn(world: World): boolean;
  /** Whether another step of its group has retired the id that this one would. */
  isRepeatIn(world: World): boolean;
}

/** Some of the calls, in an order. A call that timed out has no answer. */
interface Order {
  world: World;
  placed: { call: OverlappingCall; branch: Branch; answer?: AnswerCheck; outcome?: string }[];
  observation?: Observation;
}

interface OrdersFound {
  /** How many explain all answers. */
  orders: number;
  /** Those that explain the readings too, and the one that comes closest to that. */
  fitting: Order[];
  closest?: Order;
  /** How long the readings may take to settle, in the order that gives them longest. */
  timeoutMs: number;
}

export class LinearizabilityCheck {
  readonly #state: SequenceState;
  readonly #calls: OverlappingCall[];
  readonly #timeouts: number;
  /** The ids that each call makes, in whichever order it comes, so that equal states look equal. */
  readonly #makes = new Map<OverlappingCall, string[]>();
  readonly #reserved: Set<string>;
  /** The longest order that explains all its answers but the last. */
  #deadEnd: Order | undefined;
  /** Why an order that may be the true one could not be followed. */
  #undecided: Undecided | undefined;

  constructor(state: SequenceState, calls: OverlappingCall[]) {
    this.#state = state;
    this.#calls = calls;
    this.#timeouts = calls.filter(({ ended }) => ended === undefined).length;
    const requestOf = ({ step }: OverlappingCall): string => fingerprint([step.operation, step.args]);
    for (const call of calls) {
      // Of two equal requests with one idempotency key, either may be the one that makes the id.
      const alike = calls.filter((other) => requestOf(other) === requestOf(call));
      this.#makes.set(call, unique([call, ...alike].flatMap(({ step }) => step.makes)));
    }
    this.#reserved = new Set([...state.options.reserved, ...calls.flatMap(({ step }) => step.makes)]);
  }

  async run(): Promise<SystemFailure | undefined> {
    const state = this.#state;
    const { clock } = state.options;
    const began = clock.now();
    state.timeouts += this.#timeouts;
    // Such a call counts as done or not done, so that a wrong answer beside it still shows. But it is never a pass.
    if (this.#timeouts > 0) state.undecided = { reason: "no-answer" };
    for (let retries = 0; ; retries++) {
      const budget = { steps: MAX_MODEL_STEPS };
      const waitedMs = clock.now() - began;
      const { fitting, closest, orders, timeoutMs } = await this.#search(budget);
      if (isSpent(budget)) this.#undecided = { reason: "out-of-budget", calls: this.#calls.length };
      if (fitting.length > 0) {
        // A reading that lags may fit the wrong order, so it must not rule out the others.
        const mayLag = orders > 1 && state.parts.observers.some(({ eventually }) => eventually);
        state.isOver ||= mayLag || this.#timeouts > 0 || this.#undecided !== undefined;
        return this.#accept(fitting);
      }
      // A call that timed out may take effect between two readings, so each earns another round.
      const isLast = retries >= this.#timeouts && waitedMs >= timeoutMs;
      if (isLast || isSpent(budget) || !closest) return this.#reject(closest);
      await clock.sleep(POLL_MS);
    }
  }

  /** Goes through the orders that explain all answers, with one round of readings. */
  async #search(budget: SearchBudget): Promise<OrdersFound> {
    const round = this.#state.observerRound();
    const found: OrdersFound = { orders: 0, fitting: [], timeoutMs: 0 };
    const starts = this.#state.worlds.map((world): Order => ({ world, placed: [] }));
    const specification = {
      step: (order: Order, index: number) => this.#extend(order, this.#calls[index] as OverlappingCall),
      identity: ({ world }: Order) => identityOfWorld(world),
    };
    for (const complete of linearizations(this.#calls, starts, specification, budget)) {
      for (const order of round ? await this.#withReadings(complete, round, budget) : [complete]) {
        found.orders++;
        found.timeoutMs = Math.max(found.timeoutMs, timeToSettle(order, this.#state.parts.observers));
        if (!found.closest || mismatchesOf(order) < mismatchesOf(found.closest)) found.closest = order;
        if (mismatchesOf(order) === 0 && found.fitting.push(order) === 1) budget.steps = MAX_FURTHER_STEPS;
      }
    }
    return found;
  }

  /** The order with its readings, once for each way to pair the ids that only they show. */
  async #withReadings(order: Order, round: ObserverRound, budget: SearchBudget): Promise<Order[]> {
    const observation = await round.check(order.world);
    const observed = [{ ...order, observation }];
    for (const ids of this.#limited(otherPairings(order.world.ids, observation.world.ids))) {
      budget.steps--;
      observed.push({ ...order, observation: await round.check({ ...order.world, ids }) });
    }
    return observed;
  }

  #extend({ world, placed }: Order, call: OverlappingCall): Order[] {
    const isRepeat = call.isRepeatIn(world);
    const branches = isRepeat ? [] : this.#predict(call, world);
    const extended = (branch: Branch, answer?: AnswerCheck, outcome?: string): Order => ({
      world: answer?.world ?? branch.world,
      placed: [...placed, { call, branch, answer, outcome }],
    });
    if (call.ended === undefined) return branches.map((branch) => extended(branch));
    const state = this.#state;
    const explanations = isRepeat
      ? explainRepeat(state, call.step, call.answer, world)
      : state.oracle.explain(call.step, call.answer, branches);
    if (explanations.every(({ answer }) => answer.mismatches.length > 0)) {
      const overlapping = this.#calls.filter((other) => didOverlap([call, other])).map(({ step }) => step);
      explanations.push(...explainGivingWay(state, call, overlapping, world));
    }
    return explanations.flatMap(({ branch, answer, outcome }) => {
      if (answer.mismatches.length === 0)
        return [answer, ...this.#limited(answer.alternatives())].map((each) =>
          extended(branch, each, outcome),
        );
      if (placed.length >= (this.#deadEnd?.placed.length ?? 0)) this.#deadEnd = extended(branch, answer);
      return [];
    });
  }

  #predict(call: OverlappingCall, world: World): Branch[] {
    const [{ oracle }, { operation }] = [this.#state, call.step];
    const makes = this.#makes.get(call) as string[];
    try {
      if (!call.isAllowedIn(world)) {
        this.#undecided ??= { reason: "not-allowed", operation };
        return [];
      }
      if (oracle.isRequestStaleIn?.(call.step, world))
        this.#undecided ??= { reason: "stale-request", operation };
      const branches = oracle.predict({ ...call.step, makes }, world, this.#reserved);
      const made = branches.flatMap((branch) => branch.made);
      this.#makes.set(call, unique([...makes, ...made]));
      for (const id of made) this.#reserved.add(id);
      return branches;
    } catch (error) {
      if (!isLackmusError(error)) throw error;
      this.#undecided ??= { reason: "model-threw", error };
      return [];
    }
  }

  #limited<Pairing>(pairings: Iterable<Pairing>): Pairing[] {
    const taken: Pairing[] = [];
    for (const pairing of pairings) {
      if (taken.push(pairing) < MAX_PAIRINGS) continue;
      this.#undecided ??= { reason: "too-many-pairings" };
      break;
    }
    return taken;
  }

  #accept(fitting: Order[]): SystemFailure | undefined {
    const state = this.#state;
    const { placed, observation } = fitting[0] as Order;
    this.#record(placed);
    const invariants = this.#checkInvariants(observation);
    if (invariants.some(({ isBroken }) => isBroken)) return state.divergence([], observation, invariants);
    // An id that only a lost answer would have shown cannot be read.
    const unbound = this.#timeouts === 0 ? observation?.unbound : undefined;
    const error = unbound ?? invariants.find((check) => check.error)?.error;
    if (error) throw error;
    state.moveTo(fitting);
    const { coverage } = state.options;
    for (const { call, branch, answer, outcome } of placed) {
      const operation = state.operationOf(call.step);
      // Another order may fit as well and hit other criteria, so no hit counts here.
      if (answer)
        coverage?.noteAgreed({ operation, branch, answer, outcome, hits: [], observation, invariants });
    }
    if (didOverlap(this.#calls)) coverage?.noteOverlap();
    return undefined;
  }

  /** `closest` explains the answers, but not the readings. */
  async #reject(closest: Order | undefined): Promise<SystemFailure | undefined> {
    const state = this.#state;
    if (this.#undecided) {
      state.undecided ??= this.#undecided;
      state.isOver = true;
      return undefined;
    }
    const { placed, observation } = closest ?? (await this.#withUncheckedReadings(this.#deadEnd as Order));
    this.#record(placed);
    const steps = placed.map(({ call }) => state.steps.indexOf(call.step) + 1);
    const last = placed.at(-1);
    const where = `answer of step ${steps.at(-1)}`;
    const inAnswer = (last?.answer?.mismatches ?? []).map((each): Mismatch => ({ ...each, where }));
    state.criteria = unique([...state.criteria, ...(last?.branch.hits ?? [])]);
    const failure = state.divergence(inAnswer, observation, this.#checkInvariants(observation));
    return { ...failure, order: { steps, explainsAnswers: closest !== undefined } };
  }

  /** To name the invariants that broke. After a wrong answer, the model cannot say what the observers should read. */
  async #withUncheckedReadings(order: Order): Promise<Order> {
    const round = this.#state.observerRound();
    const seen = await round?.check(order.world).catch(() => undefined);
    return { ...order, observation: seen && { ...seen, mismatches: [], differing: new Set() } };
  }

  #record(placed: Order["placed"]): void {
    const { steps, answers, expectations } = this.#state;
    for (const { step } of this.#calls) step.makes = [];
    for (const { call, branch, answer, outcome } of placed) {
      const index = steps.indexOf(call.step);
      call.step.makes = branch.made;
      expectations[index] = { expected: branch.expected, outcome };
      if (answer) answers[index] = answer.seen;
    }
  }

  /** A call that timed out may take effect between the readings that an invariant compares. */
  #checkInvariants(after: Observation | undefined): InvariantCheck[] {
    const state = this.#state;
    if (this.#timeouts > 0) return [];
    return checkInvariants(state.parts, state.observationIn(state.worlds[0] as World), after);
  }
}

function mismatchesOf({ observation }: Order): number {
  return observation?.mismatches.length ?? 0;
}

/** An observer without `eventually` must be right at once, unless it is declared after one that may lag. */
function timeToSettle({ observation }: Order, observers: Observer[]): number {
  const timeoutOf = (observer: Observer): number =>
    observers.slice(0, observers.indexOf(observer) + 1).findLast(({ eventually }) => eventually)?.eventually
      ?.timeoutMs ?? 0;
  return Math.min(...[...(observation?.differing ?? [])].map(timeoutOf));
}

/** The clients start together, but a step that is held back may begin after the others have ended. */
function didOverlap(calls: CallSpan[]): boolean {
  return calls.some(({ began, ended = Infinity }) =>
    calls.some((other) => began < other.began && other.began < ended),
  );
}
