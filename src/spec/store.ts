// Reads and writes the graph's files: one JSON file per node.

import { dirname, join, resolve } from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import { isLackmusError, LackmusError, mistake, type Place, type Problem } from "../support/errors.js";
import { createFile, exists, replaceFile } from "../support/files.js";
import { expand } from "../support/globs.js";
import { readJsonFile } from "../support/json.js";
import { isRecord } from "../support/options.js";
import { parseWith } from "../support/schema.js";
import { quote } from "../support/text.js";
import { criteriaOf, type Graph } from "./graph.js";
import { type GraphNode, NODE_FORMAT_VERSION, nodeSchema } from "./nodes.js";

/** With the names that a node is mistakenly saved under, so that it is refused and not passed over. */
export const NODE_FILES = "**/*.{json,jsonc,json5,json.txt}";

/** A new node in a new file, or new values for some fields of a stored one. */
export type NodeChange =
  | { action: "create"; id: string; file: string; node: GraphNode }
  | { action: "update"; id: string; file: string; fields: Record<string, unknown> };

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

function readNode(root: string, file: string): GraphNode {
  if (!/\.json$/i.test(file)) {
    throw mistake(
      "Only .json files can be read as nodes.",
      'Save it as plain JSON, or narrow "specs" in lackmus.json.',
      { file },
    );
  }
  const json = readJsonFile(resolve(root, file), file);
  if (isRecord(json.value) && "Payload" in json.value) {
    const fix = 'Write it flat and in camelCase, as { "id": …, "kind": "spec", "title": … }.';
    throw mistake("This node is in the format of the F# tool cdd.", fix, { file, line: 1 });
  }
  return parseWith(nodeSchema, json);
}

export function creation(folder: string, node: GraphNode): NodeChange {
  return { action: "create", id: node.id, file: fileOf(folder, node.id), node };
}

function fileOf(folder: string, id: string): string {
  return join(folder, `${id}.json`);
}

export function applyChanges(root: string, changes: NodeChange[]): void {
  // Checked up front, so that a clash leaves the store as it was.
  const clash = changes.find(({ action, file }) => action === "create" && exists(resolve(root, file)));
  if (clash) {
    const message = `The node ${quote(clash.id)} needs this file name, which holds something else.`;
    throw mistake(message, "Rename that file after its own id. Nothing was written.", { file: clash.file });
  }
  for (const change of changes) {
    const path = resolve(root, change.file);
    if (change.action === "update") updateFields(path, change.file, change.fields);
    else createFile(path, `${JSON.stringify({ version: NODE_FORMAT_VERSION, ...change.node }, null, 2)}\n`);
  }
}

/** Edits the text in place, which keeps the rest of the file, its line ends and its encoding. */
function updateFields(path: string, file: string, fields: Record<string, unknown>): void {
  const json = readJsonFile(path, file);
  const unit = /^[ \t]+/m.exec(json.text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !unit.startsWith("\t"), tabSize: unit.length };
  let { text } = json;
  for (const [field, value] of Object.entries(fields)) {
    text = applyEdits(text, modify(text, [field], value, { formattingOptions }));
  }
  replaceFile(path, { ...json, text });
}
