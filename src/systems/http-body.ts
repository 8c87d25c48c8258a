// Encodes request bodies and decodes answers, without rounding large integers.

import { stringify } from "lossless-json";
import { parseExact } from "../support/exact-json.js";

export function encodeBody(body: unknown): { content?: string | Uint8Array; type?: string } {
  if (body === undefined) return {};
  if (typeof body === "string") return { content: body, type: "text/plain; charset=utf-8" };
  if (body instanceof Uint8Array) return { content: body, type: "application/octet-stream" };
  if (body instanceof URLSearchParams)
    return { content: String(body), type: "application/x-www-form-urlencoded" };
  return { content: stringify(body), type: "application/json" };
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
