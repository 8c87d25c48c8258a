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
import type { Tree } from "./trees/tree.js";
import { writeFiles } from "./trees/write.js";

const MAX_IGNORED_BYTES = 1024 * 1024;
const MAX_BUILD_BYTES = 256 * 1024 * 1024;
const BLOCK_BYTES = 4096;
/** Python may run it in place of the source. */
const BYTECODE = /(^|\/)__pycache__(\/|$)/;

/** Some files of a tree. One that the tree lacks is left out of the copy. */
export interface Layer {
  tree: Tree;
  paths: string[];
}

export const whole = (tree: Tree): Layer => ({ tree, paths: [...tree.entries.keys()] });

/** Returns the top of the copy, which is made in `folder`. Of two layers with one path, the later counts. */
export function copyProject(folder: string, { base }: Guard, scan: Scan, layers: Layer[]): string {
  const { disk } = base;
  const top = join(folder, "tree");

  const sources = new Map<string, Tree>();
  const all = [looseIgnoredFiles(disk, scan), ...layers];
  for (const { tree, paths } of all)
    for (const path of paths) if (!BYTECODE.test(path)) sources.set(path, tree);
  for (const tree of new Set(all.map((layer) => layer.tree)))
    writeFiles(
      tree,
      top,
      [...sources].filter(([, source]) => source === tree).map(([path]) => path),
    );

  const isShadow = (path: string): boolean => scan.alarms.some((alarm) => alarm.path === path);
  for (const path of scan.installed) {
    const parent = join(top, folderOf(path));
    if (path.endsWith(LAKE_PACKAGES) && realPathOf(dirname(parent)) === dirname(parent) && !exists(parent))
      fs.mkdirSync(parent);
    if (realPathOf(parent) !== parent || exists(join(top, path)) || isShadow(path)) continue;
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
export function looseIgnoredFiles(disk: Disk, { files, guarded }: Scan): Layer {
  const paths = [...files.keys()].filter(
    (path) => files.get(path) === "ignored" && !guarded.has(path) && disk.sizeOf(path) <= MAX_IGNORED_BYTES,
  );
  return whole(disk.treeOf(disk.entriesOf(paths)));
}

/** Build output, which the working tree's code may need. That of other code, such as the base's, it is not. */
export function copyIgnored(top: string, { base }: Guard, { files, guarded, ignoredFolders }: Scan): void {
  const inIgnored = [...files].filter(
    ([path, status]) => status === "in-ignored-folder" && !guarded.has(path),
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
