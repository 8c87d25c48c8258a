// Encodes request bodies and decodes answers, without rounding large integers.

import { buffer } from "node:stream/consumers";
import { isAnyArrayBuffer } from "node:util/types";
import { stringify } from "lossless-json";
import { misuse } from "../support/errors.js";
import { parseExact } from "../support/exact-json.js";

const BYTES = "application/octet-stream";

export interface EncodedBody {
  content?: string | Uint8Array;
  type?: string;
}

export async function encodeBody(body: unknown): Promise<EncodedBody> {
  if (body === undefined) return {};
  if (typeof body === "string") return { content: body, type: "text/plain; charset=utf-8" };
  if (isAnyArrayBuffer(body)) return { content: new Uint8Array(body), type: BYTES };
  if (ArrayBuffer.isView(body))
    return { content: new Uint8Array(body.buffer, body.byteOffset, body.byteLength), type: BYTES };
  if (body instanceof URLSearchParams)
    return { content: String(body), type: "application/x-www-form-urlencoded" };
  if (body instanceof Blob)
    return { content: new Uint8Array(await body.arrayBuffer()), type: body.type || BYTES };
  if (classOf(body) === "FormData" && Symbol.iterator in Object(body)) return encodeForm(body as FormData);
  if (Symbol.asyncIterator in Object(body))
    return { content: await buffer(body as AsyncIterable<Uint8Array>), type: BYTES };
  return { content: stringify(body, unlessLost), type: "application/json" };
}

async function encodeForm(given: FormData): Promise<EncodedBody> {
  // `Response` knows only the global class, and not that of a package.
  const form = new FormData();
  for (const [name, value] of given) form.append(name, value);
  const encoded = new Response(form);
  return {
    content: new Uint8Array(await encoded.arrayBuffer()),
    type: String(encoded.headers.get("content-type")),
  };
}

function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

/** JSON would write a Map, a File or a Promise as `{}`, and the system would be blamed for its answer to that. */
function unlessLost(key: string, value: unknown): unknown {
  const isOpaque =
    typeof value === "object" &&
    value !== null &&
    !("toJSON" in value) &&
    !/^(Object|Array)$/.test(classOf(value));
  const isStream = typeof Object(value).pipe === "function";
  if (!isStream && !(isOpaque && Object.keys(value).length === 0)) return value;
  throw misuse(
    `JSON cannot carry the ${isStream ? "stream" : classOf(value)} ${key ? `at ${JSON.stringify(key)} of` : "that is"} this body.`,
    "Send plain objects and arrays, and await a promise first. Send a file as the whole body, or in the global FormData.",
  );
}

/** JSON if the type says so or is missing, else text if it is UTF-8, else bytes. No body is `undefined`. */
export function decodeBody(bytes: Uint8Array, type: string | undefined): unknown {
  if (bytes.length === 0) return undefined;
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return bytes;
  }
  if (type !== undefined && !/[/+]json\s*(;|$)/i.test(type)) return text;
  try {
    return parseExact(text, bigintIfRounded);
  } catch {
    return text;
  }
}

function bigintIfRounded(literal: string): number | bigint {
  return /^-?\d{16,}$/.test(literal) && String(Number(literal)) !== literal
    ? BigInt(literal)
    : Number(literal);
}
