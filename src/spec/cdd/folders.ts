// Tells whether a new node belongs in cdd's format, from the files that it will lie beside.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isLackmusError } from "../../support/errors.js";
import { isFolder } from "../../support/files.js";
import { type JsonFile, readJsonFile } from "../../support/json.js";
import type { GraphNode } from "../nodes.js";
import { isCddEntry } from "./origin.js";

/** Gives the cdd file that a new node follows: a test node's spec, or else any in a folder of cdd files alone. */
export function cddExampleFinder(): (folder: string, node: GraphNode) => JsonFile | undefined {
  const byFolder = new Map<string, JsonFile | undefined>();
  return (folder, node) => {
    const spec = node.kind === "test" ? jsonIn(folder, `${node.specRef}.json`) : undefined;
    if (spec) return isCddEntry(spec.value) ? spec : undefined;
    if (!byFolder.has(folder)) byFolder.set(folder, exampleIn(folder));
    return byFolder.get(folder);
  };
}

function exampleIn(folder: string): JsonFile | undefined {
  let example: JsonFile | undefined;
  for (const name of isFolder(folder) ? readdirSync(folder).sort() : []) {
    const json = /^[^.].*\.json$/i.test(name) ? jsonIn(folder, name) : undefined;
    if (json && !isCddEntry(json.value)) return undefined;
    example ??= json;
  }
  return example;
}

function jsonIn(folder: string, name: string): JsonFile | undefined {
  try {
    return readJsonFile(join(folder, name), name);
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    return undefined;
  }
}
