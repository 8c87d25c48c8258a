// The rules that an invariant node can put on the graph.

import { withDerivedTests } from "./derive.js";
import { type Graph, isFromDocument, nodesOf } from "./graph.js";
import type { GraphNode, NodeOf } from "./nodes.js";

type Rule = NonNullable<NodeOf<"invariant">["rule"]>;

interface Breach {
  offenders: GraphNode[];
  /** Completes "The <kind> <id> …". */
  fault: string;
  fix: string;
}

export function breachOf(rule: Rule, graph: Graph): Breach {
  switch (rule) {
    case "SpecsNeedTests": {
      const tested = new Set(nodesOf(graph, "test").map(({ specRef }) => specRef));
      const offenders = nodesOf(graph, "spec").filter(
        (spec) => !tested.has(spec.id) && !isFromDocument(spec),
      );
      return { offenders, fault: "has no test node", fix: "Run `lackmus derive-tests --write`." };
    }
    case "CriticalRisksNeedMitigation": {
      const offenders = nodesOf(graph, "risk").filter(
        ({ likelihood, impact, mitigation }) =>
          [likelihood, impact].includes("Critical") && !mitigation?.trim(),
      );
      return { offenders, fault: "is critical and has no mitigation", fix: 'Add a "mitigation".' };
    }
    case "TermsNeedDefinition": {
      const offenders = nodesOf(graph, "term").filter(({ definition }) => !definition?.trim());
      return { offenders, fault: "has no definition", fix: 'Add a "definition".' };
    }
    default: {
      // Test nodes count whether they are stored or not, as they do in the gate. Nobody chose the id of a document's spec.
      const offenders = nodesOf(rule.kind === "test" ? withDerivedTests(graph) : graph, rule.kind).filter(
        (node) => !node.id.startsWith(rule.prefix) && !isFromDocument(node),
      );
      return {
        offenders,
        fault: `lacks the id prefix "${rule.prefix}"`,
        fix: "Rename it, and what refers to it.",
      };
    }
  }
}
