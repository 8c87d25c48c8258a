// Runs one twin, from starting its system to the result.

import { describeProblem, isLackmusError, type Problem } from "../support/errors.js";
import {
  aCount,
  aName,
  aTimeout,
  checkOptions,
  checkValue,
  expecting,
  optional,
} from "../support/options.js";
import { count, printable, quote } from "../support/text.js";
import { haltIfInterrupted } from "../systems/cleanup.js";
import type { Evidence } from "../verdict/evidence.js";
import { type Budget, givenParts, resolveBudget } from "./budget.js";
import { Coverage } from "./coverage.js";
import { DEFINITION, type Definition, definitionOf } from "./definition.js";
import {
  describeCounterexample,
  describeMismatch,
  describeSteps,
  headline,
  type Story,
  toDifference,
} from "./describe.js";
import type { Diagnosis } from "./diagnose.js";
import { Driver, type Host } from "./driver.js";
import { isSystemFailure } from "./failure.js";
import type { TwinResult } from "./result.js";
import { type Findings, search } from "./search.js";

const DEFAULT_STEP_TIMEOUT_MS = 10_000;

export interface RunOptions {
  /** The same seed gives the same run. The default is a new one. */
  seed?: number;
  /** Sequences to run. The default is `TWIN_RUNS`, else 100; or no limit, if `steps` is given. */
  runs?: number;
  /** Operations to send to the system, shrinking aside. */
  steps?: number;
  /** Only 1 can be judged so far; more gives `unknown`. */
  concurrency?: number;
  stepTimeoutMs?: number;
  /** Where the system's relative paths start. The default is the working directory. */
  root?: string;
}

/** Runs a twin inside any test runner. It writes no files. */
export async function runTwin(
  twin: { readonly name: string },
  options: RunOptions = {},
): Promise<TwinResult> {
  checkValue(
    "The first argument of runTwin()",
    twin,
    expecting("a twin, made with twin(…)", (value) => DEFINITION in Object(value)),
  );
  checkOptions("runTwin()", options, {
    seed: optional(expecting("a whole number", Number.isSafeInteger)),
    runs: optional(aCount),
    steps: optional(aCount),
    concurrency: optional(aCount),
    stepTimeoutMs: optional(aTimeout),
    root: optional(aName),
  });
  const budget = resolveBudget(options);
  const repeat = `runTwin(twin, { ${givenParts(budget)
    .map((part) => part.join(": "))
    .join(", ")} })`;
  return runDefinition(definitionOf(twin) as Definition, { ...options, budget, repeat });
}

export interface Run extends Pick<RunOptions, "concurrency" | "stepTimeoutMs" | "root"> {
  budget: Budget;
  /** The call or command that repeats this run. */
  repeat: string;
  /** The twin's file, for problems that have no better place. */
  file?: string;
  host?: Host;
}

export async function runDefinition(definition: Definition, run: Run): Promise<TwinResult> {
  const notes = new Set<string>();
  const context = { root: run.root ?? process.cwd(), note: (text: string) => void notes.add(text) };
  const driver = new Driver(
    definition.system,
    context,
    run.stepTimeoutMs ?? definition.stepTimeoutMs ?? DEFAULT_STEP_TIMEOUT_MS,
    run.host,
  );
  const coverage = new Coverage(definition);
  let findings: Findings = { runs: 0, problems: obstacles(definition, run) };
  const noteProblems = (error: unknown): void => {
    if (!isLackmusError(error)) throw error;
    findings.problems.push(...error.problems);
  };
  try {
    if (findings.problems.length === 0) {
      await driver.start();
      findings = await search(definition, driver, coverage, run.budget);
    }
  } catch (error) {
    noteProblems(error);
  } finally {
    await driver.stop().catch(noteProblems);
  }
  await haltIfInterrupted();
  return resultOf(definition, run, findings, coverage, [...notes]);
}

function obstacles({ name, operations }: Definition, { concurrency = 1 }: Run): Problem[] {
  if (operations.length === 0)
    return [{ message: `The twin ${quote(name)} has no operations.`, fix: "Add one with .operation(…)." }];
  return concurrency > 1
    ? [{ message: "This version cannot overlap operations.", fix: 'Leave "concurrency" out.' }]
    : [];
}

function resultOf(
  { name, operations }: Definition,
  run: Run,
  findings: Findings,
  coverage: Coverage,
  notes: string[],
): TwinResult {
  const { runs, diagnosis } = findings;
  const { seed } = run.budget;
  const problems = findings.problems.map((problem) =>
    problem.file ? problem : { ...problem, file: run.file },
  );
  const sent = operations.map((operation) => [operation.name, coverage.timesSent(operation.name)] as const);
  const steps = sent.reduce((sum, [, times]) => sum + times, 0);
  const story = diagnosis && storyOf(diagnosis);
  const verdict = story ? "red" : problems.length > 0 ? "unknown" : "green";
  const extent = `${count(runs, "sequence")}, ${count(steps, "step")}, seed ${seed}`;
  const summary = `${story ? headline(story.counterexample) : verdict === "green" ? "no divergence" : "could not be judged"} (${extent})`;
  if (verdict === "green") notes.push(...coverage.caveats());
  const report = [
    `Twin ${quote(name)}: ${summary}`,
    story ? describeCounterexample(story) : describeContext(findings),
    problems.map(describeProblem).join("\n"),
    [...notes, ...(verdict !== "green" && runs > 0 ? [`Repeat with: ${run.repeat}`] : [])].join("\n"),
  ];
  const whole: Evidence = story
    ? {
        source: "twin",
        name,
        outcome: "failed",
        claims: story.counterexample.criteria,
        mentions: [],
        message: headline(story.counterexample),
      }
    : {
        source: "twin",
        name,
        outcome: verdict === "green" ? "passed" : "unreached",
        claims: [],
        mentions: [],
      };
  return {
    ...{ name, verdict, seed, runs, steps, summary, problems, notes },
    operations: Object.fromEntries(sent),
    report: printable(report.filter(Boolean).join("\n\n")),
    ...(story && { counterexample: story.counterexample }),
    evidence: [whole, ...coverage.evidence()],
  };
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
