// What a search is given, and what it gives back.

import type { Problem } from "../../support/errors.js";
import type { Budget } from "../budget.js";
import type { Coverage } from "../coverage.js";
import type { DrivenTwin } from "../sequence.js";
import type { Diagnosis, Trace } from "../trace.js";
import type { RecordedStep } from "./corpus.js";

export interface SearchResult {
  runs: number;
  diagnosis?: Diagnosis;
  /** With `keepGoing`: the distinct failures that came after that one. */
  further?: Diagnosis[];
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
  /** Names parts of the search, for the benchmark that weighs them. */
  leftOut?: string[];
  /** Where sequences are kept between runs. */
  corpus?: { read(): RecordedStep[][]; write(sequences: RecordedStep[][]): void };
  /** Gets a failure at once, and again whenever more is known of it, since the run may be stopped at any moment. */
  onCounterexample?(result: SearchResult): Promise<void>;
}
