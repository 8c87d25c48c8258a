// Runs checks under guard, with a look at the protected set whenever one ends.

import type { NamedCheck } from "../config/needs.js";
import type { CheckResult } from "../core/results/check.js";
import type { Alarm } from "../guard/guard.js";
import type { Entries } from "../guard/trees/tree.js";
import { watchChanges } from "./change-watcher.js";
import type { Checkout, GuardContext } from "./checkout.js";
import { runScheduled, type ScheduleOptions } from "./schedule/scheduler.js";

interface Watched {
  results: CheckResult[];
  alarms: Alarm[];
  /** Checks overlapped, and a judged file changed, if only for a moment. One of them may have read it then. */
  isDisturbed: boolean;
}

export async function runWatched(
  checkout: Checkout,
  { context, entries }: { context: GuardContext; entries: Entries },
  checks: NamedCheck[],
  pace: ScheduleOptions,
): Promise<Watched> {
  const mayOverlap = checks.length > 1 && pace.jobs !== 1 && checks.some(([, { needs }]) => needs);
  const endWatch = mayOverlap ? watchChanges(context.guard, checkout.top, entries) : undefined;
  const watched: Watched = { results: [], alarms: [], isDisturbed: false };
  let haveOverlapped = false;
  const isAlarmed = (isStill: boolean): boolean => {
    haveOverlapped ||= !isStill;
    try {
      watched.alarms = checkout.alarms();
      return watched.alarms.length > 0;
    } catch (error) {
      // A file went away while it was read. The look at the still tree will tell.
      if (isStill) throw error;
      return true;
    }
  };
  try {
    watched.results = await runScheduled({ ...pace, checks, run: checkout.run, isAlarmed });
  } finally {
    watched.isDisturbed = endWatch?.() === true && haveOverlapped;
  }
  return watched;
}
