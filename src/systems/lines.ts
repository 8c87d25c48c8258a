// Reads the messages of another process: one a line.

import type { Readable } from "node:stream";

export const MAX_MESSAGE_CHARS = 16 * 1024 * 1024;
/** Keeps the recursion of whatever reads a value well inside the stack. */
export const MAX_MESSAGE_DEPTH = 256;

/** With `onTooLong`, reading ends at a line past the limit, so that it is never held in full. */
export function readLines(stream: Readable, onLine: (line: string) => void, onTooLong?: () => void): void {
  let line = "";
  stream.setEncoding("utf8").on("data", function read(text: string) {
    for (const [index, part] of text.split("\n").entries()) {
      if (index > 0) onLine(line);
      line = index > 0 ? part : line + part;
      if (!onTooLong || line.length <= MAX_MESSAGE_CHARS) continue;
      stream.off("data", read);
      onTooLong();
      return;
    }
  });
}
