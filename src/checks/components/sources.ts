// The files that packages are read from: those of the working tree, or of the base.

import { statSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { Approvals } from "../../guard/approvals.js";
import { type Base, workspaceOf } from "../../guard/base.js";
import { indexedFiles } from "../../guard/trees/git.js";
import { followLinks } from "../../guard/trees/links.js";
import { ignoreRulesWithin, type Listing, list, seenIn, trackedAmong } from "../../guard/trees/listing.js";
import { contentIn } from "../../guard/trees/tree.js";
import { decodeText, type TextFile } from "../../support/encoding.js";
import { isFolder, readTextFile, realPathOf } from "../../support/files.js";
import { unique } from "../../support/lists.js";
import { isWithin, seenFrom, under } from "../../support/paths.js";

/** Paths are relative to the project. One that is asked for may be ignored, or lead out of it. */
export interface PackageFiles {
  /** Absolute. */
  root: string;
  /** Whether the project is only a part of its repository. */
  isNested: boolean;
  /** Sorted, and without what is installed, or ignored and not tracked. */
  files: string[];
  /** Nothing if there is no such file. */
  read(path: string): TextFile | undefined;
  isFile(path: string): boolean;
  isFolder(path: string): boolean;
  withoutLinks(path: string): string;
}

export interface UnderGuard {
  guard: { base: Base };
  /** By the base's ignore rules, so that a new rule hides no package. */
  scan: Listing;
  approvals: Approvals;
}

export function filesOnDisk(folder: string, underGuard?: UnderGuard): PackageFiles {
  const root = realPathOf(folder) ?? folder;
  const { prefix, paths } = underGuard ? listedUnderGuard(underGuard) : listedNow(root);
  const real = (path: string): string | undefined => realPathOf(resolve(root, path));
  const isFile = (path: string): boolean => {
    const target = real(path);
    return target !== undefined && statSync(target).isFile();
  };
  return {
    root,
    isNested: prefix !== "",
    files: inProject(paths, prefix),
    read: (path) => (isFile(path) ? readTextFile(resolve(root, path), path) : undefined),
    isFile,
    isFolder: (path) => isFolder(resolve(root, path)),
    withoutLinks: (path) => relative(root, real(path) ?? resolve(root, path)),
  };
}

export function filesAtBase({ disk, prefix, tree }: Base): PackageFiles {
  const paths = [...tree.entries.keys()];
  const real = (path: string): string => followLinks(tree, under(prefix, path)).target;
  return {
    root: disk.pathOf(prefix),
    isNested: prefix !== "",
    files: inProject(paths, prefix),
    read(path) {
      const content = contentIn(tree, real(path));
      return content && decodeText(content, path);
    },
    isFile: (path) => tree.entries.has(real(path)),
    isFolder(path) {
      const folder = real(path);
      return paths.some((file) => file !== folder && isWithin(folder, file));
    },
    withoutLinks: (path) => relative(disk.pathOf(prefix), resolve(disk.top, real(path))),
  };
}

function listedNow(root: string): { prefix: string; paths: string[] } {
  const { disk, prefix } = workspaceOf(root);
  const isIgnored = ignoreRulesWithin(prefix, disk);
  const isTracked = trackedAmong(indexedFiles(disk.top).filter((path) => isWithin(prefix, path)));
  return { prefix, paths: seenIn(list(disk, { isIgnored, isTracked })) };
}

/** After an alarm a copy is judged, in which the base's protected files are back. */
function listedUnderGuard({ guard: { base }, scan }: UnderGuard): { prefix: string; paths: string[] } {
  return { prefix: base.prefix, paths: unique([...seenIn(scan), ...base.tree.entries.keys()]) };
}

function inProject(paths: string[], prefix: string): string[] {
  return paths
    .filter((path) => isWithin(prefix, path) && !/(^|\/)node_modules\//.test(path))
    .map((path) => seenFrom(prefix, path))
    .sort();
}
