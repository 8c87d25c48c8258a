// Finds saved counterexamples that nothing would replay, because their twin's file was renamed, moved or deleted.

import { basename, dirname, join, relative, resolve } from "node:path";
import { globSync } from "tinyglobby";
import { findRoot } from "../../config/project.js";
import type { Problem } from "../../support/errors.js";
import { itemsIn, textIfFile } from "../../support/files.js";
import { unique } from "../../support/lists.js";
import { counterexampleFolderOf, counterexamplesIn } from "../../twin/saved/folder.js";

const TWIN_FILE = /\.twin\.[cm]?[jt]s$/;

/** Looks beside the `twinFiles` that run, and with `isWholeProject` everywhere in the project. */
export function orphanedFolders(root: string, twinFiles: string[], isWholeProject: boolean): Problem[] {
  const owned = twinFiles.map((file) => resolve(root, counterexampleFolderOf(file)));
  const beside = unique(owned.map(dirname)).flatMap((folder) =>
    itemsIn(folder).flatMap(({ name }) => (name.endsWith(".counterexamples") ? join(folder, name) : [])),
  );
  return unique([...beside, ...(isWholeProject ? foldersIn(root) : [])])
    .filter((folder) => !owned.includes(folder) && isOrphaned(folder))
    .sort()
    .map((folder) => ({
      file: relative(root, folder),
      message: "No twin file goes with these saved counterexamples, so nothing replays them.",
      fix: "Move them to where their twin is now: those of wallet.twin.ts lie in wallet.counterexamples beside it. Or delete them.",
    }));
}

/** Without those of the projects inside it. */
function foldersIn(root: string): string[] {
  const options = { onlyDirectories: true, expandDirectories: false, followSymbolicLinks: false };
  return globSync("**/*.counterexamples", { ...options, cwd: root, ignore: ["**/node_modules/**"] })
    .map((folder) => resolve(root, folder))
    .filter((folder) => findRoot(folder) === findRoot(root));
}

/** Its twin may be one that another check runs. A file with any other name is a twin's if a counterexample names it. */
function isOrphaned(folder: string): boolean {
  const saved = counterexamplesIn(folder);
  const isNamed = (name: string): boolean =>
    saved.some((file) => textIfFile(join(folder, file))?.includes(`${name}"`));
  const isItsTwin = (name: string): boolean =>
    counterexampleFolderOf(name) === basename(folder) && (TWIN_FILE.test(name) || isNamed(name));
  return saved.length > 0 && !itemsIn(dirname(folder)).some(({ name }) => isItsTwin(name));
}
