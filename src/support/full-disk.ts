// A full disk or quota. Whatever it broke may look like a fault of the judged code, so it is remembered until the verdict.

import { accessSync, constants, statfsSync, writeFileSync } from "node:fs";
import { constants as os, tmpdir } from "node:os";
import { join } from "node:path";
import { codeOf, LackmusError, messageOf, mistake, type Problem } from "./errors.js";
import { tellParent } from "./parent.js";
import { withTempFile } from "./temp-file.js";

/** What programs print for ENOSPC and EDQUOT. Node gives the first for its limit on file watchers too. */
export const FULL_DISK_WORDS =
  /no space left on device|\bENOSPC\b(?!: System limit)|dis[kc] quota exceeded|\bEDQUOT\b/i;
const QUOTA_WORDS = /quota|EDQUOT/i;
/** A program that runs out of room may remove what it had begun, as initdb does with some 40 MB. */
const NEARLY_FULL_BYTES = 64 * 1024 * 1024;

const fullPaths = new Set<string>();

export function isFullDisk(error: unknown): boolean {
  // Node has no name for EDQUOT.
  return (
    ["ENOSPC", "EDQUOT"].includes(codeOf(error) ?? "") || Math.abs(Object(error).errno) === os.errno.EDQUOT
  );
}

/** From now on, the command ends as unknown. */
export function noteFullDisk(path: string): Problem {
  if (!fullPaths.has(path)) tellParent({ fullDisk: path });
  fullPaths.add(path);
  return problemAt(path);
}

export function fullDiskProblems(): Problem[] {
  return [...fullPaths].map(problemAt);
}

export function cannotWrite(file: string, error: unknown): LackmusError {
  return isFullDisk(error)
    ? new LackmusError(noteFullDisk(file))
    : mistake(`The file cannot be written: ${messageOf(error)}`, "Check the path and permissions.", { file });
}

/** For an error that nothing has expected. One from an open file has no path. */
export function problemsIfFullDisk(error: unknown): Problem[] | undefined {
  const { dest, path } = Object(error);
  if (isFullDisk(error) && path) noteFullDisk(dest ?? path);
  else if (isFullDisk(error) && fullPaths.size === 0) {
    lookForFullDisk([tmpdir(), process.cwd()], "ENOSPC");
    if (fullPaths.size === 0) noteFullDisk("a file of this run");
  }
  return fullPaths.size > 0 ? fullDiskProblems() : undefined;
}

/**
 * For a program that has failed, or has left its results in one of `folders`. `said` is what it printed of
 * FULL_DISK_WORDS. A test may print those for a fault that it has planted, so the disk has to bear them out.
 */
export function lookForFullDisk(folders: string[], said?: string): void {
  const full =
    folders.find((folder) => freeBytesIn(folder) <= (said ? NEARLY_FULL_BYTES : 0)) ??
    (QUOTA_WORDS.test(said ?? "") ? folders.find(isNearItsQuota) : undefined);
  if (full !== undefined) noteFullDisk(full);
}

/** A quota does not show in the free space, so this tries it. */
function isNearItsQuota(folder: string): boolean {
  try {
    withTempFile(join(folder, "probe"), (temp) => writeFileSync(temp, Buffer.alloc(NEARLY_FULL_BYTES)));
    return false;
  } catch (error) {
    return isFullDisk(error);
  }
}

function freeBytesIn(folder: string): number {
  try {
    accessSync(folder, constants.W_OK);
    const { blocks, bsize, bavail, bfree, files, ffree } = statfsSync(folder);
    if (files > 0 && ffree === 0) return 0;
    return blocks === 0 ? Infinity : bsize * (process.getuid?.() === 0 ? bfree : bavail);
  } catch {
    return Infinity;
  }
}

function problemAt(path: string): Problem {
  return {
    message: `The disk is full, or its quota is used up: there is no space left for ${path}.`,
    fix: "Make room there, and run it again. TMPDIR and XDG_STATE_HOME say where Lackmus keeps its own files.",
  };
}
