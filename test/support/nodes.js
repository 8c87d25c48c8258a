// Small nodes and graphs.

import { nodeSchema } from "../../src/spec/nodes.js";

export function spec(id, ...criterionIds) {
  const criteria = criterionIds.map((criterionId) => ({
    id: criterionId,
    given: "a state",
    when: "a thing happens",
    then: "a result",
  }));
  return { id, kind: "spec", title: `Title of ${id}`, criteria };
}

export function graphOf(...given) {
  const nodes = given.map((node) => nodeSchema.parse(node));
  return { nodes, files: new Map(nodes.map((node, index) => [node, `.spot/${node.id}-${index}.json`])) };
}

export function nodeFiles(...nodes) {
  return Object.fromEntries(nodes.map((node) => [`.spot/${node.id}.json`, node]));
}

export const ONE_OF_EACH_KIND = [
  { ...spec("spec-a", "REQ-1"), intent: "Do it" },
  { id: "REQ-1", kind: "test", specRef: "spec-a", name: "A test", derived: false },
  {
    id: "risk-a",
    kind: "risk",
    statement: "It burns",
    likelihood: "Low",
    impact: "Critical",
    mitigation: "Water",
  },
  { id: "comp-a", kind: "component", name: "api", dependsOn: ["infra-a"] },
  {
    id: "inv-a",
    kind: "invariant",
    description: "Prefix",
    rule: { type: "IdPrefix", kind: "term", prefix: "term-" },
  },
  {
    id: "term-a",
    kind: "term",
    name: "A",
    definition: "An a",
    synonyms: ["Ay"],
    relations: [{ type: "RelatesTo", target: "term-a" }],
  },
  {
    id: "adr-a",
    kind: "decision",
    title: "T",
    context: "C",
    choice: "X",
    consequences: "Y",
    supersedes: null,
  },
  { id: "premise-a", kind: "premise", statement: "S", rationale: "R" },
  { id: "kb-a", kind: "knowledge", title: "T", source: "isbn", mediaType: "book", takeaways: ["one"] },
  { id: "tool-a", kind: "tool", name: "N", purpose: "P", endpoint: null },
  { id: "infra-a", kind: "infra", resource: "db", provider: "us", config: { size: "small" } },
];
