// All that one process's run of a twin came to, as plain data. The records of workers and shards merge into one.

import type { Counterexample, PlantedFault, Transcript } from "../core/results/twin.js";
import type { TwinTally } from "../core/results/twin-tally.js";
import type { Problem } from "../support/errors.js";
import { unique } from "../support/lists.js";
import {
  describeCounterexample,
  describeMismatch,
  describeSteps,
  toDifference,
  transcriptOf,
} from "./describe.js";
import { withPlainValues } from "./plain-ids.js";
import type { SearchResult } from "./search/search.js";
import { plainStep } from "./steps.js";
import { addUp } from "./tally.js";
import { type Diagnosis, isSystemFailure } from "./trace.js";
import { distinctProblems } from "./user-code.js";

export interface RunRecord {
  name: string;
  seed: number;
  runs: number;
  tally: TwinTally;
  /** False if the search ended early, so that the gaps in the tally mean nothing. */
  isComplete: boolean;
  wasConcurrent: boolean;
  isStandIn?: boolean;
  counterexample?: Counterexample;
  transcript?: Transcript;
  savedAs?: string;
  /** The saved counterexample that ran in place of the search. */
  replayed?: string;
  litmus?: PlantedFault[];
  /** The counterexample in words, or the sequence that the problems arose in. */
  story: string;
  /** The call or command that repeats it. */
  repeat: string;
  problems: Problem[];
  notes: string[];
}

/** A counterexample's file that is yet to be written. */
export interface Draft {
  file: string;
  text: string;
}

export interface Drafted extends RunRecord {
  draft?: Draft | { whyNot: string };
}

export function storyOf({
  diagnosis,
  context,
}: SearchResult): Pick<RunRecord, "counterexample" | "transcript" | "story"> {
  if (diagnosis) {
    const shown = withPlainValues(diagnosis);
    const counterexample = counterexampleOf(shown);
    const story = describeCounterexample(counterexample, shown);
    return { counterexample, transcript: transcriptOf(counterexample, shown), story };
  }
  if (!context) return { story: "" };
  const mismatches = isSystemFailure(context.failure) ? context.failure.mismatches.slice(0, 1) : [];
  return {
    story: [describeSteps(context), ...mismatches.map((each) => describeMismatch(each))].join("\n\n"),
  };
}

function counterexampleOf({
  trace: { steps, spans, failure },
  shrinking: _,
  legend: __,
  ...facts
}: Diagnosis): Counterexample {
  const { kind, mismatches, invariants, criteria } = failure;
  const timeline = [...spans].map(([index, span]) => ({ step: index + 1, ...span }));
  return {
    kind,
    steps: steps.map(plainStep),
    ...(timeline.length > 0 && { timeline }),
    differences: mismatches.map(toDifference),
    invariants,
    criteria,
    ...facts,
  };
}

/** The records are of one twin. The shortest counterexample speaks for all; else the first with a problem. */
export function merged<Kind extends RunRecord>(records: Kind[], seed: number): Kind {
  const rankOf = ({ counterexample, problems }: RunRecord): number =>
    counterexample?.steps.length ?? (problems.length > 0 ? Number.MAX_SAFE_INTEGER : Number.MAX_VALUE);
  return {
    ...records.reduce((best, next) => (rankOf(next) < rankOf(best) ? next : best)),
    seed,
    runs: records.reduce((sum, { runs }) => sum + runs, 0),
    tally: addUp(records.map(({ tally }) => tally)),
    isComplete: records.every(({ isComplete }) => isComplete),
    problems: distinctProblems(records.flatMap(({ problems }) => problems)),
    notes: unique(records.flatMap(({ notes }) => notes)),
  };
}
