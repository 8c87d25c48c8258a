// Says whether a write would reach a protected path. It hashes nothing, since it runs before each tool call.

import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { findRoot } from "../../config/project.js";
import { projectOf, workspaceOf } from "../../guard/base.js";
import { ProtectedSet } from "../../guard/protected/protected-set.js";
import { ignoreStatusOf } from "../../guard/trees/ignores.js";
import { ignoreRulesOn, list } from "../../guard/trees/listing.js";
import type { Tree, TreeEntry } from "../../guard/trees/tree.js";
import { realPathOf, textIfFile } from "../../support/files.js";
import { unique } from "../../support/lists.js";
import { isWithin, leadsOutside } from "../../support/paths.js";
import { type FileWrite, pathFrom } from "./shell-writes.js";

const MAX_LINKS = 40;

export interface Protection {
  /** Relative to the top of the repository. */
  path: string;
  reason: string;
  /** Some edits of it are harmless. */
  mayChange?: boolean;
}

type Lookup = (place: string, write: FileWrite) => Protection | undefined;

/** Asks the project at `root`, and the one that each path lies in. */
export function firstProtected(writes: FileWrite[], root: string | undefined): Protection | undefined {
  const lookups = new Map<string, Lookup>();
  for (const write of writes) {
    const { path, removes } = write;
    // A tool may drop ".." before the system sees it.
    const places = unique([path, resolve(path)].flatMap((each) => placesOf(each, removes ? 0 : MAX_LINKS)));
    for (const place of places) {
      for (const project of [root, findRoot(dirname(place))]) {
        if (project === undefined) continue;
        if (!lookups.has(project)) lookups.set(project, lookupIn(project));
        const found = lookups.get(project)?.(place, write);
        if (found) return found;
      }
    }
  }
  return undefined;
}

/** The name in its real folder, then where each link leads. None of them need exist. */
function placesOf(path: string, linksLeft: number): string[] {
  const parent = dirname(path);
  const folder = realPathOf(parent) ?? (placesOf(parent, linksLeft >> 1).at(-1) as string);
  const place = join(folder, basename(path));
  const target = linksLeft > 0 ? targetOf(place) : undefined;
  return [place, ...(target === undefined ? [] : placesOf(pathFrom(folder, target), linksLeft - 1))];
}

function targetOf(place: string): string | undefined {
  try {
    return readlinkSync(place);
  } catch {
    return undefined;
  }
}

function lookupIn(root: string): Lookup {
  const { disk, prefix } = workspaceOf(root);
  const isIgnored = ignoreRulesOn(disk);
  let known: { files: string[]; set: ProtectedSet } | undefined;
  return (place, { removes, edit }) => {
    const path = relative(disk.top, place);
    if (leadsOutside(path)) return undefined;
    if (/(^|\/)\.git(\/|$)/i.test(path)) return { path, reason: "git's own files" };
    if (/(^|\/)node_modules(\/|$)/.test(path)) return { path, reason: "installed" };
    if (!known) {
      const files = [...list(disk, { isIgnored }).files.keys()];
      const tree = unhashedTree(disk.top, files);
      known = {
        files,
        set: new ProtectedSet(disk.top, prefix, tree, projectOf({ disk, prefix, tree }).config),
      };
    }
    for (const each of [path, ...(removes ? known.files.filter((file) => isWithin(path, file)) : [])]) {
      const reason = each !== "" && known.set.reasonFor(each, ignoreStatusOf(each, isIgnored));
      if (!reason) continue;
      const text = edit?.(textIfFile(place) ?? "");
      const isHarmless = removes
        ? known.set.isIrrelevant(each, () => undefined)
        : text !== undefined && known.set.isHarmless(each, text);
      if (!isHarmless) return { path: each, reason, mayChange: known.set.mayChange(each) };
    }
    return undefined;
  };
}

function unhashedTree(top: string, files: string[]): Tree {
  const kindOf = (path: string): TreeEntry["kind"] => {
    const stats = lstatSync(`${top}/${path}`, { throwIfNoEntry: false });
    return stats?.isSymbolicLink() ? "link" : stats?.isFile() ? "file" : "other";
  };
  const entries = new Map(files.map((path) => [path, { kind: kindOf(path), id: "" }]));
  const contentAt = (path: string): Buffer =>
    entries.get(path)?.kind === "link"
      ? readlinkSync(join(top, path), "buffer")
      : readFileSync(join(top, path));
  return { entries, algorithm: "sha1", read: (paths) => paths.map((path) => [path, contentAt(path)]) };
}
