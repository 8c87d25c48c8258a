// The check kind `twin`: runs every twin in the files that it lists.

import { type CheckConfigOf, TWIN_FILE_PATTERN } from "../../config/schema.js";
import { faultsOfTwins } from "../../core/policy/twin.js";
import type { CheckOutcome } from "../../core/results/check.js";
import { verdictOfFaults } from "../../core/results/faults.js";
import type { TwinResult } from "../../core/results/twin.js";
import type { Verdict } from "../../core/results/verdict.js";
import type { Place, Problem } from "../../support/errors.js";
import { quote } from "../../support/text.js";
import { resolveBudget } from "../../twin/budget.js";
import { conclude } from "../../twin/conclude.js";
import { describeConditions } from "../../twin/conditions/describe.js";
import { describeReach } from "../../twin/reach.js";
import type { CheckContext } from "../context.js";
import { listedFiles } from "../listed-files.js";
import { timeoutProblem } from "../shell.js";
import { orphanedFolders } from "./orphans.js";
import { runTwinFile } from "./process.js";

const AFTER_A_FAILURE = {
  fix: 'Mend the failure that it had found by then. To have that shrunk in full, raise its "timeoutMs".',
};

export interface TwinResults {
  results: TwinResult[];
  /** Of files that gave no result, and of saved counterexamples that have no twin file. */
  problems: Problem[];
}

export async function runTwinCheck(
  check: CheckConfigOf<"twin">,
  context: CheckContext,
): Promise<CheckOutcome> {
  const files = findTwinFiles(context.root, check.files, (index) => context.placeOf("files", index));
  const orphans = orphanedFolders(context.root, files, true);
  const budget = resolveBudget(check);
  const deadline = performance.now() + check.timeoutMs;
  const all: TwinResults = { results: [], problems: [] };
  for (const file of files) {
    const run = await runTwinFile({
      ...context,
      file,
      budget,
      workers: check.workers,
      recalls: true,
      env: check.env,
      timeoutMs: Math.max(1, deadline - performance.now()),
    });
    all.results.push(...run.records.map((record) => conclude(record, file, context.isChanged)));
    all.problems.push(...run.problems);
    if (run.timedOut) {
      const hasFailed = all.results.some(({ verdict }) => verdict === "red");
      all.problems.push({ ...timeoutProblem(check.timeoutMs, context), ...(hasFailed && AFTER_A_FAILURE) });
      break;
    }
  }
  const { results, problems } = all;
  const summaries = [
    ...results.map(({ name, summary }) => `${name}: ${summary}`),
    ...(problems.length > 0
      ? [results.length > 0 ? "not all ran to the end" : "a twin file gave no result"]
      : []),
    ...(orphans.length > 0 ? ["saved counterexamples have no twin"] : []),
  ];
  problems.push(...orphans);
  return {
    observed: { kind: "twin", twins: results.map(withoutEvidence), ranAll: problems.length === 0 },
    summary: summaries.join("; "),
    evidence: results.flatMap(({ evidence }) => evidence),
    problems,
    output: results
      .map(({ name, verdict, report, reach, conditions, notes }) => {
        const title = results.length > 1 ? [`Twin ${quote(name)}:`] : [];
        return verdict === "green"
          ? [...title, describeReach(reach), describeConditions(conditions), ...notes].join("\n")
          : report;
      })
      .join("\n\n"),
  };
}

export function verdictOfTwins({ results, problems }: TwinResults): Verdict {
  return verdictOfFaults(faultsOfTwins(results, problems.length === 0));
}

export function findTwinFiles(
  root: string,
  entries: string[],
  placeOf: (index: number) => Place | undefined,
): string[] {
  const kind = {
    inFolder: TWIN_FILE_PATTERN,
    noun: "twin file",
    fix: "Correct the path, or write the twin.",
  };
  return listedFiles(root, entries, kind, placeOf);
}

function withoutEvidence({ evidence: _, ...result }: TwinResult): Omit<TwinResult, "evidence"> {
  return result;
}
