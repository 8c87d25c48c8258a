// Builds a copy of the project in which checks can run: of the base, or of the working tree with some files
// put in its place. Installed packages are linked, not copied.

import * as fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { LAKE_PACKAGES } from "../config/lean.js";
import { exists, foldersUpFrom, isFolder, itemsIn, realPathOf } from "../support/files.js";
import { folderOf, isWithin } from "../support/paths.js";
import type { Guard, Scan } from "./guard.js";
import { CACHES } from "./installed.js";
import type { Disk } from "./trees/disk.js";
import { overlaid, pathsOf, subtree, type Tree } from "./trees/tree.js";
import { writeFiles } from "./trees/write.js";

const MAX_IGNORED_BYTES = 1024 * 1024;
const MAX_BUILD_BYTES = 256 * 1024 * 1024;
const BLOCK_BYTES = 4096;
/** Python may run it in place of the source. */
const BYTECODE = /(^|\/)__pycache__(\/|$)/;

/** Returns the top of the copy of `tree`, which is made in `folder`. */
export function copyProject(folder: string, { base: { disk } }: Guard, scan: Scan, tree: Tree): string {
  const top = join(folder, "tree");
  const alarmed = new Set(pathsOf(scan.alarms));
  const ignored = subtree(looseIgnoredFiles(disk, scan), (path) => !alarmed.has(path));
  writeFiles(
    subtree(overlaid(ignored, tree), (path) => !BYTECODE.test(path)),
    top,
  );

  for (const path of scan.installed) {
    const parent = join(top, folderOf(path));
    if (path.endsWith(LAKE_PACKAGES) && realPathOf(dirname(parent)) === dirname(parent) && !exists(parent))
      fs.mkdirSync(parent);
    if (realPathOf(parent) !== parent || exists(join(top, path)) || alarmed.has(path)) continue;
    if (path.endsWith("node_modules")) linkPackages(disk.pathOf(path), join(top, path), disk.top, top);
    else fs.symlinkSync(disk.pathOf(path), join(top, path));
  }
  const outer = [...foldersUpFrom(dirname(disk.top))]
    .map((each) => join(each, "node_modules"))
    .find(isFolder);
  if (outer) fs.symlinkSync(outer, join(folder, "node_modules"));
  return top;
}

/** Such as .env. Large ones are data that no check should need. */
export function looseIgnoredFiles(disk: Disk, { files, protectedFiles }: Scan): Tree {
  const paths = [...files.keys()].filter(
    (path) =>
      files.get(path) === "ignored" && !protectedFiles.has(path) && disk.sizeOf(path) <= MAX_IGNORED_BYTES,
  );
  return disk.treeOf(disk.entriesOf(paths));
}

/** Build output, which the working tree's code may need. That of other code, such as the base's, it is not. */
export function copyIgnored(
  top: string,
  { base }: Guard,
  { files, protectedFiles, ignoredFolders }: Scan,
): void {
  const inIgnored = [...files].filter(
    ([path, status]) => status === "in-ignored-folder" && !protectedFiles.has(path),
  );
  for (const path of [...ignoredFolders, ...inIgnored.map(([file]) => file)]) {
    const [from, to] = [base.disk.pathOf(path), join(top, path)];
    if (
      exists(to) ||
      realPathOf(dirname(to)) !== dirname(to) ||
      sizeOf(from, MAX_BUILD_BYTES) > MAX_BUILD_BYTES
    )
      continue;
    const filter = (source: string): boolean =>
      !BYTECODE.test(source) && !fs.lstatSync(source).isSocket() && !fs.lstatSync(source).isFIFO();
    try {
      fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, filter });
    } catch {
      // Such a folder may be another user's, as a database's is. A check that needs it will say so.
    }
  }
}

/** Stops counting past `limit`. */
function sizeOf(path: string, limit: number): number {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false });
  let size = Math.max(stats?.size ?? 0, BLOCK_BYTES);
  for (const { name } of stats?.isDirectory() ? itemsIn(path) : [])
    if (size <= limit) size += sizeOf(join(path, name), limit - size);
  return size;
}

/** One link for each package, so that a workspace's own packages can lead into the copy. */
function linkPackages(from: string, to: string, top: string, copy: string): void {
  fs.mkdirSync(to);
  for (const item of itemsIn(from).filter(({ name }) => !CACHES.includes(name))) {
    const [source, link] = [join(from, item.name), join(to, item.name)];
    const target = item.isSymbolicLink() ? (realPathOf(source) ?? source) : source;
    const isOwn =
      isWithin(top, target) && !relative(top, target).includes("node_modules") && item.name !== "lackmus";
    if (item.name.startsWith("@")) linkPackages(source, link, top, copy);
    else fs.symlinkSync(isOwn ? join(copy, relative(top, target)) : target, link);
  }
}
