// The handle that a twin's `real` gets from `httpService`.

import { channel } from "node:diagnostics_channel";
import { z } from "zod";
import { type HttpAnswer, markAsHttpAnswer } from "../core/values/http-answer.js";
import { mistake } from "../support/errors.js";
import { checkArgument, checkOptions } from "../support/schema.js";
import { urlEncoded } from "../support/text.js";
import { decodeBody, encodeBody } from "./http-body.js";

export interface RequestOptions {
  headers?: Record<string, string | number | undefined>;
  /** For `delete` and `request`; the other methods take the body as an argument. */
  body?: unknown;
}

export interface HttpApi {
  /** Where the service listens now. The port changes when it restarts, and each instance has its own. */
  readonly url: string;
  get(path: string, options?: RequestOptions): Promise<HttpAnswer>;
  post(path: string, body?: unknown, options?: RequestOptions): Promise<HttpAnswer>;
  put(path: string, body?: unknown, options?: RequestOptions): Promise<HttpAnswer>;
  patch(path: string, body?: unknown, options?: RequestOptions): Promise<HttpAnswer>;
  delete(path: string, options?: RequestOptions): Promise<HttpAnswer>;
  request(method: string, path: string, options?: RequestOptions): Promise<HttpAnswer>;
}

export interface HttpRequest {
  method: string;
  path: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

export interface Transport {
  readonly url: string;
  send(request: HttpRequest): Promise<HttpAnswer<Uint8Array>>;
}

/** By name, so that it also reaches a run from a second copy of this package. */
export const EXCHANGES = "lackmus:exchange";
const exchanges = channel(EXCHANGES);

/** What is published there for each answer, in the asynchronous context of its caller. */
export interface ApiExchange extends HttpRequest {
  origin: string;
  answer: HttpAnswer;
  bytes: Uint8Array;
}

export const aPath = z.string().startsWith("/").describe('a path that starts with "/"');
const REQUEST_OPTIONS = z.strictObject({
  headers: z.object().describe("an object of header values").optional(),
  body: z.unknown().optional(),
});

export function createHttpApi(transport: () => Transport): HttpApi {
  const send = async (
    method: string,
    path: string,
    given: unknown,
    options: RequestOptions = {},
  ): Promise<HttpAnswer> => {
    checkArgument(`The path of a ${method} request`, path, aPath);
    checkOptions(`A ${method} request`, options, REQUEST_OPTIONS);
    const ownHeaders = sendableHeaders(options.headers);
    // Before any waiting, so that calls go to the instances in the order in which they were made.
    const instance = transport();
    const { content, type } = await encodeBody(given === undefined ? options.body : given);
    const headers = { ...(type && { "content-type": type }), ...ownHeaders };
    // Only we know the boundary between the parts.
    if (type?.startsWith("multipart/") && /^multipart\/form-data\s*$/i.test(ownHeaders["content-type"] ?? ""))
      headers["content-type"] = type;

    const request = { method, path: escapedPath(path), headers, body: content };
    const raw = await instance.send(request);
    const body = decodeBody(raw.body, [raw.headers["content-type"]].flat()[0]);
    const answer = markAsHttpAnswer({ status: raw.status, headers: { ...raw.headers }, body });
    if (exchanges.hasSubscribers)
      exchanges.publish({
        ...request,
        origin: instance.url,
        answer,
        bytes: raw.body,
      } satisfies ApiExchange);
    return answer;
  };
  return {
    get url() {
      return transport().url;
    },
    get: (path, options) => send("GET", path, undefined, options),
    post: (path, body, options) => send("POST", path, body, options),
    put: (path, body, options) => send("PUT", path, body, options),
    patch: (path, body, options) => send("PATCH", path, body, options),
    delete: (path, options) => send("DELETE", path, undefined, options),
    request: (method, path, options) => send(method.toUpperCase(), path, undefined, options),
  };
}

/** Escapes only what a request line cannot carry. A URL parser would also rewrite `/a/..`, and drop `#b`. */
function escapedPath(path: string): string {
  return path.replace(/[^\x21-\x7e]|["#<>`]/gu, urlEncoded);
}

function sendableHeaders(headers: RequestOptions["headers"] = {}): Record<string, string> {
  // `Headers` and a Map keep their entries to themselves.
  const given = Symbol.iterator in headers ? Object.fromEntries(headers as Iterable<string[]>) : headers;
  const entries = Object.entries(given).filter(([, value]) => value !== undefined);
  for (const [name, value] of entries) {
    if (/^[\w!#$%&'*+.^`|~-]+$/.test(name) && /^[\t\x20-\x7e\x80-\xff]*$/.test(String(value))) continue;
    const fix = "Narrow the arbitrary, or encode the value with encodeURIComponent.";
    throw mistake(`HTTP cannot carry the header ${JSON.stringify(`${name}: ${value}`)}.`, fix);
  }
  return Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), String(value)]));
}
