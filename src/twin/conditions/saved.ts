// Replays the conditions of a saved counterexample, on a service whose code may have changed since.

import type { Point } from "../../core/results/twin.js";
import type { Problem } from "../../support/errors.js";
import type { Control } from "../../systems/control.js";
import type { Definition } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { rerun } from "../replay.js";
import type { DrivenTwin } from "../sequence.js";
import { isSystemFailure, type Trace } from "../trace.js";
import { ROLLS_BACK } from "./statements.js";
import { pointAt } from "./step-log.js";

const MAX_POINTS = 24;

/** A replay that leaves out a condition would pass, and show nothing. */
export function whyNotReplayable(
  steps: PlannedStep[],
  { oracle, operations, onTime }: Definition,
  control: Control | undefined,
): Problem | undefined {
  const needs = (what: string, fix: string): Problem => ({
    message: `This saved counterexample needs ${what}.`,
    fix: `${fix} If it no longer matters, delete it.`,
  });
  const instances = Math.max(...steps.map(({ instance = 1 }) => instance));
  if (instances > (control?.instances ?? 1))
    return needs(`${instances} instances`, `Give the service "instances: ${instances}".`);
  if (steps.some(({ failure }) => failure?.kind === "kill") && !operations.some(({ isRestart }) => isRestart))
    return needs("the process to be killed", "Add .onRestart() to the twin.");
  if (!onTime && steps.some(({ time }) => time))
    return needs("its clock to be set", "Add .onTime() to the twin.");
  const isInReach = !oracle && control && control.traffic.targets.length > 0 && !control.whyNoDatabase;
  if (isInReach || !steps.some(({ failure, overlap }) => failure || overlap?.hold)) return undefined;
  const why =
    control?.whyNoDatabase ??
    'only a twin without "oracle", of an httpService with a postgres() or an httpFake(), has those';
  return needs(`a round trip to be held or to fail, but ${why}`, "Run it where that is possible.");
}

/** Where the step no longer makes the saved statement, the fault may have moved. So each of its round trips is tried. */
export async function failureAtOtherPoints(
  twin: DrivenTwin,
  saved: PlannedStep[],
  passed: Trace,
): Promise<Trace | undefined> {
  const index = saved.findLastIndex((step) => pointOf(step));
  const [step, log] = [saved[index], passed.logs[index]];
  if (!step || !log || log.reached || passed.steps.length < saved.length) return undefined;
  const { side } = pointOf(step) as Point;
  for (const trip of log.trips.filter(({ statement }) => !ROLLS_BACK.test(statement)).slice(0, MAX_POINTS)) {
    const { failure, overlap } = step;
    const point = pointAt(trip, side);
    const moved = overlap
      ? { overlap: { ...overlap, hold: point } }
      : { failure: failure && { ...failure, at: point } };
    const trace = await rerun(twin, saved.with(index, { ...step, ...moved }));
    if (isSystemFailure(trace.failure)) return trace;
  }
  return undefined;
}

function pointOf({ failure, overlap }: PlannedStep): Point | undefined {
  return overlap?.hold ?? failure?.at;
}
