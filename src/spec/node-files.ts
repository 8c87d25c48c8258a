// Reads and writes the JSON file of one node, flat or in the format of cdd.

import { dirname, join, resolve } from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import { mistake } from "../support/errors.js";
import { createFile, exists, replaceFile } from "../support/files.js";
import { type JsonFile, readJsonFile } from "../support/json.js";
import { parseWith } from "../support/schema.js";
import { writeInTurn } from "../support/temp-file.js";
import { quote } from "../support/text.js";
import { cddExampleFinder } from "./cdd/folders.js";
import { isCddEntry } from "./cdd/origin.js";
import { readCddNode } from "./cdd/read.js";
import { lineEndOf, newCddText, updatedCddText } from "./cdd/write.js";
import { type GraphNode, NODE_FORMAT_VERSION, nodeSchema } from "./nodes.js";

/** A new node in a new file, or new values for some fields of a stored one. */
export type NodeChange =
  | { action: "create"; id: string; file: string; node: GraphNode }
  | { action: "update"; id: string; file: string; fields: Record<string, unknown> };

export function readNode(root: string, file: string): GraphNode {
  if (!/\.json$/i.test(file)) {
    throw mistake(
      "Only .json files can be read as nodes.",
      'Save it as plain JSON, or as a .md or .feature document; or narrow "specs" in lackmus.json.',
      { file },
    );
  }
  const json = readJsonFile(resolve(root, file), file);
  return isCddEntry(json.value) ? readCddNode(json) : parseWith(nodeSchema, json);
}

export function creation(folder: string, node: GraphNode): NodeChange {
  return { action: "create", id: node.id, file: fileOf(folder, node.id), node };
}

export function fileOf(folder: string, id: string): string {
  return join(folder, `${id}.json`);
}

export function applyChanges(root: string, changes: NodeChange[]): void {
  for (const write of writesFor(root, changes)) write();
}

/** For as many as a whole graph has, which Ctrl-C must not have to wait for. */
export function applyChangesInTurn(root: string, changes: NodeChange[]): Promise<void> {
  return writeInTurn(writesFor(root, changes));
}

function writesFor(root: string, changes: NodeChange[]): (() => void)[] {
  // Checked up front, so that a clash leaves the store as it was.
  const clash = changes.find(({ action, file }) => action === "create" && exists(resolve(root, file)));
  if (clash) {
    const message = `The node ${quote(clash.id)} needs this file name, which holds something else.`;
    throw mistake(message, "Rename that file after its own id. Nothing was written.", { file: clash.file });
  }
  const exampleFor = cddExampleFinder();
  // All texts come first too, since cdd's format may have no place for one.
  return changes.map((change) => {
    const path = resolve(root, change.file);
    if (change.action === "create") {
      const text = newText(change.node, change.file, exampleFor(dirname(path), change.node));
      return () => createFile(path, text);
    }
    const json = readJsonFile(path, change.file);
    const text = (isCddEntry(json.value) ? updatedCddText : updatedText)(json, change.fields);
    return () => replaceFile(path, { ...json, text });
  });
}

function newText(node: GraphNode, file: string, cddExample: JsonFile | undefined): string {
  if (cddExample) return newCddText(node, file, lineEndOf(cddExample.text));
  return `${JSON.stringify({ version: NODE_FORMAT_VERSION, ...node }, null, 2)}\n`;
}

/** Edits the text in place, which keeps the rest of the file and its line ends. */
function updatedText({ text: stored }: JsonFile, fields: Record<string, unknown>): string {
  const unit = /^[ \t]+/m.exec(stored)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !unit.startsWith("\t"), tabSize: unit.length };
  let text = stored;
  for (const [field, value] of Object.entries(fields)) {
    text = applyEdits(text, modify(text, [field], value, { formattingOptions }));
  }
  return text;
}
