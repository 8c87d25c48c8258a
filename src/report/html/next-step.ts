// What the reader of a page does next. A line that is indented is a command, or a quotation.

import { unique } from "../../support/lists.js";
import { ALARM_ADVICE, nextForAPerson } from "../guard-advice.js";
import { isEdit } from "./page/oracles.js";
import type { Report, ReportTwin } from "./schema.js";

/** Nothing if the verdict is green, and still holds. */
export function nextStepOn(report: Report): string | undefined {
  const { state, command, verdict, laterChanges, guard, problems } = report;
  const again = `run \`lackmus ${command}\` again`;
  if (state === "never-run")
    return "run `lackmus gate` or `lackmus loop` in this project. This page will follow.";
  if (state === "running") return `wait until \`lackmus ${command}\` has ended.`;
  if (state === "killed") return command === "loop" ? "go on with `lackmus loop --resume`." : `${again}.`;
  if (verdict === "green") return laterChanges && `${again}, for today's verdict.`;
  const afterProblems = problems.length > 0 && `apply the fix above, then ${again}.`;
  const step =
    afterProblems || report.next || stepOfCommand(report) || `mend what is not done, then ${again}.`;
  const advice = unique((guard?.alarms ?? []).flatMap(({ protectedAs }) => ALARM_ADVICE[protectedAs] ?? []));
  return [step, ...advice].join("\n");
}

/** Only a gate names its own step, and an earlier version's does not. */
function stepOfCommand({ stop, reason = "", twins, replay, guard }: Report): string | undefined {
  if (stop) return afterLoop(stop, reason);
  const twin =
    twins.find(({ verdict }) => verdict === "red") ?? twins.find(({ verdict }) => verdict !== "green");
  if (twin)
    return `${afterTwin(twin)}, then ${twin.repeat ? `repeat the run:\n  ${twin.repeat}` : "run the twin again."}`;
  if (replay?.differences.length)
    return "make the system answer as recorded, and replay again. If the differences are intended, add `--accept --reason TEXT`.";
  if (!guard) return undefined;
  const flag = guard.approval?.flag ?? (guard.base && guard.alarms.some(isEdit) ? "--approved" : undefined);
  return nextForAPerson({ alarms: guard.alarms, approval: { flag } });
}

function afterLoop(stop: string, reason: string): string {
  if (reason.includes("--resume")) return reason;
  if (stop === "cannot-start" || stop === "alarm") return `${reason}\nThen run \`lackmus loop\` again.`;
  const how = stop.startsWith("max-") ? ` and a higher \`--${stop}\`` : "";
  return `${reason}\nMend what is open yourself, or go on with \`lackmus loop --resume\`${how}.`;
}

function afterTwin({ counterexample, transcript, problems }: ReportTwin): string {
  if (!counterexample)
    return problems.length > 0
      ? "apply the fix under “Twin reach”"
      : "make the twin catch the planted faults that survived";
  if (counterexample.kind !== "divergence")
    return `find out why the system ${counterexample.kind === "crash" ? "crashes" : "hangs"}`;
  return transcript?.isLive
    ? "mend the new system, or add a delta to the rules if the difference is intended"
    : "mend whichever is wrong, the system or the model";
}
