// Changes one node for a caller, after trying the change on the graph in memory.

import { dirname, relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import picomatch from "picomatch";
import { loadGraph, type Project } from "../config/project.js";
import { idNamedBy } from "../core/judge/aliases.js";
import { resolveIds } from "../report/context/neighbours.js";
import { deriveTests, withDerivedTests } from "../spec/derive.js";
import { allCriteria, type Finding, type Graph, isFromDocument, placesIn } from "../spec/graph.js";
import { applyChanges, creation, fileOf, type NodeChange } from "../spec/node-files.js";
import { type GraphNode, nodeSchema } from "../spec/nodes.js";
import { specFilesOf } from "../spec/store.js";
import { validate } from "../spec/validate.js";
import { LackmusError, mistake } from "../support/errors.js";
import { isFolder, realPathOf, removeFile } from "../support/files.js";
import { unique } from "../support/lists.js";
import { isWithin } from "../support/paths.js";
import { quote } from "../support/text.js";
import { fitting, page } from "./sizes.js";
import { parseGiven, type ToolAnswer } from "./tool.js";

/** They belong to the file, and stay as they are. */
const KEPT_FIELDS = ["$schema", "version", "convergence"];

export function upsertNode(project: Project, given: Record<string, unknown>): ToolAnswer {
  const graph = loadGraph(project);
  if (typeof given.id === "string") refuseIfInDocument(graph, idNamedBy(graph, given.id));
  if (given.convergence != null)
    throw mistake("A convergence is measured, and cannot be written.", "Leave it out, and call gate.");
  const node: GraphNode = parseGiven(nodeSchema, given);
  const old = storedNode(graph, node.id);
  if (old && old.kind !== node.kind)
    throw mistake(
      `${quote(node.id)} is a ${old.kind} node.`,
      "Choose another id, or delete that node first.",
    );
  const change = old ? update(graph, old, node) : creation(folderFor(project, graph, node), node);
  const { id, file } = change;
  if (change.action === "update" && Object.keys(change.fields).length === 0)
    return { action: "none", id, file };
  refuseIfOutside(project, old ? file : dirname(file));
  const findings = validateChange(graph, old, [node, file]);
  applyChanges(project.root, [change]);
  return { action: change.action, id, file, findings };
}

export function deleteNode(project: Project, name: string): ToolAnswer {
  const graph = loadGraph(project);
  const [id = name] = resolveIds(graph, [name]);
  const node = storedNode(graph, id);
  if (node?.kind !== "test") refuseIfInDocument(graph, id);
  if (!node) throw mistake(`${quote(id)} is a criterion, and no node.`, "Upsert its spec without it.");
  const file = graph.files.get(node) ?? "";
  refuseIfOutside(project, file);
  const matches = project.config.specs.map((entry) => specFilesOf(project.root, entry));
  if (matches.some((files) => files.length === 1 && files[0] === file))
    throw mistake('Without this file, an entry of "specs" would match nothing.', "Add another node first.", {
      file,
    });
  const findings = validateChange(graph, node);
  removeFile(resolve(project.root, file));
  return { action: "delete", id, file, findings };
}

export function deriveTestNodes(project: Project): ToolAnswer {
  const changes = deriveTests(loadGraph(project));
  for (const { action, file } of changes)
    refuseIfOutside(project, action === "create" ? dirname(file) : file);
  applyChanges(project.root, changes);
  const { total, changes: shown } = page(
    "changes",
    changes.map(({ action, id, file }) => ({ action, id, file })),
  );
  return { total, changes: shown };
}

function storedNode(graph: Graph, id: string): GraphNode | undefined {
  const [node, other] = graph.nodes.filter((each) => each.id === id);
  if (!node || !other) return node;
  const message = `${graph.files.get(node)} and ${graph.files.get(other)} both have the id ${quote(id)}.`;
  throw mistake(message, "Edit one of these files.");
}

function refuseIfInDocument(graph: Graph, id: string): void {
  const specId = allCriteria(graph).find((criterion) => criterion.id === id)?.specId ?? id;
  if (!graph.nodes.some((node) => node.id === specId && isFromDocument(node))) return;
  const message = `${quote(id)} is written in a document, and Lackmus rewrites none.`;
  throw mistake(message, "Edit the document itself.", placesIn(graph).get(id));
}

function refuseIfOutside({ root }: Project, file: string): void {
  if (isWithin(realPathOf(root) ?? root, realPathOf(resolve(root, file)) ?? resolve(root, file))) return;
  throw mistake("This lies outside the project, where no tool writes.", "Ask the user to edit it.", { file });
}

function update(graph: Graph, old: GraphNode, node: GraphNode): NodeChange {
  const [was, now] = [old, node] as Record<string, unknown>[];
  const changed = unique([...Object.keys(old), ...Object.keys(node)]).filter(
    (field) => !KEPT_FIELDS.includes(field) && !isDeepStrictEqual(was?.[field] ?? null, now?.[field] ?? null),
  );
  const fields = Object.fromEntries(changed.map((field) => [field, now?.[field]]));
  return { action: "update", id: node.id, file: graph.files.get(old) ?? "", fields };
}

/** Where "specs" will find it: beside the nodes of its kind, or else beside any. */
function folderFor({ root, config }: Project, graph: Graph, { id, kind }: GraphNode): string {
  const entries = config.specs.map((entry) => relative(root, resolve(root, entry)));
  const folders = entries.filter((entry) => isFolder(resolve(root, entry)));
  const used = [...graph.files]
    .filter(([node]) => !isFromDocument(node))
    .sort(([a], [b]) => Number(b.kind === kind) - Number(a.kind === kind))
    .map(([, file]) => dirname(file));
  const isFound = (folder: string): boolean =>
    folders.some((listed) => isWithin(listed, folder)) ||
    entries.some((entry) => entry !== "" && picomatch.isMatch(fileOf(folder, id), entry, { dot: true }));
  const folder = unique([...used, ...folders]).find(isFound);
  if (folder !== undefined) return folder;
  throw mistake(
    '"specs" lists no folder for a new node.',
    'Ask the user to add one, such as ".spot", in lackmus.json.',
  );
}

/** Refuses a change that brings a new error, and gives the new warnings. Old errors must not block their own repair. */
function validateChange(
  graph: Graph,
  removed: GraphNode | undefined,
  added?: [GraphNode, string],
): Finding[] {
  const nodes = graph.nodes.flatMap((node) => (node === removed ? (added?.[0] ?? []) : node));
  const files = new Map([...graph.files].filter(([node]) => node !== removed));
  if (added) files.set(...added);
  if (added && !removed) nodes.push(added[0]);
  const before = new Set(validate(withDerivedTests(graph)).map(({ message }) => message));
  const fresh = validate(withDerivedTests({ ...graph, nodes, files })).filter(
    ({ message }) => !before.has(message),
  );
  const errors = fresh.filter(({ severity }) => severity === "error");
  if (errors.length === 0) return fitting(fresh);
  throw new LackmusError(
    errors.map(({ message, fix }) => ({
      message: `Nothing was written, since this would be an error. ${message}`,
      fix,
    })),
  );
}
