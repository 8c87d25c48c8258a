// Results as the fields of a JSON document.

import type { NodeChange } from "../spec/store.js";
import type { Judgement } from "../verdict/judge.js";

export function verdictJson({
  verdict,
  summary,
  nodes,
  checks,
  findings,
}: Judgement): Record<string, unknown> {
  return {
    verdict,
    summary,
    nodes,
    checks: checks.map(({ evidence: _, facts, problems = [], ...check }) => ({
      ...check,
      ...facts,
      problems,
    })),
    findings,
  };
}

export function changesJson(changes: NodeChange[], written: boolean): Record<string, unknown> {
  return { written, changes: changes.map(({ action, id, file }) => ({ action, id, file })) };
}
