// Notices judged code that changes, if only for a moment. Beside another check, the judged code could swap a
// source file or add a config, let that check read it, and undo that before the guard looks.

import { type FSWatcher, lstatSync, watch } from "node:fs";
import { join } from "node:path";
import type { Guard } from "../guard/guard.js";
import { CODE_FILE } from "../guard/protected/naming.js";
import type { Entries } from "../guard/trees/tree.js";
import { foldersAbove, under } from "../support/paths.js";
import { isReport, isScratch } from "./schedule/writes.js";

/** The kernel drops events at 16,384, and tells Node nothing that it passes on. */
const MAX_EVENTS = 10_000;

export interface Stillness {
  /** One of the paths that have changed since the last call. */
  touched(): string | undefined;
  close(): void;
}

/** `entries` are the judged files beneath `top`. A folder's time of change shows a file that came and went. */
export function watchStillness({ base: { prefix }, set }: Guard, top: string, entries: Entries): Stillness {
  const isJudged = (path: string): boolean =>
    set.reasonFor(path) !== undefined || !(set.isFreed(path) || isScratch(path) || isReport(path));
  const files = [...entries.keys()].filter(isJudged);
  const paths = [...new Set([...files, ...files.flatMap(foldersAbove)])];

  // Logs and reports come and go in the project's own folder, so there only their names can tell.
  let seen: string | undefined;
  let events = 0;
  let watcher: FSWatcher | undefined;
  try {
    watcher = watch(join(top, prefix), { persistent: false }, (_, name) => {
      const path = under(prefix, name ?? "");
      if (++events > MAX_EVENTS || CODE_FILE.test(path) || isJudged(path)) seen ??= path || ".";
    }).on("error", () => (seen ??= "."));
  } catch {
    // Its time of change has to do.
  }
  const stamped = watcher ? paths.filter((path) => path !== prefix) : paths;
  const stampsNow = (): string[] => stamped.map((path) => stampOf(join(top, path)));
  let stamps = stampsNow();
  return {
    touched() {
      const [before, named] = [stamps, seen];
      [stamps, seen, events] = [stampsNow(), undefined, 0];
      const changed = stamped.find((_, index) => stamps[index] !== before[index]);
      return named ?? (changed === "" ? "." : changed);
    },
    close: () => watcher?.close(),
  };
}

function stampOf(path: string): string {
  try {
    const { ino, ctimeMs } = lstatSync(path);
    return `${ino}:${ctimeMs}`;
  } catch {
    return "gone";
  }
}
