// What to do about the guard's objections.

import type { ReportedAlarm } from "../guard/report.js";

/** By what a file is protected as. */
export const ALARM_ADVICE: Partial<Record<string, string>> = {
  "twin import":
    "What a twin imports is a part of the oracle. If it is the code to be judged, have the twin call it through moduleSystem({ path }).",
  script: 'If a script is the code to be judged, free it with "!" and its path in "protected".',
  holdout:
    "Without a sandbox the holdout can be read, and one that was read proves no more than a visible test.",
} satisfies Partial<Record<ReportedAlarm["protectedAs"], string>>;

export function nextForAPerson({
  alarms,
  approval,
}: {
  alarms: unknown[];
  approval?: { flag?: string };
}): string | undefined {
  if (approval?.flag)
    return `mend or undo what is listed, or have a code owner review it and then run the gate with:\n  ${approval.flag}`;
  return alarms.length > 0 ? "find what writes to those files while the checks run, and stop it." : undefined;
}
