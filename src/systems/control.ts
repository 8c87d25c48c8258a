// What a twin can do to a service beyond calling it: hold and fail its round trips, kill it, and choose an instance.

import type { Traffic } from "./traffic.js";

export const CONTROL = Symbol.for("lackmus.control");

/** Marks the `reset` of our own systems. A user who wraps it, as to log in, must not have it replaced by `restore`. */
export const OWN_RESET = Symbol.for("lackmus.ownReset");

export interface Controlled<Handle> {
  [CONTROL]?(handle: Handle): Control | undefined;
}

export interface Control {
  readonly traffic: Traffic;
  /** Absent if the service has no database, or none that a proxy can stand before. */
  readonly database: DatabaseActivity | undefined;
  /** Why the round trips to its database are out of reach, with the remedy. */
  readonly whyNoDatabase: string | undefined;
  readonly instances: number;
  /** The calls that `work` makes go to this instance, counted from 0. */
  on<T>(instance: number, work: () => T): T;
  /** Present where a reset restarts the process. Restores all else and keeps the process; false if it could not. */
  readonly restore: (() => Promise<boolean>) | undefined;
  /** Whether every instance is running. */
  isUp(): boolean;
  /** Ends every instance with SIGKILL. The system's `restart` brings them back. */
  kill(): Promise<void>;
}

interface DatabaseActivity {
  readonly openConnections: number;
  readonly isBusy: boolean;
  readonly hasOpenTransaction: boolean;
  isWaitingForLock(): Promise<boolean>;
}
