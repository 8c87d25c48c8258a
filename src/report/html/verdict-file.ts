// The file that holds a project's last verdict. Only the report reads it: it is never an input to a verdict.

import {
  accessSync,
  appendFileSync,
  constants,
  lstatSync,
  mkdirSync,
  renameSync,
  rmdirSync,
  rmSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Workspace } from "../../guard/base.js";
import { concealData } from "../../output/conceal.js";
import { exists, isFolder, itemsIn } from "../../support/files.js";
import { cannotWrite } from "../../support/full-disk.js";
import { jsonInPieces } from "../../support/json-lines.js";
import { isWithin } from "../../support/paths.js";
import { folderNameOf, stateHome, whereItWouldLie } from "../../support/state.js";
import { withTempFile } from "../../support/temp-file.js";

export const VERDICT_FILE_VERSION = 1;
const FILE = "last-verdict.json";
/** A CI server may give each run a folder of its own. */
const MAX_PROJECTS = 100;

/** Beside the project's journals; or in the temporary folder, where the home is of no use, as in many containers. */
export function verdictFileOf({ disk, prefix }: Workspace): string | undefined {
  const name = folderNameOf(disk.pathOf(prefix));
  const isUsable = (home: string): boolean => {
    const { real, existing } = whereItWouldLie(join(home, name));
    return !isWithin(disk.top, real) && isWritable(existing);
  };
  const fallback = join(tmpdir(), `lackmus-state-${process.getuid?.() ?? "user"}`);
  const own = stateHomeIfAny();
  const home = own && isUsable(own) ? own : isUsable(fallback) && isOursOrFree(fallback) && fallback;
  return home ? join(home, name, FILE) : undefined;
}

/** A user id that the system does not know has no home. */
function stateHomeIfAny(): string | undefined {
  try {
    return stateHome();
  } catch {
    return undefined;
  }
}

/** If the new one cannot be written, the old one goes, since it is no longer the last. */
export function writeVerdictFile(file: string, stored: object): void {
  const isFirst = !exists(file);
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    withTempFile(file, (temp) => {
      for (const piece of jsonInPieces({ version: VERDICT_FILE_VERSION, ...concealData(stored) }, ""))
        appendFileSync(temp, piece, { mode: 0o600 });
      renameSync(temp, file);
    });
  } catch (error) {
    rmSync(file, { force: true });
    throw cannotWrite(file, error);
  }
  if (isFirst) dropOldest(dirname(dirname(file)));
}

function dropOldest(home: string): void {
  const stored = itemsIn(home)
    .filter((item) => item.isDirectory())
    .flatMap(({ name }) => {
      const file = join(home, name, FILE);
      return exists(file) ? { file, timeMs: lstatSync(file).mtimeMs } : [];
    });
  for (const { file } of stored.sort((a, b) => b.timeMs - a.timeMs).slice(MAX_PROJECTS)) {
    rmSync(file, { force: true });
    // Journals stay.
    if (itemsIn(dirname(file)).length === 0) rmdirSync(dirname(file));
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
