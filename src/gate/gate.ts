// Runs every check, then asks the judge.

import { runCommandCheck } from "../checks/command.js";
import type { CheckContext } from "../checks/context.js";
import { runTestsCheck } from "../checks/tests.js";
import { runTwinCheck } from "../checks/twin.js";
import { checksOf, loadGraph, type Project } from "../config/project.js";
import type { CheckConfig } from "../config/schema.js";
import { allCriteria, domainInvariants, type Graph } from "../spec/graph.js";
import { isLackmusError, mistake } from "../support/errors.js";
import { didYouMean, quote } from "../support/text.js";
import type { CheckOutcome, CheckResult } from "../verdict/evidence.js";
import { type Judgement, judge } from "../verdict/judge.js";

export interface GateOptions {
  cwd: string;
  /** Ids of criteria, domain invariants or specs: only these must be Aligned. */
  criteria?: string[];
  onCheck?(name: string): void;
}

export async function runGate(
  project: Project,
  { cwd, criteria, onCheck }: GateOptions,
): Promise<{ graph: Graph; judgement: Judgement }> {
  // Read before any check runs, so that no check can change what it is judged against.
  const graph = loadGraph(project);
  const required = criteria && selectCriteria(graph, criteria);
  const checks: CheckResult[] = [];
  for (const [name, check] of checksOf(project)) {
    onCheck?.(name);
    const began = performance.now();
    const outcome = await runCheck(check, {
      root: project.root,
      cwd,
      placeOf: (...path) => project.placeOf(["checks", name, ...path]),
    });
    checks.push({ name, kind: check.kind, ...outcome, durationMs: Math.round(performance.now() - began) });
  }
  return { graph, judgement: judge(graph, checks, required) };
}

async function runCheck(check: CheckConfig, context: CheckContext): Promise<CheckOutcome> {
  try {
    if (check.kind === "command") return await runCommandCheck(check, context);
    if (check.kind === "tests") return await runTestsCheck(check, context);
    return await runTwinCheck(check, context);
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    return { verdict: "unknown", summary: "could not run", evidence: [], problems: error.problems };
  }
}

function selectCriteria(graph: Graph, ids: string[]): Set<string> {
  const known = [
    ...allCriteria(graph),
    ...domainInvariants(graph).map(({ id }) => ({ id, specId: undefined })),
  ];
  return new Set(
    ids.flatMap((wanted) => {
      const selected = known.filter(({ id, specId }) => wanted === id || wanted === specId);
      if (selected.length > 0) return selected.map(({ id }) => id);
      const hint = didYouMean(
        wanted,
        known.map(({ id }) => id),
      );
      throw mistake(
        `--criteria ${quote(wanted)} matches no criterion.`,
        `${hint}\`lackmus list\` shows the ids.`,
      );
    }),
  );
}
