// Holds a started system and makes every call to it, each with a time limit.

import { clearTimeout, setTimeout } from "node:timers";
import { setImmediate as nextTurn } from "node:timers/promises";
import { snapshot } from "../core/values/copy.js";
import { isHttpAnswer, markAsHttpAnswer } from "../core/values/http-answer.js";
import { Thrown } from "../core/values/markers.js";
import { TIMED_OUT, within } from "../support/deadline.js";
import { messageOf, mistake } from "../support/errors.js";
import { duration } from "../support/text.js";
import { haltIfInterrupted, onInterrupt } from "../systems/cleanup.js";
import { Clock, cannotSetClock } from "../systems/clock/clock.js";
import { START } from "../systems/clock/instants.js";
import type { CodeCoverage } from "../systems/code-coverage/code-coverage.js";
import { CONTROL, type Control, type Controlled, OWN_RESET } from "../systems/control.js";
import {
  type Fallible,
  isSystemCrash,
  RENEW,
  type Renewable,
  type RunContext,
  type System,
  TAKE_PROBLEM,
} from "../systems/system.js";
import { asProblem } from "./user-code.js";

const LIFECYCLE_TIMEOUT_MS = 600_000;
const STOP_TIMEOUT_MS = 30_000;
const SHARE_OF_RESTARTS = 1 / 5;
/** Below the usual size of a service's connection pool. */
export const CALLS_SIDE_BY_SIDE = 8;

/** The system crashed or hung, so there is no answer to compare. */
export class Breakdown {
  readonly kind: "crash" | "hang";
  readonly detail: string;

  constructor(kind: "crash" | "hang", detail: string) {
    this.kind = kind;
    this.detail = detail;
  }
}

/** What only a process of the twin's own can offer to a system that runs inside it. */
export interface Host {
  /** The run is under guard, where all that the twin imports counts as part of the oracle. */
  isGuarded?: boolean;
  /** Under guard: whether the judged author may change the file at this real path. */
  isOpen?(path: string): boolean;
  /** Reports errors that nobody catches, and calls of `process.exit`. */
  onStrayError(listener: (error: unknown) => void): void;
  /** Breaks an endless loop in the call that begins. With no limit, the call has ended. */
  watchCall(timeoutMs?: number): void;
}

export class Driver {
  stepTimeoutMs: number;
  slowestCallMs = 0;
  /** Set once resets are known to leak, so that a counterexample can still be shrunk. */
  renewsBeforeReset = false;
  /** Some call timed out and may yet take effect, so the next reset begins with a renewal. */
  hasPendingCalls = false;
  /** It has crashed, hung or thrown, so a reset that fails is tried again after a renewal. */
  mayBeDown = false;
  /** Where a reset would restart a service: "in time" does so only while restarts take less than their share of the run. */
  restarts: "always" | "in time" | "never" = "always";
  /** How many sequences the process has served before this one, where resets have spared it a restart. */
  earlierSequences = 0;
  readonly #began = performance.now();
  #restartingMs = 0;
  #isNew = false;
  readonly #system: System<unknown>;
  readonly #context: RunContext;
  readonly #watchCall: Host["watchCall"] | undefined;
  #started: { handle: unknown; stop(): Promise<void> } | undefined;
  #clock: Clock | undefined;
  #slowestLifecycleMs = 0;
  #stray: Breakdown | undefined;
  /** Ends each call that is under way. */
  readonly #waiting = new Set<(outcome: unknown) => void>();

  constructor(system: System<unknown>, context: RunContext, stepTimeoutMs: number, host?: Host) {
    this.#system = system;
    this.#context = context;
    this.stepTimeoutMs = stepTimeoutMs;
    this.#watchCall = host?.watchCall;
    host?.onStrayError((error) => {
      this.#stray ??= new Breakdown(
        "crash",
        isSystemCrash(error) ? error.message : `Nothing caught this error: ${messageOf(error)}`,
      );
      for (const end of this.#waiting) end(this.#stray);
    });
  }

  get handle(): unknown {
    return this.#started?.handle;
  }

  /** What the system's Node code has run. Take it only between sequences. */
  get codeCoverage(): Pick<CodeCoverage, "take"> | undefined {
    return this.#context.codeCoverage;
  }

  get control(): Control | undefined {
    return this.#started && (this.#system as Controlled<unknown>)[CONTROL]?.(this.#started.handle);
  }

  // A live twin's DriverPair overrides these to drive both systems, so a reset calls the private ones.
  start(): Promise<void> {
    return this.#start();
  }

  /** Makes the system as good as new, without relying on its reset. */
  renew(): Promise<void> {
    return this.#renew();
  }

  stop(): Promise<void> {
    return this.#stop().finally(() => this.#clock?.close());
  }

  /** The clocks of the system stand at this instant from now on. */
  setTime(now: number): Promise<void> {
    return this.#setTime(now);
  }

  async #setTime(now: number): Promise<void> {
    this.#clock?.set(now);
    const answer = await this.call((handle) => this.#system.setTime?.(handle, now));
    if (answer instanceof Thrown)
      throw asProblem(
        answer.error,
        "The system's setTime failed",
        'Correct "setTime" of the twin\'s system.',
      );
  }

  async #start(): Promise<void> {
    if (this.#context.needsClock && !this.#system.setTime) {
      const fix =
        "Add setTime(handle, now) to the system, and have it make the system's clock stand at that instant.";
      throw cannotSetClock("its system", 'it has no "setTime"', fix);
    }
    if (this.#context.needsClock) this.#clock ??= new Clock();
    const handle = await this.#lifecycle("start", LIFECYCLE_TIMEOUT_MS, () =>
      this.#system.start(
        this.#clock ? ({ ...this.#context, clock: this.#clock } as RunContext) : this.#context,
      ),
    );
    this.#started = { handle, stop: onInterrupt(() => this.#system.stop?.(handle)) };
    this.#isNew = true;
  }

  async reset(): Promise<void> {
    this.#clock?.set(START);
    await this.#reset();
    if (this.#clock) await this.#setTime(START);
  }

  async #reset(): Promise<void> {
    const reset = (timeoutMs: number): Promise<unknown> =>
      this.#lifecycle("reset", timeoutMs, () => this.#system.reset(this.#started?.handle));
    if (this.renewsBeforeReset || this.hasPendingCalls) await this.#renew();
    this.hasPendingCalls = false;
    if (await this.#restoreWithoutRestart()) return;
    const began = performance.now();
    try {
      await reset(this.mayBeDown ? this.#patienceMs() : LIFECYCLE_TIMEOUT_MS);
    } catch (error) {
      if (!this.mayBeDown) throw error;
      await this.#renew();
      await reset(LIFECYCLE_TIMEOUT_MS);
    }
    this.mayBeDown = false;
    this.#restartingMs += performance.now() - began;
  }

  async #restoreWithoutRestart(): Promise<boolean> {
    const [restore, isNew, earlier] = [
      OWN_RESET in this.#system.reset && this.control?.restore,
      this.#isNew,
      this.earlierSequences + 1,
    ];
    [this.#isNew, this.earlierSequences] = [false, 0];
    // The next restart would take about as long as the slowest start so far.
    const isOverShare =
      this.#restartingMs + this.#slowestLifecycleMs > SHARE_OF_RESTARTS * (performance.now() - this.#began);
    const maySkip =
      this.restarts === "never" || (this.restarts === "in time" && isOverShare && !this.mayBeDown);
    if (!restore || !(isNew || maySkip) || !(await this.#lifecycle("reset", LIFECYCLE_TIMEOUT_MS, restore)))
      return false;
    [this.mayBeDown, this.earlierSequences] = [false, isNew ? 0 : earlier];
    return true;
  }

  async #renew(): Promise<void> {
    this.#clock?.set(START);
    const shortcut = (this.#system as Renewable<unknown>)[RENEW];
    if (shortcut && this.#started) {
      const { handle } = this.#started;
      const began = performance.now();
      await this.#lifecycle("restart", LIFECYCLE_TIMEOUT_MS, () => shortcut(handle));
      this.#restartingMs += performance.now() - began;
      this.#isNew = true;
      return;
    }
    // One that has crashed may well fail to stop.
    await this.#stop().catch(() => {});
    await this.#start();
  }

  async #stop(): Promise<void> {
    const started = this.#started;
    this.#started = undefined;
    if (!started) return;
    await this.#lifecycle("stop", STOP_TIMEOUT_MS, started.stop);
    // It may come from the last step or from stopping, so it is neither a finding nor to be ignored.
    const stray = this.#breakdownIn(undefined);
    if (stray) throw mistake(`The system failed while it stopped. ${stray.detail}`, "Handle that error.");
  }

  /** A copy of what `use` gave, or a Thrown. Throws a Breakdown if the system crashed or hung. Calls may overlap. */
  async call(use: (handle: unknown) => unknown): Promise<unknown> {
    const began = performance.now();
    const answer = await new Promise((resolve) => {
      const end = (outcome: unknown): void => {
        clearTimeout(timer);
        if (this.#waiting.delete(end) && this.#waiting.size === 0) this.#watchCall?.();
        resolve(outcome);
      };
      const timer = setTimeout(end, this.stepTimeoutMs, TIMED_OUT);
      this.#waiting.add(end);
      this.#watchCall?.(this.stepTimeoutMs);
      // In a task of its own, so that breaking a loop there leaves this function standing.
      Promise.resolve(this.#started?.handle)
        .then((handle) => copied(use(handle)))
        .then(end, (error) => end(new Thrown(error)));
    });
    await haltIfInterrupted();
    const breakdown = this.#breakdownIn(answer);
    this.mayBeDown ||= breakdown !== undefined || answer instanceof Thrown;
    // After a fake has thrown, say, neither an answer nor a crash is the system's fault.
    const problem =
      this.#started && (this.#system as Fallible<unknown>)[TAKE_PROBLEM]?.(this.#started.handle);
    if (problem) throw problem;
    if (breakdown) throw breakdown;
    this.slowestCallMs = Math.max(this.slowestCallMs, performance.now() - began);
    return answer;
  }

  /** Throws a Breakdown if the system does not come back. */
  async restart(): Promise<void> {
    // A restart would hide a crash that came after the last answer.
    await this.check();
    await this.startAgain();
  }

  /** The same for a system that may be down. */
  async startAgain(): Promise<void> {
    const restarted = Promise.resolve(this.#started?.handle).then((handle) => this.#system.restart?.(handle));
    const ending = await within(this.#patienceMs(), restarted).catch((error) => new Thrown(error));
    await haltIfInterrupted();
    if (ending !== TIMED_OUT && !(ending instanceof Thrown))
      return this.#clock && this.#setTime(this.#clock.now);
    this.mayBeDown = true;
    this.hasPendingCalls ||= ending === TIMED_OUT;
    throw ending === TIMED_OUT
      ? new Breakdown("hang", `Its restart did not end within ${duration(this.#patienceMs())}.`)
      : new Breakdown("crash", `It did not come back from the restart: ${messageOf(ending.error)}`);
  }

  /** Throws a Breakdown if the system went down after its last answer. */
  async check(): Promise<void> {
    // Also lets signals and timers in, which a system that never waits would starve.
    await nextTurn();
    const answer = await this.call((handle) => this.#system.check?.(handle));
    if (answer instanceof Thrown) throw new Breakdown("crash", messageOf(answer.error));
  }

  output(): string {
    return (this.#started && this.#system.output?.(this.#started.handle)) ?? "";
  }

  /** How long to wait for a system that may never come back. */
  #patienceMs(): number {
    return Math.min(this.stepTimeoutMs + 5000 + 3 * this.#slowestLifecycleMs, LIFECYCLE_TIMEOUT_MS);
  }

  #breakdownIn(answer: unknown): Breakdown | undefined {
    const stray = answer instanceof Breakdown ? answer : this.#stray;
    this.#stray = undefined;
    const error = answer instanceof Thrown ? answer.error : undefined;
    if (answer === TIMED_OUT) {
      return stray ?? new Breakdown("hang", `It gave no answer within ${duration(this.stepTimeoutMs)}.`);
    }
    return stray ?? (isSystemCrash(error) ? new Breakdown("crash", error.message) : undefined);
  }

  async #lifecycle(name: string, timeoutMs: number, work: () => unknown): Promise<unknown> {
    const began = performance.now();
    const fix = `Correct "${name}" of the twin's system.`;
    try {
      const result = await within(timeoutMs, work());
      if (result === TIMED_OUT)
        throw mistake(`The system's ${name} did not end within ${duration(timeoutMs)}.`, fix);
      this.#slowestLifecycleMs = Math.max(this.#slowestLifecycleMs, performance.now() - began);
      return result;
    } catch (error) {
      await haltIfInterrupted();
      throw asProblem(error, `The system's ${name} failed`, fix);
    }
  }
}

/** At once, since a call that overlaps this one may change what was returned. */
function copied(answer: unknown): unknown {
  return typeof Object(answer).then === "function" ? Promise.resolve(answer).then(seenOf) : seenOf(answer);
}

/** The getters of a client's own class, such as `ok`, do not keep it from being an HTTP answer. */
function seenOf(answer: unknown): unknown {
  const seen = snapshot(answer);
  return isHttpAnswer(answer, true) ? markAsHttpAnswer(seen as object) : seen;
}
