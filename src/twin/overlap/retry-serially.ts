// Runs a sequence again that neither failed nor passed: a call timed out, or its steps could not be judged.

import { alone, rerun } from "../replay.js";
import type { DrivenTwin } from "../sequence.js";
import { overlaps } from "../steps.js";
import { isSystemFailure, type Trace } from "../trace.js";

/** What cannot be judged where steps overlap may be a plain failure where they do not. */
export async function retrySerially(twin: DrivenTwin, trace: Trace): Promise<Trace> {
  if (trace.failure || !trace.undecided || !overlaps(trace.steps)) return trace;
  const inTurn = await rerun(twin, trace.steps.map(alone));
  return isSystemFailure(inTurn.failure) ? inTurn : trace;
}
