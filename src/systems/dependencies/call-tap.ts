// Stands before a dependency that is a service of its own, and notes the HTTP/1 calls in the bytes that it hands on.

import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer, type Socket } from "node:net";
import { Duplex } from "node:stream";
import type { OutboundCall } from "../effects.js";
import { LOOPBACK, listenOnLoopback } from "../ports.js";

export interface CallTap {
  /** In place of the dependency's. */
  url(): string;
  close(): Promise<void>;
}

/** The dependency's URL may change with a reset. */
export async function tapCalls(
  dependency: string,
  target: { readonly url: string },
  calls: OutboundCall[],
): Promise<CallTap> {
  const parser = createHttpServer(
    { keepAliveTimeout: 0, requireHostHeader: false },
    async (request, response) => {
      const { method = "", url = "", rawHeaders } = request;
      const parts = await request.toArray().catch(() => undefined);
      if (parts) calls.push({ dependency, method, url, rawHeaders, body: Buffer.concat(parts) });
      response.end();
    },
  );
  const clients = new Set<Socket>();
  const server = createServer({ noDelay: true }, (client) => {
    const { hostname, port } = new URL(target.url);
    const real = connect({ host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || 80), noDelay: true });
    const copy = new Duplex({ read() {}, write: (_answer, _encoding, done) => done() });
    parser.emit("connection", copy);
    clients.add(client);
    client
      .on("data", (bytes) => copy.destroyed || copy.push(bytes))
      .pipe(real)
      .pipe(client);
    for (const socket of [client, real]) socket.on("error", () => client.destroy());
    client.on("close", () => {
      clients.delete(client);
      real.destroySoon();
      copy.destroy();
    });
  });
  const host = `${LOOPBACK}:${await listenOnLoopback(server)}`;
  return {
    url: () => target.url.replace(/(?<=^http:\/\/([^/@]*@)?)[^/@]+(?=\/|$)/, host),
    async close() {
      for (const client of clients) client.destroy();
      await once(server.close(), "close");
    },
  };
}
