// A file that grows by whole lines, each handed to the operating system at once, so that a kill loses none.

import * as fs from "node:fs";
import { dirname } from "node:path";
import { type LackmusError, mistake } from "../../support/errors.js";
import { cannotWrite } from "../../support/full-disk.js";
import { withTempFile } from "../../support/temp-file.js";

const CHUNK_BYTES = 1024 * 1024;

export function existsAlready(file: string): LackmusError {
  const fix = "Use another name, or add --force to replace it.";
  return mistake("The file exists already and was left as it is.", fix, { file });
}

export class LineFile {
  /** Without the tail. */
  bytes = 0;
  lines = 0;
  /** It is no pipe or device, so what was written can be written over. */
  readonly isRegular: boolean;
  readonly #path: string;
  readonly #file: string;
  #descriptor: number | undefined;
  #tailBytes = 0;

  constructor(path: string, file: string, force: boolean) {
    this.#path = path;
    this.#file = file;
    try {
      fs.mkdirSync(dirname(path), { recursive: true });
      this.#descriptor = fs.openSync(path, fs.constants.O_RDWR | fs.constants.O_CREAT);
      const stats = fs.fstatSync(this.#descriptor);
      this.isRegular = stats.isFile();
      if (stats.size === 0) return;
      if (force) fs.ftruncateSync(this.#descriptor);
    } catch (error) {
      this.close();
      throw cannotWrite(file, error);
    }
    if (force) return;
    this.close();
    throw existsAlready(file);
  }

  /** The tail is provisional lines at the end. One write puts `lines` and the new `tail` over it, so a kill finds the old or the new. */
  append(lines: string[], tail: string[] = []): void {
    const [kept, provisional] = [textOf(lines), this.isRegular ? textOf(tail) : ""];
    const [keptBytes, tailBytes] = [Buffer.byteLength(kept), Buffer.byteLength(provisional)];
    const excess = Math.max(0, this.#tailBytes - keptBytes - tailBytes);
    this.#write(kept + provisional + "\n".repeat(excess), this.bytes);
    [this.bytes, this.lines, this.#tailBytes] = [
      this.bytes + keptBytes,
      this.lines + lines.length,
      tailBytes,
    ];
    if (excess > 0) fs.ftruncateSync(this.#descriptor as number, this.bytes + tailBytes);
  }

  appendToTail(line: string): void {
    if (this.isRegular) this.#tailBytes += this.#write(textOf([line]), this.bytes + this.#tailBytes);
  }

  /** `line` is as long as the one that stands there. */
  replaceFirst(line: string): void {
    this.#write(textOf([line]), 0);
  }

  #write(text: string, position: number): number {
    const descriptor = this.#descriptor;
    if (descriptor === undefined) throw new Error(`${this.#file} was closed already`);
    const at = (done: number): number | null => (this.isRegular ? position + done : null);
    try {
      const size = Buffer.byteLength(text);
      let done = fs.writeSync(descriptor, text, at(0));
      while (done < size) done += fs.writeSync(descriptor, Buffer.from(text), done, size - done, at(done));
      return size;
    } catch (error) {
      const whole = Math.max(position, this.bytes);
      if (fs.fstatSync(descriptor).size > whole) fs.ftruncateSync(descriptor, whole);
      this.#tailBytes = whole - this.bytes;
      throw cannotWrite(this.#file, error);
    }
  }

  /** The lines with their numbers. None if it is a pipe or a device. */
  *read(): Generator<[number, string]> {
    if (this.#descriptor === undefined || !this.isRegular) return;
    let pieces: Buffer[] = [];
    for (let position = 0, number = 1; ; ) {
      const room = Buffer.allocUnsafe(CHUNK_BYTES);
      const chunk = room.subarray(0, fs.readSync(this.#descriptor, room, 0, CHUNK_BYTES, position));
      if (chunk.length === 0) return;
      position += chunk.length;
      const end = chunk.lastIndexOf("\n");
      if (end >= 0) {
        for (const line of Buffer.concat([...pieces, chunk.subarray(0, end)])
          .toString()
          .split("\n"))
          yield [number++, line];
        pieces = [];
      }
      pieces.push(chunk.subarray(end + 1));
    }
  }

  /** The last thing before `close`. A kill finds the old file or the new. */
  rewrite(change: (line: string, number: number) => string): void {
    const descriptor = this.#descriptor as number;
    const { mode, nlink } = fs.fstatSync(descriptor);
    const path = nlink > 0 ? fs.realpathSync(this.#path) : this.#path;
    withTempFile(path, (temp) => {
      const out = fs.openSync(temp, "wx", mode);
      try {
        for (const [number, line] of this.read()) fs.writeFileSync(out, textOf([change(line, number)]));
        fs.fchmodSync(out, mode);
      } finally {
        fs.closeSync(out);
      }
      if (nlink > 0) fs.renameSync(temp, path);
      // A file without a name cannot be replaced.
      else fs.ftruncateSync(descriptor, this.#write(fs.readFileSync(temp, "utf8"), 0));
    });
  }

  close(): void {
    if (this.#descriptor !== undefined) fs.closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}

/** Some readers end a line at U+2028 and U+2029. */
function textOf(lines: string[]): string {
  const text = lines.length === 0 ? "" : `${lines.join("\n")}\n`;
  return text.replace(/[\u2028\u2029]/g, (end) => `\\u${end.charCodeAt(0).toString(16)}`);
}
