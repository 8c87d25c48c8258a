// Says what became of the markers in source files that gave no evidence.

import { idNamedBy } from "../../spec/aliases.js";
import type { Finding, Graph } from "../../spec/graph.js";
import { markerFor } from "../../spec/markers.js";
import { groupBy, unique } from "../../support/lists.js";
import { quote } from "../../support/text.js";
import type { CheckResult } from "../results/check.js";
import { observedAs } from "../results/check.js";
import type { Evidence, UntiedMarker } from "../results/evidence.js";
import type { Measure } from "./convergence.js";

const MAX_REASONS = 3;

/** Says why a node's markers do not count. A skipped one holds it back, unless it is covered by name. */
export function untiedExplainer(
  graph: Graph,
  checks: CheckResult[],
): (id: string, measure: Measure, evidence?: Evidence[]) => Measure {
  const byId = groupBy(untiedIn(checks), ({ id }) => idNamedBy(graph, id));
  return (id, measure, evidence = []) => {
    const skipped = byId.get(id)?.find(({ isSkipped }) => isSkipped);
    const isCovered = (): boolean => evidence.some((item) => idsByName(graph, item).includes(id));
    if (skipped && measure.convergence !== "Diverged" && !isCovered()) {
      const next = "Remove the skip, or the marker.";
      return { convergence: "Pending", cause: "skipped", reason: explanationOf(skipped), next };
    }
    const untied = measure.cause === "no-evidence" ? byId.get(id) : undefined;
    if (!untied) return measure;
    const reasons = untied.map(explanationOf);
    return {
      ...measure,
      reason: [measure.reason, ...unique(reasons).slice(0, MAX_REASONS)].join(" "),
      next: `Put the marker directly above a test that runs and has a name of its own, or put ${markerFor(id)} into that name.`,
    };
  };
}

/** Only warnings: a comment may be left over from another tool, or from a criterion that is gone. */
export function markerWarnings(graph: Graph, checks: CheckResult[]): Finding[] {
  return [...strayComments(graph, checks), ...excusedSkips(graph, checks)];
}

function strayComments(graph: Graph, checks: CheckResult[]): Finding[] {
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

function excusedSkips(graph: Graph, checks: CheckResult[]): Finding[] {
  const skipped = untiedIn(checks).filter(({ isSkipped }) => isSkipped);
  if (skipped.length === 0) return [];
  const covered = new Set(
    checks.flatMap(({ evidence }) => evidence.flatMap((item) => idsByName(graph, item))),
  );
  return skipped
    .filter(({ id }) => covered.has(idNamedBy(graph, id)))
    .map(({ id, file, line, reason }) => ({
      severity: "warning",
      id: idNamedBy(graph, id),
      file,
      line,
      message: `A marker for ${quote(id)} does not count. ${reason}`,
      fix: "Remove the skip, or the marker.",
    }));
}

/** What evidence covers without tags, comments and traits. A project that rests on this may not know of those. */
function idsByName(graph: Graph, { named, claims, mentions }: Evidence): string[] {
  return (named ?? [...claims, ...mentions]).map((name) => idNamedBy(graph, name));
}

function untiedIn(checks: CheckResult[]): UntiedMarker[] {
  return checks.flatMap((check) => observedAs("tests", check)?.untiedMarkers ?? []);
}

function explanationOf({ file, line, reason }: UntiedMarker): string {
  return `The marker at ${file}:${line} does not count. ${reason}`;
}
