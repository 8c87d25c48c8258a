// Looks into each failing sequence of a run, and says whether the run goes on.

import type { PlannedStep } from "../draws.js";
import { uncopyableIn } from "../model.js";
import type { DrivenTwin } from "../sequence.js";
import { diagnose } from "../shrink/diagnose.js";
import { problemsWithPairing } from "../shrink/other-pairings.js";
import { type Diagnosis, isSystemFailure, type Trace } from "../trace.js";
import { KnownFailures } from "./known-failures.js";
import type { SearchResult, SearchSetup } from "./setup.js";

const MAX_FAILURES = 20;

type Origin = Pick<SearchResult, "runs" | "replayed">;

export class Findings {
  readonly known = new KnownFailures();
  /** With `keepGoing`, it lets pass what is known to differ in form only. */
  readonly twin: DrivenTwin;
  readonly #setup: SearchSetup;
  readonly #diagnoses: Diagnosis[] = [];

  constructor(setup: SearchSetup) {
    this.#setup = setup;
    this.twin = setup.budget.keepGoing
      ? { ...setup, tolerates: (name, mismatch) => this.known.tolerates(name, mismatch) }
      : setup;
  }

  /** How the run ends, or nothing if it goes on. `passed` holds earlier sequences, ending with the one just before the failure. */
  async add(trace: Trace, passed: PlannedStep[][], origin: Origin): Promise<SearchResult | undefined> {
    if (this.known.hasMetAgain(trace)) return undefined;
    const { diagnosis, ...result } = await this.#investigate(trace, passed, origin);
    if (!diagnosis) return this.ending(result);
    this.#diagnoses.push({ ...diagnosis, savedAs: origin.replayed });
    if (!this.#setup.budget.keepGoing || this.#diagnoses.length === MAX_FAILURES) return this.ending(result);
    this.known.add(trace, diagnosis.trace);
    await this.#setup.onCounterexample?.(this.ending({ runs: origin.runs, problems: [] }));
    return undefined;
  }

  /** The result with all failures so far. */
  ending(result: SearchResult, unfinished?: Diagnosis): SearchResult {
    const [diagnosis, ...further] = [...this.#diagnoses, ...(unfinished ? [unfinished] : [])];
    return { ...result, diagnosis, ...(this.#setup.budget.keepGoing && { further }) };
  }

  async #investigate(trace: Trace, passed: PlannedStep[][], origin: Origin): Promise<SearchResult> {
    const { live, coverage, budget, onCounterexample } = this.#setup;
    const { failure, world } = trace;
    if (failure && !isSystemFailure(failure))
      return { ...origin, problems: failure.problems, context: trace };
    const clash = world && coverage.clashWithUnknown(world);
    if (clash) return { ...origin, problems: [clash], context: trace };
    const onUnfinished =
      onCounterexample &&
      ((diagnosis: Diagnosis) =>
        onCounterexample(
          this.ending({ ...origin, problems: [] }, { ...diagnosis, savedAs: origin.replayed }),
        ));
    const isKnown = (variant: Trace): boolean => this.known.has(variant);
    const outcome = await diagnose(
      {
        ...this.twin,
        vocabulary: coverage.vocabulary,
        shrinkTimeMs: budget.shrinkTimeMs,
        onUnfinished,
        isKnown,
      },
      trace,
      passed,
    );
    if (!("trace" in outcome)) return { ...origin, problems: [outcome], context: trace };
    const shared = outcome.flaky && outcome.trace.failure.kind === "divergence" && uncopyableIn(world?.model);
    if (shared) return { ...origin, problems: [shared], context: trace };
    const problems = await (live?.problemsWith(outcome) ?? problemsWithPairing(this.twin, outcome));
    return problems.length > 0
      ? { ...origin, problems, context: { ...outcome.trace, failure: undefined } }
      : { ...origin, diagnosis: outcome, problems };
  }
}
