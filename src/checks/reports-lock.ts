// Keeps two gates in one working tree apart, where any check of one could write a report that the other reads.

import { setTimeout as sleep } from "node:timers/promises";
import { workspaceOf } from "../guard/base.js";
import { mistake, type Place } from "../support/errors.js";
import { duration } from "../support/text.js";
import { tryLock } from "../systems/lock.js";

const RETRY_MS = 50;
/** Tells a gate that a check starts that its own gate holds the lock. */
const HELD = "LACKMUS_HOLDS_REPORTS";

type Unlock = () => void;

interface Taker {
  root: string;
  signal?: AbortSignal;
  placeOf(field: string): Place | undefined;
}

/** The first check of a run takes it, and the run releases it. */
export class ReportsLock {
  #taken: Promise<Unlock> | undefined;

  /** Gives the variables for the check's command. */
  async take(timeoutMs: number, context: Taker): Promise<Record<string, string>> {
    const { top } = workspaceOf(context.root).disk;
    if (process.env[HELD] !== top) this.#taken ??= lock(top, timeoutMs, context);
    await this.#taken;
    return { [HELD]: top };
  }

  async release(): Promise<void> {
    const unlock = await this.#taken?.catch(() => undefined);
    unlock?.();
  }
}

async function lock(top: string, timeoutMs: number, { signal, placeOf }: Taker): Promise<Unlock> {
  const deadline = performance.now() + timeoutMs;
  while (performance.now() < deadline && !signal?.aborted) {
    const unlock = await tryLock("reports", top);
    if (unlock) return unlock;
    await sleep(RETRY_MS);
  }
  throw mistake(
    `Another gate in ${top} has been running for over ${duration(timeoutMs)}, and its reports could pass for this one's.`,
    "Wait for it to end, or give this gate its own tree with `git worktree add`.",
    placeOf("timeoutMs"),
  );
}
