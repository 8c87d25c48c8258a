// Chooses the form in which a body is stored, and the text of it that is searched for credentials.

import type { SearchedText } from "../../secrets/find.js";
import type { Side } from "../../secrets/names.js";
import { nestsTooDeep, parseExact, stringifyExact } from "../../support/exact-json.js";
import { MAX_BODY_BYTES } from "../recording/format.js";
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

/** `lost` stands in place of the body. */
export interface Loss {
  lost?: { unknown: string } | { tooLarge: number };
}

export type StoredBody =
  | { form: "json" | "text" | "base64" | "unknown"; source: SearchedText; isTooDeep?: boolean }
  | { form: "encoded"; source: SearchedText }
  | { form: "tooLarge"; bytes: number };

/** Nothing for an empty body. `isDecoded` says that the Content-Encoding was undone already. */
export function storedBodyOf(
  message: WireMessage & Loss & { open?: true; isDecoded?: boolean },
  side: Side,
): StoredBody | undefined {
  const { lost, headers, body } = message;
  if (lost && "tooLarge" in lost) return { form: "tooLarge", bytes: lost.tooLarge };
  if (lost) return { form: "unknown", source: { text: lost.unknown, syntax: "text", side: "answer" } };
  const bytes = decompress(message.isDecoded ? { headers: {}, body } : message, message.open);
  if (bytes === "too large") return { form: "tooLarge", bytes: Math.max(body.length, MAX_BODY_BYTES + 1) };
  if (bytes === "undecodable")
    return {
      form: "encoded",
      source: { text: body.toString("latin1"), syntax: "text", side, isBytes: true },
    };
  if (bytes.length === 0) return undefined;

  const type = mediaTypeOf(headers);
  const utf8 = utf8TextOf(bytes);
  const mayBeJson = utf8 !== undefined && (isJsonType(type) || (!type && /^\s*[[{"\dtfn-]/.test(utf8)));
  const isTooDeep = mayBeJson && nestsTooDeep(utf8);
  const json = mayBeJson && !isTooDeep ? onOneLine(utf8, side) : undefined;
  if (json !== undefined && (side !== "request" || json === utf8))
    return { form: "json", source: { text: json, syntax: "json", side } };

  const text = utf8 ?? bytes.toString("latin1");
  const parameters = headerOf(headers, "content-type") ?? "";
  const source: SearchedText = {
    text,
    syntax: json === undefined ? syntaxOf(text, type, parameters, utf8 !== undefined) : "json",
    side,
    boundary: type?.startsWith("multipart/")
      ? /boundary="?([^";]+)/i.exec(parameters)?.[1]?.trim()
      : undefined,
    isBytes: utf8 === undefined,
  };
  return { form: utf8 === undefined ? "base64" : "text", source, isTooDeep };
}

function syntaxOf(
  text: string,
  type: string | undefined,
  parameters: string,
  isUtf8: boolean,
): SearchedText["syntax"] {
  if (/^(\xff\xfe|\xfe\xff)/.test(text) || (/charset="?utf-16/i.test(parameters) && text.includes("\0")))
    return "utf-16";
  // Replay escapes a value by the same sign.
  if (isUtf8 && (type === EVENT_STREAM || /^\s*[[{"]/.test(text))) return "json text";
  return type === FORM ? "form" : "text";
}

/** Nothing if it is not JSON. A request is written as replay would send it. */
function onOneLine(text: string, side: Side): string | undefined {
  try {
    const trimmed = text.trim();
    if (side !== "request" && !trimmed.includes("\n") && !trimmed.includes("\r")) {
      JSON.parse(text);
      return trimmed;
    }
    const value = parseExact(text);
    // The built-in is several times faster, and it shows an ExactNumber by its field.
    const quick = JSON.stringify(value);
    return quick.includes('{"digits":') ? stringifyExact(value) : quick;
  } catch {
    return undefined;
  }
}

/** The body as JSON, given its text with placeholders. */
export function bodyJson(form: Exclude<StoredBody["form"], "tooLarge">, text: string): string {
  if (form === "json") return `{"json":${text}}`;
  if (form === "text" || form === "unknown") return `{"${form}":${JSON.stringify(text)}}`;
  return `{"base64":"${Buffer.from(text, "latin1").toString("base64")}"${form === "encoded" ? ',"encoded":true' : ""}}`;
}
