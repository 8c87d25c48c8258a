// A started module system: its processes, and the one handle that `real` gets through all of them.

import { mistake } from "../../support/errors.js";
import { haltIfInterrupted } from "../cleanup.js";
import type { Effects } from "../effects.js";
import type { Database } from "../postgres/database.js";
import { Service } from "../service.js";
import type { System, SystemContext } from "../system.js";
import { Handles, isHandle, proxyTarget } from "./handles.js";
import { ModuleProcess } from "./module-process.js";
import type { Remote, Untyped } from "./types.js";

export interface ModuleSystemOptions<Module = Untyped, Handle = unknown> {
  /** The module's file, relative to the project's folder. */
  path: string;
  env?: Record<string, string>;
  database?: System<Database>;
  /** Runs after each reset and restart. `real` gets its result in place of the module. */
  create?(module: Remote<Module>): Handle | PromiseLike<Handle>;
  /** Clears what the module keeps, in place of a new process. The database is restored before it runs. */
  reset?(module: Remote<Module>): unknown;
  startTimeoutMs?: number;
}

export class StartedModule {
  readonly handle = forwardingTo(() => this.#subject);
  readonly #options: ModuleSystemOptions;
  readonly #service: Service<ModuleProcess>;
  /** Started ahead, since most of a reset is the start of Node. */
  #next: ModuleProcess | undefined;
  #handles: Handles | undefined;
  #subject: object = {};

  constructor(file: string, root: string, options: ModuleSystemOptions) {
    const { path, database, reset, startTimeoutMs = 30_000 } = options;
    this.#options = options;
    this.#service = new Service({
      database,
      keepsProcess: reset !== undefined,
      countedAs: "module",
      launch: async (env, adopt) => {
        await haltIfInterrupted();
        const start = (): ModuleProcess => new ModuleProcess(file, root, { ...env, ...options.env });
        const process = this.#next ?? start();
        adopt(process);
        this.#next = reset ? undefined : start();
        await process.load(path, startTimeoutMs);
      },
    });
  }

  async start(context: SystemContext): Promise<void> {
    try {
      await this.#service.start(context);
      await this.#open();
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  async reset(): Promise<void> {
    await this.#service.reset();
    if (this.#options.reset) await this.#service.next().send({ action: "release" });
    await this.#open(this.#options.reset);
  }

  async renew(): Promise<void> {
    await this.#service.renew();
    await this.#open();
  }

  async restart(): Promise<void> {
    await this.#service.restart();
    await this.#open();
  }

  setTime(now: number): Promise<void> {
    return this.#service.setTime(now);
  }

  check(): Promise<void> {
    return this.#service.check();
  }

  get ownDatabase(): Database | undefined {
    return this.#service.ownDatabase;
  }

  takeEffects(): Promise<Effects> {
    return this.#service.takeEffects();
  }

  output(): string {
    return this.#service.output();
  }

  async stop(): Promise<void> {
    await Promise.all([this.#next?.stop(), this.#service.stop()]);
  }

  async #open(prepare?: (module: object) => unknown): Promise<void> {
    const { create = (module: object): unknown => module } = this.#options;
    this.#handles?.expire();
    const handles = new Handles(this.#service.next());
    this.#handles = handles;
    await prepare?.(handles.module);
    const subject = await create(handles.module);
    if (Object(subject) !== subject)
      throw mistake(
        '"create" of moduleSystem() returned no object.',
        "Return a handle, or an object of handles.",
      );
    this.#subject = subject as object;
    // What is kept for a whole sequence will change, unseen from here.
    handles.forgetSnapshots();
  }
}

function forwardingTo(subject: () => object): object {
  return new Proxy(proxyTarget(), {
    get(_, key) {
      const value = Reflect.get(subject(), key);
      // The methods of a Map work on nothing but the Map itself.
      const isLocalMethod = typeof key === "string" && typeof value === "function" && !isHandle(value);
      return isLocalMethod ? value.bind(subject()) : value;
    },
    set: (_, key, value) => Reflect.set(subject(), key, value),
    has: (_, key) => Reflect.has(subject(), key),
    deleteProperty: (_, key) => Reflect.deleteProperty(subject(), key),
    ownKeys: () => Reflect.ownKeys(subject()),
    getOwnPropertyDescriptor(_, key) {
      const descriptor = Reflect.getOwnPropertyDescriptor(subject(), key);
      return descriptor && { ...descriptor, configurable: true };
    },
    apply: (_, _this, args) => Reflect.apply(subject() as () => unknown, undefined, args),
    construct: (_, args) => Reflect.construct(subject() as new () => object, args),
  });
}
