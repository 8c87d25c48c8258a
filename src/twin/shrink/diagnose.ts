// From a failing sequence to a counterexample: shrinks it, confirms it on a renewed system, rules out a
// leaking reset, and asks whether the observers cause it.

import { Thrown } from "../../core/values/markers.js";
import { isLackmusError, type Problem } from "../../support/errors.js";
import type { PlannedStep } from "../draws.js";
import type { Driver } from "../driver.js";
import { alone, renumbered, renumberedTrace, rerun } from "../replay.js";
import type { DrivenTwin } from "../sequence.js";
import type { Vocabulary } from "../source/vocabulary.js";
import { overlaps, overlapsFreely } from "../steps.js";
import { type Diagnosis, isSystemFailure, type Trace } from "../trace.js";
import { withEarlierHarm } from "./earlier-harm.js";
import { shrink } from "./shrink.js";

/** A flaky system fails now and then; a leak fails every time. This many trials in a row tell them apart. */
const LEAK_TRIALS = 8;
const WITNESSES_AT_EACH_END = 2;
const REPEAT_ATTEMPTS = 3;
const MIN_HANG_MS = 250;
const DEFAULT_SHRINK_TIME_MS = 60_000;
/** A race is lost only now and then, so steps that overlap get several attempts. */
const RACE_ATTEMPTS = { toRepeat: 30, leastPerVariant: 2, mostPerVariant: 12 };

interface DiagnosisSetup extends DrivenTwin {
  vocabulary: Vocabulary;
  shrinkTimeMs?: number;
  /** Whether a variant has turned into another failure, which is reported already. */
  isKnown?(variant: Trace): boolean;
  /** Gets the failure at once, and again each time that it is shrunk. */
  onUnfinished?(diagnosis: Diagnosis): Promise<void>;
}

const LEAK: Problem = {
  message:
    "The reset leaks state: the same steps pass or fail depending on the sequences that ran before them.",
  fix: "Make the reset clear all that a sequence leaves behind: caches, counters, files, queues.",
};

/** `history` holds earlier sequences of the run, which passed, ending with the one just before the failure. */
export async function diagnose(
  setup: DiagnosisSetup,
  failing: Trace,
  history: PlannedStep[][],
): Promise<Diagnosis | Problem> {
  try {
    const outcome = await new Diagnoser(setup, failing, history).run();
    const isSettled = "trace" in outcome && !outcome.flaky;
    const joined = isSettled ? undefined : await withEarlierHarm(setup, failing, history);
    return joined ? await new Diagnoser(setup, joined, []).run() : outcome;
  } catch (error) {
    // The failure was seen, even if the system cannot be started again to look into it.
    if (isLackmusError(error)) return diagnosisOf(failing, failing, { shrinking: "impossible" });
    throw error;
  }
}

class Diagnoser {
  readonly #driver: Driver;
  readonly #failing: Trace;
  readonly #history: PlannedStep[][];
  readonly #setup: DiagnosisSetup;
  #reruns = 0;

  constructor(setup: DiagnosisSetup, failing: Trace, history: PlannedStep[][]) {
    this.#setup = setup;
    this.#driver = setup.driver;
    this.#failing = failing;
    this.#history = history;
  }

  async run(): Promise<Diagnosis | Problem> {
    await this.#report(this.#failing);
    const mayBeLeak = this.#failing.failure?.kind === "divergence";
    if (mayBeLeak && (await this.#earlierSequenceShowsLeak())) return LEAK;
    const diagnosis = await this.#shrinkAndConfirm();
    // A race that needs a warm system would pass for a leak.
    if (!diagnosis.flaky || !mayBeLeak || overlaps(diagnosis.trace.steps)) return diagnosis;
    if (await this.#failsOnlyAfterHistory()) return LEAK;
    if (this.#driver.renewsBeforeReset || !(await this.#alwaysFailsWhenRenewed())) return diagnosis;
    // The fault is real, but leaked state led the shrinking astray.
    this.#driver.renewsBeforeReset = true;
    return this.#shrinkAndConfirm();
  }

  /** A sequence that passed and now always fails shows a leak, even one that renewing the system keeps. */
  async #earlierSequenceShowsLeak(): Promise<boolean> {
    const history = this.#history;
    for (const witness of new Set([
      ...history.slice(0, WITNESSES_AT_EACH_END),
      ...history.slice(-WITNESSES_AT_EACH_END),
    ])) {
      if (!(await always(LEAK_TRIALS, () => this.#fails(witness)))) continue;
      // A race can be missed once, as on a cold system, and be lost ever after.
      if (overlaps(witness) && !(await this.#fails(witness.map(alone)))) continue;
      // The fault itself may have done the damage. It is real if a renewed system fails on it, and not on the witness.
      this.#driver.renewsBeforeReset = true;
      return !(await this.#fails(this.#failing.steps)) || (await this.#fails(witness));
    }
    return false;
  }

  async #failsOnlyAfterHistory(): Promise<boolean> {
    if (this.#history.length === 0) return false;
    return always(LEAK_TRIALS / 2, async () => {
      await this.#driver.renew();
      if (await this.#fails(this.#failing.steps)) return false;
      await this.#driver.renew();
      for (const steps of this.#history) await this.#rerun(steps);
      return this.#fails(this.#failing.steps);
    });
  }

  #alwaysFailsWhenRenewed(): Promise<boolean> {
    return always(LEAK_TRIALS / 2, () => this.#driver.renew().then(() => this.#fails(this.#failing.steps)));
  }

  async #shrinkAndConfirm(): Promise<Diagnosis> {
    const driver = this.#driver;
    const failing = this.#failing;
    const kind = failing.failure?.kind;
    const { stepTimeoutMs } = driver;
    // Waiting out the full limit for every variant would take minutes. The confirmation does wait.
    if (kind === "hang")
      driver.stepTimeoutMs = Math.min(
        stepTimeoutMs,
        Math.ceil(Math.max(MIN_HANG_MS, 10 * driver.slowestCallMs)),
      );
    const repeats = await this.#repeatUntilItFails();
    const last = repeats.at(-1) as Trace;
    if (last.failure?.kind !== kind) {
      driver.stepTimeoutMs = stepTimeoutMs;
      return diagnosisOf(failing, failing, {
        shrinking: "impossible",
        flaky: !last.failure || isSystemFailure(last.failure),
      });
    }
    const { leastPerVariant, mostPerVariant, toRepeat } = RACE_ATTEMPTS;
    const attempts = repeats.length === 1 ? leastPerVariant : mostPerVariant;
    const rerunsBefore = this.#reruns;
    const { trace, finished } = await shrink(last, {
      ...this.#setup,
      timeMs: this.#setup.shrinkTimeMs ?? DEFAULT_SHRINK_TIME_MS,
      canHold: Boolean(driver.control?.traffic.targets.length),
      rerun: async (steps) => {
        const variant = (await this.#attempt(steps, overlapsFreely(steps) ? attempts : 1)).at(-1) as Trace;
        if (this.#setup.isKnown?.(variant)) return { ...variant, failure: undefined };
        // A variant of a hang had less time than the twin allows, so only its confirmation counts.
        if (
          this.#setup.onUnfinished &&
          kind !== "hang" &&
          variant.failure?.kind === kind &&
          variant.steps.length > 0
        )
          await this.#report(renumberedTrace(variant));
        return variant;
      },
    });
    const reruns = this.#reruns - rerunsBefore;
    driver.stepTimeoutMs = stepTimeoutMs;

    if (kind === "divergence") await driver.renew();
    const confirmations = await this.#attempt(renumbered(trace.steps), overlaps(trace.steps) ? toRepeat : 1);
    const confirmed = confirmations.at(-1) as Trace;
    const shrinking = finished ? "finished" : "cut short";
    if (kind === "divergence" && isOutOfOrder(confirmed) && !isOutOfOrder(trace)) {
      return diagnosisOf(failing, renumberedTrace(trace), { reruns, shrinking, flaky: repeats.length > 1 });
    }
    if (confirmed.failure?.kind !== kind) {
      return diagnosisOf(failing, kind === "hang" ? failing : renumberedTrace(trace), {
        reruns,
        shrinking,
        flaky: true,
      });
    }
    // Where a free overlap is gone or held now, it was that overlap that made the first repeats differ.
    const flaky =
      confirmations.length > 1 ||
      (repeats.length > 1 && overlapsFreely(failing.steps) === overlapsFreely(trace.steps));
    return diagnosisOf(failing, confirmed, {
      reruns,
      shrinking,
      flaky,
      observersMatter: !flaky && (await this.#passesUnobserved(confirmed)),
    });
  }

  async #report(trace: Trace): Promise<void> {
    await this.#setup.onUnfinished?.(diagnosisOf(this.#failing, trace, { shrinking: "unfinished" }));
  }

  #rerun(steps: PlannedStep[], options?: { observeFrom: number }): Promise<Trace> {
    this.#reruns++;
    return rerun(this.#setup, steps, options);
  }

  /** Up to the first that fails. */
  async #attempt(steps: PlannedStep[], attempts: number): Promise<Trace[]> {
    const traces: Trace[] = [];
    while (traces.length < attempts && !traces.at(-1)?.failure) traces.push(await this.#rerun(steps));
    return traces;
  }

  async #fails(steps: PlannedStep[]): Promise<boolean> {
    return (await this.#rerun(steps)).failure !== undefined;
  }

  async #repeatUntilItFails(): Promise<Trace[]> {
    const { steps } = this.#failing;
    let first = await this.#rerun(steps);
    if (first.failure?.kind === "reset" && !this.#driver.renewsBeforeReset) {
      this.#driver.renewsBeforeReset = true;
      first = await this.#rerun(steps);
    }
    const attempts = overlaps(steps) ? RACE_ATTEMPTS.toRepeat : REPEAT_ATTEMPTS;
    return first.failure ? [first] : [first, ...(await this.#attempt(steps, attempts - 1))];
  }

  async #passesUnobserved({ steps, failure }: Trace): Promise<boolean> {
    if (
      this.#setup.definition.observers.length === 0 ||
      failure?.kind !== "divergence" ||
      steps.some((step) => step.overlap || step.failure)
    )
      return false;
    // An invariant needs the readings before the last step too.
    const observeFrom = steps.length - (failure.mismatches.length === 0 ? 1 : 0);
    const quiet = await this.#rerun(steps, { observeFrom });
    return quiet.failure === undefined && quiet.steps.length === steps.length;
  }
}

/** As a system is that cannot be used again after its stop. That says nothing about the failure found before. */
function isOutOfOrder({ failure }: Trace): boolean {
  if (failure?.kind !== "divergence") return failure !== undefined;
  return failure.mismatches.some(({ actual }) => actual instanceof Thrown);
}

function diagnosisOf(original: Trace, shown: Trace, facts: Partial<Diagnosis>): Diagnosis {
  const defaults = { reruns: 0, shrinking: "finished", flaky: false, observersMatter: false } as const;
  return { trace: shown as Diagnosis["trace"], originalLength: original.steps.length, ...defaults, ...facts };
}

async function always(rounds: number, trial: () => Promise<boolean>): Promise<boolean> {
  for (let round = 0; round < rounds; round++) if (!(await trial())) return false;
  return true;
}
