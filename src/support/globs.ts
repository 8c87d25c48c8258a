// Expands the paths and globs that users list.

import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import { globSync } from "tinyglobby";
import { isFolder } from "./files.js";

/**
 * The files that `entry` names, sorted and relative to `root`. A folder stands for the files beneath it that
 * match `inFolder`. A path that exists is taken literally, even if it holds glob characters.
 */
export function expand(root: string, entry: string, inFolder: string): string[] {
  const literal = resolve(root, entry);
  if (isFolder(literal)) return search(root, literal, inFolder, false);
  if (existsSync(literal)) return [relative(root, literal)];
  return search(root, root, entry, true);
}

function search(root: string, cwd: string, pattern: string, caseSensitiveMatch: boolean): string[] {
  const ignore = ["**/node_modules/**", "**/.git/**"];
  return globSync(pattern, { cwd, ignore, caseSensitiveMatch, absolute: true, expandDirectories: false })
    .map((path) => relative(root, path))
    .sort();
}
