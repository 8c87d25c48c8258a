// Finds, in what a process has printed, a write that the sandbox refused.

import type { Problem } from "../support/errors.js";
import { isWithin } from "../support/paths.js";
import { oneLine, shorten } from "../support/text.js";

const READ_ONLY = /read-only file ?system|\bEROFS\b/i;
/** A folder that holds a protected file is a mount point. */
const ACROSS_MOUNTS = /cross-device link|\bEXDEV\b|device or resource busy|\bEBUSY\b/i;
const ABSOLUTE_PATH = /(?<=['"‘])\/[^'"’]+|(?<=^|[\s(=])\/[^\s'"’:,)]+/g;

export interface Refusal {
  problem: Problem;
  /** It was a write outside of `projects`, which says nothing about the code. */
  isOutside: boolean;
}

/** `projects` are the working tree and its copy. */
export function refusalIn(output: string, projects: string[]): Refusal | undefined {
  const refusals = output
    .split("\n")
    .filter((line) => (READ_ONLY.test(line) || ACROSS_MOUNTS.test(line)) && !/\bwarn(ing)?\b/i.test(line))
    .map((line) => {
      // The last, since a shell names itself first.
      const path = line.match(ABSOLUTE_PATH)?.at(-1);
      const isOwn = projects.some((top) => line.includes(`${top}/`) || (path && isWithin(top, path)));
      const isOutside = READ_ONLY.test(line) && path !== undefined && !isOwn && !line.startsWith(`${path}: `);
      const problem = {
        message: `The sandbox ${isOutside ? "refused" : "may have refused"} a write: ${shorten(oneLine(line).trim(), 300)}`,
        fix: isOutside
          ? "Name that folder with --writable, or have the program write to TMPDIR."
          : 'Write no protected file, nor .git or installed packages, and rename nothing across a folder that holds one. "!" in "protected" frees a path, and --writable one outside the project.',
      };
      return { problem, isOutside };
    });
  return refusals.find(({ isOutside }) => isOutside) ?? refusals[0];
}
