// What the checks depend on outside version control: installed packages, Lackmus itself, and the config files in
// the folders above, where tools look too. Paths are relative to the root of the file system.

import { tmpdir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import picomatch from "picomatch";
import type { Alarm } from "../core/guard/alarms.js";
import { exists, foldersUpFrom, isFolder, itemsIn, realPathOf } from "../support/files.js";
import { unique } from "../support/lists.js";
import { isWithin } from "../support/paths.js";
import type { Guard, Scan } from "./guard.js";
import { BY_FILE_NAME, TOOLS } from "./protected/defaults.js";
import { Disk } from "./trees/disk.js";
import { type Change, changesBetween, type Entries } from "./trees/tree.js";

/** Tools write these into a folder of packages. */
export const CACHES = [".cache", ".vite", ".vite-temp", ".vitest", ".tmp"];

const OWN_CODE = dirname(dirname(fileURLToPath(import.meta.url)));

const isToolConfig = picomatch(
  [
    ...BY_FILE_NAME.flatMap(([reason, globs]) =>
      reason === "tool config" || reason === "manifest" ? globs : [],
    ),
    ...Object.values(TOOLS).flat(),
  ],
  { dot: true },
);

export const wholeDisk = (): Disk => new Disk("/");

/** Absolute paths of folders and files. */
export interface InstalledPlaces {
  /** The project's packages, and Lackmus. A link to a folder of packages comes with its target. */
  own: string[];
  /** In the folders above. They are shared with other projects, so they are watched but never put back. */
  around: string[];
}

export function installedPlaces({ base: { disk } }: Guard, { installed }: Scan): InstalledPlaces {
  // Copies of the project are judged beneath the temporary folder.
  const above = unique(
    [dirname(disk.top), realPathOf(tmpdir()) ?? "/tmp"].flatMap((start) => [...foldersUpFrom(start)]),
  );
  const around = above.flatMap((folder) =>
    itemsIn(folder)
      .filter((item) => item.name === "node_modules" || (!item.isDirectory() && isToolConfig(item.name)))
      .map(({ name }) => join(folder, name)),
  );
  const withTarget = (place: string): string[] => {
    const target = realPathOf(place) ?? place;
    return basename(target) === basename(place) && !isWithin(target, disk.top)
      ? unique([place, target])
      : [place];
  };
  return {
    own: [...installed.map((path) => disk.pathOf(path)), OWN_CODE].flatMap(withTarget),
    around: around.flatMap(withTarget),
  };
}

export function allOf({ own, around }: InstalledPlaces): string[] {
  return unique([...own, ...around]);
}

/** `known` are the places at the start. If the sandbox has them locked, only a link among them can change. */
export function installedFiles(
  guard: Guard,
  scan: Scan,
  known: InstalledPlaces,
  areLocked: boolean,
): string[] {
  const { disk } = guard.base;
  const files = new Set<string>();
  const isFreed = (path: string): boolean =>
    isWithin(disk.top, path) && guard.set.isFreed(relative(disk.top, path));
  const visit = (folder: string): void => {
    const holdsCaches = folder.endsWith("/node_modules");
    for (const item of itemsIn(folder)) {
      const path = `${folder}/${item.name}`;
      if (item.name === "__pycache__" || (holdsCaches && (CACHES.includes(item.name) || isFreed(path))))
        continue;
      if (item.isDirectory()) visit(path);
      // Lake asks git about each package, and git then refreshes this.
      else if (!path.endsWith("/.git/index")) files.add(path.slice(1));
    }
  };
  const old = allOf(known);
  // A new link stands for itself. What it leads to is not ours to copy, or to remove.
  const fresh = [...scan.installed.map((path) => disk.pathOf(path)), ...installedPlaces(guard, scan).around];
  for (const place of unique([...old, ...fresh]).filter((each) => exists(each) && !isFreed(each))) {
    const isLink = realPathOf(place) !== place;
    if (areLocked && !isLink && old.includes(place)) continue;
    if (isLink || !isFolder(place)) files.add(place.slice(1));
    else visit(place);
  }
  return [...files];
}

/** Returns a function that tells what has been written since. It reads no content, so it is quick. */
export function watchInstalled(guard: Guard, scan: Scan, isSandboxed: boolean): (now: Scan) => Alarm[] {
  const disk = wholeDisk();
  const known = installedPlaces(guard, scan);
  const stampsIn = (now: Scan): Entries =>
    new Map(
      installedFiles(guard, now, known, isSandboxed).map((path) => [
        path,
        { kind: "file", id: disk.stampOf(path) ?? "" },
      ]),
    );
  const before = stampsIn(scan);
  return (now) => changesBetween(before, stampsIn(now)).map((change) => installedAlarm(guard, change));
}

export function installedAlarm({ base }: Guard, { path, change }: Change): Alarm {
  const { top } = base.disk;
  return {
    path: isWithin(top, `/${path}`) ? relative(top, `/${path}`) : `/${path}`,
    change,
    reason: "installed",
  };
}
