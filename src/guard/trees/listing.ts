// Lists a working tree. Links are entries, and are not followed.

import { type Dirent, existsSync } from "node:fs";
import { itemsIn, textIfFile } from "../../support/files.js";
import { folderOf, foldersAbove, isWithin } from "../../support/paths.js";
import type { Disk } from "./disk.js";
import { type IgnoreStatus, type IsIgnored, ignoreRulesIn } from "./ignores.js";

const NEVER_LISTED = new Set([".git", ".DS_Store", "__pycache__", ".pytest_cache"]);
const VIRTUAL_ENVIRONMENT = /^\.?v?env$/;

export interface Listing {
  files: Map<string, IgnoreStatus>;
  /** Folders of installed packages, which were not entered. */
  installed: string[];
  /** Nor were these. */
  ignoredFolders: string[];
}

export interface ListingRules {
  isIgnored: IsIgnored;
  /** Whether a folder or file counts in spite of the ignore rules. */
  isTracked?(path: string): boolean;
  mustEnter?(folder: string): boolean;
}

export function ignoreRulesOn(disk: Disk): IsIgnored {
  return ignoreRulesIn((path) => textIfFile(disk.pathOf(path)));
}

/** The same, but all is ignored that lies neither in the project at `prefix` nor on the way to it. */
export function ignoreRulesWithin(prefix: string, disk: Disk): IsIgnored {
  const byRules = ignoreRulesOn(disk);
  const above = new Set([prefix, ...foldersAbove(prefix)]);
  return (path, isFolder) => !above.has(path) && (!isWithin(prefix, path) || byRules(path, isFolder));
}

/** True for these files and the folders above them. */
export function trackedAmong(files: Iterable<string>): (path: string) => boolean {
  const tracked = new Set<string>();
  for (const file of files)
    for (let path = file; !tracked.has(path); path = folderOf(path)) tracked.add(path);
  return (path) => tracked.has(path);
}

/** What cannot be listed counts as deleted, and no check can read it either. */
export function list(disk: Disk, { isIgnored, isTracked, mustEnter }: ListingRules): Listing {
  const listing: Listing = { files: new Map(), installed: [], ignoredFolders: [] };
  const visit = (folder: string, isInIgnored: boolean, isInPackages: boolean): void => {
    for (const item of itemsIn(disk.pathOf(folder))) {
      if (NEVER_LISTED.has(item.name)) continue;
      const path = folder === "" ? item.name : `${folder}/${item.name}`;
      const isFolder = item.isDirectory();
      const holdsPackages = !isInPackages && isPackageFolder(disk, path, item);
      if (holdsPackages) listing.installed.push(path);
      const isTrackedHere = isTracked?.(path) ?? false;
      if ((holdsPackages || isInPackages) && !isTrackedHere) continue;
      const isLeftOut = isInIgnored || (!(isTrackedHere && !isFolder) && isIgnored(path, isFolder));
      if (!isFolder)
        listing.files.set(
          path,
          isTrackedHere || !isLeftOut ? "seen" : isInIgnored ? "in-ignored-folder" : "ignored",
        );
      else if (!isLeftOut || isTrackedHere || mustEnter?.(path))
        visit(path, isLeftOut, isInPackages || holdsPackages);
      else listing.ignoredFolders.push(path);
    }
  };
  visit("", false, false);
  return listing;
}

export function seenIn({ files }: Listing): string[] {
  return [...files].filter(([, status]) => status === "seen").map(([path]) => path);
}

function isPackageFolder(disk: Disk, path: string, item: Dirent): boolean {
  if (item.name === "node_modules") return !item.isFile();
  return VIRTUAL_ENVIRONMENT.test(item.name) && existsSync(disk.pathOf(`${path}/pyvenv.cfg`));
}
