// The headers that mean something to a client, each in one spelling.

import { setField } from "../../core/values/copy.js";
import type { JsonObject } from "../../support/exact-json.js";
import type { Headers } from "../recording/format.js";
import { HOP_BY_HOP, isJsonType } from "../wire.js";

/** They tell of the transport, the software or the moment, and differ between any two correct systems. */
const INCIDENTAL = new Set([
  ...HOP_BY_HOP,
  ..."content-length content-encoding content-md5 content-digest date age expires etag last-modified".split(
    " ",
  ),
  ..."server x-powered-by x-aspnet-version x-aspnetmvc-version via alt-svc nel report-to".split(" "),
  ..."server-timing x-runtime x-response-time x-timer x-served-by x-cache x-cache-hits x-varnish".split(" "),
  ..."request-id x-request-id x-correlation-id x-trace-id traceparent tracestate baggage b3".split(" "),
  ..."host user-agent accept accept-encoding accept-language expect".split(" "),
]);
const INCIDENTAL_PREFIX = /^(cf-|x-amzn-|x-amz-cf-|x-b3-|x-envoy-|x-datadog-|sec-fetch-)/;
const UNORDERED_LISTS = /^(allow|vary|cache-control|access-control-(allow|expose)-(methods|headers))$/;

export function meaningfulHeaders(headers: Headers, alsoCompared: ReadonlySet<string>): JsonObject {
  const kept: JsonObject = {};
  for (const name of Object.keys(headers)) {
    if ((INCIDENTAL.has(name) || INCIDENTAL_PREFIX.test(name)) && !alsoCompared.has(name)) continue;
    const given = headers[name] as string | string[];
    const value =
      name === "set-cookie"
        ? cookiesOf([given].flat())
        : spelt(name, Array.isArray(given) ? given.join(", ") : given);
    if (value !== undefined) setField(kept, name, value);
  }
  return kept;
}

function spelt(name: string, value: string): string | undefined {
  if (name === "content-type") return contentType(value);
  if (!UNORDERED_LISTS.test(name)) return value;
  const isMethods = name === "allow" || name.endsWith("methods");
  const items = (isMethods ? value : value.toLowerCase()).split(",").map((item) => item.trim());
  // Whether a body is compressed is the transport's business.
  const listed = items.filter((item) => item !== "" && (name !== "vary" || item !== "accept-encoding"));
  return listed.length === 0 && name === "vary" ? undefined : [...new Set(listed)].sort().join(", ");
}

function contentType(value: string): string {
  if (value === "application/json" || value === "application/json; charset=utf-8") return "application/json";
  const [type = "", ...parameters] = value.split(";").map((part) => part.trim());
  const mediaType = type.toLowerCase();
  const kept = parameters
    .map((parameter) =>
      parameter.replace(/^charset=.*|^[^=]+/i, (text) => text.toLowerCase().replaceAll('"', "")),
    )
    .filter((parameter) => parameter !== "" && !parameter.startsWith("boundary="))
    // JSON is UTF-8 whether or not it says so (RFC 8259, 8.1).
    .filter((parameter) => parameter !== "charset=utf-8" || !isJsonType(mediaType));
  return [mediaType, ...kept.sort()].join("; ");
}

/** A date that deletes a cookie lies far back, as the start of 1970 does; any other moves with the clock. */
const LONG_AGO = Date.UTC(2005, 0);
export const A_DATE = "(a date)";

export function cookieNameOf(cookie: string): string {
  return cookie.split("=", 1)[0] as string;
}

function cookiesOf(cookies: string[]): string[] {
  const spelt = cookies.map((cookie) => {
    const [pair = "", ...attributes] = cookie.split(";").map((part) => part.trim());
    return [pair, ...attributes.filter(Boolean).map(cookieAttribute).sort()].join("; ");
  });
  return spelt.sort(
    (a, b) => Number(cookieNameOf(a) > cookieNameOf(b)) - Number(cookieNameOf(a) < cookieNameOf(b)),
  );
}

function cookieAttribute(attribute: string): string {
  const [, name = "", value = ""] = /^([^=]*)(=.*)?$/s.exec(attribute) ?? [];
  const lowerName = name.trim().toLowerCase();
  if (lowerName !== "expires")
    return lowerName === "path" ? `path${value}` : `${lowerName}${value.toLowerCase()}`;
  const time = Date.parse(value.slice(1));
  return Number.isNaN(time) ? `expires${value}` : `expires=${time < LONG_AGO ? "(long ago)" : A_DATE}`;
}
