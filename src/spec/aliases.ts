// The other names by which markers and flags may call what a document declares.

import { addTo } from "../support/lists.js";
import { shorten } from "../support/text.js";
import type { Graph } from "./graph.js";

/** The id that `name` means. A name that means none, or several, stays as it is. */
export function idNamedBy({ aliases }: Graph, name: string): string {
  if (!aliases) return name;
  const [id, ...others] = aliases.get(name.normalize()) ?? [];
  return id !== undefined && others.length === 0 ? id : name;
}

/** The ids among which `name` does not decide. None, if it is not such a name. */
export function rivalsFor({ aliases }: Graph, name: string): string[] {
  const ids = aliases?.get(name.normalize()) ?? [];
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
