// Decodes a report piece by piece, since it can be large.

import { createReadStream } from "node:fs";
import { TextDecoder } from "node:util";
import { encodingOf } from "../../support/files.js";

export async function* textOf(path: string): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  for await (const chunk of createReadStream(path)) {
    decoder ??= decoderFor(chunk);
    yield decoder.decode(chunk, { stream: true });
  }
  if (decoder) yield decoder.decode();
}

export async function* fromFirstWord(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let hasBegun = false;
  for await (const piece of pieces) {
    const text: string = hasBegun ? piece : piece.trimStart();
    hasBegun ||= text !== "";
    if (hasBegun) yield text;
  }
}

function decoderFor(start: Buffer): TextDecoder {
  // Every format begins with ASCII, which shows UTF-16 even without a BOM.
  if (start[0] && start[1] === 0) return new TextDecoder("utf-16le");
  if (start[0] === 0 && start[1]) return new TextDecoder("utf-16be");
  const declared = /^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)/.exec(
    start.toString("latin1", 0, 200),
  )?.[1];
  try {
    const decoder = new TextDecoder(declared ?? encodingOf(start));
    // .NET declares UTF-16 in a string, which is then saved as UTF-8.
    return declared && decoder.encoding.startsWith("utf-16") ? new TextDecoder() : decoder;
  } catch {
    return new TextDecoder();
  }
}
