// A file that a flag names for a command's result.

import { lstatSync, readlinkSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { concealData } from "../output/conceal.js";
import { mistake } from "../support/errors.js";
import { createFile, exists, readTextFile, realPathOf, removeFile } from "../support/files.js";

/** Secrets are concealed first, so that no escape of the format hides one, and none of its syntax is touched. */
type WriteResult = <Data>(data: Data, render?: (data: Data) => string) => void;

/** A mistake such as `--out package.json` must not destroy a file. `earlier` matches the text of an earlier result. */
function checkReplaceable(flag: string, file: string, path: string, earlier: RegExp): void {
  if (!exists(path)) return;
  if (lstatSync(path).isFile()) {
    const { text } = readTextFile(path, file);
    if (text.trim() === "" || earlier.test(text)) return;
  }
  throw mistake(`${flag} replaces only an earlier result, and this is none.`, `Give ${flag} a new name.`, {
    file,
  });
}

/** Removes an earlier result, which must not pass for this run's if this one is killed, and returns the function that writes. */
export function claimOutFile(flag: string, file: string, earlier: RegExp): WriteResult {
  if (file === "" || file.startsWith("-"))
    throw mistake(`${flag} needs a file.`, "Put its name after the flag.");
  const path = behindLink(resolve(file));
  checkReplaceable(flag, file, path, earlier);
  removeFile(path);
  return (data, render = String) => {
    removeFile(path);
    createFile(path, render(concealData(data)));
  };
}

/** A link stays, and the file behind it is replaced. After a killed run, that file is missing. */
function behindLink(path: string): string {
  const real = realPathOf(path);
  if (real || !exists(path)) return real ?? path;
  return resolve(realPathOf(dirname(path)) ?? dirname(path), readlinkSync(path));
}
