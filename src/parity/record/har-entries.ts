// Turns one entry of a HAR file into an exchange, or says why it is none.

import { unescape as unescapeQuery } from "node:querystring";
import { z } from "zod";
import { oneLine, quote, shorten, urlEncoded } from "../../support/text.js";
import { type Headers, HTTP_TOKEN } from "../recording/format.js";
import { EVENT_STREAM, FORM, headersOf, mediaTypeOf } from "../wire.js";
import { requestBodyOf, responseBodyOf } from "./har-bodies.js";
import { type HarEntry, type HarRequest, type HarResponse, harEntry } from "./har-schema.js";
import type { WireExchange } from "./writer.js";

export interface Converted {
  exchange: WireExchange;
  url: URL;
  /** NaN if the entry does not say. */
  startedMs: number;
}

/** A string is the reason to skip it. */
export function convertEntry(given: unknown): Converted | string {
  const parsed = harEntry.safeParse(given);
  if (!parsed.success) {
    const path = z.core.toDotPath(parsed.error.issues[0]?.path ?? []);
    return path ? `its ${quote(path)} is missing or not valid` : "it is not an object";
  }
  const entry = parsed.data;
  const { request, response } = entry;
  if (request.method === "CONNECT") return "it opens a tunnel";
  if (!URL.canParse(request.url)) return "its URL is not absolute";
  const url = new URL(request.url);
  if (!/^https?:$/.test(url.protocol)) return `${url.protocol} URLs are not HTTP`;
  if (!response) return "it got no response";
  const reason = reasonToSkip(entry, response);
  if (reason) return reason;

  const sent = requestHeadersOf(request, url);
  const answered = responseHeadersOf(response);
  const method = request.method.toUpperCase();
  const exchange: WireExchange = {
    request: { method, url: targetOf(request.url), headers: sent, ...requestBodyOf(request, sent) },
    response: { status: response.status, headers: answered, ...responseBodyOf(response, method, answered) },
  };
  // Mostly it is the browser that ends a stream, but HAR says so only in Chrome's `_error`.
  if (mediaTypeOf(answered) === EVENT_STREAM && answered["content-length"] === undefined)
    Object.assign(exchange.response, {
      open: true,
      endUnknown: response._error !== "net::ERR_ABORTED" || undefined,
    });
  const startedMs = timeOf(entry.startedDateTime ?? "");
  if (!Number.isNaN(startedMs))
    exchange.period = { startMs: startedMs, endMs: startedMs + (entry.time ?? 0) };
  return { exchange, url, startedMs };
}

function reasonToSkip(
  { _fromCache, _fetchType }: HarEntry,
  { status, _error }: HarResponse,
): string | undefined {
  if (status <= 0)
    return `it got no response${typeof _error === "string" && _error ? ` (${shorten(oneLine(_error), 2000)})` : ""}`;
  if (status === 101) return "it switches to another protocol";
  if (status < 200 || status > 999) return `${status} is not the status of a final response`;
  const isCached = _fromCache || _fetchType === "Memory Cache" || _fetchType === "Disk Cache";
  return isCached ? "it came from the browser's cache" : undefined;
}

/** A time without a zone is taken as UTC, so that the order is the same on every machine. */
function timeOf(text: string): number {
  const [, time, fraction = "0", zone] =
    /^(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)(\.\d+)?(Z|[+-]\d\d:?\d\d)?$/i.exec(text) ?? [];
  return Date.parse(`${time?.replace(" ", "T")}${zone ?? "Z"}`) + Number(fraction) * 1000;
}

/** `URL` would resolve dots and encode more than the client did. */
function targetOf(url: string): string {
  const target = url.trim().replace(/^[^:]*:\/*[^/?#]*|#.*$/gs, "");
  const sendable = target.replace(/[^!-~]+/g, urlEncoded);
  return sendable.startsWith("/") ? sendable : `/${sendable}`;
}

function headersFrom(pairs: HarRequest["headers"]): Headers {
  // Pseudo-headers fail the test. Firefox and Safari join repeated headers with line breaks.
  const raw = (pairs ?? [])
    .filter(({ name }) => HTTP_TOKEN.test(name))
    .flatMap(({ name, value }) =>
      value
        .trim()
        .split(/\s*\n\s*/)
        .flatMap((line) => [name, asBytes(line)]),
    );
  return headersOf(raw);
}

function asBytes(text: string): string {
  return /[\u0100-\uffff]/.test(text) ? Buffer.from(text).toString("latin1") : text;
}

function requestHeadersOf({ headers: pairs, cookies, postData }: HarRequest, url: URL): Headers {
  const headers = headersFrom(pairs);
  const crumbs = [
    headers.cookie ?? cookies?.map(({ name, value }) => asBytes(`${name}=${value}`)) ?? [],
  ].flat();
  // HTTP/2 may split the header, and HTTP/1.1 allows only one (RFC 9113, 8.2.3).
  if (crumbs.length > 0) headers.cookie = crumbs.join("; ");
  const type = postData?.mimeType || (postData?.params?.length && !postData.text ? FORM : undefined);
  if (type) headers["content-type"] ??= asBytes(type);
  if (url.username || url.password) {
    const userinfo = unescapeQuery(`${url.username}:${url.password}`);
    headers.authorization ??= `Basic ${Buffer.from(userinfo).toString("base64")}`;
  }
  return headers;
}

function responseHeadersOf({ headers: pairs, cookies, content, redirectURL, status }: HarResponse): Headers {
  const headers = headersFrom(pairs);
  const set = cookies?.map(setCookieOf) ?? [];
  if (set.length > 0) headers["set-cookie"] ??= set.length > 1 ? set : (set[0] as string);
  if (redirectURL && status >= 300 && status < 400) headers.location ??= asBytes(redirectURL);
  // Where there are headers, a type that is not among them is the browser's guess.
  if (!pairs?.length && content?.text && content.mimeType?.includes("/"))
    headers["content-type"] = asBytes(content.mimeType);
  return headers;
}

function setCookieOf(cookie: NonNullable<HarResponse["cookies"]>[number]): string {
  const expires = typeof cookie.expires === "string" ? Date.parse(cookie.expires) : Number.NaN;
  const parts = [
    `${cookie.name}=${cookie.value}`,
    cookie.domain && `Domain=${cookie.domain}`,
    cookie.path && `Path=${cookie.path}`,
    !Number.isNaN(expires) && `Expires=${new Date(expires).toUTCString()}`,
    cookie.httpOnly && "HttpOnly",
    cookie.secure && "Secure",
    cookie.sameSite && `SameSite=${cookie.sameSite}`,
  ];
  return asBytes(parts.filter(Boolean).join("; "));
}
