// A service's database, with the proxy that stands before it during a twin's run.

import { ChangeLog } from "./postgres/change-log.js";
import type { Database } from "./postgres/database.js";
import { PostgresProxy, whyNoProxy } from "./postgres/proxy.js";
import type { Restore, RunContext, System } from "./system.js";
import type { Traffic } from "./traffic.js";

export class ServiceDatabase {
  proxy: PostgresProxy | undefined;
  whyNoProxy: string | undefined;
  changeLog: ChangeLog | undefined;
  handle: Database | undefined;
  readonly #system: System<Database>;

  constructor(system: System<Database>) {
    this.#system = system;
  }

  get env(): Record<string, string> {
    return { ...(this.proxy ?? this.handle)?.env };
  }

  /** The service may yet commit something that neither a checkpoint nor a restore would see. */
  get isInUse(): boolean {
    return !!this.proxy && (this.proxy.isBusy || this.proxy.hasOpenTransaction);
  }

  async start(context: RunContext, traffic: Traffic): Promise<void> {
    this.handle = await this.#system.start(context);
    if (context.watchesEffects) this.changeLog = new ChangeLog(this.handle.url);
    if (!context.needsControl) return;
    this.whyNoProxy = whyNoProxy(this.handle);
    if (!this.whyNoProxy) this.proxy = await PostgresProxy.start(this.handle, traffic);
  }

  async reset(): Promise<void> {
    await this.#system.reset(this.handle as Database);
  }

  checkpoint(): Promise<Restore> {
    return (this.handle as Database).checkpoint();
  }

  async stop(): Promise<void> {
    const [proxy, handle] = [this.proxy, this.handle];
    this.proxy = this.handle = undefined;
    await proxy?.stop();
    await this.changeLog?.close();
    if (handle) await this.#system.stop?.(handle);
  }
}
