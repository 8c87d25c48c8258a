// Checks that the graph makes sense as a whole. Each file's own shape is checked when it is read.

import { groupBy } from "../support/lists.js";
import { didYouMean, oneLine, quote, shorten } from "../support/text.js";
import { findCycles } from "./cycles.js";
import { criteriaOf, type Finding, type Graph, nodesOf } from "./graph.js";
import type { GraphNode, NodeKind } from "./nodes.js";
import { breachOf } from "./rules.js";

/** A suggestion costs a pass over all ids, so a graph full of dangling references gets only the first few. */
const MAX_SUGGESTIONS = 20;

export type { Finding };

type Fault = Pick<Finding, "message" | "fix" | "invariant" | "line"> & { node: GraphNode; id?: string };

export function validate(graph: Graph): Finding[] {
  const errors = [duplicateIds, danglingReferences, emptySpecs, cycles, brokenInvariants];
  const warnings = [repeatedTerms, unmetAdvice, leftoverTests];
  const findings = (severity: Finding["severity"], faults: Iterable<Fault>): Finding[] =>
    [...faults].map(({ node, ...fault }) => ({
      severity,
      id: node.id,
      ...(node.kind === "spec" && node.line !== undefined && { line: node.line }),
      ...fault,
      file: graph.files.get(node),
    }));
  const ofDocuments = (wanted: Finding["severity"]): Finding[] =>
    (graph.findings ?? []).filter(({ severity }) => severity === wanted);
  return [
    ...ofDocuments("error"),
    ...errors.flatMap((find) => findings("error", find(graph))),
    ...ofDocuments("warning"),
    ...warnings.flatMap((find) => findings("warning", find(graph))),
  ];
}

function* duplicateIds(graph: Graph): Generator<Fault> {
  const fix = "Give each its own id.";
  const owners = new Map<string, GraphNode>();
  for (const node of graph.nodes) {
    const owner = owners.get(node.id);
    if (owner)
      yield { node, fix, message: `Duplicate id ${quote(node.id)}: ${graph.files.get(owner)} has it too.` };
    else owners.set(node.id, node);
  }
  const specOf = new Map<string, string>();
  for (const node of nodesOf(graph, "spec")) {
    for (const { id, line } of criteriaOf(node)) {
      const owner = owners.get(id);
      const isItsTest = owner?.kind === "test" && (owner.derived || owner.specRef === node.id);
      const rival = specOf.has(id)
        ? `a criterion of ${specOf.get(id)}`
        : owner && !isItsTest && `a ${owner.kind} node`;
      if (rival)
        yield {
          node,
          id,
          ...(line !== undefined && { line }),
          fix,
          message: `Duplicate id ${quote(id)}: a criterion of ${node.id} shares it with ${rival}.`,
        };
      specOf.set(id, line === undefined ? node.id : `${node.id} (${graph.files.get(node)}:${line})`);
    }
  }
}

interface Reference {
  field: string;
  target: string;
  kind?: NodeKind;
}

export function referencesOf(node: GraphNode): Reference[] {
  switch (node.kind) {
    case "test":
      return [{ field: "specRef", target: node.specRef, kind: "spec" }];
    case "component":
      return node.dependsOn.map((target) => ({ field: "dependsOn", target }));
    case "term":
      return node.relations.map(({ target }) => ({ field: "relations", target }));
    case "decision":
      return node.supersedes == null
        ? []
        : [{ field: "supersedes", target: node.supersedes, kind: "decision" }];
    default:
      return [];
  }
}

function* danglingReferences(graph: Graph): Generator<Fault> {
  const kinds = new Map(graph.nodes.map(({ id, kind }) => [id, kind]));
  let suggestions = 0;
  for (const node of graph.nodes) {
    for (const { field, target, kind } of referencesOf(node)) {
      const found = kinds.get(target);
      if (found && (!kind || found === kind)) continue;
      const subject = `Dangling reference: "${field}" of ${node.id} names ${quote(target)}`;
      if (!found) {
        const hint = suggestions++ < MAX_SUGGESTIONS ? didYouMean(target, kinds.keys()) : "";
        yield {
          node,
          message: `${subject}, which is no node.`,
          fix: `${hint}Add that node, or correct the id.`,
        };
      } else {
        yield { node, message: `${subject}, which is a ${found}.`, fix: `Name a ${kind}.` };
      }
    }
  }
}

function* emptySpecs(graph: Graph): Generator<Fault> {
  for (const node of nodesOf(graph, "spec")) {
    if (node.criteria.length > 0) continue;
    const fix = 'Add { "id": …, "given": …, "when": …, "then": … } to its "criteria".';
    yield { node, message: `The spec ${node.id} has no criteria.`, fix };
  }
}

function* cycles(graph: Graph): Generator<Fault> {
  const nodes = new Map(graph.nodes.map((node) => [node.id, node]));
  const dependencies = nodesOf(graph, "component").map(({ id, dependsOn }) => [id, dependsOn] as const);
  const hierarchy = nodesOf(graph, "term").map(
    ({ id, relations }) =>
      [id, relations.filter(({ type }) => type !== "RelatesTo").map(({ target }) => target)] as const,
  );
  for (const [among, edges] of [
    ["components", dependencies],
    ["terms (is-a, part-of)", hierarchy],
  ] as const) {
    for (const cycle of findCycles(new Map(edges))) {
      const node = nodes.get(cycle[0] ?? "") as GraphNode;
      const message = `A cycle among ${among}: ${shorten(cycle.join(" → "), 400)} → ${node.id}.`;
      yield { node, message, fix: "Remove one of these links." };
    }
  }
}

function* brokenInvariants(graph: Graph): Generator<Fault> {
  for (const { id, rule } of nodesOf(graph, "invariant")) {
    if (!rule) continue;
    const { offenders, fault, fix } = breachOf(rule, graph);
    for (const node of offenders) {
      yield {
        node,
        fix,
        invariant: id,
        message: `The ${node.kind} ${node.id} ${fault}, which breaks ${id}.`,
      };
    }
  }
}

/** Two rules hold as warnings in a graph that has no invariant node to make errors of them. */
function* unmetAdvice(graph: Graph): Generator<Fault> {
  const enforced = nodesOf(graph, "invariant").map(({ rule }) => rule);
  for (const rule of ["TermsNeedDefinition", "CriticalRisksNeedMitigation"] as const) {
    if (enforced.includes(rule)) continue;
    const { offenders, fault, fix } = breachOf(rule, graph);
    for (const node of offenders) yield { node, fix, message: `The ${node.kind} ${node.id} ${fault}.` };
  }
}

function* repeatedTerms(graph: Graph): Generator<Fault> {
  const byName = groupBy(nodesOf(graph, "term"), ({ name }) => oneLine(name).normalize().toLowerCase());
  for (const [first, ...others] of byName.values()) {
    for (const node of others) {
      const message = `The term ${quote(node.name)} is defined twice, in ${first?.id} and ${node.id}.`;
      yield { node, message, fix: "Merge the two, or rename one." };
    }
  }
}

function* leftoverTests(graph: Graph): Generator<Fault> {
  const specs = nodesOf(graph, "spec");
  const specIds = new Set(specs.map(({ id }) => id));
  const criteria = new Set(specs.flatMap(criteriaOf).map(({ id }) => id));
  for (const node of nodesOf(graph, "test")) {
    if (!node.derived || criteria.has(node.id) || !specIds.has(node.specRef)) continue;
    const message = `The test node ${node.id} was derived from a criterion that is gone, so it is Orphaned.`;
    yield { node, message, fix: "Delete this file, or restore the criterion." };
  }
}
