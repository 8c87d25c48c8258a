// Looks up the ids of a graph by their other names, and those names by id.

import { idNamedBy, meaningsOf } from "../core/judge/aliases.js";
import { addTo } from "../support/lists.js";
import { shorten } from "../support/text.js";
import { allCriteria, type Graph } from "./graph.js";

/** Gives whether a name means a node or a criterion. */
export function idTesterFor(graph: Graph): (name: string) => boolean {
  const ids = new Set([...graph.nodes, ...allCriteria(graph)].map(({ id }) => id));
  return (name) => ids.has(idNamedBy(graph, name));
}

/** The ids among which `name` does not decide. None, if it is not such a name. */
export function rivalsFor(graph: Graph, name: string): string[] {
  const ids = meaningsOf(graph, name);
  return ids.length > 1 ? ids : [];
}

export function listRivals(rivals: string[]): string {
  return shorten(rivals.slice(0, 50).join(", "), 600);
}

/** Gives every name that means an id, the id first. */
export function spellingsIn({ aliases }: Graph): (id: string) => string[] {
  const others = new Map<string, string[]>();
  for (const [name, [id, ...rivals]] of aliases ?? []) if (id && rivals.length === 0) addTo(others, id, name);
  return (id) => [id, ...(others.get(id) ?? [])];
}
