// Finds the twins that use a rules file too.

import { dirname, resolve } from "node:path";
import { TWIN_FILE_PATTERN } from "../../config/schema.js";
import { exists, foldersUpFrom, textIfFile } from "../../support/files.js";
import { filesOf } from "../../support/globs.js";

/** The files of live twins beneath `root` that name it, from their project's folder or from their own. */
export function twinsSharing(root: string, rulesFile: string): string[] {
  return filesOf(root, ".", TWIN_FILE_PATTERN).filter((file) => {
    const [source, own] = [textIfFile(resolve(root, file)) ?? "", dirname(resolve(root, file))];
    const project = [...foldersUpFrom(own)].find(
      (folder) =>
        folder === resolve(root) ||
        ["lackmus.json", "package.json"].some((name) => exists(resolve(folder, name))),
    );
    const isRules = (text: string): boolean =>
      [project ?? root, own].some((folder) => resolve(folder, text) === resolve(root, rulesFile));
    return /\boracle\b/.test(source) && source.split(/["'`]/).some(isRules);
  });
}
