// Runs a sequence again that neither failed nor passed: a call timed out, or its steps could not be judged.

import type { Definition } from "../definition.js";
import type { Driver } from "../driver.js";
import { isSystemFailure } from "../failure.js";
import { alone, Replay } from "../replay.js";
import { runSequence, type Trace } from "../sequence.js";
import { overlaps, unitsOf } from "../steps.js";
import { possibleDeadlock } from "./doubts.js";

const TIMEOUT_REPEATS = 2;

/** The trace that tells most, which may be the given one. */
export async function lookAgain(definition: Definition, driver: Driver, first: Trace): Promise<Trace> {
  if (first.failure) return first;
  const trace = first.timeouts > 0 && !first.undecided ? await repeated(definition, driver, first) : first;
  if (!trace.undecided || !overlaps(trace.steps)) return trace;
  // What cannot be judged where steps overlap may be a plain failure where they do not.
  const replay = new Replay(definition, trace.steps.map(alone));
  const ran = await runSequence(definition, driver, replay, { toleratesTimeouts: true });
  const inTurn = await lookAgain(definition, driver, ran);
  return isSystemFailure(inTurn.failure) ? inTurn : trace;
}

/** A call that times out now and then was done or not done. One that does so each time is no accident. */
async function repeated(definition: Definition, driver: Driver, trace: Trace): Promise<Trace> {
  const units = unitsOf(trace.steps).length;
  let again = trace;
  for (let repeat = 0; repeat < TIMEOUT_REPEATS; repeat++) {
    again = await runSequence(definition, driver, new Replay(definition, trace.steps));
    if (again.undecided || (again.failure && again.failure.kind !== "hang")) return again;
    const timedOut = again.timeouts > 0 || again.failure !== undefined;
    driver.hasCallsAdrift ||= timedOut;
    if (!timedOut || unitsOf(again.steps).length !== units) return trace;
  }
  return again.failure ? again : { ...again, undecided: possibleDeadlock(driver.stepTimeoutMs) };
}
