// Drives the old system beside the new one. Whatever goes wrong with the old one leaves the twin without an
// oracle, so it is never a finding.

import type { Rules } from "../../parity/rules/rules.js";
import { isLackmusError, LackmusError, mistake, type Problem } from "../../support/errors.js";
import { indent } from "../../support/text.js";
import { takeEffects } from "../../systems/effects.js";
import type { System, SystemContext } from "../../systems/system.js";
import { Breakdown, Driver, type Host } from "../driver.js";
import { OracleFailure } from "../trace.js";
import { EffectWatcher } from "./effects.js";

export class DriverPair extends Driver {
  readonly rules: Rules;
  readonly effects: EffectWatcher;
  readonly #old: Driver;
  /** An error that nobody catches counts as the old system's while that has its turn. */
  readonly #turn: { isOlds: boolean };

  constructor(
    systems: { old: System<unknown>; now: System<unknown> },
    rules: Rules,
    context: SystemContext,
    stepTimeoutMs: number,
    host?: Host,
  ) {
    const turn = { isOlds: false };
    const listeners = new Map<boolean, (error: unknown) => void>();
    const hostOf = (isOld: boolean): Host | undefined =>
      host && { ...host, onStrayError: (listener) => void listeners.set(isOld, listener) };
    const watching = { ...context, watchesEffects: true };
    super(systems.now, watching, stepTimeoutMs, hostOf(false));
    this.#old = new Driver(
      systems.old,
      { ...watching, codeCoverage: undefined },
      stepTimeoutMs,
      hostOf(true),
    );
    [this.rules, this.#turn] = [rules, turn];
    this.effects = new EffectWatcher(
      [() => takeEffects(systems.old, this.#old.handle), () => takeEffects(systems.now, this.handle)],
      rules,
      context.note,
    );
    host?.onStrayError((error) => listeners.get(turn.isOlds)?.(error));
  }

  /** While `work` runs, nothing else may call either system. */
  async onOld<Result>(work: (old: Driver) => Promise<Result>): Promise<Result> {
    const wasOlds = this.#turn.isOlds;
    this.#turn.isOlds = true;
    try {
      return await work(this.#old);
    } catch (error) {
      throw error instanceof Breakdown ? new OracleFailure(breakdownOfOld(error, this.#old)) : error;
    } finally {
      this.#turn.isOlds = wasOlds;
    }
  }

  override async start(): Promise<void> {
    await this.#onBoth((old) => old.start(), super.start());
    if (this.handle !== this.#old.handle) return;
    throw mistake(
      "The old system and the new one have the same handle, so one system would be compared with itself.",
      'Make "start" of each return what reaches that system.',
    );
  }

  override reset(): Promise<void> {
    this.#old.renewsBeforeReset = this.renewsBeforeReset;
    return this.#onBoth((old) => old.reset(), super.reset());
  }

  override renew(): Promise<void> {
    return this.#onBoth((old) => old.renew(), super.renew());
  }

  override stop(): Promise<void> {
    return this.#onBoth((old) => old.stop(), super.stop());
  }

  override async setTime(now: number): Promise<void> {
    await this.onOld((old) => old.setTime(now));
    await super.setTime(now);
  }

  override async check(): Promise<void> {
    await this.onOld((old) => old.check());
    await super.check();
  }

  override async restart(): Promise<void> {
    await this.onOld((old) => old.restart());
    await super.restart();
  }

  /** Side by side, since a service takes long to start. */
  async #onBoth(onOld: (old: Driver) => Promise<void>, onNew: Promise<void>): Promise<void> {
    const endings = await Promise.allSettled([onOld(this.#old), onNew]);
    const problems = endings.flatMap((ending, at) => {
      if (ending.status === "fulfilled") return [];
      if (!isLackmusError(ending.reason)) throw ending.reason;
      return ending.reason.problems.map((problem) => ({
        ...problem,
        message: `${at === 0 ? "Old" : "New"} system: ${problem.message}`,
      }));
    });
    if (problems.length > 0) throw new LackmusError(problems);
  }
}

export function breakdownOfOld({ kind, detail }: { kind: string; detail?: string }, old: Driver): Problem {
  const output = old.output() && `\nIts last output:\n${indent(old.output(), 4)}`;
  return {
    message: `The old system ${kind === "hang" ? "hung" : "crashed"}, so it cannot say what is right. ${detail}${output}`,
    fix: 'Repair the old system, or narrow "args" so that it is not sent this.',
  };
}
