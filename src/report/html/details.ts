// What the page tells of a node, beyond the title that a verdict has.

import type { Graph } from "../../spec/graph.js";
import type { GraphNode } from "../../spec/nodes.js";
import type { Detail } from "./schema.js";

/** Not `endpoint` and `config`, which may hold logins. */
const SHOWN = [
  ...["intent", "definition", "synonyms", "likelihood", "impact", "mitigation"],
  ...["context", "choice", "consequences", "rationale", "takeaways", "purpose", "provider"],
];

export function detailsIn({ nodes }: Graph): Detail[] {
  return nodes
    .map((node) => ({ id: node.id, fields: fieldsOf(node) }))
    .filter(({ fields }) => fields.length > 0);
}

function fieldsOf(node: GraphNode): Detail["fields"] {
  return Object.entries(node)
    .filter(([name]) => SHOWN.includes(name))
    .map(([name, value]): [string, string] => [name, [value ?? ""].flat().join("; ")])
    .filter(([, text]) => text !== "");
}
