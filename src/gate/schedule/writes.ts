// Tells which files in a project have been written since the last look. It reads no content.

import { isInSourceFolder } from "../../guard/protected/naming.js";
import { Disk } from "../../guard/trees/disk.js";
import { list } from "../../guard/trees/listing.js";

/** Each look takes about 10 µs a file. */
const MAX_WATCHED = 50_000;
/** Logs and tools' caches, which no other check reads. */
const SCRATCH =
  /(^|\/)(\.\w*cache|\.(lake|turbo|gradle|hypothesis|stryker-tmp))(\/|$)|\.(log|pid|tsbuildinfo)$/;
const REPORTS = /(^|\/)(coverage|reports?|test-?results|playwright-report|\.nyc_output|\.coverage)(\/|$)/i;

export interface Write {
  path: string;
  /** It was absent or empty at the first look. */
  isNew: boolean;
}

export function isScratch(path: string): boolean {
  return SCRATCH.test(path);
}

/** What a runner says about its run. A command or a ratchet may read it, but no test. */
export function isReport(path: string): boolean {
  return REPORTS.test(path) && !isInSourceFolder(path);
}

/** Returns a function that looks, or nothing if there are too many files. */
export function watchWrites(root: string, maxFiles = MAX_WATCHED): (() => Write[]) | undefined {
  const disk = new Disk(root);
  const stampsOf = (paths: string[]): Map<string, string | undefined> =>
    new Map(paths.map((path) => [path, disk.stampOf(path)]));
  const filesNow = (isIgnored = isScratch): string[] =>
    [...list(disk, { isIgnored }).files.keys()].filter((path) => !isScratch(path));
  let met = 0;
  const first = filesNow((path) => ++met > maxFiles || isScratch(path));
  if (met > maxFiles) return undefined;
  let last = stampsOf(first);
  const old = new Set(first.filter((path) => disk.sizeOf(path) > 0));
  return () => {
    const [before, now] = [last, stampsOf(filesNow())];
    last = now;
    return [...new Set([...before.keys(), ...now.keys()])]
      .filter((path) => before.get(path) !== now.get(path))
      .map((path) => ({ path, isNew: !old.has(path) }));
  };
}
