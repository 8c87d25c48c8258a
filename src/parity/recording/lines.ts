// Reads a file of any size line by line.

import { isUtf8 } from "node:buffer";
import * as fs from "node:fs";
import { encodingOf } from "../../support/encoding.js";
import { messageOf, mistake } from "../../support/errors.js";
import { GrowingBuffer } from "../../support/growing-buffer.js";
import { cutLargeBody, type LargeBody } from "./large-body.js";

const CHUNK_BYTES = 64 * 1024;
/** Room for two bodies at the limit, as base64 or with some escapes. */
const MAX_LINE_BYTES = 256 * 1024 * 1024;
const LINE_FEED = 0x0a;

export interface Line {
  number: number;
  text: string;
  /** No line break follows. */
  isCut: boolean;
  /** Its answer's body, for which `text` then has a stand-in. */
  largeBody?: LargeBody;
}

/** Blank lines are passed over. `file` is the name that messages use. */
export function* linesOf(path: string, file: string): Generator<Line> {
  let number = 1;
  let pieces = new GrowingBuffer(MAX_LINE_BYTES + 1);
  const take = (isCut: boolean): Line => {
    const bytes = pieces.bytes();
    const encoding = number === 1 ? encodingOf(bytes) : "utf-8";
    if (encoding !== "utf-8" || (!isCut && !isUtf8(bytes)))
      throw mistake("The recording is not UTF-8.", "Save it as UTF-8.", { file, line: number });
    pieces = new GrowingBuffer(MAX_LINE_BYTES + 1);
    const { text, largeBody } = cutLargeBody(bytes, { file, line: number }) ?? { text: bytes.toString() };
    return { text: number === 1 ? text.replace(/^\ufeff/, "") : text, number: number++, isCut, largeBody };
  };
  for (const chunk of chunksOf(path, file)) {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(LINE_FEED, start);
      pieces.add(chunk.subarray(start, end < 0 ? undefined : end));
      if (pieces.length > MAX_LINE_BYTES)
        throw mistake("A line is longer than the limit of 256 MiB.", "Remove it.", { file, line: number });
      if (end < 0) break;
      const line = take(false);
      if (/\S/.test(line.text)) yield line;
      start = end + 1;
    }
  }
  const last = take(true);
  if (/\S/.test(last.text)) yield last;
}

/** Each is overwritten by the next. */
function* chunksOf(path: string, file: string): Generator<Buffer> {
  const reading = <T>(work: () => T): T => {
    try {
      return work();
    } catch (error) {
      throw mistake(`The file cannot be read: ${messageOf(error)}`, "Check its path and permissions.", {
        file,
      });
    }
  };
  // It is read twice, and a pipe would be empty the second time, or hang.
  if (!reading(() => fs.statSync(path)).isFile())
    throw mistake("This is not a regular file.", "Give a recording's own path.", { file });
  const fd = reading(() => fs.openSync(path, "r"));
  try {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    for (;;) {
      const size = reading(() => fs.readSync(fd, chunk));
      if (size === 0) return;
      yield chunk.subarray(0, size);
    }
  } finally {
    fs.closeSync(fd);
  }
}
