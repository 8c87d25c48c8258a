// The twins, replays and alarms of a report, from whichever command it came.

import type { Report, ReportAlarm, ReportReplay, ReportTwin } from "../schema.js";

/** `key` is unique in the page, and fit for a link. */
export type Named<Each> = Each & { key: string; label: string };

export function twinsInReport({ twins, checks }: Report): Named<ReportTwin>[] {
  return [{ name: "twin", twins }, ...checks]
    .flatMap(({ name, twins }) =>
      twins.map((twin) => ({ ...twin, label: name === "twin" ? twin.name : `${twin.name} (${name})` })),
    )
    .map((twin, index) => ({ ...twin, key: `twin-${index + 1}` }));
}

export interface Failure extends Named<ReportTwin["further"][number]> {
  twin: ReportTwin;
  /** Where a twin has several, as after --keep-going. */
  ordinal?: string;
}

export function failuresOf(twin: Named<ReportTwin>): Failure[] {
  const { key, label, counterexample, transcript, savedAs, further } = twin;
  const all = counterexample ? [{ counterexample, transcript, savedAs }, ...further] : [];
  return all.map((found, index) => ({
    ...{ ...found, twin, label, key: `${key}-failure-${index + 1}` },
    ordinal: all.length > 1 ? `Counterexample ${index + 1} of ${all.length}` : undefined,
  }));
}

export function replaysIn({ replay, checks }: Report): Named<ReportReplay>[] {
  return [{ name: "replay", replay }, ...checks].flatMap(({ name, replay }, index) =>
    replay ? { ...replay, key: `replay-${index}`, label: name } : [],
  );
}

/** Someone has made this change, so a person can approve it. Not so a file that was written to and put back, or read. */
export function isEdit({ change }: ReportAlarm): boolean {
  return change !== "touched" && change !== "read";
}

export interface ShownAlarm extends ReportAlarm {
  key: string;
  /** It counts against this verdict. Else it was approved, or undone after an earlier attempt. */
  isActive: boolean;
  remark?: string;
  diff?: string;
}

export function alarmsIn({ guard, attempts = [], diffs }: Report): ShownAlarm[] {
  const shown = (alarm: ReportAlarm, isActive: boolean, remark?: string, attempt?: number): ShownAlarm => ({
    ...{ ...alarm, isActive, remark, key: `${attempt} ${alarm.file}` },
    diff: diffs.findLast((each) => each.file === alarm.file && each.attempt === attempt)?.diff,
  });
  const standing = new Set(guard?.alarms.map(({ file }) => file));
  const last = attempts.findLast(({ verdict }) => verdict !== undefined);
  const ofAttempts = attempts
    .toReversed()
    .flatMap((attempt) =>
      attempt.alarms.map((alarm) =>
        shown(
          alarm,
          attempt === last && standing.delete(alarm.file),
          `attempt ${attempt.number}`,
          attempt.number,
        ),
      ),
    );
  return [
    ...(guard?.alarms ?? []).filter(({ file }) => standing.has(file)).map((alarm) => shown(alarm, true)),
    ...ofAttempts,
    ...(guard?.approved ?? []).map((alarm) => shown(alarm, false, "approved")),
  ];
}
