// A real NATS server with JetStream that a service depends on. Observers read what was published there.

import { isDeepStrictEqual } from "node:util";
import type { Msg, NatsConnection } from "@nats-io/transport-node";
import { z } from "zod";
import { misuse } from "../../support/errors.js";
import { checkOptions } from "../../support/schema.js";
import { decodeBody, encodeBody } from "../http-body.js";
import { NATS_PATTERN, type NatsServer, startNatsServer } from "../nats.js";
import { type Restore, type StandaloneSystem, TAKE_PROBLEM } from "../system.js";
import type { Dependency } from "./dependency.js";

const REQUEST_TIMEOUT_MS = 30_000;

export interface NatsOptions {
  /** Where `messages` listens, such as `["orders.>"]`. */
  subjects?: string[];
}

export interface NatsMessage {
  subject: string;
  /** A repeated header is an array. */
  headers: Record<string, string | string[] | undefined>;
  // biome-ignore lint/suspicious/noExplicitAny: a body is whatever the service published
  body: any;
}

export interface Nats {
  readonly url: string;
  /** What others have published on `subjects` since the last reset, in order. */
  messages(): Promise<NatsMessage[]>;
  /** Resolves when the server has the message. The body is sent as JSON, unless it is a string or bytes. */
  publish(subject: string, body?: unknown): Promise<void>;
}

interface Stream {
  config: { name: string };
  created: string;
  state: { messages: number };
}

const OPTIONS = z.strictObject({
  subjects: z
    .array(z.string().regex(NATS_PATTERN))
    .describe('an array of subjects, such as ["orders.>"]')
    .optional(),
});

export function nats(options: NatsOptions = {}): StandaloneSystem<Nats> & Dependency<Nats> {
  checkOptions("nats()", options, OPTIONS);
  const own = (handle: Nats): StartedNats => handle as StartedNats;
  return {
    async start() {
      const { connect } = await import("@nats-io/transport-node");
      const server = await startNatsServer(["--jetstream", "--store_dir", "."]);
      try {
        const connection = await connect({ servers: server.url, reconnect: false, noEcho: true });
        const started = new StartedNats(server, connection, options.subjects ?? []);
        await connection.flush();
        return started;
      } catch (error) {
        await server.stop();
        throw error;
      }
    },
    reset: (handle) => own(handle).reset(),
    checkpoint: (handle) => own(handle).checkpoint(),
    stop: (handle) => own(handle).stop(),
    [TAKE_PROBLEM]: (handle) => own(handle).server.problem(),
  };
}

class StartedNats implements Nats {
  readonly url: string;
  readonly server: NatsServer;
  readonly #connection: NatsConnection;
  readonly #isListening: boolean;
  #heard: Msg[] = [];

  constructor(server: NatsServer, connection: NatsConnection, subjects: string[]) {
    this.url = server.url;
    this.server = server;
    this.#connection = connection;
    this.#isListening = subjects.length > 0;
    // A queue group gets a message once, even if several of its subjects match.
    for (const subject of subjects)
      connection.subscribe(subject, {
        queue: "lackmus",
        callback: (_, message) => void this.#heard.push(message),
      });
  }

  async messages(): Promise<NatsMessage[]> {
    if (!this.#isListening)
      throw misuse(
        "messages() of nats() listens to no subject.",
        'Name them, as in nats({ subjects: ["orders.>"] }).',
      );
    await this.#connection.flush();
    return this.#heard.map(messageOf);
  }

  async publish(subject: string, body?: unknown): Promise<void> {
    this.#connection.publish(subject, (await encodeBody(body)).content);
    await this.#connection.flush();
  }

  async reset(): Promise<void> {
    // Key-value buckets and object stores are streams too, and consumers go with their stream.
    for (let streams = await this.#streams(); streams.length > 0; streams = await this.#streams())
      for (const { config } of streams) await this.#ask(`STREAM.DELETE.${config.name}`);
    this.#heard = [];
  }

  /**
   * A purged stream keeps its sequence numbers and the ids by which it drops duplicates, and a new one has lost its
   * consumers. So once a stream has changed, only a restart of the service will do.
   */
  async checkpoint(): Promise<Restore> {
    const streams = await this.#streams();
    const heard = [...this.#heard];
    // The list does not show which messages a consumer has acknowledged.
    const areEmpty = streams.every(({ state }) => state.messages === 0);
    return async () => {
      if (!areEmpty || !isDeepStrictEqual(await this.#streams(), streams)) return false;
      this.#heard = [...heard];
      return true;
    };
  }

  async stop(): Promise<void> {
    await this.#connection.close().finally(this.server.stop);
  }

  async #streams(): Promise<Stream[]> {
    const { streams } = await this.#ask<{ streams: Stream[] | null }>("STREAM.LIST");
    return (streams ?? []).map(({ config, created, state }) => ({ config, created, state }));
  }

  async #ask<Answer>(request: string): Promise<Answer> {
    const reply = await this.#connection.request(`$JS.API.${request}`, "", { timeout: REQUEST_TIMEOUT_MS });
    const answer = reply.json<Answer & { error?: { description: string } }>();
    if (answer.error) throw new Error(answer.error.description);
    return answer;
  }
}

function messageOf({ subject, headers, data }: Msg): NatsMessage {
  const fields = [...(headers ?? [])].map(([name, values]) => [
    name,
    values.length === 1 ? values[0] : values,
  ]);
  return { subject, headers: Object.fromEntries(fields), body: decodeBody(data, undefined) };
}
