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
import type { PlannedStep } from "./draws.js";
import { withPlainValues } from "./plain-ids.js";
import type { SearchResult } from "./search/setup.js";
import { plainStep } from "./steps.js";
import { addUp } from "./tally.js";
import { type Diagnosis, isSystemFailure } from "./trace.js";
import { distinctProblems } from "./user-code.js";

/** A failure. */
interface Finding {
  counterexample?: Counterexample;
  transcript?: Transcript;
  savedAs?: string;
  /** The counterexample in words, or the sequence that the problems arose in. */
  story: string;
}

export interface Replayable extends Finding {
  /** The counterexample's steps with the ids that they make, and whether a replay may pass by luck. */
  failing?: { steps: PlannedStep[]; flaky: boolean };
}

export interface DraftedFinding extends Finding {
  draft?: Draft | { whyNot: string };
}

/** With `keepGoing`, the failures after the first are `further`. */
export type RunRecord<Each extends Finding = Finding> = RunFacts & Each & { further?: Each[] };

export type Drafted = RunRecord<DraftedFinding>;

interface RunFacts {
  name: string;
  seed: number;
  runs: number;
  tally: TwinTally;
  /** False if the search ended early, so that the gaps in the tally mean nothing. */
  isComplete: boolean;
  wasConcurrent: boolean;
  isStandIn?: boolean;
  /** The saved counterexample that ran in place of the search. */
  replayed?: string;
  litmus?: PlantedFault[];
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

export function storyOf({
  diagnosis,
  further,
  context,
}: SearchResult): Replayable & { further?: Replayable[] } {
  if (diagnosis) return { ...findingOf(diagnosis), ...(further && { further: further.map(findingOf) }) };
  if (!context) return { story: "" };
  const mismatches = isSystemFailure(context.failure) ? context.failure.mismatches.slice(0, 1) : [];
  return {
    story: [describeSteps(context), ...mismatches.map((each) => describeMismatch(each))].join("\n\n"),
  };
}

function findingOf(diagnosis: Diagnosis): Replayable {
  const { trace, flaky, shrinking, savedAs } = diagnosis;
  const shown = withPlainValues(diagnosis);
  const counterexample = counterexampleOf(shown);
  return {
    counterexample,
    transcript: transcriptOf(counterexample, shown),
    story: describeCounterexample(counterexample, shown),
    savedAs,
    failing: { steps: trace.steps, flaky: flaky || shrinking === "unfinished" },
  };
}

function counterexampleOf({
  trace: { steps, spans, failure },
  shrinking: _,
  savedAs: __,
  legend: ___,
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
export function merged(records: Drafted[], seed: number): Drafted {
  const rankOf = ({ counterexample, problems }: RunRecord): number =>
    counterexample?.steps.length ?? (problems.length > 0 ? Number.MAX_SAFE_INTEGER : Number.MAX_VALUE);
  const [best, ...others] = records.toSorted((a, b) => rankOf(a) - rankOf(b)) as [Drafted, ...Drafted[]];
  return {
    ...best,
    ...(best.further && { further: [...best.further, ...foundOnlyBy(others, best)] }),
    seed,
    runs: records.reduce((sum, { runs }) => sum + runs, 0),
    tally: addUp(records.map(({ tally }) => tally)),
    isComplete: records.every(({ isComplete }) => isComplete),
    problems: distinctProblems(records.flatMap(({ problems }) => problems)),
    notes: unique(records.flatMap(({ notes }) => notes)),
  };
}

function foundOnlyBy(others: Drafted[], first: Drafted): DraftedFinding[] {
  const findingsOf = ({
    counterexample,
    transcript,
    savedAs,
    story,
    draft,
    further = [],
  }: Drafted): DraftedFinding[] =>
    counterexample ? [{ counterexample, transcript, savedAs, story, draft }, ...further] : [];
  const placeOf = ({ counterexample: found }: Finding): string =>
    `${found?.kind} ${found?.steps.at(-1)?.operation} ${found?.differences[0]?.where.replace(/\d+/g, "")}`;
  const places = new Set(findingsOf(first).map(placeOf));
  return others.flatMap(findingsOf).filter((each) => !places.has(placeOf(each)) && places.add(placeOf(each)));
}
