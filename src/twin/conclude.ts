// Turns the record of a run into its result: the verdict, the evidence and the report.

import { evidenceIn, faultsOfTwin, gapsIn } from "../core/policy/twin.js";
import { type Evidence, outcomeFor } from "../core/results/evidence.js";
import { verdictOfFaults } from "../core/results/faults.js";
import type { Counterexample, TwinResult } from "../core/results/twin.js";
import { describeProblem, type Problem } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { count, printable, quote } from "../support/text.js";
import { conditionsIn, describeConditions } from "./conditions/describe.js";
import { headline } from "./describe.js";
import { describeGap } from "./gaps.js";
import { describeLitmus, litmusHeadline } from "./litmus/describe.js";
import { caveatsOn, describeReach, type IsChanged, reachOf } from "./reach.js";
import type { RunRecord } from "./record.js";
import { stepsIn } from "./tally.js";

const STAND_IN = "It ran on a stand-in, so it is evidence for no criterion.";

/** `file` is the twin's, for problems that have no better place. */
export function conclude(record: RunRecord, file?: string, isChanged?: IsChanged): TwinResult {
  const { name, seed, runs, tally, counterexample, savedAs, replayed, litmus, isStandIn } = record;
  const problems = problemsOf(record).map((problem) => (problem.file ? problem : { ...problem, file }));
  const verdict = verdictOfFaults(
    faultsOfTwin({ counterexample, litmus, problems }),
  ) as TwinResult["verdict"];
  const caveats = verdict === "green" ? caveatsOn(tally) : [];
  const notes = [...record.notes, ...caveats, ...(isStandIn ? [STAND_IN] : [])];
  const further = record.further ?? [];
  const failures = [record, ...further].flatMap((each) => each.counterexample ?? []);
  const met = counterexample && failures.flatMap((each) => criteriaMetBy(each, tally));
  const [steps, reach] = [stepsIn(tally), reachOf(tally, met, isChanged)];
  const conditions = conditionsIn(tally, counterexample?.steps);

  const quietEnding = litmus
    ? litmusHeadline(litmus)
    : verdict === "green"
      ? "no divergence"
      : "could not be judged";
  const groups = reach.groups > 0 ? `${count(reach.groups, "overlapping group")}, ` : "";
  const extent = replayed
    ? `replay of ${replayed}`
    : `${count(runs, "sequence")}, ${count(steps, "step")}, ${groups}seed ${seed}`;
  const more = further.length > 0 ? `, and ${count(further.length, "further failure")}` : "";
  const summary = `${counterexample ? headline(counterexample) : quietEnding}${more} (${extent})`;
  const repeat = verdict !== "green" && runs > 0 && record.repeat;
  const closing = [
    ...notes,
    ...[record, ...further].map((each) => each.savedAs && !replayed && `Saved in: ${each.savedAs}`),
    repeat && `Repeat with: ${repeat}`,
  ];
  const paragraphs = [
    `Twin ${quote(name)}: ${summary}`,
    record.story,
    ...further.flatMap((each, index) => [
      each.counterexample &&
        `Failure ${index + 2} of ${further.length + 1}: ${headline(each.counterexample)}`,
      each.story,
    ]),
    litmus && describeLitmus(litmus),
    problems.map(describeProblem).join("\n"),
    steps > 0 && describeReach(reach),
    runs > 0 && describeConditions(conditions),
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
    conditions,
    summary,
    report: printable(paragraphs.filter(Boolean).join("\n\n")),
    ...(counterexample && { counterexample }),
    ...(record.transcript && { transcript: record.transcript }),
    ...(savedAs && { savedAs }),
    ...(repeat && { repeat }),
    ...(further.length > 0 && {
      further: further.flatMap(({ counterexample: found, transcript, savedAs: file }) =>
        found ? [{ counterexample: found, transcript, savedAs: file }] : [],
      ),
    }),
    ...(litmus && { litmus }),
    problems,
    notes,
    // Not even that a twin passed, which alone makes a project without specs green. Its verdict still counts.
    evidence: isStandIn
      ? []
      : [evidenceOfWholeTwin(name, verdict, failures, file), ...evidenceIn(tally, name)],
  };
}

function problemsOf({ problems, isComplete, wasConcurrent, tally }: RunRecord): Problem[] {
  const gaps = isComplete ? gapsIn(tally, wasConcurrent) : [];
  return [...problems, ...gaps.map((gap) => describeGap(gap, tally))];
}

/** The tally lacks the step that failed, and all steps of a replay. */
function criteriaMetBy({ criteria, steps }: Counterexample, { operations }: RunRecord["tally"]): string[] {
  const sent = operations.filter(({ name }) => steps.some(({ operation }) => operation === name));
  return [...criteria, ...sent.flatMap(({ covers }) => covers)];
}

function evidenceOfWholeTwin(
  name: string,
  verdict: TwinResult["verdict"],
  failures: Counterexample[],
  file?: string,
): Evidence {
  const outcome = outcomeFor(verdict);
  const message = failures[0] && headline(failures[0]);
  const claims = unique(failures.flatMap(({ criteria }) => criteria));
  return {
    source: "twin",
    name,
    outcome,
    claims,
    mentions: [],
    message,
    ...(file && { declaredAt: { file } }),
  };
}
