// Notices judged code that changes, if only for a moment. Beside another check, the judged code could swap a
// source file or add a config, let that check read it, and undo that before the guard looks.

import { type FSWatcher, lstatSync, watch } from "node:fs";
import { join } from "node:path";
import type { Guard } from "../guard/guard.js";
import type { Entries } from "../guard/trees/tree.js";
import { exists } from "../support/files.js";
import { foldersAbove, under } from "../support/paths.js";

/** The kernel drops events at 16,384, and tells Node nothing that it passes on. */
const MAX_EVENTS = 10_000;

/**
 * `entries` are the judged files beneath `top`. A folder's time of change shows a file that came and went.
 * Returns a function that ends the watch, and says whether anything changed.
 */
export function watchChanges({ base: { prefix }, set }: Guard, top: string, entries: Entries): () => boolean {
  const files = [...entries.keys()].filter((path) => set.reasonFor(path) !== undefined || !set.isFreed(path));
  const paths = [...new Set([...files, ...files.flatMap(foldersAbove)])];

  // Checks leave their output in the project's own folder, so there it takes the names to tell.
  const names = new Set<string>();
  let events = 0;
  let watcher: FSWatcher | undefined;
  try {
    watcher = watch(join(top, prefix), { persistent: false }, (_, name) => {
      if (++events <= MAX_EVENTS) names.add(under(prefix, name ?? ""));
    }).on("error", () => (events = Infinity));
  } catch {
    // Its time of change has to do.
  }
  const stamped = watcher ? paths.filter((path) => path !== prefix) : paths;
  const stampsNow = (): string => stamped.map((path) => stampOf(join(top, path))).join();
  const before = stampsNow();
  return () => {
    watcher?.close();
    const cameAndWent = [...names].some((path) => !set.isFreed(path) && !exists(join(top, path)));
    return events > MAX_EVENTS || cameAndWent || stampsNow() !== before;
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
