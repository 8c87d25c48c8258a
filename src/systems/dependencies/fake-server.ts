// The HTTP server of a fake. Each request is a round trip of the traffic of the service that makes it.

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import { LOOPBACK, listenOnLoopback } from "../ports.js";
import type { RoundTrip, Traffic } from "../traffic.js";

export interface Reply {
  status: number;
  headers: Record<string, string | string[]>;
  content: string | Uint8Array | undefined;
}

/** Acts on a request whose body has arrived. It never throws. */
export type Act = (body: Buffer) => Promise<Reply>;

const REFUSAL = errorReply("Lackmus made this request fail");

export function errorReply(error: string): Reply {
  return { status: 500, headers: { "content-type": "application/json" }, content: JSON.stringify({ error }) };
}

export class FakeServer {
  url = "";
  /** How many have arrived so far. */
  requests = 0;
  // No limits: a request may be held for long, and closing an idle connection would race with its next use.
  readonly #server = createServer({ keepAliveTimeout: 0, requestTimeout: 0, noDelay: true });
  /** The requests that have arrived, and are not yet answered or cut. */
  readonly #open = new Set<IncomingMessage>();
  #connections = 0;

  /** `onRequest` runs as soon as a request's head has arrived. */
  constructor(traffic: Traffic, target: string, onRequest: (request: IncomingMessage) => Act) {
    this.#server.on("connection", () => this.#connections++);
    this.#server.on("request", async (request, response) => {
      this.requests++;
      this.#open.add(request);
      const act = onRequest(request);
      const chunks = await request.toArray().catch(() => undefined);
      if (!chunks) this.#open.delete(request);
      if (!this.#open.has(request)) return;
      const { method = "", url = "", rawHeaders } = request;
      const body = Buffer.concat(chunks ?? []);
      traffic.calls?.push({ dependency: target, method, url, rawHeaders, body });
      await traffic.carry(this.#roundTripOf(target, response, () => act(body)));
    });
  }

  async listen(): Promise<void> {
    this.url = `http://${LOOPBACK}:${await listenOnLoopback(this.#server)}`;
  }

  /** Whether every request that was sent so far has had its answer. */
  async isQuiet(): Promise<boolean> {
    await this.#takeInWhatWasSent();
    return this.#open.size === 0;
  }

  /** Ends every connection. No request that was sent so far is acted on after this. */
  async disconnect(): Promise<void> {
    await this.#takeInWhatWasSent();
    this.#open.clear();
    this.#server.closeAllConnections();
  }

  async close(): Promise<void> {
    const closed = once(this.#server.close(), "close");
    await this.disconnect();
    await closed;
  }

  /** On loopback, what was sent waits in the kernel already. Two turns of the event loop have a poll between them. */
  async #takeInWhatWasSent(): Promise<void> {
    for (let seen = -1; seen !== this.#connections + this.requests; ) {
      seen = this.#connections + this.requests;
      await nextTurn();
      await nextTurn();
    }
  }

  #roundTripOf(target: string, response: ServerResponse, act: () => Promise<Reply>): RoundTrip {
    const { req: request } = response;
    const { socket } = request;
    let acting: Promise<Reply> | undefined;
    let reply = REFUSAL;
    return {
      target,
      text: `${request.method} ${request.url}`,
      connection: socket,
      send: async () => {
        if (!this.#open.has(request)) return;
        acting = act();
        reply = await acting;
      },
      refuse: async () => {},
      deliver: () => {
        if (!this.#open.delete(request)) return;
        response.statusCode = reply.status;
        for (const [name, value] of Object.entries(reply.headers)) response.setHeader(name, value);
        response.end(reply.content);
      },
      cut: async () => {
        socket.destroy();
        await acting;
        this.#open.delete(request);
      },
    };
  }
}
