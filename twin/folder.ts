// The node store on a real folder, as the twin's system. It runs in a process of its own.

import * as fs from "node:fs";
import { join } from "node:path";
import { deriveTests } from "../src/spec/derive.js";
import type { Graph } from "../src/spec/graph.js";
import { applyChanges, creation, fileOf } from "../src/spec/node-files.js";
import { nodeSchema } from "../src/spec/nodes.js";
import { readGraph } from "../src/spec/store.js";
import { createTempFolder } from "../src/systems/temp-folder.js";

const STORE = ".spot";
const root = createTempFolder().path;

const pathOf = (id: string): string => join(root, fileOf(STORE, id));
const graph = (): Graph => readGraph(root, [STORE], () => undefined);

export function reset(first: object): void {
  fs.rmSync(join(root, STORE), { recursive: true, force: true });
  create([first]);
}

export function create(nodes: object[]): void {
  applyChanges(
    root,
    nodes.map((node) => creation(STORE, nodeSchema.parse(node))),
  );
}

export function update(id: string, fields: Record<string, unknown>): void {
  applyChanges(root, [{ action: "update", id, file: fileOf(STORE, id), fields }]);
}

export function derive(): string[] {
  const changes = deriveTests(graph());
  applyChanges(root, changes);
  return changes.map(({ action, id }) => `${action} ${id}`).sort();
}

export function read(): Map<string, object> {
  const plain = (node: object): object => JSON.parse(JSON.stringify({ ...node, version: undefined }));
  return new Map(graph().nodes.map((node) => [node.id, plain(node)]));
}

// The rest is what a person does to the files. It uses none of the store's code.

export interface Form {
  encoding: "utf8" | "utf8 with a BOM" | "utf16le";
  lineEnd: string;
}

export function remove(id: string): void {
  fs.rmSync(pathOf(id));
}

export function saveAs(id: string, { encoding, lineEnd }: Form): void {
  const text = JSON.stringify(JSON.parse(open(pathOf(id)).text), null, "\t").replaceAll("\n", lineEnd);
  const bom = encoding === "utf8" ? "" : "\ufeff";
  fs.writeFileSync(pathOf(id), bom + text, encoding === "utf16le" ? encoding : "utf8");
}

export function forms(): Map<string, Form> {
  return new Map(fs.readdirSync(join(root, STORE)).map((name) => [name, open(join(root, STORE, name)).form]));
}

function open(path: string): { text: string; form: Form } {
  const bytes = fs.readFileSync(path);
  const encoding = bytes[0] === 0xff ? "utf16le" : bytes[0] === 0xef ? "utf8 with a BOM" : "utf8";
  const text = bytes.toString(encoding === "utf16le" ? encoding : "utf8").replace(/^\ufeff/, "");
  // Mixed line ends give a third value, which no model has.
  return { text, form: { encoding, lineEnd: [...new Set(text.match(/\r?\n/g))].join(" and ") } };
}
