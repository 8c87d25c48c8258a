// A system that is any command, in any language, which serves HTTP on the port in PORT.

import { resolve } from "node:path";
import { mistake } from "../support/errors.js";
import { isFolder } from "../support/files.js";
import {
  aFunction,
  aName,
  aStringRecord,
  aTimeout,
  checkOptions,
  expecting,
  isRecord,
  optional,
} from "../support/options.js";
import { aPath, createHttpApi, type HttpApi } from "./http-api.js";
import type { Database } from "./postgres/database.js";
import { type Launch, ServiceProcess } from "./service-process.js";
import {
  completed,
  LAUNCH,
  RENEW,
  type StandaloneSystem,
  type System,
  type SystemContext,
} from "./system.js";

export interface HttpServiceOptions {
  /** A shell command that stays in the foreground. */
  command: string;
  /** Relative to the project's folder. */
  cwd?: string;
  env?: Record<string, string>;
  database?: System<Database>;
  /** Clears what the service keeps in memory, in place of a restart. The database is restored before it runs. */
  reset?(api: HttpApi): unknown;
  /** A path that answers 2xx once the service is ready. Without one, any answer to `/` will do. */
  ready?: string;
  startTimeoutMs?: number;
}

export function httpService(
  options: HttpServiceOptions,
): StandaloneSystem<HttpApi> & Required<System<HttpApi>> {
  checkOptions("httpService()", options, {
    command: aName,
    cwd: optional(aName),
    env: optional(aStringRecord),
    database: optional(expecting("the result of postgres()", (value) => isRecord(value) && "start" in value)),
    reset: optional(aFunction),
    ready: optional(aPath),
    startTimeoutMs: optional(aTimeout),
  });
  const services = new WeakMap<HttpApi, Service>();
  const serviceOf = (api: HttpApi): Service => services.get(api) as Service;
  return {
    async start(context?: Partial<SystemContext>) {
      const service = await Service.start(options, completed(context));
      services.set(service.api, service);
      return service.api;
    },
    reset: (api) => serviceOf(api).reset(),
    restart: (api) => serviceOf(api).restart(),
    [RENEW]: (api) => serviceOf(api).renew(),
    [LAUNCH]: { command: options.command, cwd: options.cwd ?? "." },
    stop: (api) => serviceOf(api).stop(),
    check: (api) => serviceOf(api).process.check(),
    output: (api) => serviceOf(api).process.output(),
  };
}

class Service {
  readonly api = createHttpApi(() => this.process);
  process!: ServiceProcess;
  readonly #options: HttpServiceOptions;
  readonly #launch: Launch;
  readonly #database: Database | undefined;
  /** Brings the database back to how the booted service left it; false if that takes a restart. */
  #restoreBooted: () => Promise<boolean> = async () => true;

  private constructor(options: HttpServiceOptions, cwd: string, database: Database | undefined) {
    const { command, ready, startTimeoutMs = 30_000 } = options;
    this.#options = options;
    this.#database = database;
    this.#launch = { command, cwd, ready, startTimeoutMs, env: { ...database?.env, ...options.env } };
  }

  static async start(options: HttpServiceOptions, context: SystemContext): Promise<Service> {
    const cwd = resolve(context.root, options.cwd ?? ".");
    if (!isFolder(cwd)) throw mistake(`The folder ${cwd} does not exist.`, 'Correct "cwd" of httpService().');
    const service = new Service(options, cwd, await options.database?.start(context));
    try {
      await service.#boot();
      return service;
    } catch (error) {
      await service.stop();
      throw error;
    }
  }

  async reset(): Promise<void> {
    const { reset } = this.#options;
    const keepsRunning = reset !== undefined && this.process.isIdle && (await this.#restoreBooted());
    if (!keepsRunning) await this.renew();
    await reset?.(this.api);
  }

  async renew(): Promise<void> {
    await this.process.stop();
    if (this.#database) await this.#options.database?.reset(this.#database);
    await this.#boot();
  }

  async restart(): Promise<void> {
    await this.process.stop();
    await this.#launchProcess();
  }

  async stop(): Promise<void> {
    await this.process?.stop();
    if (this.#database) await this.#options.database?.stop?.(this.#database);
  }

  #launchProcess(): Promise<void> {
    return ServiceProcess.start(this.#launch, (process) => {
      this.process = process;
    });
  }

  async #boot(): Promise<void> {
    await this.#launchProcess();
    // A service that is not restarted will not create its tables or rows again.
    if (this.#options.reset && this.#database) this.#restoreBooted = await this.#database.checkpoint();
  }
}
