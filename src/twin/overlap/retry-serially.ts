// Runs a sequence again that neither failed nor passed: a call timed out, or its steps could not be judged.

import type { Definition } from "../definition.js";
import type { Driver } from "../driver.js";
import { isSystemFailure } from "../failure.js";
import { alone, Replay } from "../replay.js";
import { runSequence, type Trace } from "../sequence.js";
import { overlaps } from "../steps.js";

/** What cannot be judged where steps overlap may be a plain failure where they do not. */
export async function retrySerially(definition: Definition, driver: Driver, trace: Trace): Promise<Trace> {
  if (trace.failure || !trace.undecided || !overlaps(trace.steps)) return trace;
  const inTurn = await runSequence(definition, driver, new Replay(definition, trace.steps.map(alone)));
  return isSystemFailure(inTurn.failure) ? inTurn : trace;
}
