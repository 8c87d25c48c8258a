// Runs checks side by side under guard, with a look at the protected set whenever one ends.

import type { NamedCheck } from "../config/needs.js";
import type { Alarm } from "../guard/guard.js";
import type { Entries } from "../guard/trees/tree.js";
import type { CheckResult } from "../verdict/evidence.js";
import { type Pace, runScheduled, type Sighting } from "./schedule/scheduler.js";
import type { Grounds, Site } from "./site.js";
import { watchStillness } from "./stillness.js";

export async function runWatched(
  site: Site,
  { grounds, entries }: { grounds: Grounds; entries: Entries },
  checks: NamedCheck[],
  pace: Pace,
): Promise<{ results: CheckResult[]; alarms: Alarm[] }> {
  const mayOverlap = checks.length > 1 && pace.jobs !== 1;
  const stillness = mayOverlap ? watchStillness(grounds.guard, site.top, entries) : undefined;
  let alarms: Alarm[] = [];
  const look = (isStill: boolean): Sighting => {
    const touched = stillness?.touched();
    try {
      alarms = site.alarms();
    } catch (error) {
      // A file went away while it was read. The look at the still tree will tell.
      if (isStill) throw error;
      return { isAlarmed: true, touched };
    }
    return { isAlarmed: alarms.length > 0, touched: touched ?? alarms[0]?.path };
  };
  try {
    const results = await runScheduled({ ...pace, root: site.project.root, checks, run: site.run, look });
    return { results, alarms };
  } finally {
    stillness?.close();
  }
}
