// Looks at the files around a new one, to fit in with them. What cannot be read is only a hint less.

import { join } from "node:path";
import { globSync } from "tinyglobby";
import { exists, foldersUpFrom, itemsIn, readTextFile } from "../support/files.js";

const MAX_DEPTH = 12;

/** Relative to `folder`, the shallowest first. */
export function pathsBelow(folder: string, glob: string): string[] {
  const ignore = [
    "**/{node_modules,vendor,testdata,fixtures,bin,obj,dist,build,target,venv}/**",
    "examples/**",
  ];
  const depth = (path: string): number => path.split("/").length;
  return globSync(glob, { cwd: folder, ignore, followSymbolicLinks: false, deep: MAX_DEPTH })
    .sort()
    .sort((a, b) => depth(a) - depth(b));
}

export function filesNamed(folder: string, name: RegExp): string[] {
  return itemsIn(folder)
    .filter((item) => (item.isFile() || item.isSymbolicLink()) && name.test(item.name))
    .map((item) => join(folder, item.name))
    .sort();
}

/** The files of that name in `folder` and above it, the nearest first, up to the repository's top. */
export function filesAbove(folder: string, name: RegExp): string[] {
  const files: string[] = [];
  for (const above of foldersUpFrom(folder)) {
    files.push(...filesNamed(above, name));
    if (exists(join(above, ".git"))) break;
  }
  return files;
}

export function textOrEmpty(path: string): string {
  try {
    return readTextFile(path, path).text;
  } catch {
    return "";
  }
}
