// Runs one twin, from starting its system to the result.

import { isLackmusError, type Problem } from "../support/errors.js";
import {
  aCount,
  aName,
  aTimeout,
  checkOptions,
  checkValue,
  expecting,
  optional,
} from "../support/options.js";
import { quote } from "../support/text.js";
import { haltIfInterrupted } from "../systems/cleanup.js";

import { type Budget, givenParts, resolveBudget } from "./budget.js";
import { conclude } from "./conclude.js";
import { Coverage } from "./coverage.js";
import { DEFINITION, type Definition, definitionOf } from "./definition.js";
import { Driver, type Host } from "./driver.js";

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
  const fields = givenParts(budget).map((part) => part.join(": "));
  const repeat = `runTwin(twin, { ${fields.join(", ")} })`;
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
  return conclude(definition, { ...run, seed: run.budget.seed, findings, coverage, notes: [...notes] });
}

function obstacles({ name, operations }: Definition, { concurrency = 1 }: Run): Problem[] {
  if (operations.length === 0)
    return [{ message: `The twin ${quote(name)} has no operations.`, fix: "Add one with .operation(…)." }];
  return concurrency > 1
    ? [{ message: "This version cannot overlap operations.", fix: 'Leave "concurrency" out.' }]
    : [];
}
