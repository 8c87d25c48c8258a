// The graph: with labels while they can be read, and else as a map.

import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Entry } from "../nodes.js";
import { Diagram } from "./diagram.js";
import { subgraphOf } from "./layout.js";
import { Overview } from "./overview.js";

const MAX_LABELLED = { nodes: 160, links: 240 };

export function Graph({ found }: { found: Entry[] }): VNode {
  const graph = useMemo(() => subgraphOf(found), [found]);
  if (found.length === 0) return <p class="note">No node matches.</p>;
  const isSmall = graph.nodes.length <= MAX_LABELLED.nodes && graph.links.length <= MAX_LABELLED.links;
  return isSmall ? <Diagram graph={graph} /> : <Overview graph={graph} />;
}
