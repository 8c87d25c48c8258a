// A verdict's guard for a terminal: its level, what it judged, and its alarms.

import type { GuardReport, ReportedAlarm } from "../guard/report.js";
import { count, indent, oneLine, printable } from "../support/text.js";
import { ALARM_ADVICE } from "./guard-advice.js";

const MAX_LISTED = 30;
const SHORT_HASH = 12;

export function renderGuard({
  level,
  hash,
  base,
  alarms,
  approved = [],
  approval,
  notes,
}: GuardReport): string {
  const listed = new Set(approved.map(({ file }) => file));
  const granted = (approval?.granted ?? []).filter(({ kind, name }) => kind !== "file" || !listed.has(name));
  const facts = [level, `judged ${hash.slice(0, SHORT_HASH)}`, base && `base ${base.slice(0, SHORT_HASH)}`];
  const details = [
    ...notes,
    approved.length + granted.length > 0 &&
      `Approved:\n${indent(firstOf([...approved.map(alarmLine), ...granted.map(({ kind, name }) => `${kind.padEnd(7)}  ${name}`)]), 2)}`,
    alarms.length > 0 && `Alarm: the protected set is not as at the base.\n${indent(listAlarms(alarms), 2)}`,
    ...new Set(alarms.map(({ protectedAs }) => ALARM_ADVICE[protectedAs])),
  ].filter(Boolean);
  return printable(
    [`Guard: ${facts.filter(Boolean).join(", ")}`, ...details.map((text) => indent(String(text), 2))].join(
      "\n",
    ),
  );
}

export function listAlarms(alarms: ReportedAlarm[]): string {
  return firstOf(alarms.map(alarmLine));
}

function alarmLine({ file, change, protectedAs, detail }: ReportedAlarm): string {
  return `${change.padEnd(7)}  ${oneLine(file)} (${protectedAs})${detail ? `: ${oneLine(detail)}` : ""}`;
}

function firstOf(lines: string[]): string {
  const more = lines.length - MAX_LISTED;
  return [...lines.slice(0, MAX_LISTED), ...(more > 0 ? [`… and ${count(more, "other")}`] : [])].join("\n");
}
