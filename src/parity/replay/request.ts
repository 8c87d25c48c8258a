// Makes a recorded request fit the new system: its ids, its credentials, its address. All else keeps its bytes.

import { isUtf8 } from "node:buffer";
import { visit } from "jsonc-parser";
import { mistake } from "../../support/errors.js";
import { asNumber, nestsTooDeep, stringifyExact } from "../../support/exact-json.js";
import { jsonEscaped, quote, urlEncoded } from "../../support/text.js";
import { boundaryOf, partNameIn } from "../comparison/bodies.js";
import type { ExchangeContext } from "../comparison/context.js";
import type { Body, Headers, RecordedRequest } from "../recording/format.js";
import { OPENING } from "../recording/placeholders.js";
import type { Location } from "../rules/paths.js";
import { decoded } from "../rules/routes.js";
import { canDecompress, compress, HOP_BY_HOP, headerOf, mediaTypeOf } from "../wire.js";

export interface WireRequest {
  method: string;
  path: string;
  /** The path for a message, if `path` may hold a credential. */
  shownPath?: string;
  /** Names and values in turn. */
  headers: string[];
  body: Buffer | undefined;
}

/** The client sets these for its own connection. */
const NOT_SENT = new Set([...HOP_BY_HOP, "content-length", "expect"]);
const CONDITIONS = new Set([
  "if-match",
  "if-none-match",
  "if-range",
  "if-modified-since",
  "if-unmodified-since",
]);
/** Full of version numbers, and never of ids. */
const AS_RECORDED = /^(accept|accept-language|user-agent|content-type|content-encoding|range|sec-.*)$/;
const NUMBER_PLACEHOLDER = /"(\{\{LACKMUS_SECRET_\w+:number\}\})"/g;

export function requestFor(request: RecordedRequest, context: ExchangeContext): WireRequest {
  const { method, url, headers, body } = request;
  context.sent.message = request;
  const sent: string[] = [];
  for (const name of Object.keys(headers)) {
    if (NOT_SENT.has(name.toLowerCase())) continue;
    const given = headers[name] as string | string[];
    if (name === "host" && context.origins.isAddress(String(given))) continue;
    for (const value of typeof given === "string" ? [given] : given)
      sent.push(name, headerFor(name, value, context));
  }
  const { origins, secrets } = context;
  const path = secrets.fill(origins.carried(carriedUrl(url, context))).replace(/[^\x21-\xff]/gu, escaped);
  return { method, path, shownPath: url, headers: sent, body: body && bodyFor(body, headers, context) };
}

function carriedUrl(url: string, context: ExchangeContext): string {
  if (context.call.operation?.place !== "url" || !context.ids.hasMoved) return context.carrier.text(url);
  return url.replace(/(?<=[?&](query|variables)=)[^&]*/g, (written, name: string) => {
    const text = decoded(written.replaceAll("+", " "));
    const carried =
      name === "query"
        ? carriedQuery(text, ["body", name], context)
        : carriedJson(text, context, ["body", name]);
    if (carried === undefined || carried === text) return written;
    const parts = carried.split(/(\{\{LACKMUS_SECRET_[\w:]*\}\})/);
    return parts.map((part, at) => (at % 2 === 0 ? urlEncoded(part) : part)).join("");
  });
}

/** Nothing unless the text is a GraphQL document of the request's operation. */
function carriedQuery(
  text: string,
  location: Location,
  { call, carrier }: ExchangeContext,
): string | undefined {
  const { document } = call.operation?.invocations[call.operation.isBatch ? Number(location[1]) : 0] ?? {};
  if (!document || location.length !== (call.operation?.isBatch ? 3 : 2) || location.at(-1) !== "query")
    return undefined;
  let [result, done] = ["", 0];
  for (const { names, value, isNumber, start, end } of document.literals) {
    const carried = carrier.value(value, [...location, ...names]);
    if (carried === value) continue;
    result += text.slice(done, start) + literalFor(carried, isNumber);
    done = end;
  }
  return result + text.slice(done);
}

function literalFor(id: string, wasNumber: boolean): string {
  return wasNumber && asNumber(id) !== undefined ? id : JSON.stringify(id);
}

function escaped(character: string): string {
  return Buffer.from(character).toString("hex").toUpperCase().replace(/../g, "%$&");
}

function headerFor(name: string, value: string, { ids, carrier, origins, secrets }: ExchangeContext): string {
  if (AS_RECORDED.test(name)) return secrets.fill(value);
  if (name === "accept-encoding") {
    const isUsable = (item: string): boolean =>
      /^\s*identity/.test(item) || canDecompress(item.replace(/;.*/, "").trim());
    return value.split(",").filter(isUsable).join(",").trim() || "identity";
  }
  if (CONDITIONS.has(name))
    return (
      ids.table.recall(`validator ${value}`) ??
      value.replace(/(W\/)?"[^"]*"/g, (tag) => ids.table.recall(`validator ${tag}`) ?? tag)
    );
  return secrets.fill(origins.carried(carrier.value(value, ["headers", name])), asBytes);
}

/** A header holds bytes. A value that came from one is bytes already; any other is text. */
function asBytes(value: string): string {
  const isBytes = !/[^\0-\xff]/.test(value) && isUtf8(Buffer.from(value, "latin1"));
  return isBytes ? value : Buffer.from(value).toString("latin1");
}

function bodyFor(body: Body, headers: Headers, context: ExchangeContext): Buffer {
  const type = mediaTypeOf(headers);
  let bytes: Buffer;
  if ("base64" in body) {
    const text = Buffer.from(body.base64, "base64").toString("latin1");
    const carried = type?.startsWith("multipart/") ? carriedParts(text, headers, context) : text;
    bytes = Buffer.from(context.secrets.fill(carried, asBytes), "latin1");
    if (body.encoded) return bytes;
  } else {
    bytes = Buffer.from(
      textFor("json" in body ? stringifyExact(body.json) : (body as { text: string }).text, headers, context),
    );
  }
  const packed = compress({ headers, body: bytes });
  if (packed) return packed;
  throw mistake(
    `Lackmus cannot compress a body as ${quote(headerOf(headers, "content-encoding") ?? "")}.`,
    "Remove that header from the line, or record again without this coding.",
  );
}

function textFor(text: string, headers: Headers, context: ExchangeContext): string {
  const { ids, carrier, origins, secrets } = context;
  if (!ids.hasMoved && !text.includes(OPENING)) return origins.carried(text);
  if (mediaTypeOf(headers)?.startsWith("multipart/"))
    return secrets.fill(origins.carried(carriedParts(text, headers, context)));
  // The recorder takes GraphQL's short form for JSON too, and notes no escape at its placeholders.
  const isJson = /^\s*[[{"]/.test(text) && !text.startsWith(OPENING);
  const inJson = isJson ? jsonEscaped : undefined;
  if (context.call.operation?.place === "text")
    return secrets.fill(origins.carried(carriedQuery(text, ["body", "query"], context) ?? text), inJson);
  if (!isJson) return secrets.fill(origins.carried(carrier.text(text)));
  const carried = origins.carried(ids.hasMoved ? carriedJson(text, context) : text);
  return secrets.fill(carried.replace(NUMBER_PLACEHOLDER, "$1"), inJson);
}

/** A file keeps its bytes. A browser sends a part of JSON as a file named "blob". */
function carriedParts(text: string, headers: Headers, context: ExchangeContext): string {
  const boundary = boundaryOf(headers);
  if (!boundary || !context.ids.hasMoved) return text;
  const parts = text.split(`\r\n--${boundary}`).map((part) => {
    const start = part.indexOf("\r\n\r\n") + 4;
    const [head, content] = [part.slice(0, start), part.slice(start)];
    const name = partNameIn(head);
    if (name === undefined || /filename\*?=(?!"blob")/i.test(head)) return part;
    if (/^\s*[[{]/.test(content)) return head + carriedJson(content, context);
    return head.includes("filename") ? part : head + context.carrier.value(content, ["body", name]);
  });
  return parts.join(`\r\n--${boundary}`);
}

/** Each line on its own if the whole is no JSON, as in NDJSON. */
function carriedJson(text: string, context: ExchangeContext, start: Location = ["body"]): string {
  const { carrier } = context;
  if (nestsTooDeep(text)) return carrier.text(text);
  let [result, done, isBroken] = ["", 0, false];
  const replace = (offset: number, length: number, written: string): void => {
    result += text.slice(done, offset) + written;
    done = offset + length;
  };
  visit(text, {
    onError: () => {
      isBroken = true;
    },
    onObjectProperty(key, offset, length, _line, _column, path) {
      const carried = carrier.key(key, [...start, ...path()]);
      if (carried !== key) replace(offset, length, JSON.stringify(carried));
    },
    onLiteralValue(value, offset, length, _line, _column, path) {
      if (typeof value !== "string" && typeof value !== "number") return;
      const recorded = typeof value === "string" ? value : text.slice(offset, offset + length);
      const location = [...start, ...path()];
      const carried = carriedQuery(recorded, location, context) ?? carrier.value(recorded, location);
      if (carried !== recorded) replace(offset, length, literalFor(carried, typeof value === "number"));
    },
  });
  if (!isBroken) return result + text.slice(done);
  const lines = text.split("\n");
  return lines.length === 1 ? carrier.text(text) : lines.map((line) => carriedJson(line, context)).join("\n");
}
