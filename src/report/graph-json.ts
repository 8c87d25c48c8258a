// The graph and its findings, as the fields of a JSON document.

import { criteriaOf, type Finding, type Graph, sentenceOf } from "../spec/graph.js";
import { type GraphNode, titleOf } from "../spec/nodes.js";
import { validate } from "../spec/validate.js";

export function listJson(graph: Graph): { nodes: Record<string, unknown>[] } {
  return { nodes: graph.nodes.map((node) => nodeJson(node, graph.files.get(node))) };
}

function nodeJson(node: GraphNode, file: string | undefined): Record<string, unknown> {
  const listed = { id: node.id, kind: node.kind, title: titleOf(node), file };
  if (node.kind !== "spec") return listed;
  const criteria = criteriaOf(node).map((criterion) => {
    const { id, given, when, then, line } = criterion;
    return { id, given, when, then, text: sentenceOf(criterion), file, line };
  });
  return { ...listed, line: node.line, criteria };
}

export function validationJson(graph: Graph): { verdict: "green" | "red"; findings: Finding[] } {
  const findings = validate(graph);
  return { verdict: findings.some(({ severity }) => severity === "error") ? "red" : "green", findings };
}
