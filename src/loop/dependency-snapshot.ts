// The installed packages as the loop found them. Without a sandbox it keeps a copy, to undo an agent's patches.

import { rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Alarm } from "../core/guard/alarms.js";
import type { Guard, Scan } from "../guard/guard.js";
import { installedAlarm, installedFiles, installedPlaces, wholeDisk } from "../guard/installed.js";
import { Disk, treeOnDisks } from "../guard/trees/disk.js";
import { type Change, changesBetween, type Entries, pathsOf } from "../guard/trees/tree.js";
import { removeWithEmptyFolders, writeFiles } from "../guard/trees/write.js";
import { unlessMistake } from "../support/errors.js";
import { isWithin } from "../support/paths.js";
import type { Journal } from "./journal.js";
import type { BaseRecord, PutBack } from "./journal-format.js";

export class DependencySnapshot {
  readonly record: BaseRecord["installed"];
  readonly #folder: string;
  readonly #files: Entries;
  readonly #disk = wholeDisk();

  constructor(journal: Journal, record: BaseRecord["installed"]) {
    this.record = record;
    this.#folder = join(journal.folder, "installed");
    this.#files = new Map(record.files);
  }

  static take(journal: Journal, guard: Guard, scan: Scan, areLocked: boolean): DependencySnapshot {
    const places = installedPlaces(guard, scan);
    const disk = wholeDisk();
    const files = disk.entriesOf(installedFiles(guard, scan, places, areLocked));
    const snapshot = new DependencySnapshot(journal, { places, areLocked, files: [...files] });
    writeFiles(
      disk.treeOf(files),
      snapshot.#folder,
      [...files.keys()].filter((path) => snapshot.#homeOf(guard, path)),
    );
    return snapshot;
  }

  /** Undoes what has changed, as far as it can. First it copies the changed files to `keepIn`, and calls `onKept`. */
  restore(
    guard: Guard,
    keepIn: string,
    onKept: (files: PutBack[]) => void,
  ): { alarms: Alarm[]; isRestored: boolean } {
    const { changes, now } = this.#compare(guard);
    const alarms = changes.map((change) => installedAlarm(guard, change));
    if (changes.length === 0) return { alarms, isRestored: true };
    const ours = changes.filter(({ path }) => this.#homeOf(guard, path));
    const allBut = (kind: Change["change"]): string[] =>
      pathsOf(ours.filter(({ change }) => change !== kind));
    writeFiles(this.#disk.treeOf(now), keepIn, allBut("deleted"));
    onKept(
      ours.map((change) => ({
        file: installedAlarm(guard, change).path,
        copy: now.has(change.path) ? join(keepIn, change.path) : undefined,
      })),
    );
    for (const { path } of ours.filter(({ change }) => change === "added")) {
      const home = dirname(this.#homeOf(guard, path) as string);
      removeWithEmptyFolders(home, relative(home, `/${path}`));
    }
    const kept = treeOnDisks(this.#files, () => [new Disk(this.#folder)]);
    unlessMistake(() => writeFiles(kept, "/", allBut("added")));
    return { alarms, isRestored: this.#compare(guard).changes.length === 0 };
  }

  changedFiles(guard: Guard): string[] {
    return this.#compare(guard).changes.map((change) => installedAlarm(guard, change).path);
  }

  empty(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #homeOf({ base }: Guard, path: string): string | undefined {
    return [...this.record.places.own, base.disk.top].find((place) => isWithin(place, `/${path}`));
  }

  #compare(guard: Guard): { changes: Change[]; now: Entries } {
    const { areLocked, places } = this.record;
    const now = this.#disk.entriesOf(installedFiles(guard, guard.scan(), places, areLocked));
    return { changes: changesBetween(this.#files, now), now };
  }
}
