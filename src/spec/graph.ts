// The spec graph in memory, and the criteria in it.

import { oneLine } from "../support/text.js";
import type { GraphNode, NodeKind, NodeOf } from "./nodes.js";

export interface Graph {
  /** Two may share an id; validation reports that. */
  nodes: GraphNode[];
  /** The file that each stored node came from, relative to the project. */
  files: Map<GraphNode, string>;
}

export interface Criterion {
  /** The id of its test node. */
  id: string;
  specId: string;
  given: string;
  when: string;
  then: string;
}

export function nodesOf<Kind extends NodeKind>(graph: Graph, kind: Kind): NodeOf<Kind>[] {
  return graph.nodes.filter((node): node is NodeOf<Kind> => node.kind === kind);
}

export function criteriaOf(spec: NodeOf<"spec">): Criterion[] {
  return spec.criteria.map((criterion, index) => ({
    ...criterion,
    id: criterion.id ?? `${spec.id}-test-${index + 1}`,
    specId: spec.id,
  }));
}

export function allCriteria(graph: Graph): Criterion[] {
  return nodesOf(graph, "spec").flatMap(criteriaOf);
}

/** Invariants without a rule: they state a truth of the domain, and need evidence as a criterion does. */
export function domainInvariants(graph: Graph): NodeOf<"invariant">[] {
  return nodesOf(graph, "invariant").filter(({ rule }) => !rule);
}

export function sentenceOf(criterion: Criterion): string {
  const clauses = (["given", "when", "then"] as const).filter((clause) => oneLine(criterion[clause]) !== "");
  return clauses.map((clause) => `${clause} ${oneLine(criterion[clause])}`).join(", ");
}
