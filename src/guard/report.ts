// What a verdict says of its guard.

import type { Alarm } from "../core/guard/alarms.js";
import { firstFew, shorten } from "../support/text.js";
import type { ApprovalReport } from "./approvals.js";

/** All that is said of a holdout's failure. */
export const HOW_TO_SEE = "Its owner can see why with `lackmus gate --holdout DIR --reveal`.";

export interface ReportedAlarm {
  file: string;
  change: Alarm["change"];
  protectedAs: Alarm["reason"];
  detail?: string;
}

/** What an alarm's file has become, as a unified diff. */
export interface AlarmDiff {
  file: string;
  diff: string;
  /** In a loop, the attempt that did it. */
  attempt?: number;
}

export interface GuardReport {
  level: "none" | "content" | "sandbox";
  /** Of the project's files, as they were when the checks began. */
  hash: string;
  /** A commit's id, or the hash of a loop's snapshot. */
  base?: string;
  alarms: ReportedAlarm[];
  /** What would have been alarms without an approval. */
  approved?: ReportedAlarm[];
  approval?: ApprovalReport;
  notes: string[];
}

export function reported({ path, change, reason, keys }: Alarm): ReportedAlarm {
  return {
    file: path,
    change,
    protectedAs: reason,
    ...(keys && { detail: firstFew(keys.map((key) => shorten(key, 80))) }),
  };
}
