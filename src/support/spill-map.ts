// A map of JSON values whose memory is bounded: a recording may bind millions of ids, and none may be forgotten.
// Older entries move to a hash table in a file that has no name.

import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cannotWrite } from "./full-disk.js";

const BUCKETS = 2 ** 20;
/** An entry starts with the offset of the one before it in its bucket, then the lengths of its key and value. */
const HEAD_BYTES = 16;
const USUAL_ENTRY_BYTES = 512;

interface Disk {
  fd: number;
  size: number;
  /** For each bucket, the offset of its newest entry, and two bits for each of its keys, so that most misses read nothing. */
  newest: Float64Array;
  marks: Uint32Array;
}

export class SpillMap<Value = string> {
  readonly #maxInMemory: number;
  readonly #recent = new Map<string, Value>();
  #scratch = Buffer.alloc(USUAL_ENTRY_BYTES);
  #disk: Disk | undefined;

  constructor(maxInMemory = 20_000) {
    this.#maxInMemory = maxInMemory;
  }

  get(key: string): Value | undefined {
    return this.#recent.get(key) ?? (this.#disk && this.#read(this.#disk, key));
  }

  set(key: string, value: Value): void {
    if (this.#recent.set(key, value).size <= this.#maxInMemory) return;
    try {
      this.#disk ??= openDisk();
      this.#spill(this.#disk);
    } catch (error) {
      throw cannotWrite(tmpdir(), error);
    }
  }

  close(): void {
    if (this.#disk) fs.closeSync(this.#disk.fd);
    this.#disk = undefined;
  }

  #spill(disk: Disk): void {
    const entries = Array.from(this.#recent, ([key, value]) => [key, JSON.stringify(value)] as const);
    let length = 0;
    for (const [key, value] of entries) length += HEAD_BYTES + 2 * (key.length + value.length);
    const bytes = Buffer.allocUnsafe(length);
    let at = 0;
    for (const [key, value] of entries) {
      const hash = hashOf(key);
      const bucket = hash % BUCKETS;
      bytes.writeDoubleLE(disk.newest[bucket] as number, at);
      bytes.writeUInt32LE(key.length, at + 8);
      bytes.writeUInt32LE(value.length, at + 12);
      disk.newest[bucket] = disk.size + at;
      disk.marks[bucket] = (disk.marks[bucket] as number) | markOf(hash);
      at += HEAD_BYTES + bytes.write(key + value, at + HEAD_BYTES, "utf16le");
    }
    for (let done = 0; done < length; )
      done += fs.writeSync(disk.fd, bytes, done, length - done, disk.size + done);
    disk.size += length;
    this.#recent.clear();
  }

  #read({ fd, newest, marks }: Disk, key: string): Value | undefined {
    const hash = hashOf(key);
    if (((marks[hash % BUCKETS] as number) & markOf(hash)) !== markOf(hash)) return undefined;
    for (let at = newest[hash % BUCKETS] as number; at > 0; at = this.#scratch.readDoubleLE(0)) {
      fs.readSync(fd, this.#scratch, 0, USUAL_ENTRY_BYTES, at);
      if (this.#scratch.readUInt32LE(8) !== key.length) continue;
      const end = HEAD_BYTES + 2 * (key.length + this.#scratch.readUInt32LE(12));
      if (end > this.#scratch.length) this.#scratch = Buffer.alloc(end);
      if (end > USUAL_ENTRY_BYTES) fs.readSync(fd, this.#scratch, 0, end, at);
      const text = this.#scratch.toString("utf16le", HEAD_BYTES, end);
      if (text.startsWith(key)) return JSON.parse(text.slice(key.length));
    }
    return undefined;
  }
}

function openDisk(): Disk {
  const path = join(tmpdir(), `lackmus-ids-${randomUUID()}`);
  const fd = fs.openSync(path, "wx+", 0o600);
  fs.unlinkSync(path);
  // Offset 0 ends a chain.
  return { fd, size: HEAD_BYTES, newest: new Float64Array(BUCKETS), marks: new Uint32Array(BUCKETS) };
}

/** FNV-1a. */
function hashOf(key: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

function markOf(hash: number): number {
  return (1 << (hash >>> 27)) | (1 << (hash >>> 22));
}
