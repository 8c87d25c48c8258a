// Ports on the loopback interface.

import { once } from "node:events";
import { type AddressInfo, createServer, type Server } from "node:net";

export const LOOPBACK = "127.0.0.1";

export async function listenOnLoopback(server: Server): Promise<number> {
  await once(server.listen(0, LOOPBACK), "listening");
  return (server.address() as AddressInfo).port;
}

/** Free now. Another process may take it before the child binds it, so callers try again. */
export async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listenOnLoopback(server);
  await once(server.close(), "close");
  return port;
}

export function portWasTaken(output: string): boolean {
  return /EADDRINUSE|address already in use/i.test(output);
}
