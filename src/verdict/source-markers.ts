// Says what became of the markers in source files that gave no evidence.

import { idNamedBy } from "../spec/aliases.js";
import type { Finding, Graph } from "../spec/graph.js";
import { markerFor, markersIn } from "../spec/markers.js";
import { groupBy, unique } from "../support/lists.js";
import { quote } from "../support/text.js";
import type { Measure } from "./convergence.js";
import type { CheckResult, Evidence } from "./evidence.js";

const MAX_REASONS = 3;

/** Says why a node's markers do not count. One that rests on such markers alone needs all of their tests to run. */
export function untiedExplainer(
  graph: Graph,
  checks: CheckResult[],
): (id: string, measure: Measure, evidence?: Evidence[]) => Measure {
  const byId = groupBy(
    checks.flatMap(({ untiedMarkers = [] }) => untiedMarkers),
    ({ id }) => idNamedBy(graph, id),
  );
  return (id, measure, evidence = []) => {
    const skipped = byId.get(id)?.find(({ isSkipped }) => isSkipped);
    const isThis = (name: string): boolean => idNamedBy(graph, name) === id;
    const isByMarker = ({ name, markers = [] }: Evidence): boolean =>
      markers.some((marker) => isThis(marker.id)) &&
      !Object.values(markersIn([name]))
        .flat()
        .some(isThis);
    if (skipped && measure.convergence !== "Diverged" && evidence.every(isByMarker)) {
      const reason = `The test with the marker at ${skipped.file}:${skipped.line} was skipped, in whole or in part.`;
      return { convergence: "Pending", cause: "skipped", reason, next: "Remove the skip, or the marker." };
    }
    const untied = measure.cause === "no-evidence" ? byId.get(id) : undefined;
    if (!untied) return measure;
    const reasons = untied.map(
      ({ file, line, reason }) => `The marker at ${file}:${line} does not count. ${reason}`,
    );
    return {
      ...measure,
      reason: [measure.reason, ...unique(reasons).slice(0, MAX_REASONS)].join(" "),
      next: `Put the marker directly above a test that runs and has a name of its own, or put ${markerFor(id)} into that name.`,
    };
  };
}

/** Only warnings: a comment may be left over from another tool, or from a criterion that is gone. */
export function strayComments(graph: Graph, checks: CheckResult[]): Finding[] {
  const markers = checks.flatMap(({ evidence }) => evidence.flatMap(({ markers = [] }) => markers));
  if (markers.length === 0 || graph.nodes.length === 0) return [];
  const known = new Set(graph.nodes.map(({ id }) => id));
  const strays = markers.filter(
    ({ id, isTrait }) => !isTrait && !known.has(id) && !graph.aliases?.has(id.normalize()),
  );
  return [...new Map(strays.map((marker) => [marker.id, marker])).values()].map(({ id, file, line }) => ({
    severity: "warning",
    id,
    file,
    line,
    message: `A comment names ${quote(id)}, which the graph lacks.`,
    fix: "Correct the id, or remove the marker.",
  }));
}
