// A body as rules and the comparison see it. A recorded body and a live one go the same way, so that equal
// bytes always give equal values.

import { createHash } from "node:crypto";
import { setField } from "../../core/values/copy.js";
import { type LackmusError, mistake } from "../../support/errors.js";
import {
  fieldOf,
  type Json,
  type JsonObject,
  MAX_NESTING,
  nestsTooDeep,
  parseExact,
} from "../../support/exact-json.js";
import { parseEventStream } from "../event-stream.js";
import type { Body, Headers } from "../recording/format.js";
import {
  decompress,
  EVENT_STREAM,
  FORM,
  headerOf,
  isJsonType,
  mediaTypeOf,
  utf8TextOf,
  type WireMessage,
} from "../wire.js";

/** The one field of what stands for a body that is not text. */
export const BYTES = "$bytes";
/** The same for text that is not UTF-8, and for text that claims to be JSON. */
export const [LATIN1, BROKEN_JSON] = ["$latin1", "$text"];
/** Stands between the parts of a multipart body. */
export const BOUNDARY = "--(boundary)";

const TEXTUAL = /^(text|multipart)\/|[/+](xml|json)$|urlencoded$/;
const LOOKS_LIKE_JSON = /^\s*[[{]/;

export function bodyTooLarge(): LackmusError {
  return mistake(
    "A body is larger than the limit of 64 MiB.",
    "Ask for less at once, or leave this exchange out.",
  );
}

export function checkNesting(text: string, wrapping = 0): void {
  if (!nestsTooDeep(text, MAX_NESTING + wrapping)) return;
  throw mistake(`JSON nests deeper than the limit of ${MAX_NESTING} levels.`, "Leave this exchange out.");
}

/** Nothing for an empty body, and for one that was not captured. */
export function recordedBody(body: Body | undefined, headers: Headers): Json | undefined {
  if (body === undefined || "unknown" in body) return undefined;
  if ("json" in body) return body.json;
  if ("tooLarge" in body) throw bodyTooLarge();
  if ("text" in body) return fromText(body.text, headers);
  const bytes = Buffer.from(body.base64, "base64");
  return body.encoded ? liveBody({ headers, body: bytes }) : fromBytes(bytes, headers);
}

export function liveBody(message: WireMessage, isPart = false): Json | undefined {
  const bytes = decompress(message, isPart);
  if (bytes === "too large") throw bodyTooLarge();
  if (bytes === "undecodable") return { [BYTES]: `${digestOf(message.body)}, not decompressed` };
  // A stream may be cut inside a character, which is no reason to take it for binary.
  return isPart ? fromText(bytes.toString(), message.headers) : fromBytes(bytes, message.headers);
}

function fromBytes(bytes: Buffer, headers: Headers): Json | undefined {
  const text = utf8TextOf(bytes);
  if (text !== undefined) return fromText(text, headers);
  // One character for each byte: as exact as bytes are, and still lines with ids and credentials in them.
  if (TEXTUAL.test(mediaTypeOf(headers) ?? ""))
    return { [LATIN1]: withoutBoundary(bytes.toString("latin1"), headers) };
  return { [BYTES]: digestOf(bytes) };
}

function digestOf(bytes: Buffer): string {
  return `${bytes.length} bytes, SHA-256 ${createHash("sha256").update(bytes).digest("hex")}`;
}

function fromText(text: string, headers: Headers): Json | undefined {
  const type = mediaTypeOf(headers);
  if (type === EVENT_STREAM) return streamedEvents(text);
  if (text === "") return undefined;
  const isJson = isJsonType(type);
  const json = isJson || type === undefined || LOOKS_LIKE_JSON.test(text) ? jsonIn(text, isJson) : undefined;
  if (json !== undefined) return json;
  // Else the broken JSON `a` would equal the sound JSON `"a"`.
  if (isJson) return { [BROKEN_JSON]: text };
  return (type === FORM && formFields(text)) || withoutBoundary(text, headers);
}

/** Nothing if it is no JSON. */
export function jsonIn(text: string, isDeclared: boolean): Json | undefined {
  if (isDeclared) checkNesting(text);
  else if (nestsTooDeep(text)) return undefined;
  try {
    return parseExact(text);
  } catch {
    return undefined;
  }
}

export function boundaryOf(headers: Headers): string | undefined {
  return /^multipart\/.*boundary="?([^";]+)/i.exec(headerOf(headers, "content-type") ?? "")?.[1];
}

/** The name of the form field whose part has these headers. */
export function partNameIn(head: string): string | undefined {
  return /^content-disposition:.*?[; ]name="?([^";\r\n]*)/im.exec(head)?.[1];
}

function withoutBoundary(text: string, headers: Headers): string {
  const boundary = boundaryOf(headers);
  return boundary ? text.replaceAll(`--${boundary}`, BOUNDARY) : text;
}

/** Nothing if decoding would lose bytes. */
function formFields(text: string): JsonObject | undefined {
  const form = new URLSearchParams(text.replace(/(\{\{LACKMUS_SECRET_[\w:]+):url\}\}/g, "$1}}"));
  const fields: JsonObject = {};
  for (const [name, value] of form) {
    if ((name + value).includes("\ufffd")) return undefined;
    const before = fieldOf(fields, name);
    if (Array.isArray(before)) before.push(value);
    else setField(fields, name, before === undefined ? value : [before, value]);
  }
  return fields;
}

function streamedEvents(text: string): JsonObject[] {
  return parseEventStream(text).map((event) => {
    const { data = "" } = event;
    const json = LOOKS_LIKE_JSON.test(data) ? jsonIn(data, false) : undefined;
    return json === undefined ? event : { ...event, data: json };
  });
}
