// What compiling gives the audit, whether Lake did it or not.

import { join, relative } from "node:path";
import { exists } from "../../support/files.js";
import { isWithin } from "../../support/paths.js";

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
