// Results as the fields of a JSON document.

import type { CheckResult } from "../core/results/evidence.js";
import type { GateResult } from "../gate/gate.js";
import { isLeftOut } from "../gate/schedule/partial.js";
import { linksIn } from "../spec/links.js";
import type { NodeChange } from "../spec/node-files.js";

export function verdictJson({ graph, judgement, guard, diffs = [] }: GateResult): Record<string, unknown> {
  const { verdict, summary, nodes, checks, findings } = judgement;
  return {
    verdict,
    summary,
    partial: checks.some(isLeftOut),
    guard,
    nodes,
    checks: checks.map(checkJson),
    findings,
    links: linksIn(graph),
    ...(diffs.length > 0 && { diffs }),
  };
}

export function checkJson({
  evidence: _,
  openReports: __,
  facts,
  problems = [],
  ...check
}: CheckResult): Record<string, unknown> {
  return { ...check, ...facts, problems };
}

export function changesJson(changes: NodeChange[], written: boolean): Record<string, unknown> {
  return { written, changes: changes.map(({ action, id, file }) => ({ action, id, file })) };
}
