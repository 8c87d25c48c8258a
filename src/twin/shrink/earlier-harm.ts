// An injected failure can harm the process, as by a connection that it never gives back, and show only in a later
// sequence. That is neither chance nor a fault of the reset.

import { replaceIds } from "../../core/values/model-ids.js";
import type { Definition, Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { operationNamed } from "../model.js";
import { rerun } from "../replay.js";
import type { DrivenTwin } from "../sequence.js";
import { isSystemFailure, type Trace } from "../trace.js";

const MAX_JOINED_SEQUENCES = 8;
/** More than a usual pool has connections. */
const REPEATS = 24;
const IDS_PER_SEQUENCE = 10_000;

/** One sequence that does all the harm by itself, and fails on a renewed system. */
export async function withEarlierHarm(
  twin: DrivenTwin,
  failing: Trace,
  history: PlannedStep[][],
): Promise<Trace | undefined> {
  const { driver } = twin;
  const { renewsBeforeReset } = driver;
  driver.renewsBeforeReset = true;
  for (const steps of candidates(twin.definition, failing.steps, history)) {
    const trace = await rerun(twin, steps);
    if (isSystemFailure(trace.failure)) return trace;
  }
  driver.renewsBeforeReset = renewsBeforeReset;
  return undefined;
}

/** The failing steps after the earlier ones that met failures; then with their own last failure again and again. */
function* candidates(
  definition: Definition,
  failing: PlannedStep[],
  history: PlannedStep[][],
): Generator<PlannedStep[]> {
  const harming = history.filter((steps) => steps.some(({ failure }) => failure));
  if (harming.length === 0) return;
  const operationOf = ({ operation }: PlannedStep): Operation => operationNamed(definition, operation);
  for (const count of new Set([1, Math.min(harming.length, MAX_JOINED_SEQUENCES)])) {
    // Arguments that were drawn for another state may be ones that the twin rules out here.
    const earlier = harming
      .slice(-count)
      .flatMap(withOwnIds)
      .filter((step) => typeof operationOf(step).args !== "function");
    yield [...earlier, ...failing].filter((step, index) => index === 0 || !operationOf(step).isSetUp);
  }
  const at = failing.findLastIndex(({ failure }) => failure);
  if (at >= 0) yield failing.toSpliced(at, 0, ...Array(REPEATS).fill(failing[at]));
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
