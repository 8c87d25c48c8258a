// A real nats-server on a free loopback port.

import { mistake } from "../support/errors.js";
import { findProgram } from "../support/programs.js";
import { LOOPBACK } from "./ports.js";
import { type ServerProgram, startServerProgram } from "./server-program.js";

/** A subject, in which "*" stands for one word and a last ">" for the rest. */
export const NATS_PATTERN = /^(?:(?:\*|[^\s.*>]+)\.)*(?:[*>]|[^\s.*>]+)$/;
const READY = /client connections on \S+:(\d+)\s.*Server is ready/s;

export interface NatsServer extends ServerProgram {
  url: string;
}

/** Debian puts it in /usr/sbin, which only root has on the PATH. */
export function findNatsServer(): string | undefined {
  return findProgram("nats-server", ["/usr/sbin"]);
}

export async function startNatsServer(args: string[] = []): Promise<NatsServer> {
  const program = findNatsServer();
  if (!program)
    throw mistake(
      "nats-server is not on the PATH or in /usr/sbin.",
      "Install it, such as with `apt-get install nats-server` or `brew install nats-server`.",
    );
  // With -1 the server picks a free port itself.
  const server = await startServerProgram(program, ["--addr", LOOPBACK, "--port", "-1", ...args], READY);
  return { ...server, url: `nats://${LOOPBACK}:${server.announcement[1]}` };
}
