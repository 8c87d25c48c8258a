// Opens all that hears a recorded system's events.

import { LOOPBACK } from "../../systems/ports.js";
import { type Answerer, type CallTap, listenForCalls } from "../events/calls.js";
import { listenToNats, type NatsTap } from "../events/nats.js";
import type { Address } from "../listen.js";
import type { Heading } from "../recording/format.js";
import type { WireEvent } from "../wire.js";
import { Forwarder, shownPathOf } from "./forwarder.js";

export interface TapOptions {
  /** `forward` is the real receiver. Its path goes before each webhook's. */
  webhooks?: Address & { forward?: URL };
  /** The real ones, by the variable in which a started system finds each one's proxy. */
  dependencies?: Record<string, URL>;
  nats?: { url: string; subjects: string[] };
}

const ACCEPT: Answerer = async () => ({ status: 200 });

export class Taps {
  readonly heading: Pick<Heading, "webhooks" | "dependencies" | "subjects"> = {};
  /** For a started system. */
  readonly env: Record<string, string> = {};
  readonly #calls: CallTap[] = [];
  readonly #forwarders: Forwarder[] = [];
  #nats: NatsTap | undefined;

  /** Call `close` even if this throws. A call whose `hear` returns false gets 503. */
  async open(
    { webhooks, dependencies = {}, nats }: TapOptions,
    hear: (event: WireEvent) => boolean,
    warn: (warning: string) => void,
  ): Promise<void> {
    const listen = async (at: Address & { dependency?: string }, forwarder?: Forwarder): Promise<string> => {
      const tap = await listenForCalls(at, forwarder?.answer ?? ACCEPT, hear);
      this.#calls.push(tap);
      if (forwarder) this.#forwarders.push(forwarder);
      return tap.origin;
    };
    if (webhooks) {
      const { forward, ...address } = webhooks;
      this.env.WEBHOOK_URL = this.heading.webhooks = await listen(
        address,
        forward && new Forwarder(forward, warn),
      );
    }
    for (const [dependency, url] of Object.entries(dependencies)) {
      const path = shownPathOf(url);
      const forwarder = new Forwarder(url, warn, path);
      forwarder.origin = await listen({ host: LOOPBACK, port: 0, dependency }, forwarder);
      this.env[dependency] = forwarder.origin + (path === "/" ? "" : path);
      this.heading.dependencies = { ...this.heading.dependencies, [dependency]: this.env[dependency] };
    }
    if (!nats) return;
    this.#nats = await listenToNats(nats, hear);
    [this.env.NATS_URL, this.heading.subjects] = [nats.url, nats.subjects];
  }

  /** Resolves once no call waits for its answer. */
  quiet(): Promise<unknown> {
    return Promise.all(this.#calls.map((tap) => tap.quiet()));
  }

  /** Throws if a message may be missing. */
  async flush(): Promise<void> {
    await this.#nats?.flush();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#calls.map((tap) => tap.close()), this.#nats?.close()]);
    for (const forwarder of this.#forwarders) forwarder.close();
  }
}
