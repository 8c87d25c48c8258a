// Temporary files for atomic writes. None is left behind, even after a signal or a kill.

import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { cleanUpOnCrash } from "./crash-cleanup.js";
import { isAlive } from "./programs.js";

export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const TEMP_NAME = /^\.lackmus-(?:(\d+)-)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\.tmp$/;
/** A process id is given out again, in a container at once. */
const MAX_AGE_MS = 60_000;

/** By folder, for the writes that follow each other. */
const tempFiles = new Map<string, { path: string; forget(): void }>();
let pendingRelease: NodeJS.Immediate | undefined;

/** `use` is synchronous. A signal takes effect once it has returned and the temporary file is gone. */
export function withTempFile<Result>(path: string, use: (temp: string) => Result): Result {
  for (const signal of SIGNALS)
    if (!process.listeners(signal).includes(raiseAgain)) process.on(signal, raiseAgain);
  const temp = tempFileIn(dirname(path));
  try {
    return use(temp);
  } finally {
    fs.rmSync(temp, { force: true });
  }
}

/** For a file that takes long to write, while a signal must not wait. `open` gets a name that is gone afterwards. */
export function openUnnamed<Opened>(
  path: string,
  open: (temp: string) => Opened,
): [opened: Opened, takeBytes: () => Buffer] {
  const temp = tempFileIn(dirname(path));
  try {
    const opened = open(temp);
    const descriptor = fs.openSync(temp, "r");
    const takeBytes = (): Buffer => {
      try {
        return fs.readFileSync(descriptor);
      } finally {
        fs.closeSync(descriptor);
      }
    };
    return [opened, takeBytes];
  } finally {
    fs.rmSync(temp, { force: true });
  }
}

/** Lets a signal through between one write and the next. */
export async function writeInTurn(writes: (() => void)[]): Promise<void> {
  for (const write of writes) {
    write();
    await nextTurn();
  }
  await passSignals();
}

/** For a caller with long synchronous work ahead, which a signal would have to wait for. */
export async function passSignals(): Promise<void> {
  while (tempFiles.size > 0) await nextTurn();
}

function tempFileIn(folder: string): string {
  clearImmediate(pendingRelease);
  // Node polls for signals between two turns. One that it has caught is lost if its listener goes before that.
  pendingRelease = setImmediate(() => {
    pendingRelease = setImmediate(releaseTempFiles);
  });
  let temp = tempFiles.get(folder);
  if (!temp) {
    removeAbandoned(folder);
    const path = join(folder, `.lackmus-${process.pid}-${randomUUID()}.tmp`);
    temp = { path, forget: cleanUpOnCrash({ path }) };
    tempFiles.set(folder, temp);
  }
  return temp.path;
}

/** Stops listening for signals, until the next write. */
export function releaseTempFiles(): void {
  for (const { forget } of tempFiles.values()) forget();
  tempFiles.clear();
  for (const signal of SIGNALS) process.off(signal, raiseAgain);
}

function raiseAgain(signal: NodeJS.Signals): void {
  releaseTempFiles();
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}

/** Those of a run that ended together with its cleanup shell, as in a container that was killed. */
function removeAbandoned(folder: string): void {
  for (const name of namesIn(folder)) {
    const [isOurs, pid] = TEMP_NAME.exec(name) ?? [];
    if (!isOurs) continue;
    try {
      const path = join(folder, name);
      const isInUse = pid && Number(pid) !== process.pid && isAlive(Number(pid));
      if (!isInUse || Date.now() - fs.lstatSync(path).mtimeMs > MAX_AGE_MS) fs.rmSync(path);
    } catch {
      // It is gone, or another user's.
    }
  }
}

/** A folder may let us write, and not list. */
function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    return [];
  }
}
