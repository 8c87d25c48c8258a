// Sorts the evidence of a run by the ids that it covers.

import { addTo } from "../../support/lists.js";
import { type CheckResult, observedAs } from "../results/check.js";
import type { CheckedEvidence, Evidence, UntiedMarker } from "../results/evidence.js";
import { type HasAliases, idNamedBy } from "./aliases.js";
import type { Outline } from "./outline.js";

/** It also has the ids that are claimed and that the graph lacks. */
export function evidenceById(outline: Outline, checks: CheckResult[]): Map<string, CheckedEvidence[]> {
  const known = new Set(outline.nodes.map(({ id }) => id));
  const idOf = (name: string): string => (known.has(name) ? name : idNamedBy(outline, name));
  const byId = new Map<string, CheckedEvidence[]>();
  for (const check of checks) {
    for (const item of check.evidence) {
      // A twin, a replay or a proof may stand alone, in a project without specs, and keep the ids that it was written with.
      const claims = item.source !== "test" && known.size === 0 ? [] : item.claims;
      const ids = new Set([...claims.map(idOf), ...item.mentions.map(idOf).filter((id) => known.has(id))]);
      for (const id of ids) addTo(byId, id, { ...item, check: check.name });
    }
  }
  return byId;
}

export function untiedMarkersIn(checks: CheckResult[]): UntiedMarker[] {
  return checks.flatMap((check) => observedAs("tests", check)?.untiedMarkers ?? []);
}

/**
 * The source markers that hold their criterion back, because their test may have been skipped.
 * A criterion that a test's name covers is spared: its project may not know that such markers are read.
 */
export function skippedMarkersById(graph: HasAliases, checks: CheckResult[]): Map<string, UntiedMarker> {
  const byId = new Map<string, UntiedMarker>();
  // In reverse, so that the first marker for an id stays.
  for (const marker of untiedMarkersIn(checks).toReversed())
    if (marker.isSkipped) byId.set(idNamedBy(graph, marker.id), marker);
  if (byId.size === 0) return byId;
  for (const item of checks.flatMap(({ evidence }) => evidence))
    for (const name of markersInNameOf(item)) byId.delete(idNamedBy(graph, name));
  return byId;
}

function markersInNameOf({ named, claims, mentions }: Evidence): string[] {
  return named ?? [...claims, ...mentions];
}
