// What the sandbox makes read-only in a working tree.

import { mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { ProtectedAs } from "../core/guard/alarms.js";
import { foldersUpFrom, isFolder, realPathOf, textIfFile } from "../support/files.js";
import { foldersAbove, isWithin } from "../support/paths.js";
import type { Layout } from "../systems/sandbox/mounts.js";
import type { Guard, Scan } from "./guard.js";
import { allOf, CACHES, installedPlaces } from "./installed.js";
import { ORACLE_REASONS, type ProtectionRule } from "./protected/protected-set.js";

/** Bubblewrap's start grows with the square of its mounts. An agent starts once, a service for each sequence. */
export const MAX_MOUNTS = { agent: 1000, check: 100 };

export interface Locks extends Layout {
  /** Protected files past the limit, which the content checks alone guard. */
  unlocked: number;
}

/** An agent can write what the gate may let it change. Nothing is judged before the content has been compared. */
export function locksOn(guard: Guard, scan: Scan, user: keyof typeof MAX_MOUNTS): Locks {
  const maxMounts = MAX_MOUNTS[user];
  const isOpen = (path: string): boolean => user === "agent" && guard.set.mayChange(path);
  const { disk } = guard.base;
  const installed = allOf(installedPlaces(guard, scan));
  const folders = wholeFolders(guard, scan);
  for (const folder of folders) if (isOpen(`${folder}/new.yml`)) folders.delete(folder);
  const rank = (reason: ProtectedAs): number => (ORACLE_REASONS.includes(reason) ? 0 : 1);
  const files = [...scan.protectedFiles]
    .filter(
      ([path, reason]) =>
        reason !== "installed" && !isOpen(path) && !foldersAbove(path).some((folder) => folders.has(folder)),
    )
    .sort(([, a], [, b]) => rank(a) - rank(b))
    .map(([path]) => path);
  // A mount would follow a link. Its target is protected in its own right.
  const links = disk.entriesOf(files);
  const places = [...folders, ...files.filter((path) => links.get(path)?.kind !== "link")];
  const freed = guard.set
    .freedPaths()
    .filter((path) => !scan.protectedFiles.has(path))
    .map((path) => disk.pathOf(path));
  const packages = installed.filter((place) => !freed.includes(place) && realPathOf(place) === place);
  return {
    writable: [disk.top, ...freed],
    readOnly: [
      ...places.slice(0, maxMounts).map((path) => disk.pathOf(path)),
      ...packages,
      ...gitFolders(disk.top),
    ],
    hidden: cachesFor(guard.project.root),
    unlocked: Math.max(0, places.length - maxMounts),
  };
}

/** Folders that are there for protected files alone, so that one mount also keeps new files out. */
function wholeFolders({ set, base }: Guard, { files, protectedFiles }: Scan): Set<string> {
  const open = new Set([...files.keys()].filter((path) => !protectedFiles.has(path)).flatMap(foldersAbove));
  const used = new Set([...protectedFiles.keys()].flatMap(foldersAbove));
  const isWhole = ({ folder, glob, reason }: ProtectionRule): boolean =>
    used.has(folder) &&
    !open.has(folder) &&
    !isWithin(folder, base.prefix) &&
    (glob === "**" || ORACLE_REASONS.includes(reason));
  return new Set(set.rules.filter(isWhole).map(({ folder }) => folder));
}

/** A linked worktree keeps its internals elsewhere, and shares most of them. */
export function gitFolders(top: string): string[] {
  const own = join(top, ".git");
  const pointedTo = (file: string): string[] => {
    const text = textIfFile(file);
    return text === undefined ? [] : [resolve(dirname(file), text.replace(/^gitdir: /, "").trim())];
  };
  const linked = pointedTo(own);
  return [own, ...linked, ...linked.flatMap((folder) => pointedTo(join(folder, "commondir")))];
}

/** Those of each node_modules in and above a project's folder. */
export function cachesFor(root: string): string[] {
  return [...foldersUpFrom(root)]
    .map((folder) => join(folder, "node_modules"))
    .filter(isFolder)
    .flatMap(cachesIn);
}

/** Each becomes an empty folder in memory, and has to exist for that. Vite cannot load its config without one. */
function cachesIn(packages: string): string[] {
  const caches = CACHES.map((name) => join(packages, name));
  for (const cache of caches) {
    try {
      mkdirSync(cache, { recursive: true });
    } catch {
      // It cannot be written outside the sandbox either.
    }
  }
  return caches;
}
