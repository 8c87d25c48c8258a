// Hears what a system publishes on NATS.

import { unescape as percentDecoded } from "node:querystring";
import type { ConnectionOptions, Msg } from "@nats-io/transport-node";
import { TIMED_OUT, within } from "../../support/deadline.js";
import { type LackmusError, messageOf, mistake } from "../../support/errors.js";
import { duration, quote } from "../../support/text.js";
import { NATS_PATTERN } from "../../systems/nats.js";
import { headersOf, type WireEvent } from "../wire.js";

const ANSWER_TIMEOUT_MS = 10_000;
/** Replies, and the server's own traffic. */
const INTERNAL = /^(?:_INBOX\.|\$)/;

export interface NatsTap {
  /** Resolves once all that the server has so far was handed to `onEvent`. Throws if any may be missing. */
  flush(): Promise<void>;
  close(): Promise<void>;
}

/** It is subscribed when this resolves. */
export async function listenToNats(
  { url, subjects }: { url: string; subjects: string[] },
  onEvent: (event: WireEvent) => void,
): Promise<NatsTap> {
  const server = serverIn(url);
  const patterns = [...new Set(subjects)].map(tokensOf);
  const { connect } = await import("@nats-io/transport-node");
  const connection = await connect(optionsFor(server)).catch((error) => {
    throw mistake(
      `Cannot connect to NATS at ${server.host}: ${messageOf(error)}.`,
      "Start the server, or correct the URL. Credentials go in it: nats://USER:PASSWORD@HOST or nats://TOKEN@HOST.",
    );
  });
  let failure: LackmusError | undefined;
  const fail = (cause: string, fix: string): void => {
    failure ??= mistake(`Events from NATS at ${server.host} may be missing: ${cause}.`, fix);
  };
  for (const pattern of patterns) {
    connection.subscribe(pattern.join("."), {
      callback(error, message) {
        if (error) return fail(messageOf(error), "Give subjects to which this user may subscribe.");
        // The server sends a message once for each pattern that it matches.
        if (patterns.find((other) => selects(other, message.subject)) !== pattern) return;
        try {
          onEvent(eventOf(message));
        } catch (error) {
          // A throw would end the client's reading for good, in silence.
          fail(`a message could not be read (${messageOf(error)})`, "Leave out its subject.");
        }
      },
    });
  }
  const tap: NatsTap = {
    async flush() {
      const fix = "Keep the server running, and run this again.";
      try {
        if ((await within(ANSWER_TIMEOUT_MS, connection.flush())) === TIMED_OUT)
          fail(`it gave no answer in ${duration(ANSWER_TIMEOUT_MS)}`, fix);
      } catch {
        fail("the connection was lost", fix);
      }
      if (failure) throw failure;
    },
    close: () => connection.close(),
  };
  await tap.flush().catch(async (error) => {
    await tap.close();
    throw error;
  });
  return tap;
}

function serverIn(url: string): URL {
  const full = url.includes("://") ? url : `nats://${url}`;
  const server = URL.canParse(full) ? new URL(full) : undefined;
  if (server?.hostname && /^(nats|tls):$/.test(server.protocol) && server.pathname.length <= 1) return server;
  // The URL may hold a password, so it is not shown.
  throw mistake("The NATS URL is not valid.", "Give one such as nats://127.0.0.1:4222, or tls://HOST:PORT.");
}

function optionsFor({ host, protocol, username, password }: URL): ConnectionOptions {
  const [user, pass] = [username, password].map((part) => percentDecoded(part));
  return {
    servers: host,
    name: "lackmus",
    timeout: ANSWER_TIMEOUT_MS,
    reconnect: false,
    ignoreClusterUpdates: true,
    // The client's own look-up asks DNS alone, and so misses /etc/hosts.
    resolve: false,
    ...(protocol === "tls:" && { tls: {} }),
    ...(pass ? { user, pass } : user && { token: user }),
  };
}

function tokensOf(pattern: string): string[] {
  if (NATS_PATTERN.test(pattern)) return pattern.split(".");
  throw mistake(
    `${quote(pattern)} is not a NATS subject.`,
    'Give words with dots between them. "*" stands for one word, and a last ">" for the rest.',
  );
}

export function isAmong(subject: string, patterns: string[]): boolean {
  return patterns.some((pattern) => selects(pattern.split("."), subject));
}

function selects(pattern: string[], subject: string): boolean {
  const words = subject.split(".");
  if (INTERNAL.test(subject) && pattern[0] !== words[0]) return false;
  const fits = pattern.at(-1) === ">" ? words.length >= pattern.length : words.length === pattern.length;
  return fits && pattern.every((token, at) => token === "*" || token === ">" || token === words[at]);
}

function eventOf({ subject, headers, data }: Msg): WireEvent {
  const raw = [...(headers ?? [])].flatMap(([name, values]) => values.flatMap((value) => [name, value]));
  return { subject, headers: headersOf(raw.map((text) => Buffer.from(text))), body: Buffer.from(data) };
}
