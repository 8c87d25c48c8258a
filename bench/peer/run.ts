// Runs a twin with `fc.check`, `fc.commands` and `fc.asyncModelRun` in place of Lackmus's search and shrinker.

import { fc } from "lackmus";
import type { Step } from "../../dist/core/results/twin.js";
import { SequenceState } from "../../dist/core/step/sequence-state.js";
import { checkReset, checkStep } from "../../dist/core/step/step.js";
import { messageOf } from "../../dist/support/errors.js";
import { SequenceClock } from "../../dist/twin/conditions/time/sequence-clock.js";
import type { Definition } from "../../dist/twin/definition.js";
import { Breakdown, Driver } from "../../dist/twin/driver.js";
import { ModelOracle } from "../../dist/twin/model-oracle.js";
import { plainStep } from "../../dist/twin/steps.js";
import { commandsOf, type Send, type Sequence } from "./commands.ts";
import type { Tuning } from "./tuning.ts";

const STEP_TIMEOUT_MS = 10_000;
/** The search is limited in steps or in time, never in sequences. */
const ENDLESS_RUNS = 2 ** 31 - 1;

export interface PeerOptions {
  seed: number;
  tuning: Tuning;
  steps?: number;
  /** From when the system is up. */
  timeMs?: number;
  /** Without it, nothing is shrunk. */
  shrinkTimeMs?: number;
  root?: string;
  onFailure?(): void;
}

export interface PeerResult {
  verdict: "green" | "red" | "unknown";
  /** Sequences and operations sent to the system, shrinking aside. */
  runs: number;
  steps: number;
  /** Only the commands that ran count. */
  counterexample?: { steps: Step[] };
  /** Why the verdict is unknown. */
  report: string;
}

class Divergence extends Error {}

export async function runPeer(definition: Definition, options: PeerOptions): Promise<PeerResult> {
  const context = { root: options.root ?? process.cwd(), note: (): void => {} };
  const driver = new Driver(definition.system, context, definition.stepTimeoutMs ?? STEP_TIMEOUT_MS);
  await driver.start();
  try {
    const run = new PeerRun(definition, driver, options);
    const property = fc.asyncProperty(commandsOf(definition, options.tuning), (all) => run.attempt(all));
    await fc.check(property, { seed: options.seed, numRuns: ENDLESS_RUNS });
    return run.result;
  } finally {
    await driver.stop();
  }
}

class PeerRun {
  readonly result: PeerResult = { verdict: "green", runs: 0, steps: 0, report: "" };
  readonly #definition: Definition;
  readonly #driver: Driver;
  readonly #options: PeerOptions;
  #deadline: number;

  constructor(definition: Definition, driver: Driver, options: PeerOptions) {
    this.#definition = definition;
    this.#driver = driver;
    this.#options = options;
    this.#deadline = performance.now() + (options.timeMs ?? Infinity);
  }

  /** The property's predicate. */
  async attempt(commands: Iterable<fc.AsyncCommand<Sequence, Send>>): Promise<void> {
    // This is how a predicate interrupts `fc.check`, whether it is searching or shrinking.
    if (!this.#hasBudget()) throw new fc.PreconditionFailure(true);
    if (this.result.verdict === "green") this.result.runs++;
    const oracle = new ModelOracle(this.#definition, this.#driver);
    const state = new SequenceState(this.#definition, oracle, {
      clock: new SequenceClock(this.#definition, this.#driver),
      reserved: new Set(),
    });
    const sequence: Sequence = { state, pooled: [], sent: [], mayGoOn: () => this.#hasBudget() };
    const send: Send = async (step) => {
      if (this.result.verdict === "green") this.result.steps++;
      if (await checkStep(state, step)) throw new Divergence();
    };
    try {
      if (await checkReset(state)) throw new Error("The state after a reset is not the initial model's.");
      await fc.asyncModelRun(() => ({ model: sequence, real: send }), commands);
      await this.#driver.check();
    } catch (error) {
      if (error instanceof Divergence || error instanceof Breakdown) this.#noteFailure(sequence);
      else Object.assign(this.result, { verdict: "unknown", report: messageOf(error) });
      throw error;
    }
  }

  #hasBudget(): boolean {
    const { verdict, steps } = this.result;
    const mayGoOn = verdict === "green" ? steps < (this.#options.steps ?? Infinity) : verdict === "red";
    return mayGoOn && performance.now() < this.#deadline;
  }

  #noteFailure({ state, sent }: Sequence): void {
    if (this.result.verdict === "green") {
      this.#options.onFailure?.();
      this.#deadline = performance.now() + (this.#options.shrinkTimeMs ?? 0);
    }
    this.result.verdict = "red";
    this.result.counterexample = { steps: state.steps.map(plainStep) };
    for (const { command, drawn } of sent) command.failedWith = drawn;
  }
}
