// A temporary folder that is removed however the run ends.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf, mistake } from "../support/errors.js";
import { deferSignals, onInterrupt } from "./cleanup.js";
import { reapIfWeDie } from "./reaper.js";

export interface TempFolder {
  path: string;
  remove(): Promise<void>;
}

export function createTempFolder(parent = tmpdir()): TempFolder {
  deferSignals();
  let path: string;
  try {
    path = mkdtempSync(join(resolve(parent), "lackmus-"));
  } catch (error) {
    throw mistake(`No temporary folder can be made: ${messageOf(error)}`, "Set TMPDIR to a writable folder.");
  }
  const forget = reapIfWeDie({ folder: path });
  const remove = onInterrupt(() => {
    rmSync(path, { recursive: true, force: true, maxRetries: 5 });
    forget();
  });
  return { path, remove };
}
