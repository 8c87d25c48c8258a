// Encodes request bodies and decodes answers, without rounding large integers.

import { parse, stringify } from "lossless-json";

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
    const plain: unknown = JSON.parse(text);
    return /\d{16}/.test(text)
      ? withExactIntegers(plain, parse(text, null, { parseNumber, onDuplicateKey }))
      : plain;
  } catch {
    return text;
  }
}

function parseNumber(digits: string): number | bigint {
  return /^-?\d{16,}$/.test(digits) && String(Number(digits)) !== digits ? BigInt(digits) : Number(digits);
}

function onDuplicateKey({ newValue }: { newValue: unknown }): unknown {
  return newValue;
}

/** The structure comes from `JSON.parse`, because the lossless parser drops a field named `__proto__`. */
function withExactIntegers(plain: unknown, exact: unknown): unknown {
  if (typeof exact === "bigint") return exact;
  if (typeof plain !== "object" || plain === null) return plain;
  const entries = Object.entries(plain).map(([key, value]) => [
    key,
    withExactIntegers(value, Object(exact)[key]),
  ]);
  return Array.isArray(plain) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}
