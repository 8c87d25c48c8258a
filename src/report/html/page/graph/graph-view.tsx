// The graph: with labels while they can be read, and else as a map.

import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { PageNode } from "../nodes.js";
import { Diagram } from "./diagram.js";
import { subgraphOf } from "./layout.js";
import { Overview } from "./overview.js";

/** Edges that can cross are what takes the layout's time. Those from a spec to its criteria cannot. */
const MAX_LABELLED = { nodes: 160, crossLinks: 120 };

export function GraphView({ found }: { found: PageNode[] }): VNode {
  const graph = useMemo(() => subgraphOf(found), [found]);
  if (found.length === 0) return <p class="note">No node matches.</p>;
  const crossLinks = graph.links.filter(({ type }) => type !== "criterion").length;
  const isSmall = graph.nodes.length <= MAX_LABELLED.nodes && crossLinks <= MAX_LABELLED.crossLinks;
  return isSmall ? <Diagram graph={graph} /> : <Overview graph={graph} />;
}
