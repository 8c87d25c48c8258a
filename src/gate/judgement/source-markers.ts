// Says what became of the markers in source files that gave no evidence.

import { idNamedBy } from "../../core/judge/aliases.js";
import { skippedMarkersById, untiedMarkersIn } from "../../core/judge/claims.js";
import { markerFor } from "../../core/judge/markers.js";
import type { CheckResult } from "../../core/results/check.js";
import type { UntiedMarker } from "../../core/results/evidence.js";
import type { Finding, Graph } from "../../spec/graph.js";
import { groupBy, unique } from "../../support/lists.js";
import { quote } from "../../support/text.js";
import type { Explanation } from "./reasons.js";

const MAX_REASONS = 3;

export function explainSkippedMarker(marker: UntiedMarker): Explanation {
  return { reason: explanationOf(marker), next: "Remove the skip, or the marker." };
}

/** For a criterion without evidence: adds why its markers do not count. */
export function untiedExplainer(
  graph: Graph,
  checks: CheckResult[],
): (id: string, plain: Explanation) => Explanation {
  const byId = groupBy(untiedMarkersIn(checks), ({ id }) => idNamedBy(graph, id));
  return (id, plain) => {
    const reasons = byId.get(id)?.map(explanationOf);
    if (!reasons) return plain;
    return {
      reason: [plain.reason, ...unique(reasons).slice(0, MAX_REASONS)].join(" "),
      next: `Put the marker directly above a test that runs and has a name of its own, or put ${markerFor(id)} into that name.`,
    };
  };
}

/** Only warnings: a comment may be left over from another tool, or from a criterion that is gone. */
export function markerWarnings(graph: Graph, checks: CheckResult[]): Finding[] {
  return [...leftoverComments(graph, checks), ...excusedSkips(graph, checks)];
}

function leftoverComments(graph: Graph, checks: CheckResult[]): Finding[] {
  const markers = checks.flatMap(({ evidence }) => evidence.flatMap(({ markers = [] }) => markers));
  if (markers.length === 0 || graph.nodes.length === 0) return [];
  const known = new Set(graph.nodes.map(({ id }) => id));
  const leftovers = markers.filter(
    ({ id, isTrait }) => !isTrait && !known.has(id) && !graph.aliases?.has(id.normalize()),
  );
  return [...new Map(leftovers.map((marker) => [marker.id, marker])).values()].map(({ id, file, line }) => ({
    severity: "warning",
    id,
    file,
    line,
    message: `A comment names ${quote(id)}, which the graph lacks.`,
    fix: "Correct the id, or remove the marker.",
  }));
}

function excusedSkips(graph: Graph, checks: CheckResult[]): Finding[] {
  const binding = skippedMarkersById(graph, checks);
  return untiedMarkersIn(checks)
    .filter(({ id, isSkipped }) => isSkipped && !binding.has(idNamedBy(graph, id)))
    .map(({ id, file, line, reason }) => ({
      severity: "warning",
      id: idNamedBy(graph, id),
      file,
      line,
      message: `A marker for ${quote(id)} does not count. ${reason}`,
      fix: "Remove the skip, or the marker.",
    }));
}

function explanationOf({ file, line, reason }: UntiedMarker): string {
  return `The marker at ${file}:${line} does not count. ${reason}`;
}
