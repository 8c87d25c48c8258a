// Finds the files that "specs" lists, and reads them into one graph.

import { dirname, resolve } from "node:path";
import { isLackmusError, LackmusError, type Place, type Problem } from "../support/errors.js";
import { exists } from "../support/files.js";
import { expand } from "../support/globs.js";
import { quote } from "../support/text.js";
import { criteriaOf, type Graph } from "./graph.js";
import { fileOf, readNode } from "./node-files.js";

/** With the names that a node is mistakenly saved under, so that it is refused and not passed over. */
export const NODE_FILES = "**/*.{json,jsonc,json5,json.txt}";

/** Reads every node that `entries` name, and reports all unreadable files at once. */
export function readGraph(
  root: string,
  entries: string[],
  placeOf: (entry: number) => Place | undefined,
): Graph {
  const files = new Set<string>();
  const problems: Problem[] = [];
  for (const [index, entry] of entries.entries()) {
    const matches = expand(root, entry, NODE_FILES, { inHiddenFolders: true });
    for (const file of matches) files.add(file);
    if (matches.length === 0) problems.push(nothingMatches(entry, placeOf(index)));
  }
  const graph: Graph = { nodes: [], files: new Map() };
  for (const file of files) {
    try {
      const node = readNode(root, file);
      graph.nodes.push(node);
      graph.files.set(node, file);
      // A spec's stored test nodes belong to it, even where "specs" lists only the spec's own file.
      for (const { id } of node.kind === "spec" ? criteriaOf(node) : []) {
        const sibling = fileOf(dirname(file), id);
        if (!files.has(sibling) && exists(resolve(root, sibling))) files.add(sibling);
      }
    } catch (error) {
      if (!isLackmusError(error)) throw error;
      problems.push(...error.problems);
    }
  }
  if (problems.length > 0) throw new LackmusError(problems);
  return graph;
}

function nothingMatches(entry: string, place: Place | undefined): Problem {
  return {
    ...place,
    message: `The specs entry ${quote(entry)} matches no node file.`,
    fix: 'Run `lackmus init` to write a first spec, or correct "specs" in lackmus.json.',
  };
}
