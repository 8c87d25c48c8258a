// A recording through the proxy, from its first open port to its summary.

import { isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { within } from "../../support/deadline.js";
import { mistake, problemsIn } from "../../support/errors.js";
import { onInterrupt } from "../../systems/cleanup.js";
import { LOOPBACK } from "../../systems/ports.js";
import { lastOutput } from "../../systems/process.js";
import type { Address } from "../listen.js";
import { isCallOfDependency } from "../recording/events.js";
import type { Exclusion } from "../rules/exclusion.js";
import { type StartedSystem, type StartOptions, startSystem } from "../started-system.js";
import type { WireEvent } from "../wire.js";
import { Correlator } from "./correlator.js";
import type { ProxyContext } from "./proxy/relay.js";
import { type RunningProxy, startProxy } from "./proxy/server.js";
import { hostnameOf, type UpstreamOptions } from "./proxy/upstream.js";
import { type TapOptions, Taps } from "./taps.js";
import { Turns } from "./turns.js";
import { Warnings } from "./warnings.js";
import { RecordingWriter, type WriterOptions, type Written } from "./writer.js";

const DEFAULT_SETTLE_MS = 100;
/** For the exchanges that are under way at the end. */
const GRACE_MS = 2000;

export interface RecorderOptions extends TapOptions {
  /** A system that runs, or one to start. */
  target: UpstreamOptions | Pick<StartOptions, "root" | "command" | "ready" | "migrations">;
  listen: Address;
  out: { path: string; file: string };
  writing?: WriterOptions;
  exclusion?: Exclusion;
  hostHeader?: "keep" | "target";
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
  const session = new Session(options);
  try {
    return await session.open();
  } catch (error) {
    await session.abandon();
    throw error;
  }
}

class Session {
  readonly #options: RecorderOptions;
  readonly #settleMs: number;
  readonly #taps = new Taps();
  readonly #warnings: Warnings;
  readonly #correlator: Correlator;
  /** The calls that a started system makes before there is a file. */
  readonly #early: WireEvent[] = [];
  #system: StartedSystem | undefined;
  #turns: Turns | undefined;
  #proxy: RunningProxy | undefined;
  /** The file is made last, so that a failure to start leaves none. No request is read before that. */
  #writer!: RecordingWriter;
  #failure: { error: unknown } | undefined;
  #announceFailure = (): void => {};

  constructor(options: RecorderOptions) {
    const { target, webhooks, nats, dependencies, settleMs = DEFAULT_SETTLE_MS } = options;
    [this.#options, this.#settleMs] = [options, settleMs];
    this.#warnings = new Warnings(options.onWarning, (text) => this.#writer?.redacted(text) ?? text);
    const hearsEvents = webhooks || nats || dependencies || ("command" in target && target.migrations);
    this.#correlator = new Correlator(
      {
        exchange: (...line) => this.#writer.exchange(...line),
        events: (events) => this.#writer.events(events),
        provisionalEvent: (...held) => this.#writer.provisionalEvent(...held),
      },
      this.#warnings,
      hearsEvents ? settleMs : undefined,
      options.exclusion,
    );
  }

  async open(): Promise<Recorder> {
    const { listen, hostHeader, webhooks, out, writing } = this.#options;
    const { heading } = this.#taps;
    await this.#taps.open(
      this.#options,
      (event) => this.#hear(event),
      (warning) => this.#warnings.add(warning),
    );
    const target = await this.#target();
    const host = hostHeaderFor(target.url, hostHeader);
    const [correlator, warnings, onFailure] = [this.#correlator, this.#warnings, this.#onFailure];
    this.#proxy = await startProxy(listen, {
      target,
      host,
      correlator,
      warnings,
      hold: this.#holder(),
      onFailure,
    });
    const { origin } = this.#proxy;
    refuseLoop("--target", target.url, origin);
    if (heading.webhooks) refuseLoop("--webhook-forward", webhooks?.forward, heading.webhooks);
    const names = namesOf(origin);
    // A system that sees the client's Host puts its own scheme before it.
    const echoed = host ? [] : names.map((name) => name.replace("http:", target.url.protocol));
    this.#writer = new RecordingWriter(
      out.path,
      out.file,
      {
        origins: [...new Set([target.url.origin, ...names, ...echoed])],
        ...heading,
        database: this.#system?.takeChanges && "postgres",
        day: new Date().toISOString().slice(0, "2026-01-02".length),
        excluded: this.#options.exclusion?.routes,
        ended: "cut off",
      },
      { ...writing, timesEachLine: this.#system !== undefined },
    );
    this.#writer.events(this.#early.splice(0).map((event) => ({ event })));
    let stopping: Promise<Written> | undefined;
    const stop = (): Promise<Written> => {
      stopping ??= this.#stop();
      return stopping;
    };
    // Ctrl-C releases the newest first, so the system outlives the recording.
    const release = this.#system && onInterrupt(stop);
    return {
      origin,
      webhooks: heading.webhooks,
      failed: new Promise((resolve) => {
        this.#announceFailure = resolve;
      }),
      stop: () => stop().finally(release),
    };
  }

  async abandon(): Promise<void> {
    await this.#closePorts();
    await this.#system?.stop();
  }

  async #target(): Promise<UpstreamOptions> {
    const { target } = this.#options;
    if ("url" in target) return target;
    this.#system = await startSystem({ ...target, env: this.#taps.env, watchesRows: true, note() {} });
    return { url: this.#system.url() };
  }

  #holder(): ProxyContext["hold"] {
    const { dependencies, webhooks, nats, settleMs } = this.#options;
    const takeChanges = this.#system?.takeChanges;
    if (!dependencies && !takeChanges)
      return (_, begin) => {
        const waitMs = this.#correlator.settlingMs();
        if (waitMs > 0) setTimeout(begin, Math.ceil(waitMs)).unref();
        return waitMs > 0;
      };
    const turns = new Turns({
      correlator: this.#correlator,
      warnings: this.#warnings,
      settleMs: this.#settleMs,
      settlesWrites: (webhooks ?? nats ?? settleMs) !== undefined,
      takeChanges,
      quiet: () => this.#taps.quiet(),
      onFailure: this.#onFailure,
    });
    this.#turns = turns;
    return (request, begin) => {
      turns.admit(request, begin);
      return true;
    };
  }

  /** False if it will not be in the file. */
  #hear(event: WireEvent): boolean {
    if (!this.#writer) return "command" in this.#options.target && this.#early.push(event) > 0;
    try {
      if (isCallOfDependency(event) && !this.#correlator.latest) this.#writer.events([{ event }]);
      else this.#correlator.hear(event);
      this.#turns?.noteEffect();
      return true;
    } catch (error) {
      this.#onFailure(error);
      return false;
    }
  }

  readonly #onFailure = (error: unknown): void => {
    this.#failure ??= { error };
    this.#announceFailure();
  };

  async #closePorts(): Promise<void> {
    await this.#taps.close().finally(() => this.#proxy?.close());
  }

  async #stop(): Promise<Written> {
    await this.#proxy?.drain(this.#failure ? 0 : GRACE_MS);
    await sleep(this.#turns ? this.#settleMs : Math.max(0, this.#correlator.settlingMs()));
    if (this.#turns) await within(GRACE_MS, this.#taps.quiet());
    await this.#taps.flush().catch(this.#onFailure);
    await this.#closePorts();
    await this.#turns?.end().catch(this.#onFailure);
    if (this.#system?.isUp() === false) {
      const message = `The system went down while it was recorded.${lastOutput(this.#system.output())}`;
      this.#onFailure(mistake(message, "Find the cause, and record again."));
    }
    await this.#system?.stop().catch(this.#onFailure);
    if (!this.#failure) this.#writer.markWhole();
    const summary = this.#writer.close();
    return {
      ...summary,
      warnings: [...this.#warnings.all(), ...summary.warnings],
      problems: [...(this.#failure ? problemsIn(this.#failure.error) : []), ...summary.problems],
    };
  }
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
