// Reads what really lies on the disk. Nothing here asks git, whose index and settings the judged author controls.

import * as fs from "node:fs";
import { codeOf, mistake } from "../../support/errors.js";
import { type Algorithm, type Entries, idOf, startHash, type Tree, type TreeEntry } from "./tree.js";

/** Within this, a file system may give two writes the same time. */
const CLOCK_STEP_MS = 2000;
/** A copy of the base is written from what was read for the comparison, as far as this holds it. */
const MAX_REMEMBERED_BYTES = 64 * 1024 * 1024;
const MAX_REMEMBERED_FILE_BYTES = 128 * 1024;
const chunk = Buffer.allocUnsafe(1024 * 1024);

export class Disk {
  readonly top: string;
  readonly algorithm: Algorithm;
  /** Whether to keep small files in memory once they are read. */
  remembers = false;
  readonly #known = new Map<string, { stamp: string; entry: TreeEntry }>();

  readonly #contents = new Map<string, Buffer>();
  #memory: Buffer | undefined;
  #rememberedBytes = 0;

  constructor(top: string, algorithm: Algorithm = "sha1") {
    this.top = top;
    this.algorithm = algorithm;
  }

  pathOf(path: string): string {
    return path === "" ? this.top : `${this.top === "/" ? "" : this.top}/${path}`;
  }

  /** Differs after any write or rename, even one that was undone: no ordinary call sets the time of a change. */
  stampOf(path: string): string | undefined {
    const stats = this.#statsOf(path);
    return stats && !stats.isDirectory() ? stampOf(stats) : undefined;
  }

  sizeOf(path: string): number {
    return this.#statsOf(path)?.size ?? 0;
  }

  entriesOf(paths: Iterable<string>): Entries {
    const entries: Entries = new Map();
    for (const path of paths) {
      const stats = this.#statsOf(path);
      if (!stats || stats.isDirectory()) continue;
      const stamp = stampOf(stats);
      const known = this.#known.get(path);
      const isSettled = Date.now() - stats.ctimeMs > CLOCK_STEP_MS;
      const entry = known?.stamp === stamp ? known.entry : this.#measure(path, stats);
      if (isSettled) this.#known.set(path, { stamp, entry });
      entries.set(path, entry);
    }
    return entries;
  }

  /** The content of `entry`, if it lies at `path` or has been read before. */
  contentIfSame(path: string, entry: TreeEntry): Buffer | undefined {
    const remembered = this.#contents.get(entry.id);
    if (remembered) return remembered;
    const stats = this.#statsOf(path);
    try {
      if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return undefined;
      const place = this.pathOf(path);
      const content = stats.isFile() ? fs.readFileSync(place) : fs.readlinkSync(place, "buffer");
      return idOf(content, this.algorithm) === entry.id ? content : undefined;
    } catch {
      return undefined;
    }
  }

  treeOf(entries: Entries): Tree {
    return treeOnDisks(entries, () => [this]);
  }

  #statsOf(path: string): fs.Stats | undefined {
    try {
      return fs.lstatSync(this.pathOf(path), { throwIfNoEntry: false });
    } catch {
      return undefined;
    }
  }

  #measure(path: string, stats: fs.Stats): TreeEntry {
    try {
      if (stats.isSymbolicLink())
        return { kind: "link", id: idOf(fs.readlinkSync(this.pathOf(path), "buffer"), this.algorithm) };
      if (!stats.isFile()) return { kind: "other", id: "special" };
      return { kind: stats.mode & 0o100 ? "executable" : "file", id: this.#hash(path, stats.size) };
    } catch (error) {
      return { kind: "other", id: codeOf(error) ?? "unreadable" };
    }
  }

  #hash(path: string, size: number): string {
    const hash = startHash(this.algorithm, size);
    const room = this.#roomFor(size);
    const buffer = room ?? chunk;
    // A pipe that was swapped in must not make us wait.
    const file = fs.openSync(this.pathOf(path), fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    let reads = 0;
    let left = size;
    try {
      for (let read = 1; left > 0 && read > 0; left -= read, reads++) {
        read = fs.readSync(file, buffer, 0, Math.min(left, buffer.length), null);
        hash.update(read === buffer.length ? buffer : buffer.subarray(0, read));
      }
    } finally {
      fs.closeSync(file);
    }
    const id = hash.digest("hex");
    if (room && reads === 1 && left === 0 && !this.#contents.has(id)) {
      this.#contents.set(id, room);
      this.#rememberedBytes += size;
    }
    return id;
  }

  /** One allocation for all files, whose pages cost nothing until they are used. */
  #roomFor(size: number): Buffer | undefined {
    const end = this.#rememberedBytes + size;
    if (!this.remembers || size > MAX_REMEMBERED_FILE_BYTES || end > MAX_REMEMBERED_BYTES) return undefined;
    this.#memory ??= Buffer.allocUnsafeSlow(MAX_REMEMBERED_BYTES);
    return this.#memory.subarray(this.#rememberedBytes, end);
  }
}

/** A tree whose files each lie, under their own path, on one of several disks. */
export function treeOnDisks(entries: Entries, disks: () => Disk[]): Tree {
  return {
    entries,
    algorithm: disks()[0]?.algorithm ?? "sha1",
    *read(paths) {
      const all = disks();
      for (const path of paths) {
        const entry = entries.get(path) as TreeEntry;
        let content: Buffer | undefined;
        for (const disk of all) content ??= disk.contentIfSame(path, entry);
        if (!content) {
          const fix = "Find what changes files behind the guard's back, and run it again in the sandbox.";
          throw mistake("No copy of this file has the content that was noted for it.", fix, { file: path });
        }
        yield [path, content];
      }
    },
  };
}

function stampOf({ ino, size, mtimeMs, ctimeMs }: fs.Stats): string {
  return `${ino}:${size}:${mtimeMs}:${ctimeMs}`;
}
