// Tells a fault from what a process has kept of earlier sequences, where a reset has spared it its restart.

import type { PlannedStep } from "../draws.js";
import { alone, rerun } from "../replay.js";
import type { DrivenTwin } from "../sequence.js";
import type { Trace } from "../trace.js";

const ROUNDS = 2;

export const KEEPS_STATE =
  'The service keeps state in memory, so it was restarted for each sequence. A "reset" that clears that state would be quicker.';

/**
 * True only if that is shown: the steps pass on a new process, and fail after `history`, the sequences that the old one had served.
 * Any other failure stands, even if it does not repeat.
 */
export async function isCausedByKeptProcess(
  twin: DrivenTwin,
  trace: Trace,
  history: PlannedStep[][],
): Promise<boolean> {
  const { driver } = twin;
  if (history.length === 0) return false;
  if (trace.failure?.kind === "reset") return true;
  const failsAfter = async (earlier: PlannedStep[][], steps: PlannedStep[]): Promise<boolean> => {
    await driver.renew();
    for (const each of earlier) await rerun(twin, each);
    return (await rerun(twin, steps)).failure !== undefined;
  };
  driver.restarts = "never";
  try {
    for (let round = 0; round < ROUNDS; round++) {
      // One at a time, since a race that needs a warm process is a fault.
      if ((await failsAfter([], trace.steps)) || !(await failsAfter(history, trace.steps.map(alone))))
        return false;
    }
    return true;
  } finally {
    driver.restarts = "in time";
  }
}
