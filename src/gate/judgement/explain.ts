// Says why a node is not Aligned, and what to do next.

import { skippedMarkersById } from "../../core/judge/claims.js";
import type { Cause } from "../../core/judge/convergence.js";
import type { MeasuredNode } from "../../core/judge/judge.js";
import { markerFor } from "../../core/judge/markers.js";
import type { Unproven } from "../../core/judge/sabotage.js";
import type { CheckResult } from "../../core/results/check.js";
import { listRivals, rivalsFor } from "../../spec/aliases.js";
import { allCriteria, criteriaOf, domainInvariants, type Finding, type Graph } from "../../spec/graph.js";
import type { GraphNode, NodeOf } from "../../spec/nodes.js";
import { didYouMean, shorten } from "../../support/text.js";
import { componentExplainer } from "./components.js";
import { type Explanation, explainEvidence, naming } from "./reasons.js";
import { explainSkippedMarker, untiedExplainer } from "./source-markers.js";

interface JudgedRun {
  graph: Graph;
  checks: CheckResult[];
  findings: Finding[];
  measured: MeasuredNode[];
  /** Why the run is not green, as a clause. */
  runFault: string | undefined;
  unproven?: ReadonlyMap<string, Unproven>;
  proposed?: ReadonlySet<string>;
}

/** `node` is absent for an id that the graph lacks. */
type Explain = (cause: Cause, measured: MeasuredNode, node: GraphNode | undefined) => Explanation;

export function explainer({
  graph,
  checks,
  findings,
  measured,
  runFault,
  unproven,
  proposed,
}: JudgedRun): Explain {
  const aligned = new Set(
    measured.filter(({ convergence }) => convergence === "Aligned").map(({ id }) => id),
  );
  const criteria = [...allCriteria(graph), ...domainInvariants(graph)].map(({ id }) => id);
  const ambiguous = ambiguousMarkers(graph, checks);
  const skippedMarkers = skippedMarkersById(graph, checks);
  const withUntied = untiedExplainer(graph, checks);
  const explainComponent = componentExplainer(graph, checks);

  return (cause, { id, evidence }, node) => {
    if (cause === "run-not-green")
      return { reason: `It passed, but ${runFault}.`, next: "Mend that, then run `lackmus gate` again." };
    if (!node && proposed?.has(id)) return PROPOSED;
    if (!node) return explainUnknownId(id, naming(evidence), rivalsFor(graph, id), criteria);
    if (node.kind === "spec") return explainSpec(node, aligned);
    if (node.kind === "component") return explainComponent(cause, node);
    if (cause === "reworded") return REWORDED;
    const why = cause === "not-proven" && unproven?.get(id);
    if (why) return { reason: why.reason, next: why.next, sabotage: why.sabotage };
    if (cause === "not-in-graph") {
      const next = `Delete ${graph.files.get(node)}, or restore its criterion.`;
      return { reason: "No criterion accounts for this test node.", next };
    }
    if (cause === "rule-broken") {
      const { message, fix } = findings.find(({ invariant }) => invariant === id) as Finding;
      return { reason: message, next: fix };
    }
    const skippedMarker = cause === "skipped" && skippedMarkers.get(id);
    if (skippedMarker) return explainSkippedMarker(skippedMarker);
    if (cause !== "no-evidence") return explainEvidence(cause, evidence);
    return explainNoEvidence(id, ambiguous.get(id), withUntied);
  };
}

const PROPOSED: Explanation = {
  reason: "This change adds it, and the gate judges by the base's specs until their change is approved.",
  next: "Have a code owner approve the spec.",
};

const REWORDED: Explanation = {
  reason: "Its text has changed since the base, and its evidence has not.",
  next: "Make its tests, twin, recordings or theorems say the same, or have a code owner approve the criterion if they do already.",
};

function explainSpec(spec: NodeOf<"spec">, aligned: Set<string>): Explanation {
  const open = criteriaOf(spec).flatMap(({ id }) => (aligned.has(id) ? [] : id));
  if (open.length === 0) return { reason: "It has no criteria.", next: "Add a criterion." };
  return { reason: `Not Aligned: ${shorten(open.join(", "), 200)}.`, next: "See each criterion." };
}

function explainNoEvidence(
  id: string,
  ambiguous: string | undefined,
  withUntied: ReturnType<typeof untiedExplainer>,
): Explanation {
  if (ambiguous !== undefined) {
    const reason = `A marker names ${ambiguous}, which is the id of several criteria, so it counts for none.`;
    return { reason, next: `Write ${markerFor(id)} where this one is meant.` };
  }
  const next = `Write a test marked ${markerFor(id)}; \`lackmus derive-code\` writes a skeleton. If there is one, make the runner load its file.`;
  return withUntied(id, { reason: "No test, twin, replay or proof that ran covers it.", next });
}

function explainUnknownId(id: string, claimants: string, rivals: string[], criteria: string[]): Explanation {
  return rivals.length > 0
    ? {
        reason: `${claimants} names an id that ${rivals.length} nodes share, so it counts for none.`,
        next: `Write one of these there: ${listRivals(rivals)}.`,
      }
    : {
        reason: `${claimants} names an id that the graph lacks.`,
        next: `${didYouMean(id, criteria)}Correct the id there, or add the criterion to a spec.`,
      };
}

/** For each id, a marker that may have meant it, or another. */
function ambiguousMarkers(graph: Graph, checks: CheckResult[]): Map<string, string> {
  if (!graph.aliases) return new Map();
  const names = new Set(
    checks.flatMap(({ evidence }) => evidence.flatMap(({ claims, mentions }) => [...claims, ...mentions])),
  );
  return new Map([...names].flatMap((name) => rivalsFor(graph, name).map((id) => [id, name])));
}
