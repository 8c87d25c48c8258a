// Sends the steps of one sequence to a service under their conditions: on an instance, held, or with a failure.

import { setTimeout as sleep } from "node:timers/promises";
import type { InjectedFailure, Step } from "../../core/results/twin.js";
import { isError, isServerError } from "../../core/step/injected-failure.js";
import { Thrown } from "../../core/values/markers.js";
import { allEnded, within } from "../../support/deadline.js";
import type { Control } from "../../systems/control.js";
import { DATABASE, pass, type RoundTrip } from "../../systems/traffic.js";
import type { Operation } from "../definition.js";
import { Breakdown, type Driver } from "../driver.js";
import { RequestCount } from "./requests.js";
import { isAt, LEAK_SUSPECTED_AFTER_TRIPS, type LoggedTrip, pointAt, type StepLog } from "./step-log.js";
import { TripRecorder } from "./trip-recorder.js";

/** How long a service may take, after its answer, to make a round trip that it has left for later. */
const LATE_TRIP_MS = 100;
/** A statement that runs longer than this after a failure is background work. */
const MAX_SETTLE_MS = 2000;
const RETRY_PAUSES_MS = [0, 20, 100, 500];
/**
 * A step that makes no round trip for so long waits inside the service, as for a mutex, which nobody can be asked about.
 * To go on too early only loses the schedule. A rerun must not lose it, so it waits longer.
 */
const QUIET_MS = { search: 30, rerun: 400 };
const MAX_REPEATS_AS_PROGRESS = 3;

type Call = () => Promise<unknown>;

/** What is to happen at one round trip of a step. */
interface Trap {
  log: StepLog;
  point: NonNullable<InjectedFailure["at"]>;
  spring(trip: RoundTrip, logged: LoggedTrip): Promise<void>;
}

export class StepSender {
  readonly logs = new Map<Step, StepLog>();
  /** By observer, the most requests that one reading has made. */
  readonly requestsOfReadings = new Map<string, number>();
  hasMetFailure = false;
  readonly #control: Control;
  readonly #driver: Driver;
  readonly #isRerun: boolean;
  readonly #recorder = new TripRecorder();
  #trap: Trap | undefined;
  #hold: { onHeld(): void; released: Promise<void> } | undefined;
  #tripsUnderWay = 0;
  #lastTripAt = 0;
  #lastInstance = 0;

  constructor(control: Control, driver: Driver, isRerun: boolean) {
    this.#control = control;
    this.#driver = driver;
    this.#isRerun = isRerun;
    control.traffic.interceptor = (trip) => this.#intercept(trip);
  }

  /** A failure that the step does not meet is taken off it. */
  async send(step: Step, operation: Operation, call: Call): Promise<unknown> {
    const delivery = { metFailure: false, wasRetried: false, wasRestarted: false };
    const log: StepLog = { ...delivery, requests: 0, trips: [], tripsPastItsConnection: 0 };
    this.logs.set(step, log);
    this.#recorder.latest = log;
    this.#lastInstance = ((step.instance ?? 1) - 1) % this.#control.instances;
    if (step.overlap?.hold) this.#armHold(step, log);
    if (operation.onFailure === "skip" || step.overlap) delete step.failure;
    if (step.failure) return this.#sendWithFailure(step, operation, log, call);
    return this.#attempt(log, call);
  }

  /** On another instance than the last step, where a private cache would show. */
  read(observer: string, call: Call): Promise<unknown> {
    const count = new RequestCount();
    const instance = (this.#lastInstance + 1) % this.#control.instances;
    return this.#control
      .on(instance, () => count.during(call))
      .finally(() =>
        this.requestsOfReadings.set(
          observer,
          Math.max(count.sent, this.requestsOfReadings.get(observer) ?? 0),
        ),
      );
  }

  /** Runs `held` up to its hold, then `others` until they end or wait for it, then the rest of both. */
  async interleave(held: Call, others: Call): Promise<void> {
    let [onHeld, release] = [(): void => {}, (): void => {}];
    const isHeld = new Promise<void>((resolve) => (onHeld = resolve));
    this.#hold = { onHeld, released: new Promise((resolve) => (release = resolve)) };
    const first = held();
    await Promise.race([isHeld, first.catch(() => {})]);
    this.#trap = undefined;
    const second = others();
    await this.#untilEndedOrWaiting(second);
    this.#recorder.held = undefined;
    release();
    await allEnded([first, second]);
  }

  noteExitAfter(step: Step): void {
    Object.assign(this.logs.get(step) ?? {}, { wasRestarted: true });
  }

  /** Gives whether a failure may have left a transaction open or leaked a connection, which the next sequence must not inherit. */
  async end(): Promise<boolean> {
    if (this.hasMetFailure) await this.#settle();
    this.#control.traffic.interceptor = pass;
    // A rerun doubts sooner, since a shorter sequence must not fail by what earlier ones have leaked.
    const limit = this.#isRerun ? 1 : LEAK_SUSPECTED_AFTER_TRIPS;
    const mayLeak = [...this.logs.values()].some(
      ({ tripsPastItsConnection }) => tripsPastItsConnection >= limit,
    );
    return mayLeak || (this.hasMetFailure && this.#control.database?.hasOpenTransaction === true);
  }

  async #intercept(trip: RoundTrip): Promise<void> {
    const log = this.#recorder.record(trip);
    const trap = this.#trap;
    if (log && trap?.log === log && isAt(trap.point, log.trips)) {
      this.#trap = undefined;
      log.reached = log.trips.at(-1);
      return trap.spring(trip, log.reached as LoggedTrip);
    }
    // A statement that keeps coming is a poller's, or that of a step which tries for a lock.
    if (!log || (log.trips.at(-1)?.nth ?? 0) > MAX_REPEATS_AS_PROGRESS) return pass(trip);
    this.#tripsUnderWay++;
    await pass(trip);
    this.#tripsUnderWay--;
    this.#lastTripAt = performance.now();
  }

  async #attempt(log: StepLog, call: Call): Promise<unknown> {
    const count = new RequestCount();
    this.#recorder.underWay.add(log);
    try {
      return await this.#control.on(this.#lastInstance, () => count.during(call));
    } finally {
      this.#recorder.underWay.delete(log);
      log.requests = Math.max(log.requests, count.sent);
      log.status = count.status;
    }
  }

  #armHold(step: Step, log: StepLog): void {
    const [hold, overlap] = [this.#hold, step.overlap];
    if (!hold || !overlap?.hold) return;
    const { side } = overlap.hold;
    const spring: Trap["spring"] = async (trip, logged) => {
      step.overlap = { ...overlap, hold: pointAt(logged, side) };
      logged.event = `held ${side}`;
      if (side === "after") await trip.send();
      this.#recorder.held = log;
      hold.onHeld();
      await hold.released;
      if (side === "before") await trip.send();
      trip.deliver();
    };
    this.#trap = { log, point: overlap.hold, spring };
  }

  async #untilEndedOrWaiting(work: Promise<unknown>): Promise<void> {
    const quietMs = this.#isRerun ? QUIET_MS.rerun : QUIET_MS.search;
    // The held step's own time limit is running.
    const deadline = performance.now() + this.#driver.stepTimeoutMs / 4;
    let hasEnded = false;
    const ended = work.catch(() => {}).then(() => (hasEnded = true));
    this.#lastTripAt = performance.now();
    for (await within(2, ended); !hasEnded && performance.now() < deadline; await within(1, ended)) {
      if (this.#tripsUnderWay === 0 && performance.now() - this.#lastTripAt > quietMs) return;
      if (!(await this.#control.database?.isWaitingForLock())) continue;
      const waiting = [...this.#recorder.underWay].find((log) => log !== this.#recorder.held)?.trips.at(-1);
      if (waiting) waiting.event = "waits for a lock";
      return;
    }
  }

  async #sendWithFailure(step: Step, { onFailure }: Operation, log: StepLog, call: Call): Promise<unknown> {
    const { kind, at } = step.failure as InjectedFailure;
    let failedOn: RoundTrip | undefined;
    const injected = new Promise<void>((resolve) => {
      const spring: Trap["spring"] = (trip, logged) => {
        [log.metFailure, failedOn] = [true, trip];
        step.failure = { kind, at: pointAt(logged, at?.side ?? "before") };
        return this.#inject(step.failure, trip).finally(resolve);
      };
      this.#trap = at && { log, point: at, spring };
    });
    let answer = await this.#attempt(log, call).catch((error) => {
      // A process may exit when it loses a connection, but not when a statement fails.
      if (!log.metFailure || kind === "error" || !isCrash(error)) throw error;
      log.status = "no answer";
      return new Thrown(new Error(error.detail));
    });
    if (!at) {
      log.metFailure = true;
      await this.#control.kill();
    } else if (!log.metFailure) await within(LATE_TRIP_MS, injected);
    this.#trap = undefined;
    if (!log.metFailure) {
      delete step.failure;
      return answer;
    }
    this.hasMetFailure = true;
    if (at) await injected;
    await this.#settle();
    if (kind === "error" && failedOn?.target === DATABASE)
      this.#recorder.watchForLeak(failedOn.connection, log);
    log.wasRestarted = kind === "kill" || (kind === "cut" && (await this.#hasExited()));
    if (log.wasRestarted) await this.#driver.startAgain();
    if (onFailure !== "retry" || !isError(log)) return answer;
    log.wasRetried = true;
    for (const pauseMs of RETRY_PAUSES_MS) {
      if (pauseMs > 0) await sleep(pauseMs);
      answer = await this.#attempt(log, call);
      if (!isServerError(log)) break;
    }
    return answer;
  }

  async #inject({ kind, at }: InjectedFailure, trip: RoundTrip): Promise<void> {
    if (kind === "error") {
      await trip.refuse();
      return trip.deliver();
    }
    if (at?.side === "after") await trip.send();
    if (kind === "kill") await this.#control.kill();
    await trip.cut();
  }

  #hasExited(): Promise<boolean> {
    return this.#driver.check().then(
      () => false,
      (error) => isCrash(error) || Promise.reject(error),
    );
  }

  /** Waits for a rollback that comes after the answer, and for backends that have lost their client. */
  async #settle(): Promise<void> {
    const { database } = this.#control;
    const began = performance.now();
    const isWithin = (limitMs: number): boolean => performance.now() - began < limitMs;
    while (
      (database?.isBusy && isWithin(MAX_SETTLE_MS)) ||
      (database?.hasOpenTransaction && isWithin(LATE_TRIP_MS))
    )
      await sleep(1);
  }
}

function isCrash(error: unknown): error is Breakdown {
  return error instanceof Breakdown && error.kind === "crash";
}
