// The processes of one service, and which of them a call goes to.

import { AsyncLocalStorage } from "node:async_hooks";
import { allEnded } from "../support/deadline.js";
import type { Endpoint } from "./clock/confirm.js";
import { outputOf } from "./process.js";

export interface Instance {
  /** Up, and not still busy with a call that nobody waits for. */
  readonly isIdle: boolean;
  readonly hasExited?: boolean;
  /** Absent where the process is our own Node, with no command of the user's before it. */
  readonly endpoint?: Endpoint;
  check(): Promise<void>;
  output(): string;
  stop(): Promise<void>;
}

export class Instances<Process extends Instance> {
  readonly count: number;
  readonly #processes: Process[] = [];
  readonly #chosen = new AsyncLocalStorage<number>();
  #calls = 0;
  #isStopped = true;

  constructor(count: number) {
    this.count = count;
  }

  get areUp(): boolean {
    return !this.#isStopped && !this.#processes.some(({ hasExited }) => hasExited);
  }

  get areIdle(): boolean {
    return !this.#isStopped && this.#processes.every(({ isIdle }) => isIdle);
  }

  /** `launch` hands a process to `adopt` before it is ready, so that one which never gets there is stopped too. */
  async start(launch: (adopt: (process: Process) => void) => Promise<void>): Promise<void> {
    const launchAt = (index: number): Promise<void> =>
      launch((process) => {
        this.#processes[index] = process;
      });
    // The first goes alone, since it may migrate the database.
    await launchAt(0);
    await allEnded(Array.from({ length: this.count - 1 }, (_, index) => launchAt(index + 1)));
    this.#isStopped = false;
  }

  /** The one that `on` has chosen, or else each in turn. */
  next(): Process {
    return this.#processes[(this.#chosen.getStore() ?? this.#calls++) % this.count] as Process;
  }

  on<T>(instance: number, work: () => T): T {
    // Once it is used, an AsyncLocalStorage slows every promise.
    return this.count === 1 ? work() : this.#chosen.run(instance, work);
  }

  /** So that a sequence meets the same instances each time that it runs. */
  rewind(): void {
    this.#calls = 0;
  }

  check(): Promise<void> {
    return allEnded(this.#processes.map((process) => process.check()));
  }

  output(): string {
    return this.#processes
      .map((process, index) =>
        this.count > 1 ? outputOf(`Instance ${index + 1}`, process.output()) : process.output(),
      )
      .filter(Boolean)
      .join("\n");
  }

  stop(): Promise<void> {
    this.#isStopped = true;
    return allEnded(this.#processes.map((process) => process.stop()));
  }
}
