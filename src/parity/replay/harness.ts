// What a replay runs against: a system at a URL or one that is started, the way to reset it, and the listeners for its events.

import { mistake } from "../../support/errors.js";
import { duration, quote } from "../../support/text.js";
import { httpService } from "../../systems/http-service.js";
import { LOOPBACK } from "../../systems/ports.js";
import { describeExit, finish, lastOutput, startShell } from "../../systems/process.js";
import { listenToNats } from "../events/nats.js";
import { listenForWebhooks } from "../events/webhooks.js";
import type { Address } from "../listen.js";
import type { Recording } from "../recording/reader.js";
import { Client, type Endpoint } from "./client.js";
import { EventCollector } from "./event-collector.js";

const RESET_REQUEST = /^(GET|POST|PUT|PATCH|DELETE) +(\/\S*)$/;

/** Exactly one of `target` and `start` is given. */
export interface HarnessOptions {
  /** Where commands run. */
  root: string;
  target?: URL;
  /** A shell command that serves on PORT. It also gets WEBHOOK_URL and NATS_URL, if the recordings have such events. */
  start?: string;
  ready?: string;
  env?: Record<string, string>;
  /** For a started system: SQL that sets up its Postgres database. */
  migrations?: string;
  /** A request such as "POST /reset", or a shell command. For a started system it replaces the restart. */
  reset?: string;
  webhook?: Address;
  nats?: string;
  requestTimeoutMs: number;
  tls?: Endpoint["tls"];
}

export class Harness {
  readonly collector = new EventCollector();
  readonly notes: string[] = [];
  webhookOrigin: string | undefined;
  /** Of a system that is started here: a time before that. */
  startedMs: number | undefined;
  readonly #options: HarnessOptions;
  readonly #closers: (() => Promise<void>)[] = [];
  #service: { url(): URL; reset(): Promise<void>; output(): string } | undefined;
  #isUsed = false;

  private constructor(options: HarnessOptions) {
    this.#options = options;
  }

  static async open(options: HarnessOptions, recordings: Recording[]): Promise<Harness> {
    const harness = new Harness(options);
    try {
      const env = { ...(await harness.#hearWebhooks(recordings)), ...(await harness.#hearNats(recordings)) };
      if (options.start !== undefined) await harness.#start(options.start, env);
      return harness;
    } catch (error) {
      await harness.close();
      throw error;
    }
  }

  get canReset(): boolean {
    return this.#service !== undefined || this.#options.reset !== undefined;
  }

  /** A started system moves with each restart. */
  get target(): Endpoint {
    const { target, requestTimeoutMs, tls } = this.#options;
    return { url: this.#service?.url() ?? (target as URL), timeoutMs: requestTimeoutMs, tls };
  }

  /** What a started system last printed. */
  output(): string {
    return this.#service?.output() ?? "";
  }

  /** Before each run. It does what can be done, which may be nothing. */
  async reset(): Promise<void> {
    if (this.#isUsed) await this.#service?.reset();
    this.#isUsed = true;
    const { reset } = this.#options;
    const [, method, path] = RESET_REQUEST.exec(reset ?? "") ?? [];
    if (method && path) await this.#resetByRequest(method, path);
    else if (reset !== undefined) await this.#resetByCommand(reset);
  }

  async close(): Promise<void> {
    for (const close of this.#closers.splice(0).reverse()) await close();
  }

  async #hearWebhooks(recordings: Recording[]): Promise<Record<string, string>> {
    const { file } = recordings.find(({ heading }) => heading.webhooks !== undefined) ?? {};
    if (file === undefined) return {};
    const { start, webhook = start === undefined ? undefined : { host: LOOPBACK, port: 0 } } = this.#options;
    if (!webhook)
      throw mistake("The recording has webhooks.", "Give --webhook PORT, where the target sends them.", {
        file,
      });
    const statusFor = (method: string, url: string): number => this.collector.statusFor(method, url);
    const tap = await listenForWebhooks({ ...webhook, statusFor }, (event) => this.collector.hear(event));
    this.#closers.push(tap.close);
    this.webhookOrigin = tap.origin;
    return { WEBHOOK_URL: tap.origin };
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

  async #start(command: string, events: Record<string, string>): Promise<void> {
    const { root, ready, env, migrations, reset } = this.#options;
    this.startedMs = Date.now();
    const database =
      migrations === undefined
        ? undefined
        : (await import("../../systems/postgres/postgres.js")).postgres({ migrations });
    const system = httpService({
      command,
      ready,
      database,
      env: { ...events, ...env },
      reset: reset === undefined ? undefined : () => {},
    });
    const api = await system.start({ root, note: (text) => this.notes.push(text) });
    this.#closers.push(() => system.stop(api));
    this.#service = {
      url: () => new URL(api.url),
      reset: () => system.reset(api),
      output: () => system.output(api),
    };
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
