// What a replay runs against: a system at a URL or one that is started, the way to reset it, and the listeners for its events.

import { mistake } from "../../support/errors.js";
import { duration, quote } from "../../support/text.js";
import { LOOPBACK } from "../../systems/ports.js";
import { describeExit, finish, lastOutput, startShell } from "../../systems/process.js";
import { Comparer } from "../comparison/comparer.js";
import { type Move, Origins } from "../comparison/origins.js";
import { listenForCalls } from "../events/calls.js";
import { listenToNats } from "../events/nats.js";
import type { Address } from "../listen.js";
import { hasEvents } from "../recording/events.js";
import type { Recording } from "../recording/reader.js";
import { NO_RULES } from "../rules/rules.js";
import { Settling } from "../settling.js";
import { type StartedSystem, startSystem } from "../started-system.js";
import type { WireEvent } from "../wire.js";
import { Client, type Endpoint } from "./client.js";
import { EventCollector, type Waits } from "./event-collector.js";
import { RecordedClock } from "./recorded-clock.js";
import { StandIn } from "./stand-in.js";

export const RESET_REQUEST = /^(GET|POST|PUT|PATCH|DELETE) +(\/\S*)$/;

/** Exactly one of `target` and `start` is given. */
export interface HarnessOptions {
  /** Where commands run. */
  root: string;
  target?: URL;
  /** A shell command that serves on PORT. It gets the variables of the recordings' dependencies, and WEBHOOK_URL and NATS_URL. */
  start?: string;
  ready?: string;
  env?: Record<string, string>;
  /** For a started system: SQL that sets up its Postgres database. */
  migrations?: string;
  /** A request such as "POST /reset", or a shell command. For a started system it replaces the restart. */
  reset?: string;
  /** A started system's clock is left as it is. */
  realClock?: boolean;
  webhook?: Address;
  nats?: string;
  requestTimeoutMs: number;
  tls?: Endpoint["tls"];
}

export class Harness {
  readonly collector = new EventCollector();
  readonly standIn = new StandIn();
  readonly clock: RecordedClock;
  readonly notes: string[] = [];
  readonly #options: HarnessOptions;
  readonly #recordings: Recording[];
  readonly #closers: (() => Promise<void>)[] = [];
  /** Where calls are heard, by the variable of their dependency. Webhooks have none. */
  readonly #origins = new Map<string | undefined, string>();
  #eventVariables: Record<string, string> = {};
  #system: StartedSystem | undefined;
  /** The recording that the system has just been started for. */
  #startedFor: Recording | undefined;

  private constructor(options: HarnessOptions, recordings: Recording[]) {
    [this.#options, this.#recordings] = [options, recordings];
    this.clock = new RecordedClock(!options.realClock, (text) => this.notes.push(text));
    if (recordings.some(({ heading }) => heading.dependencies ?? heading.database))
      this.collector.settling = new Settling();
  }

  static async open(options: HarnessOptions, recordings: Recording[]): Promise<Harness> {
    const harness = new Harness(options, recordings);
    try {
      await harness.#hearDependencies();
      harness.#eventVariables = {
        ...(await harness.#hearWebhooks()),
        ...(await harness.#hearNats(recordings)),
      };
      if (options.start !== undefined) await harness.#start(recordings[0] as Recording);
      return harness;
    } catch (error) {
      await harness.close();
      throw error;
    }
  }

  get canReset(): boolean {
    return this.#system !== undefined || this.#options.reset !== undefined;
  }

  /** A started system moves with each restart. */
  get target(): Endpoint {
    const { target, requestTimeoutMs, tls } = this.#options;
    return { url: this.#system?.url() ?? (target as URL), timeoutMs: requestTimeoutMs, tls };
  }

  /** Of a system that is started here: a time before that, by its clock. */
  get startedMs(): number | undefined {
    return this.#system && this.clock.startedMs;
  }

  /** What a started system last printed. */
  output(): string {
    return this.#system?.output() ?? "";
  }

  /** From where the recorded system's calls went, to where they go now. */
  movesOfCalls({ heading: { webhooks, dependencies = {} } }: Recording): Move[] {
    return [[undefined, webhooks] as const, ...Object.entries(dependencies)].flatMap(([name, url]) =>
      url === undefined ? [] : { from: [new URL(url).origin], to: this.#origins.get(name) as string },
    );
  }

  /** Before each run. It does what can be done, which may be nothing. If the system has started, it gives that start's events. */
  async reset(recording: Recording, { settleMs, waitMs }: Waits): Promise<WireEvent[] | undefined> {
    const { reset } = this.#options;
    if (this.#system && this.#startedFor !== recording) await this.#renew(this.#system, recording);
    const hasCalls = this.#startedFor === recording && recording.heading.dependencies;
    this.#startedFor = undefined;
    const startup = hasCalls
      ? await this.collector.takeAfter(settleMs, recording.startup.length, waitMs)
      : undefined;
    const [, method, path] = RESET_REQUEST.exec(reset ?? "") ?? [];
    if (method && path) await this.#resetByRequest(method, path);
    else if (reset !== undefined) await this.#resetByCommand(reset);
    if (hasEvents(recording.heading)) await this.collector.clear(settleMs);
    return startup;
  }

  async close(): Promise<void> {
    await this.#system?.stop();
    await this.clock.close();
    for (const close of this.#closers.splice(0).reverse()) await close();
  }

  async #listen(address: Address, dependency?: string): Promise<string> {
    const tap = await listenForCalls(
      { ...address, dependency },
      (_, asking) => asking.then((asked) => (asked ? this.standIn.replyTo(asked) : { status: 400 })),
      (call) => this.collector.hear(call),
    );
    this.#closers.push(tap.close);
    this.#origins.set(dependency, tap.origin);
    return tap.origin;
  }

  async #hearDependencies(): Promise<void> {
    for (const { file, heading } of this.#recordings)
      for (const name of Object.keys(heading.dependencies ?? {})) {
        if (this.#options.start === undefined)
          throw mistake(
            `The recording has calls to ${name}, which a system that runs already would make to the real one.`,
            "Give --start COMMAND, so that they are answered from the recording.",
            { file },
          );
        if (!this.#origins.has(name)) await this.#listen({ host: LOOPBACK, port: 0 }, name);
      }
  }

  async #hearWebhooks(): Promise<Record<string, string>> {
    const { file } = this.#recordings.find(({ heading }) => heading.webhooks !== undefined) ?? {};
    if (file === undefined) return {};
    const { start, webhook = start === undefined ? undefined : { host: LOOPBACK, port: 0 } } = this.#options;
    if (!webhook)
      throw mistake("The recording has webhooks.", "Give --webhook PORT, where the target sends them.", {
        file,
      });
    return { WEBHOOK_URL: await this.#listen(webhook) };
  }

  async #hearNats(recordings: Recording[]): Promise<Record<string, string>> {
    const { file } = recordings.find(({ heading }) => heading.subjects !== undefined) ?? {};
    if (file === undefined) return {};
    let url = this.#options.nats;
    if (url === undefined) {
      if (this.#options.start === undefined)
        throw mistake("The recording has NATS events.", "Give --nats URL, where the target publishes.", {
          file,
        });
      const server = await (await import("../../systems/nats.js")).startNatsServer();
      this.#closers.push(server.stop);
      url = server.url;
    }
    const subjects = recordings.flatMap(({ heading }) => heading.subjects ?? []);
    const tap = await listenToNats({ url, subjects }, (event) => this.collector.hear(event));
    this.#closers.push(tap.close);
    this.collector.flush = tap.flush;
    return { NATS_URL: url };
  }

  async #start(recording: Recording): Promise<void> {
    const { root, start, ready, env, migrations, reset } = this.#options;
    const dependencies = this.#recordings.flatMap(({ heading }) =>
      Object.entries(heading.dependencies ?? {}).map(([name, url]) => [
        name,
        url.replace(/^http:\/\/[^/]+/, this.#origins.get(name) as string),
      ]),
    );
    const options = {
      ...{ root, command: start as string, ready, migrations, keepsProcess: reset !== undefined },
      // A dependency wins over `env`, which may have the address of the real one.
      env: { ...this.#eventVariables, ...env, ...Object.fromEntries(dependencies) },
      watchesRows: this.#recordings.some(({ heading }) => heading.database),
      note: (text: string) => this.notes.push(text),
    };
    this.#system = await this.clock.start(recording, async (clock) => {
      await this.#expectStartup(recording);
      return startSystem({ ...options, clock });
    });
    [this.collector.takeChanges, this.#startedFor] = [this.#system.takeChanges, recording];
  }

  async #renew(system: StartedSystem, recording: Recording): Promise<void> {
    const keepsProcess = this.#options.reset !== undefined;
    if (!this.clock.suits(recording, keepsProcess)) {
      this.collector.takeChanges = undefined;
      await system.stop();
      return this.#start(recording);
    }
    await this.#expectStartup(recording);
    if (!keepsProcess) this.clock.rewind(recording);
    await system.reset();
    this.#startedFor = keepsProcess ? undefined : recording;
  }

  async #expectStartup(recording: Recording): Promise<void> {
    await this.collector.clear(0);
    const secrets = { given: (name: string) => process.env[name] || undefined, factsOf: () => undefined };
    this.standIn.begin(new Comparer(NO_RULES, new Origins(this.movesOfCalls(recording)), { secrets }), []);
    this.standIn.expect(recording.startup);
  }

  async #resetByRequest(method: string, path: string): Promise<void> {
    const client = await Client.to(this.target);
    const answer = await client
      .send({ method, path, headers: [], body: undefined })
      .ended.finally(() => client.close());
    if ("status" in answer && answer.status < 300) return;
    const what =
      "status" in answer ? `was answered with ${answer.status}` : `got no answer: ${answer.failure}`;
    throw mistake(`The reset ${method} ${path} ${what}.`, "Correct it, or make the system serve it.");
  }

  async #resetByCommand(command: string): Promise<void> {
    const { root, env, requestTimeoutMs } = this.#options;
    const running = startShell(command, {
      cwd: root,
      env: { ...env, TARGET_URL: this.target.url.href.replace(/\/$/, "") },
    });
    const { exit, output } = await finish(running, requestTimeoutMs);
    if (exit?.code === 0) return;
    const what = exit ? describeExit(exit) : `did not end within ${duration(requestTimeoutMs)}`;
    throw mistake(`The reset ${quote(command)} ${what}.${lastOutput(output)}`, "Make it exit with 0.");
  }
}
