// A temporary folder that is removed however the run ends.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { cleanUpOnCrash } from "../support/crash-cleanup.js";
import { messageOf, mistake } from "../support/errors.js";
import { cannotWrite, isFullDisk, lookForFullDisk } from "../support/full-disk.js";
import { deferSignals, onInterrupt } from "./cleanup.js";

export interface TempFolder {
  path: string;
  remove(): Promise<void>;
}

/** The usual one, unless this user may not enter it. */
export function tempParentFor(user: { uid: number; gid: number } | undefined): string {
  const mayEnter =
    !user || spawnSync("/bin/sh", ["-c", 'test -x "$0"', tmpdir()], { cwd: "/", ...user }).status === 0;
  return mayEnter ? tmpdir() : "/tmp";
}

export function createTempFolder(parent = tmpdir()): TempFolder {
  deferSignals();
  let path: string;
  try {
    path = mkdtempSync(join(resolve(parent), "lackmus-"));
  } catch (error) {
    if (isFullDisk(error)) throw cannotWrite(parent, error);
    throw mistake(`No temporary folder can be made: ${messageOf(error)}`, "Set TMPDIR to a writable folder.");
  }
  const forget = cleanUpOnCrash({ path });
  const remove = onInterrupt(() => {
    // A runner may have exited with 0 and left half a report. Removing that makes room again.
    lookForFullDisk([parent]);
    rmSync(path, { recursive: true, force: true, maxRetries: 5 });
    forget();
  });
  return { path, remove };
}
