// Takes a bounded sample of the recordings, each request taken apart as a twin will write it.

import { isUtf8 } from "node:buffer";
import { boundaryOf } from "../../parity/comparison/bodies.js";
import { type Operation, operationOf } from "../../parity/operations/operation.js";
import type { Body, Exchange, Headers, RecordedRequest } from "../../parity/recording/format.js";
import type { Recording } from "../../parity/recording/reader.js";
import { callOf, decoded, routeName, templateOf } from "../../parity/rules/routes.js";
import {
  FORM,
  HOP_BY_HOP,
  headerOf,
  isEventStream,
  isJsonType,
  isSafe,
  mediaTypeOf,
} from "../../parity/wire.js";
import { type Json, type JsonObject, nestsTooDeep, parseExact } from "../../support/exact-json.js";
import { groupBy } from "../../support/lists.js";

const MAX = { perRoute: 40, routes: 1000, bodyLength: 16_000 };
const BOUNDARY = "lackmus-boundary";
/** They tell of the client, the connection or a cache, and not of what is asked. */
const NOT_SENT =
  /^(accept-(encoding|language)|user-agent|referer|origin|dnt|priority|pragma|cache-control|expect|cookie|content-(length|encoding)|if-(none-match|modified-since)|upgrade-insecure-requests|sec-.*|trace(parent|state)|baggage|sentry-trace|x-(request-id|correlation-id|b3-.*))$/;
const STATIC_FILE = /^(font|image)\/|^text\/css$|javascript$/;

export interface Sample {
  method: string;
  /** Decoded. */
  segments: string[];
  /** Those of `query`, `headers`, `cookies`, `form` and `body` that it has. */
  parts: JsonObject;
  /** How a body that is a string has to be sent, if not as it is. */
  encoding?: "json" | "latin1";
  operation: Operation | undefined;
  isWrite: boolean;
  status: number;
  answer: { headers: Headers; body: Json | undefined };
  /** For each segment, its template in the OpenAPI file, such as `{id}`. */
  documented?: string[];
  /** It was made up from the OpenAPI file, so its ids are nobody's. */
  isInvented?: boolean;
}

/** By route, why it has no operation. */
export type LeftOut = Map<string, string>;

export type IsExcluded = (request: RecordedRequest) => boolean;

export function samplesOf(
  recordings: Recording[],
  isExcluded: IsExcluded,
): { samples: Sample[]; leftOut: LeftOut } {
  const [samples, leftOut, counts] = [[] as Sample[], new Map() as LeftOut, new Map<string, number>()];
  const sampled = new Set<string>();
  for (const recording of recordings)
    for (const turn of recording.turns()) {
      const { method, url } = turn.request;
      if (isExcluded(turn.request)) continue;
      const call = callOf(method, url, operationOf(turn.request));
      const route = routeName({ ...call, query: "" }, templateOf(call, []));
      const key = `${routeName(call, templateOf(call, []))} ${turn.response.status}`;
      const count = counts.get(key) ?? 0;
      const obstacle =
        count === 0 && counts.size >= MAX.routes
          ? `the first ${MAX.routes} routes were taken`
          : obstacleIn(turn);
      if (obstacle) leftOut.set(leftOut.size < MAX.routes ? route : "…", obstacle);
      else if (count < MAX.perRoute) {
        counts.set(key, count + 1);
        sampled.add(route);
        samples.push(sampleOf(turn));
      }
    }
  for (const route of sampled) leftOut.delete(route);
  return { samples, leftOut };
}

function obstacleIn({ request, response }: Exchange): string | undefined {
  const { method, url, headers, body } = request;
  if (isEventStream(response)) return "it answers with an event stream";
  if (method === "GET" && /\.\w+(\?|$)/.test(url) && STATIC_FILE.test(mediaTypeOf(response.headers) ?? ""))
    return "it is a static file";
  if (!body || "json" in body) return undefined;
  const text = "text" in body ? body.text : "base64" in body && !body.encoded ? body.base64 : undefined;
  if (text === undefined) return "its body was not captured";
  return text.length > MAX.bodyLength && !isJsonType(mediaTypeOf(headers))
    ? "its body is too long to write out"
    : undefined;
}

export function sampleOf({ request, response }: Exchange): Sample {
  const operation = operationOf(request);
  const { method, segments, query } = callOf(request.method, request.url);
  const { encoding, ...content } = contentOf(request);
  const type = headerOf(request.headers, "content-type");
  const isUsualType =
    content.form !== undefined ||
    (/^application\/json\b/.test(type ?? "") && typeof content.body === "object");
  const headers = Object.keys(request.headers)
    .filter(
      (name) => !NOT_SENT.test(name) && !HOP_BY_HOP.has(name) && !(name === "content-type" && isUsualType),
    )
    .map((name) => [name, withOwnBoundary(headerOf(request.headers, name) as string, request.headers)])
    .filter(([name, value]) => !(name === "accept" && value === "*/*"));
  const cookies = [request.headers.cookie ?? []]
    .flat()
    .flatMap((line) => [...line.matchAll(/([^=;\s]+)=([^;]*)/g)].map(([, name, value]) => [name, value]));
  const maps = {
    query: operation?.place === "url" ? (operation.invocations[0]?.message ?? {}) : fieldsOf(query),
    headers: Object.fromEntries(headers),
    cookies: Object.fromEntries(cookies),
  };
  return {
    method,
    segments: segments.map((segment) => decoded(withoutUrlEscapes(segment))),
    parts: { ...maps, ...content },
    encoding,
    operation,
    isWrite: !isSafe(method) && !operation?.isRead,
    status: response.status,
    answer: { headers: response.headers, body: jsonOrTextOf(response.body, response.headers) },
  };
}

function contentOf({
  headers,
  body,
}: RecordedRequest): Pick<Sample, "encoding"> & { form?: Json; body?: Json } {
  if (!body) return {};
  if ("base64" in body) {
    const bytes = Buffer.from(body.base64, "base64");
    const encoding = isUtf8(bytes) ? undefined : "latin1";
    return { body: withOwnBoundary(bytes.toString(encoding), headers), encoding };
  }
  const value = jsonOrTextOf(body, headers);
  if (typeof value !== "string") return { body: value };
  if ("json" in body) return { body: value, encoding: "json" };
  return mediaTypeOf(headers) === FORM
    ? { form: fieldsOf(value) }
    : { body: withOwnBoundary(value, headers) };
}

/** As the handle of an `httpService` gives an answer's body. */
function jsonOrTextOf(body: Body | undefined, headers: Headers): Json | undefined {
  if (body && "json" in body) return body.json;
  if (!body || !("text" in body)) return undefined;
  if (!isJsonType(mediaTypeOf(headers)) || !/^\s*[[{]/.test(body.text) || nestsTooDeep(body.text))
    return body.text;
  try {
    return parseExact(body.text);
  } catch {
    return body.text;
  }
}

function fieldsOf(query: string): JsonObject {
  const byName = groupBy(new URLSearchParams(withoutUrlEscapes(query)), ([name]) => name);
  const values = (pairs: string[][]): Json[] => pairs.map(([, value]) => value as string);
  return Object.fromEntries(
    [...byName].map(([name, pairs]) => [name, pairs.length > 1 ? values(pairs) : (values(pairs)[0] as Json)]),
  );
}

/** The twin encodes paths, queries and forms itself. */
function withoutUrlEscapes(text: string): string {
  return text.replace(/(\{\{LACKMUS_SECRET_[\w:]+):url\}\}/g, "$1}}");
}

/** So that any recorded body goes with any recorded header. */
function withOwnBoundary(text: string, headers: Headers): string {
  const boundary = boundaryOf(headers);
  return boundary ? text.replaceAll(boundary, BOUNDARY) : text;
}
