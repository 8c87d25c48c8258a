// Turns what a run found into its result: the verdict, the evidence and the report.

import { describeProblem } from "../support/errors.js";
import { count, printable, quote } from "../support/text.js";
import type { Evidence } from "../verdict/evidence.js";
import type { Coverage } from "./coverage.js";
import type { Definition } from "./definition.js";
import {
  describeCounterexample,
  describeMismatch,
  describeSteps,
  headline,
  type Story,
  toDifference,
} from "./describe.js";
import type { Diagnosis } from "./diagnose.js";
import { isSystemFailure } from "./failure.js";
import type { Counterexample, TwinResult } from "./result.js";
import type { Findings } from "./search.js";

interface FinishedRun {
  seed: number;
  repeat: string;
  file?: string;
  findings: Findings;
  coverage: Coverage;
  notes: string[];
}

export function conclude({ name, operations }: Definition, run: FinishedRun): TwinResult {
  const { seed, findings, coverage } = run;
  const { runs } = findings;
  const story = findings.diagnosis && storyOf(findings.diagnosis);
  const counterexample = story?.counterexample;
  const problems = findings.problems.map((problem) =>
    problem.file ? problem : { ...problem, file: run.file },
  );
  const verdict = counterexample ? "red" : problems.length > 0 ? "unknown" : "green";
  const notes = verdict === "green" ? [...run.notes, ...coverage.caveats()] : run.notes;

  const sent = operations.map((operation) => [operation.name, coverage.timesSent(operation.name)] as const);
  const steps = sent.reduce((sum, [, times]) => sum + times, 0);
  const ending = counterexample
    ? headline(counterexample)
    : verdict === "green"
      ? "no divergence"
      : "could not be judged";
  const summary = `${ending} (${count(runs, "sequence")}, ${count(steps, "step")}, seed ${seed})`;
  const paragraphs = [
    `Twin ${quote(name)}: ${summary}`,
    story ? describeCounterexample(story) : describeContext(findings),
    problems.map(describeProblem).join("\n"),
    [...notes, ...(verdict !== "green" && runs > 0 ? [`Repeat with: ${run.repeat}`] : [])].join("\n"),
  ];
  return {
    name,
    verdict,
    seed,
    runs,
    steps,
    operations: Object.fromEntries(sent),
    summary,
    report: printable(paragraphs.filter(Boolean).join("\n\n")),
    ...(counterexample && { counterexample }),
    problems,
    notes,
    evidence: [evidenceOfWholeTwin(name, verdict, counterexample), ...coverage.evidence()],
  };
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

function storyOf({ trace: { steps, answers, failure }, shrinking, ...facts }: Diagnosis): Story {
  const { kind, mismatches, invariants, criteria } = failure;
  const plainSteps = steps.map(({ operation, args }) => ({ operation, args }));
  const counterexample = {
    kind,
    steps: plainSteps,
    differences: mismatches.map(toDifference),
    invariants,
    criteria,
    ...facts,
  };
  return { counterexample, failure, answers, shrinking };
}

function describeContext({ context }: Findings): string {
  if (!context) return "";
  const mismatches = isSystemFailure(context.failure) ? context.failure.mismatches.slice(0, 1) : [];
  return [describeSteps(context.steps, context.answers), ...mismatches.map(describeMismatch)].join("\n\n");
}
