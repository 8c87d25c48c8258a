// Runs generated sequences against the system until one fails or the budget is used up.

import type { Problem } from "../../support/errors.js";
import type { Budget } from "../budget.js";
import { Eligibility } from "../conditions/eligibility.js";
import { isCausedByKeptProcess, KEEPS_STATE } from "../conditions/kept-process.js";
import { ConditionPlanner } from "../conditions/planner.js";
import { Profiles } from "../conditions/profiles.js";
import type { ConditionSettings } from "../conditions/settings.js";
import type { Coverage } from "../coverage.js";
import type { PlannedStep } from "../draws.js";
import { uncopyableIn } from "../model.js";
import { retrySerially } from "../overlap/retry-serially.js";
import { type DrivenTwin, runSequence } from "../sequence.js";
import { diagnose } from "../shrink/diagnose.js";
import { problemsWithPairing } from "../shrink/other-pairings.js";
import { stepsIn } from "../tally.js";
import { type Diagnosis, isSystemFailure, type Trace } from "../trace.js";
import { SearchMemory } from "./memory.js";
import { SequenceGenerator } from "./generate.js";
import { Prefetcher } from "./prefetcher.js";

/** If no operation applies this often in a row, none will. */
const MAX_EMPTY_SEQUENCES = 5;
/** The first and the latest sequences are kept, to tell a leaking reset from a fault. */
const KEPT_AT_EACH_END = 20;
/** One undecided group rules out green. A few more sequences may still show a plain failure. */
const MAX_UNDECIDED = 3;
/** Readings go side by side, so several cost as much as one step. */
const READINGS_PER_STEP = 6;

export interface SearchResult {
  runs: number;
  diagnosis?: Diagnosis;
  problems: Problem[];
  /** The sequence that the problems arose in. */
  context?: Trace;
  /** The saved counterexample that ran in place of the search. */
  replayed?: string;
}

export interface Watcher {
  /** After each sequence that passed. */
  onSequence?(trace: Trace, runs: number): void;
  /** Ends the search early, as when another worker has found a failure. */
  shouldStop?(): boolean;
}

export interface SearchSetup extends DrivenTwin {
  coverage: Coverage;
  budget: Budget;
  watcher: Watcher;
  /** Gets a failure at once, and again whenever more is known of it, since the run may be stopped at any moment. */
  onCounterexample?(result: SearchResult): Promise<void>;
}

export async function search(
  setup: SearchSetup,
  conditions: ConditionSettings,
  note: (text: string) => void,
): Promise<SearchResult> {
  const { definition, driver, coverage, budget, watcher } = setup;
  const { runs: maxRuns = Infinity, steps: maxSteps = Infinity, timeMs = Infinity } = budget;
  const memory = new SearchMemory(definition, coverage, budget.seed);
  const deadline = performance.now() + timeMs;
  const isOver = (): boolean => performance.now() >= deadline || watcher.shouldStop?.() === true;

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
  while (runs < maxRuns && stepsIn(coverage.tally) < maxSteps && empty < MAX_EMPTY_SEQUENCES) {
    if (isOver() || undecided.length === MAX_UNDECIDED) break;
    const generator = new SequenceGenerator(memory, {
      steps: maxSteps - stepsIn(coverage.tally),
      conditions,
      planner,
      mayOverlap,
    });
    const source = new Prefetcher(definition, generator, isOver);
    const readings = coverage.readings;
    let trace = await runSequence(setup, source, { coverage });
    source.settle();
    const { length } = trace.steps;
    memory.swarm.noteEnd(
      generator.plan,
      length,
      length + (coverage.readings - readings) / READINGS_PER_STEP,
    );
    runs++;
    empty = length === 0 ? empty + 1 : 0;
    served = driver.earlierSequences === 0 ? [] : served.slice(-driver.earlierSequences);
    if (planner) {
      profiles.learn(trace);
      planner.learn(trace, coverage);
      const isExcused = await eligibility.excuses(setup, trace);
      eligibility.report(definition.operations);
      driver.hasPendingCalls ||= isExcused;
      if (isExcused) continue;
    }
    if ((trace.failure || trace.undecided) && (await isCausedByKeptProcess(setup, trace, served))) {
      driver.restarts = "always";
      note(KEEPS_STATE);
      continue;
    }
    served.push(trace.steps);
    trace = await retrySerially(setup, trace);
    if (trace.failure) return investigate(setup, trace, passed, { runs });
    if (trace.undecided) undecided.push(trace);
    else if (passed.push(trace.steps) > 2 * KEPT_AT_EACH_END) passed.splice(KEPT_AT_EACH_END, 1);
    watcher.onSequence?.(trace, runs);
  }
  const [context] = undecided;
  return { runs, problems: context?.undecided ? [context.undecided] : [], context };
}

/** `passed` holds earlier sequences, ending with the one just before the failure. */
export async function investigate(
  setup: SearchSetup,
  trace: Trace,
  passed: PlannedStep[][],
  origin: Pick<SearchResult, "runs" | "replayed">,
): Promise<SearchResult> {
  const { live, coverage, budget, onCounterexample } = setup;
  const { failure, world } = trace;
  if (failure && !isSystemFailure(failure)) return { ...origin, problems: failure.problems, context: trace };
  const clash = world && coverage.clashWithUnknown(world);
  if (clash) return { ...origin, problems: [clash], context: trace };
  const onUnfinished =
    onCounterexample && ((diagnosis: Diagnosis) => onCounterexample({ ...origin, diagnosis, problems: [] }));
  const outcome = await diagnose(
    { ...setup, vocabulary: coverage.vocabulary, shrinkTimeMs: budget.shrinkTimeMs, onUnfinished },
    trace,
    passed,
  );
  if (!("trace" in outcome)) return { ...origin, problems: [outcome], context: trace };
  const shared = outcome.flaky && outcome.trace.failure.kind === "divergence" && uncopyableIn(world?.model);
  if (shared) return { ...origin, problems: [shared], context: trace };
  const problems = await (live?.problemsWith(outcome) ?? problemsWithPairing(setup, outcome));
  return problems.length > 0
    ? { ...origin, problems, context: { ...outcome.trace, failure: undefined } }
    : { ...origin, diagnosis: outcome, problems };
}
