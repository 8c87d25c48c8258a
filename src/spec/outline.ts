// Reduces a graph to what the judge needs.

import type { Outline, OutlineNode } from "../core/judge/outline.js";
import { allCriteria, criteriaOf, domainInvariants, type Finding, type Graph, nodesOf } from "./graph.js";
import type { GraphNode } from "./nodes.js";

/** `graph` has a test node for each criterion, and `findings` are those of its validation. */
export function outlineOf(graph: Graph, findings: Finding[]): Outline {
  const criteria = new Set(allCriteria(graph).map(({ id }) => id));
  const invariants = new Set(domainInvariants(graph).map(({ id }) => id));
  const specs = new Set(nodesOf(graph, "spec").map(({ id }) => id));
  const measureOf = (node: GraphNode): OutlineNode["measuredBy"] => {
    switch (node.kind) {
      case "spec":
        return { what: "its-criteria", ids: criteriaOf(node).map(({ id }) => id) };
      case "test":
        return criteria.has(node.id) || (!node.derived && specs.has(node.specRef))
          ? { what: "evidence" }
          : { what: "lost-criterion" };
      case "invariant":
        if (!node.rule) return { what: "evidence" };
        return { what: "graph-rule", isBroken: findings.some(({ invariant }) => invariant === node.id) };
      default:
        return { what: node.kind === "component" ? "code" : "nothing" };
    }
  };
  return {
    nodes: graph.nodes.map((node) => ({
      id: node.id,
      isCriterion: criteria.has(node.id) || invariants.has(node.id),
      measuredBy: measureOf(node),
    })),
    aliases: graph.aliases,
    hasErrors: hasErrors(findings),
  };
}

export function hasErrors(findings: Finding[]): boolean {
  return findings.some(({ severity }) => severity === "error");
}
