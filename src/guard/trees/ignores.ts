// Applies the .gitignore files of one tree. No other ignore rule counts, since nobody reviews those.

import ignore, { type Ignore } from "ignore";
import { folderOf, foldersAbove, nameOf, seenFrom, under } from "../../support/paths.js";

/** Stryker copies the project here, with its protected files, and leaves the copy if it fails or is stopped. */
const STRYKER_COPIES = ".stryker-tmp";

/** `path` must lie in no folder that is ignored. */
export type IsIgnored = (path: string, isFolder: boolean) => boolean;

/** An ignored folder is entered only for the sake of some other file. */
export type IgnoreStatus = "seen" | "ignored" | "in-ignored-folder";

export function ignoreStatusOf(file: string, isIgnored: IsIgnored): IgnoreStatus {
  if (foldersAbove(file).some((folder) => folder !== "" && isIgnored(folder, true)))
    return "in-ignored-folder";
  return isIgnored(file, false) ? "ignored" : "seen";
}

export function ignoreRulesIn(textOf: (path: string) => string | undefined): IsIgnored {
  const chains = new Map<string, [folder: string, rules: Ignore][]>();
  const chainOf = (folder: string): [string, Ignore][] => {
    let chain = chains.get(folder);
    if (!chain) {
      const text = textOf(under(folder, ".gitignore"));
      chain = folder === "" ? [] : chainOf(folderOf(folder));
      if (text)
        chain = [[folder, ignore({ ignorecase: false, allowRelativePaths: true }).add(text)], ...chain];
      chains.set(folder, chain);
    }
    return chain;
  };
  return (path, isFolder) => {
    if (isFolder && nameOf(path) === STRYKER_COPIES) return true;
    for (const [folder, rules] of chainOf(folderOf(path))) {
      const { ignored, unignored } = rules.test(seenFrom(folder, path) + (isFolder ? "/" : ""));
      if (ignored || unignored) return ignored;
    }
    return false;
  };
}
