// The spec graph in memory, and the criteria in it.

import type { HasAliases } from "../core/judge/aliases.js";
import type { Place } from "../support/errors.js";
import { oneLine } from "../support/text.js";
import type { GraphNode, NodeKind, NodeOf } from "./nodes.js";

export interface Graph extends HasAliases {
  /** Two may share an id; validation reports that. */
  nodes: GraphNode[];
  /** The file that each stored node came from, relative to the project. */
  files: Map<GraphNode, string>;
  /** What was found wrong while documents were read. */
  findings?: Finding[];
}

export interface Finding {
  severity: "error" | "warning";
  /** The node at fault. */
  id: string;
  message: string;
  fix: string;
  file?: string;
  line?: number;
  /** The invariant node that this breaks. */
  invariant?: string;
}

export interface Criterion {
  /** The id of its test node. */
  id: string;
  specId: string;
  given: string;
  when: string;
  then: string;
  /** A document's criterion is free text. Then `given` and `when` are empty, and `then` repeats this. */
  text?: string;
  /** Where it starts in its document. */
  line?: number;
}

export function nodesOf<Kind extends NodeKind>(graph: Graph, kind: Kind): NodeOf<Kind>[] {
  return graph.nodes.filter((node): node is NodeOf<Kind> => node.kind === kind);
}

export function criteriaOf(spec: NodeOf<"spec">): Criterion[] {
  // A spread with further fields after it is several times slower, which a large graph feels.
  return spec.criteria.map((criterion, index) =>
    Object.assign({}, criterion, { id: criterion.id ?? `${spec.id}-test-${index + 1}`, specId: spec.id }),
  );
}

export function allCriteria(graph: Graph): Criterion[] {
  return nodesOf(graph, "spec").flatMap(criteriaOf);
}

/** Invariants without a rule: they state a truth of the domain, and need evidence as a criterion does. */
export function domainInvariants(graph: Graph): NodeOf<"invariant">[] {
  return nodesOf(graph, "invariant").filter(({ rule }) => !rule);
}

export function isFromDocument(node: GraphNode): boolean {
  return node.kind === "spec" && node.line !== undefined;
}

/** Where each node and criterion is written, by id. A criterion's place is in its spec. JSON files give no line. */
export function placesIn(graph: Graph): Map<string, Place> {
  const places = new Map<string, Place>();
  for (const [node, file] of graph.files) {
    if (!places.has(node.id)) places.set(node.id, { file });
    if (node.kind !== "spec") continue;
    for (const { id, line } of [node, ...criteriaOf(node)])
      places.set(id, line === undefined ? { file } : { file, line });
  }
  return places;
}

/** The text of any criterion, on one line. */
export function sentenceOf(criterion: Criterion): string {
  if (criterion.text !== undefined) return oneLine(criterion.text);
  const clauses = (["given", "when", "then"] as const).filter((clause) => oneLine(criterion[clause]) !== "");
  return clauses.map((clause) => `${clause} ${oneLine(criterion[clause])}`).join(", ");
}
