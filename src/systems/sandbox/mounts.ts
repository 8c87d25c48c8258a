// Turns what may be written, only read, or not seen into bubblewrap's mounts.

import { chmodSync, existsSync, mkdtempSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { foldersUpFrom, itemsIn, realPathOf } from "../../support/files.js";
import type { Sandbox } from "./bubblewrap.js";

/** Bubblewrap's start grows with the square of its mounts. */
const MAX_MIRRORED_ITEMS = 120;

/** Absolute paths. The deepest rule holds for a file, and of two for one path the later in this list. */
export interface Layout {
  writable: string[];
  readOnly: string[];
  /** Folders that look empty. What is written there is lost. */
  hidden: string[];
}

/** Folders that would be read-only, and take writes that do not last. Outer ones come first. */
export interface Scratch {
  /** All in them can be written. That needs bubblewrap 0.10, and each process sees only its own writes. */
  overlaid: string[];
  /** What they hold stays read-only, and new things can be put beside it. */
  mirrored: string[];
  /** A folder that no sandbox sees, for those new things. */
  store: string;
}

type Access = keyof Layout | keyof Omit<Scratch, "store">;

export function withMounts({ program, args }: Sandbox, layout: Layout, scratch?: Scratch): Sandbox {
  const rules = new Map<string, Access>();
  for (const access of ["writable", "readOnly", "hidden"] as const) {
    for (const path of realPathsOf(layout[access])) rules.set(path, access);
  }
  const accessAt = (path: string): Access =>
    [...foldersUpFrom(path)].map((folder) => rules.get(folder)).find(Boolean) ?? "readOnly";
  const accessAbove = (path: string): Access => accessAt(dirname(path));

  const named = new Set(rules.keys());
  for (const path of realPathsOf(scratch?.overlaid))
    if (!named.has(path) && accessAt(path) === "readOnly") rules.set(path, "overlaid");
  let room = MAX_MIRRORED_ITEMS;
  for (const path of realPathsOf(scratch?.mirrored)) {
    if (named.has(path) || accessAt(path) !== "readOnly") continue;
    // One that cannot be reached, such as a dead network share, would keep bubblewrap from starting.
    const items = itemsIn(path).filter((item) => !item.isSymbolicLink() && existsSync(join(path, item.name)));
    if (items.length > room) continue;
    room -= items.length;
    rules.set(path, "mirrored");
    for (const { name } of items) if (!rules.has(join(path, name))) rules.set(join(path, name), "readOnly");
  }

  const mounts = new Map(
    [...rules].filter(([path, access]) => access === "mirrored" || access !== accessAbove(path)),
  );
  // A mount point cannot be renamed, but a folder above it can, which would free its path.
  for (const [path, access] of [...mounts]) {
    if (access === "writable") continue;
    for (const folder of foldersUpFrom(dirname(path)))
      if (!mounts.has(folder) && accessAbove(folder) === "writable") mounts.set(folder, "writable");
  }
  const ordered = [...mounts].sort(([a], [b]) => a.length - b.length);
  const flags = ordered.flatMap(([path, access]) => [
    // The folders that bubblewrap makes by itself are closed to other users, such as a database's.
    ...(accessAbove(path) === "hidden" ? ["--dir", dirname(path)] : []),
    ...(access === "mirrored"
      ? ["--bind", mirrorOf(path, (scratch as Scratch).store), path]
      : flagsFor(path, access, named.has(path))),
  ]);
  return { program, args: [...args, ...flags] };
}

function realPathsOf(paths: string[] = []): string[] {
  return paths.flatMap((path) => realPathOf(path) ?? []).filter((path) => path !== "/");
}

function flagsFor(path: string, access: Access, mustExist: boolean): string[] {
  if (access === "hidden") return ["--tmpfs", path];
  if (access === "overlaid") return ["--overlay-src", path, "--tmp-overlay", path];
  return [access === "writable" ? "--bind" : mustExist ? "--ro-bind" : "--ro-bind-try", path, path];
}

/** A new folder with the links of the old one. Its other items are mounted. */
function mirrorOf(folder: string, store: string): string {
  const mirror = mkdtempSync(join(store, "mirror"));
  chmodSync(mirror, statSync(folder).mode | 0o700);
  for (const item of itemsIn(folder))
    if (item.isSymbolicLink()) symlinkSync(readlinkSync(join(folder, item.name)), join(mirror, item.name));
  return mirror;
}
