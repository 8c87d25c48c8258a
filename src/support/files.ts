// Reads users' text files, and writes files atomically.

import * as fs from "node:fs";
import { basename, dirname } from "node:path";
import { decodeText, encodeText, type TextFile } from "./encoding.js";
import { codeOf, type LackmusError, messageOf, mistake } from "./errors.js";
import { cannotWrite } from "./full-disk.js";
import { withTempFile } from "./temp-file.js";

const MAX_TEXT_BYTES = 64 * 1024 * 1024;
/** Most files fit, and so need neither a buffer of their own nor a look at their size. */
const smallFile = Buffer.allocUnsafe(64 * 1024);

/** `file` is the name that messages use. */
export function readTextFile(path: string, file: string): TextFile {
  return decodeText(readBytes(path, file), file);
}

/** The bytes may be overwritten by the next call. */
function readBytes(path: string, file: string): Uint8Array {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(path, "r");
    for (let length = 0; length < smallFile.length; ) {
      const added = fs.readSync(descriptor, smallFile, length, smallFile.length - length, null);
      if (added === 0) return new Uint8Array(smallFile.buffer, smallFile.byteOffset, length);
      length += added;
    }
    if (fs.fstatSync(descriptor).size <= MAX_TEXT_BYTES)
      return Buffer.concat([smallFile, fs.readFileSync(descriptor)]);
  } catch (error) {
    throw mistake(`The file cannot be read: ${messageOf(error)}`, "Check its path and permissions.", {
      file,
    });
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
  throw mistake("The file is larger than the limit of 64 MiB.", "Split it.", { file });
}

/** Replaces a file in the encoding that it had. A reader sees the old content or the new, never a part. */
export function replaceFile(path: string, content: TextFile): void {
  const target = fs.realpathSync(path);
  writeWhole(target, encodeText(content), fs.statSync(target).mode);
}

/** Creates or replaces a file. With a `mode`, no one else can read it in the meantime either. */
export function writeWhole(path: string, content: string | Uint8Array, mode?: number): void {
  publish(path, content, mode, (temp) => {
    if (mode !== undefined) fs.chmodSync(temp, mode);
    fs.renameSync(temp, path);
  });
}

/** Creates a file whole, and never in place of one that exists. */
export function createFile(path: string, text: string): void {
  publish(path, text, undefined, (temp) => {
    try {
      fs.linkSync(temp, path);
    } catch (error) {
      // Some file systems have no hard links; there, a check before the rename has to do.
      if (codeOf(error) === "EEXIST" || exists(path)) throw error;
      fs.renameSync(temp, path);
    }
  });
}

export function removeFile(path: string): void {
  try {
    fs.rmSync(path, { force: true });
  } catch (error) {
    throw writeError(path, error);
  }
}

/** True for a dangling link too, since writing there would not create a new name. */
export function exists(path: string): boolean {
  try {
    fs.lstatSync(path);
    return true;
  } catch {
    return false;
  }
}

export function isFile(path: string): boolean {
  try {
    return fs.statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}

export function isFolder(path: string): boolean {
  return fs.existsSync(path) && fs.statSync(path).isDirectory();
}

/** As UTF-8. Nothing for what cannot be read or is no regular file, since reading a pipe might never end. */
export function textIfFile(path: string): string | undefined {
  try {
    return isFile(path) ? fs.readFileSync(path, "utf8") : undefined;
  } catch {
    return undefined;
  }
}

/** None for a folder that cannot be listed. */
export function itemsIn(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Without links; nothing if there is no such path. */
export function realPathOf(path: string): string | undefined {
  try {
    return fs.realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** The folder itself, then each folder above it. */
export function* foldersUpFrom(folder: string): Generator<string> {
  yield folder;
  if (dirname(folder) !== folder) yield* foldersUpFrom(dirname(folder));
}

function publish(
  path: string,
  content: string | Uint8Array,
  mode: number | undefined,
  moveIntoPlace: (temp: string) => void,
): void {
  try {
    fs.mkdirSync(dirname(path), { recursive: true });
    withTempFile(path, (temp) => {
      fs.writeFileSync(temp, content, { flag: "wx", flush: true, mode });
      moveIntoPlace(temp);
    });
  } catch (error) {
    throw writeError(path, error);
  }
}

function writeError(file: string, error: unknown): LackmusError {
  return codeOf(error) === "EEXIST" && exists(file)
    ? mistake(`${basename(file)} exists already and was left as it is.`, "Move it, or use another name.", {
        file,
      })
    : cannotWrite(file, error);
}
