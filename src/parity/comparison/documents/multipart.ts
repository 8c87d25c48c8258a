// Reads the parts of a multipart body (RFC 2046), each as a message of its own.

import { isObject, type JsonObject } from "../../../support/exact-json.js";
import { OPENING } from "../../recording/placeholders.js";
import { headerOf, headersOf } from "../../wire.js";
import { BOUNDARY, BYTES, liveBody, partNameIn } from "../bodies.js";
import { meaningfulHeaders } from "../headers.js";

const NONE: ReadonlySet<string> = new Set();

/** Nothing if it is not whole, or if a part has to be read as text for the credential among its bytes. */
export function partsOf(text: string, encoding: "utf8" | "latin1"): JsonObject[] | undefined {
  const [, ...sources] = `\r\n${text}`.split(`\r\n${BOUNDARY}`);
  if (!sources.pop()?.startsWith("--")) return undefined;
  const parts = sources.map((source) => partOf(source, encoding));
  return parts.every((part) => part !== undefined) ? parts : undefined;
}

function partOf(source: string, encoding: "utf8" | "latin1"): JsonObject | undefined {
  const end = `${source}\r\n`.indexOf("\r\n\r\n");
  const [padding = "", ...lines] = source.slice(0, end).split(/\r\n(?![ \t])/);
  if (end < 0 || padding.trim() !== "" || !lines.every((line) => line.includes(":"))) return undefined;
  const headers = headersOf(lines.flatMap((line) => line.split(/:(.*)/s, 2).map((each) => each.trim())));
  const content = source.slice(end + 4);
  const body = liveBody({
    headers: { "content-type": "text/plain", ...headers },
    body: Buffer.from(content, encoding),
  });
  if (isObject(body) && BYTES in body && content.includes(OPENING)) return undefined;
  const name = partNameIn(`content-disposition: ${headerOf(headers, "content-disposition")}`);
  return {
    ...(name !== undefined && { name }),
    headers: meaningfulHeaders(headers, NONE),
    ...(body !== undefined && { body }),
  };
}
