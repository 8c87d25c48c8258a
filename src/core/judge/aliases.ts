// The other names by which markers and flags may call what a document declares.

import { withHyphens } from "./markers.js";

export interface HasAliases {
  /** Other names for what documents declare, each with the ids that it may mean. One with several means none. */
  aliases?: Map<string, string[]>;
}

/** The id that `name` means. A name that means none, or several, only has its dashes mended. */
export function idNamedBy(graph: HasAliases, name: string): string {
  const ids = meaningsOf(graph, name);
  return ids.length === 1 ? (ids[0] as string) : withHyphens(name);
}

export function meaningsOf({ aliases }: HasAliases, name: string): string[] {
  return aliases?.get(name) ?? aliases?.get(withHyphens(name).normalize()) ?? [];
}
