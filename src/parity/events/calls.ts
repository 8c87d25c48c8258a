// Hears the calls that a system makes to one dependency, webhooks among them, and answers them.

import { once } from "node:events";
import * as http from "node:http";
import { BodyCopy } from "../body-copy.js";
import { type Address, listenAt, pathAndQueryOf } from "../listen.js";
import { headersOf, type WireCall } from "../wire.js";

export const BAD_GATEWAY = 502;
const UNAVAILABLE = 503;

export type Asked = Pick<WireCall, "dependency" | "method" | "url" | "headers" | "body">;

export interface Reply extends Pick<WireCall, "status" | "route" | "length"> {
  /** Names and values in turn, but for the body's length. */
  headers?: string[];
  body?: Buffer;
  /** It is never sent. */
  isWithheld?: boolean;
}

/** It is called once the head has come, and never rejects. `asked` is nothing if the sender breaks off. */
export type Answerer = (request: http.IncomingMessage, asked: Promise<Asked | undefined>) => Promise<Reply>;

export interface CallTap {
  origin: string;
  /** Resolves once no call waits for its answer. */
  quiet(): Promise<unknown>;
  close(): Promise<void>;
}

/**
 * `onCall` is called before the sender has its answer, which is 503 if it returns false.
 * A body past the limit is cut to one byte more.
 */
export async function listenForCalls(
  { dependency, ...address }: Address & { dependency?: string },
  answer: Answerer,
  onCall: (call: WireCall) => unknown,
): Promise<CallTap> {
  const underWay = new Set<Promise<void>>();
  const serve = async (request: http.IncomingMessage, response: http.ServerResponse): Promise<void> => {
    const hungUp = new Promise<undefined>((resolve) => response.on("close", () => resolve(undefined)));
    const asking = askedIn(request, dependency);
    const [asked, reply] = await Promise.all([asking, Promise.race([answer(request, asking), hungUp])]);
    if (!asked) return;
    if (!reply) return void onCall({ ...asked, status: BAD_GATEWAY, abandoned: true });
    const { status, route, length, headers = [], body = Buffer.alloc(0) } = reply;
    const given = headers.length + body.length > 0 ? { headers: headersOf(headers), body } : undefined;
    if (onCall({ ...asked, status, route, length, answer: given }) === false)
      response.writeHead(UNAVAILABLE).end();
    else if (!reply.isWithheld)
      response.writeHead(status, [...headers, "Content-Length", String(length ?? body.length)]).end(body);
  };
  // Closing an idle connection would race with its next use.
  const server = http.createServer({ requireHostHeader: false, keepAliveTimeout: 0 }, (request, response) => {
    const serving = serve(request, response)
      // HTTP cannot carry a header of an edited recording.
      .catch(() => void response.destroy())
      .finally(() => underWay.delete(serving));
    underWay.add(serving);
  });
  return {
    origin: await listenAt(server, address, dependency ?? "webhooks"),
    quiet: () => Promise.all(underWay),
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await Promise.all([closed, ...underWay]);
    },
  };
}

function askedIn(request: http.IncomingMessage, dependency: string | undefined): Promise<Asked | undefined> {
  const { method = "", url = "", rawHeaders } = request;
  const head = { dependency, method, url: pathAndQueryOf(url), headers: headersOf(rawHeaders) };
  const copy = new BodyCopy(true);
  return new Promise((resolve) => {
    request.on("data", (part: Buffer) => copy.add(part));
    request.on("end", () => resolve({ ...head, body: copy.bytes() })).on("close", () => resolve(undefined));
  });
}
