// What compiling needs and gives, whether Lake does it or not.

import { dirname, join, relative } from "node:path";
import { exists, foldersUpFrom } from "../../support/files.js";
import { isWithin } from "../../support/paths.js";
import type { Lean } from "./toolchain.js";

export interface BuildContext {
  lean: Lean;
  /** The folder of lackmus.json. */
  root: string;
  temp: string;
}

/** Paths are absolute. */
export interface Build {
  /** The compiled forms of the listed files, as far as they compile. */
  files: string[];
  /** Folders of the project's compiled modules. */
  own: string[];
  /** Those of Lean and of installed packages, which are taken as they are. */
  trusted: string[];
  /** The folders from which the project's module names start. */
  roots: string[];
  /** What Lean said of the files that do not compile. */
  errors: string[];
}

/** `A/B` for the module `A.B`. */
export function modulePathOf(compiled: string, { own }: Pick<Build, "own">): string {
  const folder = own.find((each) => isWithin(each, compiled)) ?? "/";
  return relative(folder, compiled).replace(/\.olean$/, "");
}

export function sourceOf(modulePath: string, roots: string[]): string | undefined {
  return roots.map((root) => join(root, `${modulePath}.lean`)).find(exists);
}

/** From the file's own up to the first that holds the project. */
export function foldersUpToProject(file: string, root: string): string[] {
  const all = [...foldersUpFrom(dirname(file))];
  return all.slice(0, all.findIndex((folder) => isWithin(folder, root)) + 1);
}
