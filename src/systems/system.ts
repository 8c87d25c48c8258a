// What a twin drives.

import type { LackmusError } from "../support/errors.js";
import type { Clock } from "./clock/clock.js";
import type { CodeCoverage } from "./code-coverage/code-coverage.js";
import type { Controlled } from "./control.js";

export interface SystemContext {
  /** The project's folder; relative paths start here. */
  root: string;
  /** Adds a line to the run's result, such as which database it used. */
  note(text: string): void;
}

/** What a twin's run asks of Lackmus's own systems. Started by hand or for a replay, they do without. */
export interface RunContext extends SystemContext {
  /** The run will use the system's `Control`, so a service's database needs its proxy. */
  needsControl?: boolean;
  /** The run will take the system's effects, so its rows and its calls are logged. */
  watchesEffects?: boolean;
  /** The twin has `onTime`. Whoever drives the system then gives it a `clock`. */
  needsClock?: boolean;
  /** All that the system starts must be on it. */
  clock?: Clock;
  /** Takes in what the system's Node processes run. */
  codeCoverage?: CodeCoverage;
}

export interface System<Handle> {
  /** Runs once for a run. What it returns is handed to `real` and to the functions below. */
  start(context: SystemContext): Handle | PromiseLike<Handle>;
  /** Runs before each sequence, and must bring back the state that the initial model describes. */
  reset(handle: Handle): unknown;
  /** Loses what is only in memory, and keeps what is stored. */
  restart?(handle: Handle): unknown;
  /** Makes its clock stand at `now`, in ms since 1970. With `onTime`, runs before each step, and after a reset or restart. */
  setTime?(handle: Handle, now: number): unknown;
  stop?(handle: Handle): unknown;
  /** Runs after each sequence, and throws if the system is down. */
  check?(handle: Handle): unknown;
  /** What the system last printed, to show beside a failure. */
  output?(handle: Handle): string;
}

/** Brings back a checkpoint, and says whether it could. */
export type Restore = () => Promise<boolean>;

export const RENEW = Symbol.for("lackmus.renew");

/** Becomes as good as new without being stopped, so that its database server starts once for a run. */
export interface Renewable<Handle> {
  [RENEW]?(handle: Handle): unknown;
}

export const LAUNCH = Symbol.for("lackmus.launch");

/** A shell command, and its folder relative to the project's. */
interface Launch {
  command: string;
  cwd: string;
}

export interface Launched {
  /** The commands that the system runs: its own first, then those of its dependencies. */
  [LAUNCH]?: Launch[];
}

export const TAKE_PROBLEM = Symbol.for("lackmus.takeProblem");

/** Has parts that are not judged, such as a fake. When one of them fails, the system's answers show nothing. */
export interface Fallible<Handle> {
  /** A problem that does not last is given once. */
  [TAKE_PROBLEM]?(handle: Handle): LackmusError | undefined;
}

/** A system that example tests can also start by hand, with no twin around it. */
export interface StandaloneSystem<Handle>
  extends System<Handle>,
    Renewable<Handle>,
    Controlled<Handle>,
    Fallible<Handle>,
    Launched {
  start(context?: Partial<SystemContext>): Promise<Handle>;
  reset(handle: Handle): Promise<void>;
  stop(handle: Handle): Promise<void>;
}

/** One that also has all the optional functions. */
export type FullSystem<Handle> = StandaloneSystem<Handle> & Required<System<Handle>>;

export function withDefaults(given: Partial<RunContext> = {}): RunContext {
  return { ...given, root: given.root ?? process.cwd(), note: given.note ?? (() => {}) };
}

/** The system went down. Unlike other throws, a model cannot expect it. */
export class SystemCrash extends Error {
  override readonly name = "SystemCrash";
}

export function isSystemCrash(error: unknown): error is SystemCrash {
  return error instanceof Error && error.name === "SystemCrash";
}
