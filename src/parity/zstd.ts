// Zstandard (RFC 8878), which Node has only from 22.15 on.

import type { ZlibOptions } from "node:zlib";
import { Decompress, ZstdErrorCode } from "fzstd";
import { codeOf } from "../support/errors.js";
import { GrowingBuffer } from "../support/growing-buffer.js";
import { MAX_BODY_BYTES } from "./recording/format.js";

const BLOCK_BYTES = 128 * 1024;
/** The magic number, no flags, and a window of one block. */
const FRAME_HEADER = Buffer.from("28b52ffd0038", "hex");

/** It fails as zlib does past `maxOutputLength`. With `finishFlush`, the data may end in the middle. */
export function unpackZstd(
  bytes: Buffer,
  { maxOutputLength = MAX_BODY_BYTES, finishFlush }: ZlibOptions = {},
): Buffer {
  const blocks = new GrowingBuffer(maxOutputLength);
  const stream = new Decompress((block) => {
    if (blocks.length + block.length > maxOutputLength)
      throw Object.assign(new RangeError(), { code: "ERR_BUFFER_TOO_LARGE" });
    blocks.add(Buffer.from(block.buffer, block.byteOffset, block.length));
  });
  try {
    stream.push(bytes, true);
  } catch (error) {
    if (finishFlush === undefined || Number(codeOf(error)) !== ZstdErrorCode.UnexpectedEOF) throw error;
  }
  return blocks.bytes();
}

/** A frame of raw blocks. A request has to be valid, and need not be small. */
export function packZstd(bytes: Buffer): Buffer {
  const parts: Buffer[] = [FRAME_HEADER];
  for (let at = 0, isLast = false; !isLast; at += BLOCK_BYTES) {
    const [header, block] = [Buffer.alloc(3), bytes.subarray(at, at + BLOCK_BYTES)];
    isLast = at + BLOCK_BYTES >= bytes.length;
    header.writeUIntLE((block.length << 3) | Number(isLast), 0, 3);
    parts.push(header, block);
  }
  return Buffer.concat(parts);
}
