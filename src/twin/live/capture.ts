// Calls `real` on one system, and keeps what came back as replay would see it, with the requests behind it.

import { AsyncLocalStorage } from "node:async_hooks";
import { subscribe } from "node:diagnostics_channel";
import { isDeepStrictEqual } from "node:util";
import { type HttpAnswer, isHttpAnswer } from "../../core/values/http-answer.js";
import { Thrown } from "../../core/values/markers.js";
import { type AnswerJson, liveJson } from "../../parity/comparison/answer-json.js";
import { meaningfulHeaders } from "../../parity/comparison/headers.js";
import type { SentRequest } from "../../parity/operations/operation.js";
import type { Headers } from "../../parity/recording/format.js";
import { isLackmusError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import type { Effects } from "../../systems/effects.js";
import { type ApiExchange, EXCHANGES } from "../../systems/http-api.js";
import { decodeBody } from "../../systems/http-body.js";
import type { Driver } from "../driver.js";
import { errorToJson, toJson } from "./values.js";

type Request = Pick<ApiExchange, "method" | "path" | "origin" | "body"> &
  Partial<Pick<ApiExchange, "headers">>;

export interface CapturedPart {
  json: AnswerJson;
  request: Request | undefined;
  isHttp: boolean;
}

export interface Capture {
  /** A copy of what `real` gave, or a Thrown. */
  value: unknown;
  /** The whole value, and then each HTTP answer inside it. */
  parts: CapturedPart[];
  origins: string[];
  /** The text of the requests. */
  sent: string;
  takenMs: number;
  /** Of the old system, where they are watched. */
  effects?: Effects;
}

interface Traffic {
  exchanges: ApiExchange[];
  /** Of any client that is built on undici, as `fetch` is. */
  requests: Request[];
}

const traffic = new AsyncLocalStorage<Traffic>();
subscribe(EXCHANGES, (exchange) => traffic.getStore()?.exchanges.push(exchange as ApiExchange));
subscribe("undici:request:create", (message) => {
  const { method, path, origin } = (message as { request: Request }).request;
  traffic.getStore()?.requests.push({ method, path, origin: String(origin).replace(/\/$/, "") });
});

export function asRecorded({ method, path, headers, body }: Request): SentRequest {
  return { method, url: path, headers, body: typeof body === "string" ? { text: body } : undefined };
}

/** `named` holds the headers that the rules add. */
export async function capture(
  driver: Driver,
  use: (handle: unknown) => unknown,
  named: ReadonlySet<string>,
): Promise<Capture> {
  const seen: Traffic = { exchanges: [], requests: [] };
  const requests = (): Request[] => (seen.exchanges.length > 0 ? seen.exchanges : seen.requests);
  let parts: CapturedPart[] = [];
  const value = await driver.call(async (handle) => {
    const given = await traffic.run(seen, use, handle);
    // Before it is copied, since an answer is tied to its request by identity.
    parts = partsOf(given, seen.exchanges, requests().at(-1), named);
    return given;
  });
  if (value instanceof Thrown) {
    if (isLackmusError(value.error)) throw value.error;
    parts = [
      { json: { body: { $throws: errorToJson(value.error) } }, request: requests().at(-1), isHttp: false },
    ];
  }
  const sent = seen.exchanges.flatMap(({ path, headers, body }) => [path, ...Object.values(headers), body]);
  const origins = unique(requests().map(({ origin }) => origin));
  return {
    value,
    parts,
    origins,
    takenMs: Date.now(),
    sent: sent.filter((text) => typeof text === "string").join("\n"),
  };
}

function partsOf(
  value: unknown,
  exchanges: ApiExchange[],
  last: Request | undefined,
  named: ReadonlySet<string>,
): CapturedPart[] {
  const partOf = (answer: HttpAnswer): CapturedPart => {
    const exchange = exchanges.find((each) => each.answer.headers === answer.headers);
    return { json: jsonOf(answer, exchange?.bytes, named), request: exchange ?? last, isHttp: true };
  };
  if (isHttpAnswer(value, true)) return [partOf(value)];
  const inner: CapturedPart[] = [];
  const body = toJson(value, (answer) => ({ $answer: inner.push(partOf(answer)) > 0 }));
  return [{ json: value === undefined ? {} : { body }, request: last, isHttp: false }, ...inner];
}

function jsonOf(answer: HttpAnswer, bytes: Uint8Array | undefined, named: ReadonlySet<string>): AnswerJson {
  const { status, body } = answer;
  const given = Symbol.iterator in Object(answer.headers) ? answer.headers : Object.entries(answer.headers);
  const fields = [...(given as Iterable<[string, unknown]>)].filter(([, value]) => value !== undefined);
  const headers: Headers = {};
  for (const [written, value] of fields) {
    const name = written.toLowerCase();
    const values = [Object.hasOwn(headers, name) ? headers[name] : [], value].flat().map(String);
    headers[name] = values.length === 1 ? (values[0] as string) : values;
  }
  // `real` may have changed the body, to sort it, say.
  if (bytes && isDeepStrictEqual(body, decodeBody(bytes, [headers["content-type"]].flat()[0])))
    return liveJson({ status, headers, body: Buffer.from(bytes) }, undefined, named);
  return {
    status,
    headers: meaningfulHeaders(headers, named),
    ...(body !== undefined && { body: toJson(body) }),
  };
}
