// The reverse proxy. It works on bytes, since node:http would add headers and frame bodies anew.

import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { type Address, listenAt } from "../../listen.js";
import { Connection } from "./connection.js";
import type { ProxyContext } from "./relay.js";

const POLL_MS = 10;
const SWEEP_MS = 1000;

export interface RunningProxy {
  origin: string;
  /** Takes no new request, and waits for the exchanges that are under way. Event streams go on. */
  drain(timeoutMs: number): Promise<void>;
  close(): void;
}

export async function startProxy(address: Address, context: ProxyContext): Promise<RunningProxy> {
  const connections = new Set<Connection>();
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const connection = new Connection(client, context);
    connections.add(connection);
    client.on("close", () => connection.isClosed && connections.delete(connection));
  });
  const origin = await listenAt(server, address, "requests");
  server.on("error", context.onFailure);
  // A write outlives a client that hangs up.
  const sweep = setInterval(() => {
    for (const connection of connections) if (connection.isClosed) connections.delete(connection);
  }, SWEEP_MS).unref();
  return {
    origin,
    async drain(timeoutMs) {
      server.close();
      for (const connection of connections) connection.isDraining = true;
      const endMs = performance.now() + timeoutMs;
      while ([...connections].some(({ isBusy }) => isBusy) && performance.now() < endMs) await sleep(POLL_MS);
    },
    close() {
      server.close();
      clearInterval(sweep);
      for (const connection of connections) connection.close("the recording was stopped");
    },
  };
}
