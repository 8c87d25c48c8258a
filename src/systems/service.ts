// Keeps a process and its database in step through resets and restarts.

import { z } from "zod";
import { aFunction, aTimeout } from "../support/schema.js";
import type { Control } from "./control.js";
import type { Database } from "./postgres/database.js";
import { PostgresProxy, whyNoProxy } from "./postgres/proxy.js";
import type { RunContext, System } from "./system.js";
import { Traffic } from "./traffic.js";

/** The options of every system that is a process. */
export const SERVICE_OPTIONS = {
  // z.record() would refuse process.env.
  env: z.object().catchall(z.string()).describe("an object of strings").optional(),
  database: z.object({ start: aFunction }).describe("the result of postgres()").optional(),
  reset: aFunction.optional(),
  startTimeoutMs: aTimeout.optional(),
};

export interface Stoppable {
  /** Up, and not still busy with a call that nobody waits for. */
  readonly isIdle: boolean;
  readonly hasExited?: boolean;
  stop(): Promise<void>;
}

interface Plan<Process> {
  database: System<Database> | undefined;
  /** The user clears the process's memory, so a reset need not restart it. */
  keepsProcess: boolean;
  /** `env` holds the database's variables. `adopt` gets the process before it is ready. */
  launch(env: Record<string, string>, adopt: (process: Process) => void): Promise<void>;
}

export class Service<Process extends Stoppable> implements Control {
  process!: Process;
  readonly traffic = new Traffic();
  readonly instances = 1;
  database: PostgresProxy | undefined;
  whyNoDatabase: string | undefined;
  readonly #plan: Plan<Process>;
  #database: Database | undefined;
  #takesCheckpoint = false;
  /** Brings the database back to how the booted process left it; false if that takes a restart. */
  #restoreBooted: () => Promise<boolean> = async () => true;

  constructor(plan: Plan<Process>) {
    this.#plan = plan;
  }

  async start(context: RunContext): Promise<void> {
    this.#database = await this.#plan.database?.start(context);
    this.#takesCheckpoint = !!this.#database && (this.#plan.keepsProcess || !!context.needsControl);
    try {
      this.whyNoDatabase = this.#database && whyNoProxy(this.#database);
      if (this.#database && context.needsControl && !this.whyNoDatabase)
        this.database = await PostgresProxy.start(this.#database, this.traffic);
      await this.#boot();
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  async reset(): Promise<void> {
    if (!this.#plan.keepsProcess || !(await this.#restore())) await this.renew();
  }

  async renew(): Promise<void> {
    await this.process.stop();
    if (this.#database) await this.#plan.database?.reset(this.#database);
    await this.#boot();
  }

  async restart(): Promise<void> {
    await this.process.stop();
    await this.#launch();
  }

  get restore(): Control["restore"] {
    return this.#plan.keepsProcess || !this.#takesCheckpoint ? undefined : () => this.#restore();
  }

  on<T>(_instance: number, work: () => T): T {
    return work();
  }

  isUp(): boolean {
    return !this.process.hasExited;
  }

  kill(): Promise<void> {
    return this.process.stop();
  }

  async stop(): Promise<void> {
    await this.process?.stop();
    await this.database?.stop();
    this.database = undefined;
    const database = this.#database;
    this.#database = undefined;
    if (database) await this.#plan.database?.stop?.(database);
  }

  async #restore(): Promise<boolean> {
    return this.process.isIdle && this.#restoreBooted();
  }

  #launch(): Promise<void> {
    return this.#plan.launch({ ...(this.database ?? this.#database)?.env }, (process) => {
      this.process = process;
    });
  }

  async #boot(): Promise<void> {
    await this.#launch();
    // A process that is not restarted will not create its tables or rows again.
    if (this.#takesCheckpoint && this.#database) this.#restoreBooted = await this.#database.checkpoint();
  }
}
