// The file that holds a project's last verdict. Only the report reads it: it is never an input to a verdict.

import { accessSync, constants, lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Workspace } from "../../guard/base.js";
import { isFolder } from "../../support/files.js";
import { isWithin } from "../../support/paths.js";
import { folderNameOf, stateHome, whereItWouldLie } from "../../support/state.js";

export const KEPT_FORMAT_VERSION = 1;

/** Beside the project's journals; or in the temporary folder, where the home is of no use, as in many containers. */
export function keptFileOf({ disk, prefix }: Workspace): string | undefined {
  const isUsable = (folder: string): boolean => {
    const { real, existing } = whereItWouldLie(folder);
    return !isWithin(disk.top, real) && isWritable(existing);
  };
  const spare = join(tmpdir(), `lackmus-state-${process.getuid?.() ?? "user"}`);
  const home = isUsable(stateHome()) ? stateHome() : isUsable(spare) && isOursOrFree(spare) && spare;
  return home ? join(home, folderNameOf(disk.pathOf(prefix)), "last-verdict.json") : undefined;
}

/** If the new one cannot be written, the old one goes, since it is no longer the last. */
export function writeKept(file: string, kept: object): void {
  const draft = `${file}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(draft, JSON.stringify({ version: KEPT_FORMAT_VERSION, ...kept }));
    renameSync(draft, file);
  } catch (error) {
    for (const path of [file, draft]) rmSync(path, { force: true });
    throw error;
  }
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return isFolder(folder);
  } catch {
    return false;
  }
}

/** Another user could have made it first. */
function isOursOrFree(folder: string): boolean {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  return !stats || (stats.isDirectory() && stats.uid === (process.getuid?.() ?? stats.uid));
}
