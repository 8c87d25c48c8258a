// Messages as they travel: their headers, media types and compression.

import { isUtf8 } from "node:buffer";
import * as zlib from "node:zlib";
import { setField } from "../core/values/copy.js";
import { codeOf } from "../support/errors.js";
import { type ChangedRows, type Headers, MAX_BODY_BYTES, type RecordedCall } from "./recording/format.js";
import { LARGE_BYTES } from "./recording/large-body.js";
import { packZstd, unpackZstd } from "./zstd.js";

export interface WireMessage {
  headers: Headers;
  /** Still compressed. */
  body: Buffer;
  /** When it came, if its sender's clock was set. */
  atMs?: number;
}

export interface WireCall extends WireMessage, Omit<RecordedCall, "body" | "answer"> {
  answer?: WireMessage;
  /** On replay: the route of the recorded call that it was taken for. */
  route?: string;
}

/** As a `RecordedEvent`. */
export type WireEvent = WireCall | (WireMessage & ({ subject: string } | Omit<ChangedRows, "body">));

/** Of one connection, not of the message (RFC 9110, 7.6.1). */
export const HOP_BY_HOP: ReadonlySet<string> = new Set([
  "connection",
  "keep-alive",
  "proxy-connection",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
]);

export function isSafe(method: string): boolean {
  return method === "GET" || method === "HEAD" || method === "OPTIONS";
}

/** `raw` holds names and values in turn. */
export function headersOf(raw: readonly (string | Buffer)[]): Headers {
  const headers: Headers = {};
  for (let at = 0; at < raw.length; at += 2) {
    const name = (raw[at] as Buffer).toString("latin1").toLowerCase();
    const value = (raw[at + 1] as Buffer).toString("latin1");
    setField(headers, name, Object.hasOwn(headers, name) ? [headers[name], value].flat() : value);
  }
  return headers;
}

export function headerOf(headers: Headers, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value.join(", ") : value;
}

/** In lower case, without parameters. */
export function mediaTypeOf(headers: Headers): string | undefined {
  const type = headerOf(headers, "content-type");
  const end = type?.indexOf(";") ?? -1;
  return (end < 0 ? type : type?.slice(0, end))?.trim().toLowerCase();
}

export function isJsonType(mediaType: string | undefined): boolean {
  return mediaType !== undefined && (mediaType.endsWith("/json") || mediaType.endsWith("+json"));
}

export const EVENT_STREAM = "text/event-stream";
export const FORM = "application/x-www-form-urlencoded";

export function isEventStream({ headers }: { headers: Headers }): boolean {
  return mediaTypeOf(headers) === EVENT_STREAM;
}

export function utf8TextOf(bytes: Buffer): string | undefined {
  return isUtf8(bytes) ? bytes.toString() : undefined;
}

type Codec = (bytes: Buffer, options?: zlib.ZlibOptions) => Buffer;

/** Some servers send deflate without its zlib wrapper. */
const inflate: Codec = (bytes, options) =>
  bytes.length > 1 && bytes.readUInt16BE() % 31 === 0 && bytes.readUInt8() % 16 === 8
    ? zlib.inflateSync(bytes, options)
    : zlib.inflateRawSync(bytes, options);

const CODINGS = new Map<string, { pack: Codec; unpack: Codec; partly?: number }>([
  ["gzip", { pack: zlib.gzipSync, unpack: zlib.gunzipSync, partly: zlib.constants.Z_SYNC_FLUSH }],
  ["x-gzip", { pack: zlib.gzipSync, unpack: zlib.gunzipSync, partly: zlib.constants.Z_SYNC_FLUSH }],
  ["deflate", { pack: zlib.deflateSync, unpack: inflate, partly: zlib.constants.Z_SYNC_FLUSH }],
  [
    "br",
    {
      pack: zlib.brotliCompressSync,
      unpack: zlib.brotliDecompressSync,
      partly: zlib.constants.BROTLI_OPERATION_FLUSH,
    },
  ],
  ["zstd", { pack: packZstd, unpack: unpackZstd, partly: zlib.constants.Z_SYNC_FLUSH }],
]);

export function canDecompress(coding: string): boolean {
  return CODINGS.has(coding);
}

function codingsOf(headers: Headers): string[] {
  const listed = headerOf(headers, "content-encoding")?.toLowerCase().split(",") ?? [];
  return listed.map((coding) => coding.trim()).filter((coding) => coding !== "" && coding !== "identity");
}

/** `isPart` is for a stream that has not ended. "undecodable" is an unknown coding, or broken data. */
export function decompress(
  { headers, body }: WireMessage,
  isPart = false,
): Buffer | "too large" | "undecodable" {
  if (body.length > MAX_BODY_BYTES) return "too large";
  if (body.length === 0 || headers["content-encoding"] === undefined) return body;
  let bytes = body;
  try {
    for (const name of codingsOf(headers).reverse()) {
      const coding = CODINGS.get(name);
      if (!coding) return "undecodable";
      bytes = unpacked(coding.unpack, bytes, isPart ? coding.partly : undefined);
    }
    return bytes;
  } catch (error) {
    return codeOf(error) === "ERR_BUFFER_TOO_LARGE" ? "too large" : "undecodable";
  }
}

/** A large body goes into one buffer from the start, since joining its chunks would take the room twice. */
function unpacked(unpack: Codec, bytes: Buffer, finishFlush: number | undefined): Buffer {
  try {
    return unpack(bytes, { maxOutputLength: LARGE_BYTES, finishFlush });
  } catch (error) {
    if (codeOf(error) !== "ERR_BUFFER_TOO_LARGE") throw error;
    return unpack(bytes, { maxOutputLength: MAX_BODY_BYTES, chunkSize: MAX_BODY_BYTES + 1, finishFlush });
  }
}

/** Nothing if a coding is unknown here. */
export function compress({ headers, body }: WireMessage): Buffer | undefined {
  return codingsOf(headers).reduce<Buffer | undefined>(
    (bytes, name) => bytes && CODINGS.get(name)?.pack(bytes),
    body,
  );
}
