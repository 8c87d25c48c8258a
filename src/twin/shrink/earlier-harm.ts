// An injected failure can harm the process, as by a connection that it never gives back, and show only in a later
// sequence. That is neither chance nor a fault of the reset.

import { replaceIds } from "../../core/values/model-ids.js";
import type { PlannedStep } from "../draws.js";
import { operationNamed } from "../model.js";
import { rerun } from "../replay.js";
import type { DrivenTwin } from "../sequence.js";
import { isSystemFailure, type Trace } from "../trace.js";

const MAX_JOINED_SEQUENCES = 8;
const IDS_PER_SEQUENCE = 10_000;

/** Such sequences and the failing one as a single sequence, if that fails on a renewed system. */
export async function withEarlierHarm(
  twin: DrivenTwin,
  failing: Trace,
  history: PlannedStep[][],
): Promise<Trace | undefined> {
  const { definition, driver } = twin;
  const harming = history.filter((steps) => steps.some(({ failure }) => failure));
  if (harming.length === 0) return undefined;
  const isKept = (step: PlannedStep, index: number): boolean =>
    index === 0 || !operationNamed(definition, step.operation).isSetUp;
  // Arguments that were drawn for another state may be ones that the twin rules out here.
  const fitsAnyState = ({ operation }: PlannedStep): boolean =>
    typeof operationNamed(definition, operation).args !== "function";
  const { renewsBeforeReset } = driver;
  driver.renewsBeforeReset = true;
  for (const count of new Set([1, Math.min(harming.length, MAX_JOINED_SEQUENCES)])) {
    const earlier = harming.slice(-count).flatMap(withOwnIds).filter(fitsAnyState);
    const joined = await rerun(twin, [...earlier, ...failing.steps].filter(isKept));
    if (isSystemFailure(joined.failure)) return joined;
  }
  driver.renewsBeforeReset = renewsBeforeReset;
  return undefined;
}

/** So that it leaves the entities and the instants of the later sequences alone. */
function withOwnIds(steps: PlannedStep[], index: number): PlannedStep[] {
  const shifted = (id: string): string =>
    id.replace(/#(\d+)>$/, (_, number) => `#${IDS_PER_SEQUENCE * (index + 1) + Number(number)}>`);
  return steps.map(({ draws: _, time: __, ...step }) => ({
    ...step,
    args: replaceIds(step.args, shifted),
    makes: step.makes.map(shifted),
  }));
}
