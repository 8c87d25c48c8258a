// Runs generated sequences against the system until one fails or the budget is used up.

import type { Problem } from "../support/errors.js";
import type { Budget } from "./budget.js";
import type { Coverage } from "./coverage.js";
import type { Definition } from "./definition.js";
import { type Diagnosis, diagnose } from "./diagnose.js";
import type { PlannedStep } from "./draws.js";
import type { Driver } from "./driver.js";
import { isSystemFailure } from "./failure.js";
import { Dice } from "./fast-check.js";
import { SequenceGenerator } from "./generate.js";
import { runSequence, type Trace } from "./sequence.js";

/** If no operation applies this often in a row, none will. */
const MAX_EMPTY_SEQUENCES = 5;
/** The first and the latest sequences are kept, to tell a leaking reset from a fault. */
const KEPT_AT_EACH_END = 20;

export interface Findings {
  runs: number;
  diagnosis?: Diagnosis;
  problems: Problem[];
  /** The sequence that the problems arose in. */
  context?: Trace;
}

export async function search(
  definition: Definition,
  driver: Driver,
  coverage: Coverage,
  budget: Budget,
): Promise<Findings> {
  const { runs: maxRuns = Infinity, steps: maxSteps = Infinity } = budget;
  const seeds = Dice.seeded(budget.seed);
  const passed: PlannedStep[][] = [];
  let [runs, steps, empty] = [0, 0, 0];
  while (runs < maxRuns && steps < maxSteps && empty < MAX_EMPTY_SEQUENCES) {
    const generator = new SequenceGenerator(definition, Dice.seeded(seeds.seed()), coverage, {
      number: runs + 1,
      maxSteps: maxSteps - steps,
    });
    const trace = await runSequence(definition, driver, generator, { coverage });
    runs++;
    steps += trace.steps.length;
    empty = trace.steps.length === 0 ? empty + 1 : 0;
    const { failure, world } = trace;
    if (!failure) {
      if (passed.push(trace.steps) > 2 * KEPT_AT_EACH_END) passed.splice(KEPT_AT_EACH_END, 1);
      continue;
    }
    if (!isSystemFailure(failure)) return { runs, problems: failure.problems, context: trace };
    const outcome =
      (world && coverage.clashWithUnknown(world)) ?? (await diagnose(definition, driver, trace, passed));
    return "trace" in outcome
      ? { runs, diagnosis: outcome, problems: [] }
      : { runs, problems: [outcome], context: trace };
  }
  return { runs, problems: coverage.gaps() };
}
