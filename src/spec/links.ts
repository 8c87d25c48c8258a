// The edges of the spec graph.

import { criteriaOf, type Graph } from "./graph.js";
import type { GraphNode } from "./nodes.js";

export interface Link {
  from: string;
  to: string;
  /** `criterion` leads from a spec to a criterion or a test node. The others are named as in a node. */
  type: "criterion" | "dependsOn" | "supersedes" | "IsA" | "PartOf" | "RelatesTo";
}

export function linksIn({ nodes }: Graph): Link[] {
  // A criterion and its stored test node state the same edge.
  const distinct = new Map(
    nodes.flatMap(linksOf).map((link) => [`${link.type} ${link.from} ${link.to}`, link]),
  );
  return [...distinct.values()];
}

function linksOf(node: GraphNode): Link[] {
  const from = node.id;
  switch (node.kind) {
    case "spec":
      return criteriaOf(node).map(({ id }) => ({ from, to: id, type: "criterion" }));
    case "test":
      return [{ from: node.specRef, to: node.id, type: "criterion" }];
    case "component":
      return node.dependsOn.map((to) => ({ from, to, type: "dependsOn" }));
    case "term":
      return node.relations.map(({ type, target }) => ({ from, to: target, type }));
    case "decision":
      return node.supersedes == null ? [] : [{ from, to: node.supersedes, type: "supersedes" }];
    default:
      return [];
  }
}
