// Runs checks under guard, and compares the protected set with the base whenever one ends.

import { checksOf } from "../config/project.js";
import type { Alarm } from "../core/guard/alarms.js";
import type { CheckResult } from "../core/results/check.js";
import { watchChanges } from "./change-watcher.js";
import type { Checkout } from "./checkout.js";
import type { GuardedRun } from "./guarded-verdict.js";
import { type RunChecksOptions, runChecks } from "./run-checks.js";

interface Watched {
  results: CheckResult[];
  alarms: Alarm[];
  /** Checks overlapped, and a judged file changed, if only for a moment. One of them may have read it then. */
  isDisturbed: boolean;
}

export async function runWatched(
  checkout: Checkout,
  { context, entries }: GuardedRun,
  options: RunChecksOptions,
): Promise<Watched> {
  const { checks = checksOf(checkout.project), jobs = checkout.project.config.jobs } = options;
  const mayOverlap = checks.length > 1 && jobs !== 1 && checks.some(([, { needs }]) => needs);
  const endWatch = mayOverlap ? watchChanges(context.guard, checkout.top, entries) : undefined;
  const watched: Watched = { results: [], alarms: [], isDisturbed: false };
  let haveOverlapped = false;
  const isAlarmed = (isIdle: boolean): boolean => {
    haveOverlapped ||= !isIdle;
    try {
      watched.alarms = checkout.alarms();
      return watched.alarms.length > 0;
    } catch (error) {
      // A file went away while it was read. The comparison after the last running check will tell.
      if (isIdle) throw error;
      return true;
    }
  };
  try {
    watched.results = await runChecks(checkout, { ...options, isAlarmed });
  } finally {
    watched.isDisturbed = endWatch?.() === true && haveOverlapped;
  }
  return watched;
}
