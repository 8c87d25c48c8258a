// Finds the file of the project that a report means by a path, a URL or a name.

import { realpathSync, statSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

/** Gives the first candidate that is a file inside the project, relative to `root`. */
export function projectFileFinder(root: string): (candidates?: (string | undefined)[]) => string | undefined {
  const known = new Map<string | undefined, string | undefined>();
  return (candidates = []) => {
    for (const name of candidates) if (name && !known.has(name)) known.set(name, projectFile(root, name));
    return candidates.map((name) => known.get(name)).find(Boolean);
  };
}

function projectFile(root: string, name: string): string | undefined {
  try {
    const path = realpathSync(name.startsWith("file:") ? fileURLToPath(name) : resolve(root, name));
    const file = relative(realpathSync(root), path);
    return statSync(path).isFile() && !file.startsWith(`..${sep}`) ? file : undefined;
  } catch {
    return undefined;
  }
}
