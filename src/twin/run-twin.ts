// `runTwin`: runs a twin inside any test runner.

import { z } from "zod";
import type { TwinResult } from "../core/results/twin.js";
import { concealData } from "../output/conceal.js";
import { aCount, aName, aTimeout, checkArgument, checkOptions } from "../support/schema.js";
import { repeatingParts, resolveBudget } from "./budget.js";
import { conclude } from "./conclude.js";
import { DEFINITION, type Definition, definitionOf } from "./definition.js";
import { runDefinition } from "./run.js";

export interface RunOptions {
  /** The same seed gives the same run. The default is a new one. */
  seed?: number;
  /** Sequences to run. The default is `TWIN_RUNS`, else 100 and as many more as fit into 2 seconds; or no limit, if `steps` or `timeMs` is given. */
  runs?: number;
  /** Operations to send to the system, shrinking aside. */
  steps?: number;
  /** How long to search, from when the system is up. */
  timeMs?: number;
  /** How many operations may be under way at once. The default is 3 for an `httpService`, and else 1. */
  concurrency?: number;
  /** False injects no failures into a service with a `postgres()` or an `httpFake`. */
  failures?: boolean;
  /** After a green run, plants faults at the system's boundary. It is red if the twin misses one. */
  litmus?: boolean;
  /** Goes on after a failure, and reports each distinct one. */
  keepGoing?: boolean;
  /** A folder that keeps the sequences which reached something new, for later runs to start from. */
  corpus?: string;
  stepTimeoutMs?: number;
  /** Shrinking gives the best that it has after this long. The default is 60,000. */
  shrinkTimeMs?: number;
  /** Where the system's relative paths start. The default is the working directory. */
  root?: string;
}

const aTwin = z.custom((value) => DEFINITION in Object(value)).describe("a twin, made with twin(…)");
const OPTIONS = z
  .strictObject({
    seed: z.int().describe("a whole number"),
    runs: aCount,
    steps: aCount,
    timeMs: aTimeout,
    concurrency: aCount,
    failures: z.boolean().describe("true or false"),
    litmus: z.boolean().describe("true or false"),
    keepGoing: z.boolean().describe("true or false"),
    corpus: aName,
    stepTimeoutMs: aTimeout,
    shrinkTimeMs: aTimeout,
    root: aName,
  })
  .partial();

/** Runs a twin inside any test runner. It writes no files but those of `corpus`. */
export async function runTwin(
  twin: { readonly name: string },
  options: RunOptions = {},
): Promise<TwinResult> {
  checkArgument("The first argument of runTwin()", twin, aTwin);
  checkOptions("runTwin()", options, OPTIONS);
  const budget = resolveBudget(options);
  const repeat = (runs: number): string => {
    const fields = [
      ...repeatingParts(budget, runs),
      ...(budget.failures === false ? [["failures", false]] : []),
      ...(budget.keepGoing ? [["keepGoing", true]] : []),
      ...(options.litmus ? [["litmus", true]] : []),
    ];
    return `runTwin(twin, { ${fields.map((field) => field.join(": ")).join(", ")} })`;
  };
  const definition = definitionOf(twin) as Definition;
  const result = conclude(await runDefinition(definition, { ...options, budget, repeat }));
  // A test runner prints the result. The counterexample is data, and stays exact.
  const { counterexample, further } = result;
  const concealed = concealData(result);
  return {
    ...concealed,
    ...(counterexample && { counterexample }),
    ...(further && {
      further: further.map((each, index) => ({
        ...concealed.further?.[index],
        counterexample: each.counterexample,
      })),
    }),
  };
}
