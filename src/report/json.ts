// Results as the fields of a JSON document.

import type { JudgedCheck } from "../core/policy/check.js";
import type { GateResult } from "../gate/gate.js";
import { whyNotRun } from "../gate/schedule/not-run.js";
import { isCutFromRun } from "../gate/schedule/partial.js";
import { linksIn } from "../spec/links.js";
import type { NodeChange } from "../spec/node-files.js";

export function verdictJson({ graph, judgement, guard, diffs = [] }: GateResult): Record<string, unknown> {
  const { verdict, summary, nodes, checks, findings } = judgement;
  return {
    verdict,
    summary,
    partial: checks.some(isCutFromRun),
    guard,
    nodes,
    checks: checks.map(checkJson),
    findings,
    links: linksIn(graph),
    ...(diffs.length > 0 && { diffs }),
  };
}

export function checkJson(check: JudgedCheck): Record<string, unknown> {
  const { name, kind, verdict, summary, output, durationMs, canaries, lost, changedExpectations } = check;
  return {
    ...{ name, kind, verdict, summary, output, durationMs },
    ...fieldsOfItsKind(check),
    ...{ notRun: whyNotRun(check), canary: canaries, lost, changedExpectations },
    problems: check.problems ?? [],
  };
}

function fieldsOfItsKind({ kind, observed }: JudgedCheck): Record<string, unknown> {
  switch (observed.kind) {
    case "tests":
      return { ...observed.counts, untiedMarkers: observed.untiedMarkers };
    case "twin":
      return { twins: observed.twins };
    case "parity":
      return { replay: observed.replay };
    case "lean":
      return { errors: observed.errors, theorems: observed.theorems };
    case "ratchet":
      return { ratchet: observed.ratchet };
    case "components":
      return { comparison: observed.comparison };
    default:
      return kind === "tests" ? { passed: 0, failed: 0, skipped: 0 } : {};
  }
}

export function changesJson(changes: NodeChange[], written: boolean): Record<string, unknown> {
  return { written, changes: changes.map(({ action, id, file }) => ({ action, id, file })) };
}
