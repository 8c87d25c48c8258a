// Follows the links of a tree without touching the disk.

import { folderOf, leadsOutside, under } from "../../support/paths.js";
import { contentIn, type Tree } from "./tree.js";

const MAX_LINKS = 40;

/** Where `path` leads, which may be outside the tree, and the links on the way there. */
export function followLinks(
  tree: Tree,
  path: string,
  links: string[] = [],
): { target: string; links: string[] } {
  const parts = path.split("/");
  for (let length = 1; length <= parts.length && links.length < MAX_LINKS && !leadsOutside(path); length++) {
    const link = parts.slice(0, length).join("/");
    if (tree.entries.get(link)?.kind !== "link") continue;
    const target = String(contentIn(tree, link));
    const start = target.startsWith("/") ? target : under(folderOf(link), target);
    return followLinks(tree, under(start, ...parts.slice(length)), [...links, link]);
  }
  return { target: path, links };
}
