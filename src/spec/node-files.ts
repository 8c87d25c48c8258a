// Reads and writes the JSON file of one node.

import { join, resolve } from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import { mistake } from "../support/errors.js";
import { createFile, exists, replaceFile } from "../support/files.js";
import { readJsonFile } from "../support/json.js";
import { isRecord } from "../support/options.js";
import { parseWith } from "../support/schema.js";
import { quote } from "../support/text.js";
import { type GraphNode, NODE_FORMAT_VERSION, nodeSchema } from "./nodes.js";

/** A new node in a new file, or new values for some fields of a stored one. */
export type NodeChange =
  | { action: "create"; id: string; file: string; node: GraphNode }
  | { action: "update"; id: string; file: string; fields: Record<string, unknown> };

export function readNode(root: string, file: string): GraphNode {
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

export function fileOf(folder: string, id: string): string {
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
