// Turns the record of a run into its result: the verdict, the evidence and the report.

import type { Evidence } from "../core/results/evidence.js";
import { describeProblem, type Problem } from "../support/errors.js";
import { count, printable, quote } from "../support/text.js";
import { headline } from "./describe.js";
import { describeLitmus, litmusHeadline } from "./litmus/describe.js";
import { caveatsOn, describeReach, evidenceIn, gapsIn, reachOf } from "./reach.js";
import type { RunRecord } from "./record.js";
import type { Counterexample, TwinResult } from "./result.js";
import { stepsIn } from "./tally.js";

const NO_OVERLAP: Problem = {
  message: "No operations overlapped, so the run says nothing about races.",
  fix: 'Give the twin more runs. Steps overlap only where "when" and "args" allow them in every order.',
};

const STAND_IN = "It ran on a stand-in, so it is evidence for no criterion.";

/** `file` is the twin's, for problems that have no better place. */
export function conclude(record: RunRecord, file?: string): TwinResult {
  const { name, seed, runs, tally, counterexample, savedAs, replayed, litmus, isStandIn } = record;
  const problems = problemsOf(record).map((problem) => (problem.file ? problem : { ...problem, file }));
  const hasSurvivors = litmus?.some(({ fate }) => fate === "survived");
  const verdict = counterexample || hasSurvivors ? "red" : problems.length > 0 ? "unknown" : "green";
  const caveats = verdict === "green" ? caveatsOn(tally) : [];
  const notes = [...record.notes, ...caveats, ...(isStandIn ? [STAND_IN] : [])];
  const [steps, reach] = [stepsIn(tally), reachOf(tally, counterexample?.criteria)];

  const quietEnding = litmus
    ? litmusHeadline(litmus)
    : verdict === "green"
      ? "no divergence"
      : "could not be judged";
  const groups = reach.groups > 0 ? `${count(reach.groups, "overlapping group")}, ` : "";
  const extent = replayed
    ? `replay of ${replayed}`
    : `${count(runs, "sequence")}, ${count(steps, "step")}, ${groups}seed ${seed}`;
  const summary = `${counterexample ? headline(counterexample) : quietEnding} (${extent})`;
  const closing = [
    ...notes,
    savedAs && !replayed && `Saved in: ${savedAs}`,
    verdict !== "green" && runs > 0 && record.repeat && `Repeat with: ${record.repeat}`,
  ];
  const paragraphs = [
    `Twin ${quote(name)}: ${summary}`,
    record.story,
    litmus && describeLitmus(litmus),
    problems.map(describeProblem).join("\n"),
    steps > 0 && describeReach(reach),
    closing.filter(Boolean).join("\n"),
  ];
  return {
    name,
    ...(file && { file }),
    verdict,
    seed,
    runs,
    steps,
    operations: Object.fromEntries(tally.operations.map(({ name, sent }) => [name, sent])),
    invariants: tally.invariants.map(({ name }) => name),
    reach,
    summary,
    report: printable(paragraphs.filter(Boolean).join("\n\n")),
    ...(counterexample && { counterexample }),
    ...(record.transcript && { transcript: record.transcript }),
    ...(savedAs && { savedAs }),
    ...(litmus && { litmus }),
    problems,
    notes,
    // Not even that a twin passed, which alone makes a project without specs green. Its verdict still counts.
    evidence: isStandIn
      ? []
      : [evidenceOfWholeTwin(name, verdict, counterexample), ...evidenceIn(tally, name)],
  };
}

function problemsOf({ problems, isComplete, wasConcurrent, tally }: RunRecord): Problem[] {
  if (!isComplete) return problems;
  const gaps = gapsIn(tally);
  return [...problems, ...(gaps.length === 0 && wasConcurrent && tally.groups === 0 ? [NO_OVERLAP] : gaps)];
}

function evidenceOfWholeTwin(
  name: string,
  verdict: TwinResult["verdict"],
  counterexample?: Counterexample,
): Evidence {
  const outcome = ({ green: "passed", red: "failed", unknown: "unreached" } as const)[verdict];
  const message = counterexample && headline(counterexample);
  return { source: "twin", name, outcome, claims: counterexample?.criteria ?? [], mentions: [], message };
}
