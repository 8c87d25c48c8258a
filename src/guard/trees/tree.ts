// A tree of files, known by their content. Paths are relative to its top, with forward slashes.

import { createHash, type Hash } from "node:crypto";
import { sha256 } from "../../support/hash.js";

export type Algorithm = "sha1" | "sha256";

export interface TreeEntry {
  /** `other` is a pipe, a socket, or what cannot be read. */
  kind: "file" | "executable" | "link" | "other";
  /** The id that git gives this content, so that a commit compares without being read. */
  id: string;
}

export type Entries = Map<string, TreeEntry>;

export interface Tree {
  entries: Entries;
  algorithm: Algorithm;
  /** The content of each path, which is checked against its id. A link's content is its target. */
  read(paths: string[]): Iterable<[path: string, content: Buffer]>;
}

export interface Change {
  path: string;
  change: "added" | "changed" | "deleted";
}

export function startHash(algorithm: Algorithm, size: number, type = "blob"): Hash {
  return createHash(algorithm).update(`${type} ${size}\0`);
}

export function idOf(content: Buffer, algorithm: Algorithm, type?: string): string {
  return startHash(algorithm, content.length, type).update(content).digest("hex");
}

/** The executable bit does not count: some file systems lose it, and without it a check only fails to start. */
export function isSame(a: TreeEntry | undefined, b: TreeEntry | undefined): boolean {
  return a?.id === b?.id && (a?.kind === "link") === (b?.kind === "link");
}

export function changesBetween(before: Entries, after: Entries): Change[] {
  const paths = [...before.keys(), ...[...after.keys()].filter((path) => !before.has(path))];
  return paths
    .filter((path) => !isSame(before.get(path), after.get(path)))
    .sort()
    .map((path) => ({ path, change: !before.has(path) ? "added" : after.has(path) ? "changed" : "deleted" }));
}

export function pathsOf(items: { path: string }[]): string[] {
  return items.map(({ path }) => path);
}

export function hashOfEntries(entries: Entries): string {
  const lines = [...entries].map(([path, { kind, id }]) => `${path}\0${kind === "link" ? "@" : ""}${id}\0`);
  return sha256(lines.sort().join(""));
}

export function contentIn(tree: Tree, path: string): Buffer | undefined {
  const kind = tree.entries.get(path)?.kind;
  return kind === undefined || kind === "other" ? undefined : [...tree.read([path])][0]?.[1];
}

/** Each file is read once. */
export function textsOf(tree: Tree): (path: string) => string | undefined {
  const texts = new Map<string, string | undefined>();
  return (path) => {
    if (!texts.has(path)) texts.set(path, contentIn(tree, path)?.toString());
    return texts.get(path);
  };
}

export function only(entries: Entries, keeps: (path: string) => unknown): Entries {
  return new Map([...entries].filter(([path]) => keeps(path)));
}

export function subtree(tree: Tree, keeps: (path: string) => unknown): Tree {
  return { ...tree, entries: only(tree.entries, keeps) };
}

/** A file that lies on no disk. The content of a link is its target. */
export interface FileInMemory extends Pick<TreeEntry, "kind"> {
  path: string;
  content: Buffer | string;
}

export function treeInMemory(files: FileInMemory[], algorithm: Algorithm): Tree {
  const contents = new Map(files.map(({ path, content }) => [path, Buffer.from(content)]));
  const contentAt = (path: string): Buffer => contents.get(path) as Buffer;
  return {
    entries: new Map(files.map(({ path, kind }) => [path, { kind, id: idOf(contentAt(path), algorithm) }])),
    algorithm,
    read: (paths) => paths.map((path) => [path, contentAt(path)]),
  };
}

/** `tree`, with these paths as they are in `other`. One that `other` lacks is left out. */
export function overlaid(tree: Tree, other: Tree, paths = [...other.entries.keys()]): Tree {
  if (paths.length === 0) return tree;
  const taken = new Set(paths);
  const isTaken = (path: string): boolean => taken.has(path);
  return {
    entries: new Map([...only(tree.entries, (path) => !isTaken(path)), ...only(other.entries, isTaken)]),
    algorithm: tree.algorithm,
    *read(wanted) {
      yield* tree.read(wanted.filter((path) => !isTaken(path)));
      yield* other.read(wanted.filter(isTaken));
    },
  };
}
