// What passes between the verdict's process and the process that replays.

import type { ReplayResult, RouteReach } from "../core/results/replay.js";
import type { HarnessOptions } from "../parity/replay/harness.js";
import type { RoutePattern } from "../parity/rules/routes.js";
import type { Problem } from "../support/errors.js";
import type { Sandbox } from "../systems/sandbox/bubblewrap.js";

export interface ParityJob {
  /** What `files` and `rules` are relative to. */
  folder: string;
  files: string[];
  rules?: string;
  harness: Omit<HarnessOptions, "target" | "requestTimeoutMs"> & { target?: string };
  waitMs?: number;
  settleMs?: number;
  requestTimeoutMs?: number;
  /** When the check times out, as `Date.now()` counts. Without it, nothing is shrunk. */
  shrinksBefore?: number;
  /** Those that are evidence for criteria. */
  routes: RoutePattern[];
  sandbox?: Sandbox;
}

export interface Replayed {
  result: ReplayResult;
  routes: RouteReach[];
}

export type ParityReply = Replayed | { problems: Problem[] };
