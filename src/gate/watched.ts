// Runs checks under guard, with a look at the protected set whenever one ends.

import type { NamedCheck } from "../config/needs.js";
import type { CheckResult } from "../core/results/evidence.js";
import type { Alarm } from "../guard/guard.js";
import type { Entries } from "../guard/trees/tree.js";
import { type Pace, runScheduled } from "./schedule/scheduler.js";
import type { Grounds, Site } from "./site.js";
import { watchStillness } from "./stillness.js";

interface Watched {
  results: CheckResult[];
  alarms: Alarm[];
  /** Checks overlapped, and a judged file changed, if only for a moment. One of them may have read it then. */
  isDisturbed: boolean;
}

export async function runWatched(
  site: Site,
  { grounds, entries }: { grounds: Grounds; entries: Entries },
  checks: NamedCheck[],
  pace: Pace,
): Promise<Watched> {
  const mayOverlap = checks.length > 1 && pace.jobs !== 1 && checks.some(([, { needs }]) => needs);
  const endWatch = mayOverlap ? watchStillness(grounds.guard, site.top, entries) : undefined;
  const watched: Watched = { results: [], alarms: [], isDisturbed: false };
  let haveOverlapped = false;
  const isAlarmed = (isStill: boolean): boolean => {
    haveOverlapped ||= !isStill;
    try {
      watched.alarms = site.alarms();
      return watched.alarms.length > 0;
    } catch (error) {
      // A file went away while it was read. The look at the still tree will tell.
      if (isStill) throw error;
      return true;
    }
  };
  try {
    watched.results = await runScheduled({ ...pace, checks, run: site.run, isAlarmed });
  } finally {
    watched.isDisturbed = endWatch?.() === true && haveOverlapped;
  }
  return watched;
}
