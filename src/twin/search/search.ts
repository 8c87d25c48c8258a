// Runs generated sequences against the system until one fails or the budget is used up.

import { Eligibility } from "../conditions/eligibility.js";
import { isCausedByKeptProcess, KEEPS_STATE } from "../conditions/kept-process.js";
import { ConditionPlanner } from "../conditions/planner.js";
import { Profiles } from "../conditions/profiles.js";
import type { ConditionSettings } from "../conditions/settings.js";
import type { PlannedStep } from "../draws.js";
import { retrySerially } from "../overlap/retry-serially.js";
import { rerun } from "../replay.js";
import { runSequence } from "../sequence.js";
import type { Trace } from "../trace.js";
import type { Findings } from "./findings.js";
import { SequenceGenerator } from "./generate.js";
import { SearchMemory } from "./memory.js";
import { Prefetcher } from "./prefetcher.js";
import { Sequences } from "./sequences.js";
import type { SearchResult, SearchSetup } from "./setup.js";
import { wasSpoiledBySharing } from "./untried-steps.js";

/** If no operation applies this often in a row, none will. */
const MAX_EMPTY_SEQUENCES = 5;
/** The first and the latest sequences are kept, to tell a leaking reset from a fault. */
const KEPT_AT_EACH_END = 20;
/** One undecided group rules out green. A few more sequences may still show a plain failure. */
const MAX_UNDECIDED = 3;

export async function search(
  setup: SearchSetup,
  conditions: ConditionSettings,
  findings: Findings,
  note: (text: string) => void,
): Promise<SearchResult> {
  const { corpus } = setup;
  const memory = new SearchMemory(setup);
  for (const steps of corpus?.read() ?? []) memory.corpus.add(steps);
  memory.hasEarlierCorpus = memory.corpus.sequences.length > 0;
  const result = await runSequences(setup, memory, conditions, findings, note);
  corpus?.write(memory.corpus.sequences);
  return result;
}

async function runSequences(
  setup: SearchSetup,
  memory: SearchMemory,
  conditions: ConditionSettings,
  findings: Findings,
  note: (text: string) => void,
): Promise<SearchResult> {
  const { definition, driver, coverage, budget, watcher } = setup;
  const { runs: maxRuns = Infinity, steps: maxSteps = Infinity, timeMs = Infinity, leastTimeMs = 0 } = budget;
  const { twin } = findings;
  const sequences = new Sequences(memory, driver);
  const began = performance.now();
  const isOver = (): boolean => performance.now() - began >= timeMs || watcher.shouldStop?.() === true;

  const profiles = new Profiles();
  const eligibility = new Eligibility(conditions, profiles, coverage);
  const planner =
    driver.control && !setup.live
      ? new ConditionPlanner(definition, conditions, profiles, eligibility)
      : undefined;
  const mayOverlap = (steps: PlannedStep[]): boolean => eligibility.mayOverlap(steps);
  if (planner) driver.restarts = "in time";

  /** The sequences that the process has served. */
  let served: PlannedStep[][] = [];
  const passed: PlannedStep[][] = [];
  const undecided: Trace[] = [];
  let [runs, empty] = [0, 0];
  const hasBudget = (): boolean =>
    (runs < maxRuns || performance.now() - began < leastTimeMs) && memory.steps < maxSteps && !isOver();
  while (hasBudget() && empty < MAX_EMPTY_SEQUENCES && undecided.length < MAX_UNDECIDED) {
    let trace = await sequences.run(async (context) => {
      context.avoided = findings.known.toAvoid(memory.rng);
      const generator = new SequenceGenerator(context, {
        steps: maxSteps - memory.steps,
        conditions,
        planner,
        mayOverlap,
      });
      const source = new Prefetcher(definition, generator, memory.effort, isOver);
      return runSequence(twin, source, { coverage }).finally(() => source.settle());
    });
    runs++;
    if (trace.failure && wasSpoiledBySharing(definition, trace)) {
      memory.mayShareModel = false;
      trace = await rerun(twin, trace.steps);
    }
    empty = trace.steps.length === 0 ? empty + 1 : 0;
    served = driver.earlierSequences === 0 ? [] : served.slice(-driver.earlierSequences);
    if (planner) {
      profiles.learn(trace);
      planner.learn(trace, coverage);
      const isExcused = await eligibility.excuses(twin, trace);
      eligibility.report(definition.operations);
      driver.hasPendingCalls ||= isExcused;
      if (isExcused) continue;
    }
    const isNew = (trace.failure || trace.undecided) && !findings.known.has(trace);
    if (isNew && (await isCausedByKeptProcess(twin, trace, served))) {
      driver.restarts = "always";
      note(KEEPS_STATE);
      continue;
    }
    served.push(trace.steps);
    trace = await retrySerially(twin, trace);
    if (trace.failure) {
      const ending = await findings.add(trace, passed, { runs });
      if (ending) return ending;
      // Steps are avoided by their outcome, which only a trial shows.
      memory.mayShareModel = false;
      continue;
    }
    if (trace.undecided) undecided.push(trace);
    else if (passed.push(trace.steps) > 2 * KEPT_AT_EACH_END) passed.splice(KEPT_AT_EACH_END, 1);
    watcher.onSequence?.(trace, runs);
  }
  const [context] = undecided;
  return findings.ending({ runs, problems: context?.undecided ? [context.undecided] : [], context });
}
