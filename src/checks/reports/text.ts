// Decodes a report piece by piece, since it can be large.

import { createReadStream } from "node:fs";
import type { TextDecoder } from "node:util";
import { lenientDecoderFor } from "../../support/encoding.js";

export async function* decodedPieces(path: string): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  for await (const chunk of createReadStream(path)) {
    decoder ??= lenientDecoderFor(chunk);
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
