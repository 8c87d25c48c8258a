// Finds the files that "specs" lists, and reads them into one graph.

import { dirname, relative, resolve } from "node:path";
import { isLackmusError, LackmusError, type Place, type Problem } from "../support/errors.js";
import { exists } from "../support/files.js";
import { expand } from "../support/globs.js";
import { nearMiss } from "../support/near-miss.js";
import { quote } from "../support/text.js";
import { addDocuments } from "./documents/documents.js";
import {
  type FileRole,
  isArchived,
  isReadme,
  readAmong,
  rolesOf,
  strongerOf,
} from "./documents/file-roles.js";
import { isInOtherFormat, isTestData, OTHER_FORMATS } from "./documents/other-formats.js";
import { isDocument } from "./documents/read.js";
import { criteriaOf, type Graph } from "./graph.js";
import { fileOf, readNode } from "./node-files.js";

/** With the names that a node is mistakenly saved under, so that it is refused and not passed over. */
export const NODE_FILES = "**/*.{json,jsonc,json5,json.txt}";

const SPEC_FILES = `**/*.{json,jsonc,json5,md,markdown,mdx,feature,${OTHER_FORMATS}}`;

interface Listed {
  nodes: string[];
  documents: Map<string, FileRole>;
}

function listedBy(root: string, entry: string): Listed {
  const all = expand(root, inAnyCase(root, entry), SPEC_FILES, { inHiddenFolders: true });
  // An entry that names such files itself is refused as one of nodes.
  const isOther = (file: string): boolean => isInOtherFormat(file) && !isInOtherFormat(entry);
  const matches = all.filter((file) => !isOther(file));
  const documents = rolesOf(entry, matches);
  for (const file of all.filter(isOther))
    if (!isArchived(file) && !isTestData(relative(entry, file))) documents.set(file, "other");
  return { nodes: matches.filter((file) => !isDocument(file)), documents };
}

/** A glob of documents finds Spec.MD too, which else would be left out without a word. */
function inAnyCase(root: string, entry: string): string {
  if (!isDocument(entry) || !entry.includes("*") || exists(resolve(root, entry))) return entry;
  return entry.replace(/(?<=^|\/)[\w.*-]+$/, (name) =>
    name.replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`),
  );
}

/** The node files and the documents that are read for `entry`. */
export function specFilesOf(root: string, entry: string): string[] {
  const { nodes, documents } = listedBy(root, entry);
  return [...nodes, ...readAmong(documents)];
}

/** Reads every node and document that `entries` name, and reports all unreadable files at once. */
export function readGraph(
  root: string,
  entries: string[],
  placeOf: (entry: number) => Place | undefined,
): Graph {
  const files = new Set<string>();
  const roles = new Map<string, FileRole>();
  const problems: Problem[] = [];
  for (const [index, entry] of entries.entries()) {
    const { nodes, documents } = listedBy(root, entry);
    for (const file of nodes) files.add(file);
    for (const [file, role] of documents) roles.set(file, strongerOf(role, roles.get(file)));
    if (nodes.length + readAmong(documents).length === 0)
      problems.push({ ...placeOf(index), ...nothingMatches(root, entry, documents) });
  }
  const graph: Graph = { nodes: [], files: new Map() };
  const unread = addNodes(graph, root, files);
  const hint =
    readAmong(roles).length > 0
      ? ' If it is no node, narrow "specs" to the documents, as in "specs/*/spec.md".'
      : "";
  const all = [
    ...problems,
    ...unread.map((problem) => ({ ...problem, fix: problem.fix + hint })),
    ...(roles.size > 0 ? addDocuments(graph, root, roles) : []),
  ];
  if (all.length > 0) throw new LackmusError(all);
  return graph;
}

function addNodes(graph: Graph, root: string, files: Set<string>): Problem[] {
  const problems: Problem[] = [];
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
  return problems;
}

function nothingMatches(root: string, entry: string, notes: Map<string, FileRole>): Problem {
  const note = [...notes].find(([file, role]) => role !== "other" && !isReadme(file))?.[0];
  return {
    message: `The specs entry ${quote(entry)} matches no node file and no document with specs.`,
    fix:
      (note &&
        `A document in this folder counts as a note. List ${quote(note)} by itself, if it is a spec.`) ||
      nearMiss(root, entry) ||
      'Run `lackmus init` to write a first spec, or correct "specs" in lackmus.json.',
  };
}
