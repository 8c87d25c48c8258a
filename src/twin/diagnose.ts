// From a failing sequence to a counterexample: rules out a leaking reset, shrinks, confirms, and asks
// whether the observers are to blame.

import type { Problem } from "../support/errors.js";
import type { Definition } from "./definition.js";
import type { PlannedStep } from "./draws.js";
import type { Driver } from "./driver.js";
import { isSystemFailure, type SystemFailure } from "./failure.js";
import { Replay, renumbered } from "./replay.js";
import { runSequence, type SequenceOptions, type Trace } from "./sequence.js";
import { shrink } from "./shrink.js";

/** A flaky system fails now and then; a leak fails every time. This many in a row tell them apart. */
const LEAK_CONFIRMATIONS = 8;
const REPEAT_ATTEMPTS = 3;
const MIN_HANG_MS = 250;

export interface Diagnosis {
  trace: Trace & { failure: SystemFailure };
  originalLength: number;
  reruns: number;
  shrinking: "finished" | "cut short" | "impossible";
  /** It did not fail again each time that it was repeated. */
  flaky: boolean;
  /** It passes when the observers run only at the end. */
  observersMatter: boolean;
}

const LEAK: Problem = {
  message:
    "The reset leaks state: the same steps pass or fail depending on the sequences that ran before them.",
  fix: "Make the reset clear all that a sequence leaves behind: caches, counters, files, queues.",
};

/** `passed` holds some earlier sequences of the run, ending with the one just before the failure. */
export async function diagnose(
  definition: Definition,
  driver: Driver,
  failing: Trace,
  passed: PlannedStep[][],
): Promise<Diagnosis | Problem> {
  const rerun: Rerun = (steps, options) =>
    runSequence(definition, driver, new Replay(definition, steps), options);
  const kind = failing.failure?.kind;
  const failsAlike = (trace: Trace): boolean => trace.failure?.kind === kind;
  const diagnosis = (trace: Trace, rest: Partial<Diagnosis>): Diagnosis => ({
    trace: trace as Diagnosis["trace"],
    originalLength: failing.steps.length,
    ...{ reruns: 0, shrinking: "finished", flaky: false, observersMatter: false, ...rest },
  });
  const unrepeatable = async (trace: Trace, rest: Partial<Diagnosis>): Promise<Diagnosis | Problem> =>
    (await leaksFromPrevious(rerun, failing, passed.at(-1)))
      ? LEAK
      : diagnosis(trace, { ...rest, flaky: true });

  if (kind === "divergence" && (await resetLeaks(driver, rerun, failing, passed))) return LEAK;

  const { stepTimeoutMs } = driver;
  // Waiting out the full limit for every variant would take minutes. The confirmation below does wait.
  if (kind === "hang")
    driver.stepTimeoutMs = Math.min(
      stepTimeoutMs,
      Math.ceil(Math.max(MIN_HANG_MS, 10 * driver.slowestCallMs)),
    );
  const repeats = await repeatUntilItFails(driver, rerun, failing);
  const last = repeats.at(-1) as Trace;
  if (!failsAlike(last)) {
    if (last.failure && !isSystemFailure(last.failure))
      return diagnosis(failing, { shrinking: "impossible" });
    return unrepeatable(failing, { shrinking: "impossible" });
  }
  const { trace, reruns, finished } = await shrink(definition, last, rerun);
  driver.stepTimeoutMs = stepTimeoutMs;

  const confirmed = await rerun(renumbered(trace.steps));
  const shrinking = finished ? "finished" : "cut short";
  if (!failsAlike(confirmed)) return unrepeatable(kind === "hang" ? failing : trace, { reruns, shrinking });
  const flaky = repeats.length > 1;
  const observersMatter =
    !flaky && definition.observers.length > 0 && (await passesUnobserved(rerun, confirmed));
  return diagnosis(confirmed, { reruns, shrinking, flaky, observersMatter });
}

type Rerun = (steps: PlannedStep[], options?: SequenceOptions) => Promise<Trace>;

async function repeatUntilItFails(driver: Driver, rerun: Rerun, failing: Trace): Promise<Trace[]> {
  let first = await rerun(failing.steps);
  if (first.failure?.kind === "reset" && !driver.renewsBeforeReset) {
    driver.renewsBeforeReset = true;
    first = await rerun(failing.steps);
  }
  const repeats = [first];
  while (!repeats.at(-1)?.failure && repeats.length < REPEAT_ATTEMPTS)
    repeats.push(await rerun(failing.steps));
  return repeats;
}

/** Observers show only some state. A sequence that passed before and now always fails shows the rest. */
async function resetLeaks(
  driver: Driver,
  rerun: Rerun,
  failing: Trace,
  passed: PlannedStep[][],
): Promise<boolean> {
  const fails = async (steps: PlannedStep[]): Promise<boolean> => (await rerun(steps)).failure !== undefined;
  for (const witness of passed) {
    if (!(await always(() => fails(witness)))) continue;
    // The fault itself may have caused the damage. It is real if a new system fails on it, and not on the witness.
    driver.renewsBeforeReset = true;
    return !(await fails(failing.steps)) || (await fails(witness));
  }
  return false;
}

/** The failure comes back each time that the previous sequence runs before it, and only then. */
async function leaksFromPrevious(
  rerun: Rerun,
  failing: Trace,
  previous: PlannedStep[] | undefined,
): Promise<boolean> {
  if (!previous || failing.failure?.kind !== "divergence") return false;
  return always(async () => {
    await rerun(previous);
    return (
      (await rerun(failing.steps)).failure !== undefined && (await rerun(failing.steps)).failure === undefined
    );
  });
}

async function always(trial: () => Promise<boolean>): Promise<boolean> {
  for (let round = 0; round < LEAK_CONFIRMATIONS; round++) if (!(await trial())) return false;
  return true;
}

async function passesUnobserved(rerun: Rerun, { steps, failure }: Trace): Promise<boolean> {
  if (!isSystemFailure(failure) || failure.kind !== "divergence") return false;
  // An invariant needs the readings before the last step too.
  const observeFrom = steps.length - (failure.mismatches.length === 0 ? 1 : 0);
  const quiet = await rerun(steps, { observeFrom });
  return quiet.failure === undefined && quiet.steps.length === steps.length;
}
