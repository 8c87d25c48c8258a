// Runs a twin with another engine in place of Lackmus's search and shrinker, within the same kind of budget.

import type { Step } from "lackmus";
import { messageOf } from "../../dist/support/errors.js";
import type { Definition, Operation } from "../../dist/twin/definition.js";
import { Attempt, Divergence, OutOfBudget } from "./attempt.ts";
import { startChecked } from "./checked.ts";
import type { Subject } from "./sequence.ts";

type Outcome = "passed" | "failed" | "out of budget";

/** Tries sequences, and shrinks the first that fails, until it is done or out of budget. An error in the twin rejects. */
export type Engine = (search: {
  opening?: Operation;
  operations: Operation[];
  seed: number;
  /** Resets the system, and lets `send` try one sequence. */
  attempt(send: (attempt: Attempt) => Promise<void>): Promise<Outcome>;
}) => Promise<void>;

export interface PeerOptions {
  engine: Engine;
  /** Starts the system, and decides how steps are judged. The default is Lackmus's own check. */
  start?(definition: Definition, root: string): Promise<Subject>;
  /** The name of an operation that begins each sequence, and is sent nowhere else. */
  opening?: string;
  seed: number;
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
  /** The shortest that failed. Only the steps that were sent count. */
  counterexample?: { steps: Step[] };
  /** Why the verdict is unknown. */
  report: string;
}

export async function runPeer(definition: Definition, options: PeerOptions): Promise<PeerResult> {
  const { engine, start = startChecked, root = process.cwd(), seed } = options;
  const opening = definition.operations.find(({ name }) => name === options.opening);
  const operations = definition.operations.filter((operation) => operation !== opening);
  const subject = await start(definition, root);
  const run = new PeerRun(subject, options);
  try {
    await engine({ opening, operations, seed, attempt: (send) => run.attempt(send) });
    return run.result;
  } catch (error) {
    return { ...run.result, verdict: "unknown", report: messageOf(error) };
  } finally {
    await subject.stop();
  }
}

class PeerRun {
  readonly result: PeerResult = { verdict: "green", runs: 0, steps: 0, report: "" };
  readonly #subject: Subject;
  readonly #options: PeerOptions;
  #deadline: number;

  constructor(subject: Subject, options: PeerOptions) {
    this.#subject = subject;
    this.#options = options;
    this.#deadline = performance.now() + (options.timeMs ?? Infinity);
  }

  async attempt(send: (attempt: Attempt) => Promise<void>): Promise<Outcome> {
    if (!this.#hasBudget()) return "out of budget";
    if (this.result.verdict === "green") this.result.runs++;
    const attempt = new Attempt(await this.#subject.begin(), () => this.#spendStep());
    try {
      await send(attempt);
      if ((await attempt.sequence.end?.()) !== false) return "passed";
    } catch (error) {
      if (error instanceof OutOfBudget) return "out of budget";
      if (!(error instanceof Divergence)) throw error;
    }
    this.#noteFailure(attempt.steps);
    return "failed";
  }

  #hasBudget(): boolean {
    const { verdict, steps } = this.result;
    const mayGoOn = verdict === "red" || steps < (this.#options.steps ?? Infinity);
    return mayGoOn && performance.now() < this.#deadline;
  }

  #spendStep(): boolean {
    if (!this.#hasBudget()) return false;
    if (this.result.verdict === "green") this.result.steps++;
    return true;
  }

  #noteFailure(steps: Step[]): void {
    const { result } = this;
    if (result.verdict === "green") {
      this.#options.onFailure?.();
      this.#deadline = performance.now() + (this.#options.shrinkTimeMs ?? 0);
    }
    result.verdict = "red";
    if (steps.length <= (result.counterexample?.steps.length ?? Infinity)) result.counterexample = { steps };
  }
}
