// What passes between a run's coverage and the places where V8 counts.

import type { Script } from "./script.js";
import type { FunctionCounts } from "./script-coverage.js";

export const COUNTED_BY_OTHERS = "another tool is measuring that";

export interface CountsSink {
  /** A script of the system in which nothing has run comes with no counts. */
  add(counted: Map<Script, FunctionCounts[]>): void;
  /** `why` completes a sentence. */
  giveUp(why: string): void;
}

export interface Counters {
  /** Hands over what has run since the last time. */
  collect(): void | Promise<void>;
  /** Hands over the system's scripts that it has passed by, since nothing in them ran. */
  addIdleScripts?(): void;
  close(): void;
}
