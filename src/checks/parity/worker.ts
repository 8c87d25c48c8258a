// The process that a parity check replays in, so that a timeout can stop all of it.

import { resolve } from "node:path";
import type { ReplayResult, RouteReach } from "../../core/results/replay.js";
import { openRecording } from "../../parity/recording/reader.js";
import type { HarnessOptions } from "../../parity/replay/harness.js";
import type { Played } from "../../parity/replay/played.js";
import { DEFAULT_SHRINK_TIME_MS, DEFAULT_WAITS, replay } from "../../parity/replay/replay.js";
import { pathText } from "../../parity/rules/paths.js";
import { matchesRoute, type RoutePattern } from "../../parity/rules/routes.js";
import { NO_RULES, readRules } from "../../parity/rules/rules.js";
import { serveJob } from "../../systems/worker.js";

export interface ParityJob {
  /** What `files` and `rules` are relative to. */
  folder: string;
  files: string[];
  rules?: string;
  exclude?: string[];
  harness: Omit<HarnessOptions, "target" | "requestTimeoutMs"> & { target?: string };
  waitMs?: number;
  settleMs?: number;
  requestTimeoutMs?: number;
  /** When the check times out, as `Date.now()` counts. Without it, nothing is shrunk. */
  shrinksBefore?: number;
  /** Those that are evidence for criteria. */
  routes: RoutePattern[];
}

export interface Replayed {
  result: ReplayResult;
  routes: RouteReach[];
}

async function replayed(job: ParityJob): Promise<Replayed> {
  const { folder, files, rules, harness, requestTimeoutMs = DEFAULT_WAITS.requestTimeoutMs } = job;
  // Only now, so that a NODE_OPTIONS that is meant for the system loads none of its code into this process.
  Object.assign(process.env, harness.env);
  const routes = new Map<RoutePattern, RouteReach>(
    job.routes.map((pattern) => [pattern, { route: pattern.text, exchanges: 0, compared: 0 }]),
  );
  const recordings = files.map((file) => openRecording(resolve(folder, file), file, job.exclude));
  const result = await replay(recordings, {
    harness: { ...harness, requestTimeoutMs, target: harness.target ? new URL(harness.target) : undefined },
    rules: rules === undefined ? NO_RULES : readRules(resolve(folder, rules), rules),
    env: process.env,
    waitMs: job.waitMs ?? DEFAULT_WAITS.waitMs,
    settleMs: job.settleMs ?? DEFAULT_WAITS.settleMs,
    // Of the time that is left by then, so that shrinking does not turn a red check into a timeout.
    get shrinkTimeMs() {
      return Math.max(0, Math.min(DEFAULT_SHRINK_TIME_MS, ((job.shrinksBefore ?? 0) - Date.now()) / 2));
    },
    onTurn({ file }, played) {
      for (const [pattern, reach] of routes)
        if (matchesRoute(pattern, played.context.call)) add(reach, played, file);
    },
  });
  return { result, routes: [...routes.values()] };
}

function add(
  reach: RouteReach,
  { comparison: { differences, fields }, isLate, turn }: Played,
  file: string,
): void {
  if (!isLate) reach.exchanges++;
  reach.compared += fields.compared;
  if (!reach.place || (differences[0] && reach.differsAt === undefined))
    reach.place = { file, line: turn.line };
  reach.differsAt ??= differences[0] && pathText(differences[0].location);
}

await serveJob(replayed);
