// Keeps a service's processes, its database and its dependencies in step through resets and restarts.

import { z } from "zod";
import { allEnded } from "../support/deadline.js";
import type { LackmusError } from "../support/errors.js";
import { aFunction, aTimeout } from "../support/schema.js";
import { cannotSetClock, type SharedClock } from "./clock/clock.js";
import { confirmOnClock } from "./clock/confirm.js";
import type { ChildCounters, ChildKind } from "./code-coverage/child-counters.js";
import type { Control } from "./control.js";
import { Dependencies } from "./dependencies/dependencies.js";
import type { DependencySystems } from "./dependencies/dependency.js";
import type { Effects } from "./effects.js";
import { type Instance, Instances } from "./instances.js";
import type { Database } from "./postgres/database.js";
import { ServiceDatabase } from "./service-database.js";
import type { Restore, RunContext, System } from "./system.js";
import { Traffic } from "./traffic.js";

/** The options of every system that is a process. */
export const SERVICE_OPTIONS = {
  // z.record() would refuse process.env.
  env: z.object().catchall(z.string()).describe("an object of strings").optional(),
  database: z.object({ start: aFunction }).describe("the result of postgres()").optional(),
  reset: aFunction.optional(),
  startTimeoutMs: aTimeout.optional(),
};

interface Plan<Process> {
  database: System<Database> | undefined;
  dependencies?: DependencySystems | undefined;
  instances?: number | undefined;
  /** The user clears the process's memory, so a reset need not restart it. */
  keepsProcess: boolean;
  alwaysRestarts?: boolean;
  /** Present if the coverage of its Node processes can be measured. */
  countedAs?: ChildKind;
  /** `env` leads to the database and the dependencies. `adopt` gets the process before it is ready. */
  launch(env: Record<string, string>, adopt: (process: Process) => void): Promise<void>;
}

export class Service<Process extends Instance> implements Control {
  readonly traffic = new Traffic();
  readonly dependencies: Dependencies;
  readonly #plan: Plan<Process>;
  readonly #instances: Instances<Process>;
  readonly #database: ServiceDatabase | undefined;
  #clock: SharedClock | undefined;
  #counters: ChildCounters | undefined;
  #offersRestore = false;
  /** Together they bring all but the processes back to how the boot left it. Absent if that takes a restart. */
  #checkpoint: Restore[] | undefined;

  constructor(plan: Plan<Process>) {
    this.#plan = plan;
    this.#instances = new Instances(plan.instances ?? 1);
    this.#database = plan.database && new ServiceDatabase(plan.database);
    this.dependencies = new Dependencies(plan.dependencies ?? {});
  }

  get instances(): number {
    return this.#instances.count;
  }

  get database(): Control["database"] {
    return this.#database?.proxy;
  }

  get ownDatabase(): Database | undefined {
    return this.#database?.handle;
  }

  get whyNoDatabase(): string | undefined {
    return this.#database?.whyNoProxy;
  }

  get restore(): Control["restore"] {
    return this.#offersRestore ? async () => !this.#database?.isInUse && this.#restore() : undefined;
  }

  async start(context: RunContext): Promise<void> {
    const { keepsProcess, alwaysRestarts, countedAs } = this.#plan;
    const { isEmpty, withoutCheckpoint } = this.dependencies;
    const hasState = !!this.#database || !isEmpty;
    this.#offersRestore =
      !keepsProcess && !alwaysRestarts && !!context.needsControl && hasState && !withoutCheckpoint;
    if (keepsProcess && withoutCheckpoint)
      context.note(
        `Each reset restarts the service, since ${withoutCheckpoint} cannot be reset while it runs.`,
      );
    try {
      this.#clock = await context.clock?.share();
      this.#counters = countedAs && (await context.codeCoverage?.watchChildren(countedAs));
      await this.#database?.start(context, this.traffic);
      await this.dependencies.start(context, this.traffic);
      await this.#boot();
      const { endpoint } = this.on(0, () => this.next());
      if (this.#clock && endpoint) confirmOnClock(endpoint, this.#clock);
    } catch (error) {
      await this.stop().catch(() => {});
      throw error;
    }
  }

  async reset(): Promise<void> {
    if (!this.#plan.keepsProcess || !(await this.#restore())) await this.#reboot("reset");
  }

  renew(): Promise<void> {
    return this.#reboot("renew");
  }

  async restart(): Promise<void> {
    await this.#killOnceCounted();
    // The new process may store something else while it boots, such as another token.
    if (!this.#plan.keepsProcess || !this.dependencies.isEmpty) this.#checkpoint = undefined;
    await this.#launch();
  }

  /** Its processes follow the run's clock by themselves. */
  async setTime(now: number): Promise<void> {
    if (!this.#clock)
      throw cannotSetClock(
        "the service",
        "it was started without the run's context",
        'Pass on the argument of "start".',
      );
    await this.dependencies.setTime(now);
  }

  /** The process that gets the next call. */
  next(): Process {
    return this.#instances.next();
  }

  on<T>(instance: number, work: () => T): T {
    return this.#instances.on(instance, work);
  }

  isUp(): boolean {
    return this.#instances.areUp;
  }

  kill(): Promise<void> {
    return this.#instances.stop();
  }

  async check(): Promise<void> {
    await this.#instances.check();
    await this.dependencies.check();
  }

  output(): string {
    return [this.#instances.output(), ...this.dependencies.outputs()].filter(Boolean).join("\n");
  }

  async takeEffects(): Promise<Effects> {
    return { changes: await this.#database?.changeLog?.take(), calls: this.traffic.calls?.splice(0) };
  }

  takeProblem(): LackmusError | undefined {
    return this.dependencies.takeProblem();
  }

  async stop(): Promise<void> {
    this.#counters?.close();
    await this.kill();
    await allEnded([this.dependencies.stop(), Promise.resolve(this.#database?.stop())]);
  }

  /** Its coverage would die with it. One that is busy may never answer. */
  async #killOnceCounted(): Promise<void> {
    if (this.#counters && this.#instances.areIdle) await this.#counters.collect(true);
    await this.kill();
  }

  async #restore(): Promise<boolean> {
    if (!this.#checkpoint || !this.#instances.areIdle) return false;
    for (const restore of this.#checkpoint) if (!(await restore())) return false;
    this.#instances.rewind();
    return true;
  }

  async #reboot(how: "reset" | "renew"): Promise<void> {
    this.#checkpoint = undefined;
    await this.#killOnceCounted();
    await allEnded([this.dependencies[how](), Promise.resolve(this.#database?.reset())]);
    await this.#boot();
  }

  async #boot(): Promise<void> {
    await this.#launch();
    await this.#database?.changeLog?.clear();
    this.#instances.rewind();
    // A process that is not restarted will not create its tables or rows again.
    if (this.#plan.keepsProcess) this.#checkpoint = await this.#takeCheckpoint();
    else if (this.#offersRestore && !this.#database?.isInUse)
      this.#checkpoint = await this.#takeCheckpoint().catch(() => {
        // It only saves time, and an attempt that fails may cost seconds.
        this.#offersRestore = false;
        return undefined;
      });
  }

  /** The database comes first, so that what a worker sends on from its old rows is cleared too. */
  async #takeCheckpoint(): Promise<Restore[] | undefined> {
    if (this.dependencies.withoutCheckpoint) return undefined;
    const ofDatabase = this.#database ? [await this.#database.checkpoint()] : [];
    return [...ofDatabase, ...(await this.dependencies.checkpoints())];
  }

  async #launch(): Promise<void> {
    const env = {
      ...this.#database?.env,
      ...this.dependencies.env,
      ...this.#clock?.env,
      ...this.#counters?.env,
    };
    await this.#instances
      .start((adopt) => this.#plan.launch(env, adopt))
      .catch((error) => {
        throw this.takeProblem() ?? error;
      });
  }
}
