// Finds the programs that Lackmus itself runs, such as git, bubblewrap and Lean, and says whether a process lives.

import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { codeOf } from "./errors.js";

/** npm puts a project's own tools first on the PATH, and those are the judged author's to choose. */
export function findProgram(name: string, furtherFolders: string[] = []): string | undefined {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.endsWith("/node_modules/.bin"))
    .concat(furtherFolders)
    .map((folder) => join(folder, name))
    .find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
