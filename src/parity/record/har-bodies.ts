// Gets the bytes of a body back from the ways in which tools put them into a HAR file.

import iconv from "iconv-lite";
import type { Headers } from "../recording/format.js";
import { decompress, headerOf, isJsonType, mediaTypeOf } from "../wire.js";
import type { HarRequest, HarResponse } from "./har-schema.js";
import type { Loss } from "./stored-body.js";

/** `isDecoded` says that the Content-Encoding was undone already. */
export type HarBody = { body: Buffer; isDecoded?: boolean } & Loss;

type Payload = NonNullable<HarResponse["content"]>;
type Parameters = NonNullable<NonNullable<HarRequest["postData"]>["params"]>;

const EMPTY: HarBody = { body: Buffer.alloc(0) };
const unknown = (reason: string): HarBody => ({ ...EMPTY, lost: { unknown: reason } });
const MISSING = unknown("the HAR file does not hold it");
/** Of an empty body, with its chunks and compression. */
const MAX_EMPTY_BYTES = 32;
const BOUNDARY = "lackmus-boundary";

/** Adds a boundary to the Content-Type if the parts need one. */
export function requestBodyOf({ postData, bodySize }: HarRequest, headers: Headers): HarBody {
  if (postData?.text) {
    const held = bodyOf(postData, headers);
    // Browsers leave uploaded files out of the text, and replace bytes that are not text.
    const mayBeDamaged = mediaTypeOf(headers)?.startsWith("multipart/") || postData.text.includes("\ufffd");
    const isDamaged =
      mayBeDamaged && Number(headers["content-length"] ?? held.body.length) !== held.body.length;
    return isDamaged ? unknown("the HAR file does not hold all of its bytes") : held;
  }
  if (postData?.params?.length)
    return mediaTypeOf(headers)?.startsWith("multipart/")
      ? multipartOf(postData.params, headers)
      : formOf(postData.params);
  const hadOne =
    Number(headers["content-length"]) > 0 || (bodySize ?? 0) > 0 || postData?._file || postData?._sha1;
  return hadOne ? MISSING : EMPTY;
}

export function responseBodyOf(
  { content, status, bodySize }: HarResponse,
  method: string,
  headers: Headers,
): HarBody {
  if (method === "HEAD" || status === 204 || status === 304) return EMPTY;
  if (content?.text) return bodyOf(content, headers);
  const length = headerOf(headers, "content-length");
  if (length === "0") return EMPTY;
  if (Number(length) > 0 || (content?.size ?? 0) > 0 || content?._file || content?._sha1) return MISSING;
  // A browser does not read the body of a redirect, and then gives its size as 0.
  if (status >= 300 && status < 400 && headers["transfer-encoding"] !== undefined) return MISSING;
  // Tools that strip the content may set its size to 0.
  if (isJsonType(mediaTypeOf(headers)) && (bodySize ?? 0) > MAX_EMPTY_BYTES) return MISSING;
  return content?.size === 0 || bodySize === 0 ? EMPTY : MISSING;
}

function bodyOf(payload: Payload, headers: Headers): HarBody {
  const text = payload.text ?? "";
  const encoding = payload._isBinary ? "hex" : payload.encoding?.toLowerCase();
  if (!encoding || /^utf-?8$/.test(encoding)) return textBodyOf(text, headers);
  if (encoding !== "hex" && encoding !== "base64")
    return unknown("the HAR file holds it in an unknown encoding");
  const chunks = chunksOf(text).map((chunk) => chunk.replace(/\s+/g, ""));
  const valid = encoding === "hex" ? /^[\da-f]*$/i : /^[\w+/-]*={0,2}$/;
  if (!chunks.every((chunk) => valid.test(chunk)))
    return unknown(`the HAR file holds broken ${encoding} for it`);
  const body = Buffer.concat(chunks.map((chunk) => Buffer.from(chunk, encoding)));
  if (headers["content-encoding"] === undefined) return { body };
  // HAR asks for decoded content, but some tools keep it as it was sent.
  const isPacked = decompress({ headers, body }) !== "undecodable" || hasMagicNumber(body, headers);
  return { body, isDecoded: !isPacked };
}

/** Polly.js keeps the chunks of a body as a JSON array. */
function chunksOf(text: string): string[] {
  return text.startsWith("[") ? text.replace(/[[\]"]/g, "").split(",") : [text];
}

function hasMagicNumber(body: Buffer, headers: Headers): boolean {
  const start = body.toString("hex", 0, 4);
  const coding = headerOf(headers, "content-encoding") ?? "";
  return (/gzip/i.test(coding) && start.startsWith("1f8b")) || (/zstd/i.test(coding) && start === "28b52ffd");
}

/** HAR holds text as Unicode, whatever charset it was sent in. */
function textBodyOf(text: string, headers: Headers): HarBody {
  const label = /charset="?([\w:.-]+)/i.exec(headerOf(headers, "content-type") ?? "")?.[1] ?? "utf-8";
  const charset = charsetNamed(label);
  const body = iconv.encode(text, charset);
  // iconv-lite silently writes "?" for a character that the charset lacks.
  if (charset === "utf-8" || iconv.decode(body, charset, { stripBOM: false }) === text)
    return { body, isDecoded: true };
  return unknown(`the HAR file holds it as text, which cannot be turned back into ${label}`);
}

/** As a browser takes the label: "iso-8859-1" means windows-1252, and an unknown one UTF-8. */
function charsetNamed(label: string): string {
  try {
    const { encoding } = new TextDecoder(label);
    return iconv.encodingExists(encoding) ? encoding : "ascii";
  } catch {
    return "utf-8";
  }
}

/** Chrome leaves the parameters encoded, and Firefox decodes them. */
function formOf(params: Parameters): HarBody {
  const parts = params.flatMap(({ name, value }) => [name, value ?? ""]);
  const isEncoded =
    parts.some((part) => /%[\da-f]{2}/i.test(part)) &&
    !parts.some((part) => /[^\w.~*+%!'()-]|%(?![\da-f]{2})/i.test(part));
  const fields = params.map(({ name, value }): [string, string] => [name, value ?? ""]);
  const text = isEncoded
    ? fields.map((field) => field.join("=")).join("&")
    : String(new URLSearchParams(fields));
  return { body: Buffer.from(text), isDecoded: true };
}

function multipartOf(params: Parameters, headers: Headers): HarBody {
  if (params.some(({ value, fileName }) => value === "(binary)" || (fileName && !value)))
    return unknown("the HAR file does not hold the uploaded file");
  const type = headerOf(headers, "content-type") ?? "";
  const boundary = /boundary="?([^";]+)/i.exec(type)?.[1]?.trim();
  if (!boundary) headers["content-type"] = `${type}; boundary=${BOUNDARY}`;
  const delimiter = `--${boundary ?? BOUNDARY}`;
  const quoted = (name: string): string => `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts = params.map(
    ({ name, value, fileName, contentType }) =>
      `${delimiter}\r\nContent-Disposition: form-data; name=${quoted(name)}` +
      `${fileName ? `; filename=${quoted(fileName)}` : ""}${contentType ? `\r\nContent-Type: ${contentType}` : ""}` +
      `\r\n\r\n${value ?? ""}\r\n`,
  );
  return { body: Buffer.from(`${parts.join("")}${delimiter}--\r\n`), isDecoded: true };
}
