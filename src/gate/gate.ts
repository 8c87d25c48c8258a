// Runs every check, then asks the judge.

import { componentChecks } from "../checks/components/components.js";
import { runCheck } from "../checks/run-check.js";
import { checksOf, loadGraph, type Project } from "../config/project.js";
import { workspaceOf } from "../guard/base.js";
import { contentHashOf } from "../guard/content-hash.js";
import type { GuardReport } from "../guard/report.js";
import { allCriteria, domainInvariants, type Graph } from "../spec/graph.js";
import { mistake } from "../support/errors.js";
import { didYouMean, quote } from "../support/text.js";
import type { CheckResult } from "../verdict/evidence.js";
import { type Judgement, judge } from "../verdict/judge.js";
import { runScheduled } from "./schedule/scheduler.js";

export interface GateOptions {
  cwd: string;
  /** Ids of criteria, domain invariants or specs: only these must be Aligned. */
  criteria?: string[];
  /** Names of checks: only these run, and what they need. Unless that is all, the verdict is never green. */
  only?: string[];
  onCheck?(name: string): void;
}

export interface Gated {
  graph: Graph;
  judgement: Judgement;
  guard: GuardReport;
}

/** With no guard: the working tree is taken on trust. */
export async function runGate(
  project: Project,
  { cwd, criteria, only, onCheck }: GateOptions,
): Promise<Gated> {
  // Read before any check runs, so that no check can change what it is judged against.
  const graph = loadGraph(project);
  const required = criteria && selectCriteria(graph, criteria);
  const hash = contentHashOf(workspaceOf(project.root));
  const checks: CheckResult[] = await componentChecks(project, graph);
  const results = await runScheduled({
    checks: checksOf(project),
    only,
    run(name, check, turn) {
      onCheck?.(name);
      return runCheck(project, name, check, { cwd, ...turn });
    },
  });
  checks.push(...results);
  const guard: GuardReport = { level: "none", hash, alarms: [], notes: [] };
  return { graph, judgement: judge(graph, checks, required), guard };
}

export function selectCriteria(graph: Graph, ids: string[]): Set<string> {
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
