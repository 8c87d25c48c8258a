// Gives each criterion its test node. Pure: the result is a list of changes, for memory or for disk.

import { dirname } from "node:path";
import type { Convergence } from "../core/judge/convergence.js";
import { cddTestName } from "./cdd/origin.js";
import { criteriaOf, type Graph, isFromDocument, nodesOf, sentenceOf } from "./graph.js";
import { creation, type NodeChange } from "./node-files.js";
import type { GraphNode } from "./nodes.js";

/** Creates the test nodes that are missing, and brings derived ones up to date. Documents get none on disk. */
export function deriveTests(graph: Graph): NodeChange[] {
  const documents = new Set(graph.nodes.filter(isFromDocument).map(({ id }) => id));
  return derivations(graph).filter(
    (change) =>
      change.action !== "create" || change.node.kind !== "test" || !documents.has(change.node.specRef),
  );
}

function derivations(graph: Graph): NodeChange[] {
  const stored = new Map(graph.nodes.map((node) => [node.id, node]));
  const seen = new Set<string>();
  const changes: NodeChange[] = [];
  for (const spec of nodesOf(graph, "spec")) {
    for (const criterion of criteriaOf(spec)) {
      const { id } = criterion;
      if (seen.has(id)) continue;
      seen.add(id);
      const node = stored.get(id);
      const name = cddTestName(spec, criterion, node) ?? `${spec.title}: ${sentenceOf(criterion)}`;
      const fields = { specRef: spec.id, name };
      if (!node) {
        changes.push(
          creation(dirname(graph.files.get(spec) ?? ""), { id, kind: "test", ...fields, derived: true }),
        );
      } else if (
        node.kind === "test" &&
        node.derived &&
        (node.name !== fields.name || node.specRef !== spec.id)
      ) {
        changes.push({ action: "update", id, file: graph.files.get(node) ?? "", fields });
      }
    }
  }
  return changes;
}

/** The graph as it would be if every criterion had its test node. */
export function withDerivedTests(graph: Graph): Graph {
  const changes = derivations(graph);
  const updates = new Map(
    changes.flatMap((change) => (change.action === "update" ? [[change.file, change.fields]] : [])),
  );
  const derived: Graph = { ...graph, nodes: [], files: new Map() };
  for (const stored of graph.nodes) {
    const file = graph.files.get(stored);
    const node = { ...stored, ...updates.get(file ?? "") } as GraphNode;
    derived.nodes.push(node);
    if (file !== undefined) derived.files.set(node, file);
  }
  for (const change of changes) if (change.action === "create") derived.nodes.push(change.node);
  return derived;
}

/** Notes the measured convergence in each test node, deriving those that are missing. */
export function noteConvergence(graph: Graph, measured: Map<string, Convergence | null>): NodeChange[] {
  const changes = new Map(deriveTests(graph).map((change) => [change.id, change]));
  for (const change of changes.values()) {
    const convergence = measured.get(change.id);
    if (change.action === "create") change.node.convergence = convergence;
    else change.fields.convergence = convergence;
  }
  for (const node of nodesOf(graph, "test")) {
    const { id } = node;
    const convergence = measured.get(id);
    if (changes.has(id) || node.convergence === convergence) continue;
    changes.set(id, { action: "update", id, file: graph.files.get(node) ?? "", fields: { convergence } });
  }
  return [...changes.values()];
}

/** Notes the measured convergence in each component that has one. */
export function noteComponents(graph: Graph, measured: Map<string, Convergence | null>): NodeChange[] {
  return nodesOf(graph, "component").flatMap((node) => {
    const convergence = measured.get(node.id);
    if (!convergence || node.convergence === convergence) return [];
    return { action: "update", id: node.id, file: graph.files.get(node) ?? "", fields: { convergence } };
  });
}
