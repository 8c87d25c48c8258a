// A recording through the proxy, from its first open port to its summary.

import { isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { mistake, problemsIn } from "../../support/errors.js";
import { LOOPBACK } from "../../systems/ports.js";
import { listenToNats, type NatsTap } from "../events/nats.js";
import { listenForWebhooks, type WebhookOptions, type WebhookTap } from "../events/webhooks.js";
import type { Address } from "../listen.js";
import type { WireEvent } from "../wire.js";
import { Correlator } from "./correlator.js";
import { type RunningProxy, startProxy } from "./proxy/server.js";
import { hostnameOf, type UpstreamOptions } from "./proxy/upstream.js";
import { Warnings } from "./warnings.js";
import { RecordingWriter, type WriterOptions, type Written } from "./writer.js";

const DEFAULT_SETTLE_MS = 100;
/** For the exchanges that are under way at the end. */
const GRACE_MS = 2000;

export interface RecorderOptions {
  target: UpstreamOptions;
  listen: Address;
  out: { path: string; file: string };
  writing?: WriterOptions;
  hostHeader?: "keep" | "target";
  webhooks?: WebhookOptions;
  nats?: { url: string; subjects: string[] };
  settleMs?: number;
  onWarning?(warning: string): void;
}

export interface Recorder {
  origin: string;
  webhooks: string | undefined;
  /** Resolves if the recording cannot go on. `stop` then gives the problem. */
  failed: Promise<void>;
  stop(): Promise<Written>;
}

export async function startRecorder(options: RecorderOptions): Promise<Recorder> {
  const { target, out, settleMs = DEFAULT_SETTLE_MS } = options;
  let proxy: RunningProxy | undefined;
  let webhooks: WebhookTap | undefined;
  let nats: NatsTap | undefined;
  // The file is made last, so that a failure to start leaves none. No request is read before that.
  let writer!: RecordingWriter;
  let failure: { error: unknown } | undefined;
  let announceFailure = (): void => {};
  const onFailure = (error: unknown): void => {
    failure ??= { error };
    announceFailure();
  };
  const warnings = new Warnings(options.onWarning, (text) => writer?.redacted(text) ?? text);
  const correlator = new Correlator(
    {
      exchange: (...line) => writer.exchange(...line),
      events: (events) => writer.events(events),
      provisionalEvent: (...held) => writer.provisionalEvent(...held),
    },
    warnings,
    options.webhooks || options.nats ? settleMs : undefined,
  );
  /** False if it is not in the file. */
  const hear = (event: WireEvent): boolean => {
    if (!writer) return false;
    try {
      correlator.hear(event);
      return true;
    } catch (error) {
      onFailure(error);
      return false;
    }
  };
  const closeAll = async (): Promise<void> => {
    await Promise.all([webhooks?.close(), nats?.close()]).finally(() => proxy?.close());
  };
  try {
    webhooks = options.webhooks && (await listenForWebhooks(options.webhooks, hear));
    nats = options.nats && (await listenToNats(options.nats, hear));
    const host = hostHeaderFor(target.url, options.hostHeader);
    proxy = await startProxy(options.listen, { target, host, correlator, warnings, onFailure });
    refuseLoop("--target", target.url, proxy.origin);
    if (webhooks) refuseLoop("--webhook-forward", options.webhooks?.forward, webhooks.origin);
    const names = namesOf(proxy.origin);
    // A system that sees the client's Host puts its own scheme before it.
    const echoed = host ? [] : names.map((name) => name.replace("http:", target.url.protocol));
    const origins = [...new Set([target.url.origin, ...names, ...echoed])];
    const heading = {
      origins,
      webhooks: webhooks?.origin,
      subjects: options.nats?.subjects,
      ended: "cut off" as const,
    };
    writer = new RecordingWriter(out.path, out.file, heading, options.writing);
  } catch (error) {
    await closeAll();
    throw error;
  }
  return {
    origin: proxy.origin,
    webhooks: webhooks?.origin,
    failed: new Promise((resolve) => {
      announceFailure = resolve;
    }),
    async stop() {
      await proxy.drain(failure ? 0 : GRACE_MS);
      await sleep(Math.max(0, correlator.settlingMs()));
      await nats?.flush().catch(onFailure);
      await closeAll();
      if (!failure) writer.markWhole();
      const summary = writer.close();
      return {
        ...summary,
        warnings: [...warnings.all(), ...summary.warnings],
        problems: [...(failure ? problemsIn(failure.error) : []), ...summary.problems],
      };
    },
  };
}

/** Nothing keeps the client's. A system with no name builds redirects from it, and they should lead back here. */
export function hostHeaderFor(target: URL, choice?: "keep" | "target"): string | undefined {
  const hasName = target.hostname !== "localhost" && isIP(hostnameOf(target)) === 0;
  return choice === "target" || (hasName && choice !== "keep") ? target.host : undefined;
}

function namesOf(origin: string): string[] {
  const { port } = new URL(origin);
  return [origin, ...[LOOPBACK, "localhost"].map((host) => new URL(`http://${host}:${port}`).origin)];
}

function refuseLoop(flag: string, destination: URL | undefined, origin: string): void {
  const own = new URL(origin).hostname === LOOPBACK ? namesOf(origin) : [origin];
  if (destination && own.includes(destination.origin))
    throw mistake(
      `${flag} is ${destination.origin}, where Lackmus itself listens.`,
      "Listen on another port.",
    );
}
