// Reads a timestamp: its format, which no mask lets vary, and its instant.

import { type Json, typeOf } from "../../../support/exact-json.js";
import { WRITTEN_TIME, writtenTimeOf } from "./written-times.js";

const ISO =
  /^(\d{4})-(\d\d)-(\d\d)(?:([T ])(\d\d):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(Z|UTC|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?)?$/i;
const HTTP_DATE =
  /^(Mon|Tue|Wed|Thu|Fri|Sat|Sun), \d\d? [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d (GMT|UTC|[+-]\d{4})$/;
const DOT_NET = /^\/Date\(\d{11,14}([+-]\d{4})?\)\/$/;
const UNSET = "an unset time";
const UNITS = ["seconds", "milliseconds", "microseconds", "nanoseconds"];
/** In seconds: from 1973 to 5138, so that the four units do not overlap. */
const FIRST_EPOCH_POWER = 8;

/** In words, or nothing if the value is no timestamp. */
export function timestampFormat(value: Json | undefined): string | undefined {
  if (value !== undefined && typeOf(value) === "number")
    return epochFormat(Number(String(value)), "a number");
  if (typeof value !== "string") return undefined;
  const iso = ISO.exec(value);
  if (iso) return isoFormat(iso);
  if (HTTP_DATE.test(value)) return Number.isNaN(Date.parse(value)) ? undefined : "an HTTP date";
  if (DOT_NET.test(value)) return "a .NET date";
  const written = writtenTimeOf(value);
  const asIso = written && timestampFormat(written.iso);
  if (asIso) return asIso === UNSET ? UNSET : written.format;
  return /^\d+(\.\d+)?$/.test(value) ? epochFormat(Number(value), "a string") : undefined;
}

function unitOf(time: number): number {
  return Math.floor((Math.log10(time) - FIRST_EPOCH_POWER) / 3);
}

function epochFormat(time: number, type: string): string | undefined {
  const unit = UNITS[unitOf(time)];
  return unit && `${type} of ${unit} since 1970`;
}

function isoFormat([, year, month, day, separator, hour = "0", minute = "0", second = "0", , zone]: string[]):
  | string
  | undefined {
  const days = Number(day) <= 28 ? 28 : new Date(Date.UTC(Number(year), Number(month), 0)).getUTCDate();
  const isDate = Number(month) >= 1 && Number(month) <= 12 && Number(day) >= 1 && Number(day) <= days;
  if (!isDate || Number(hour) > 23 || Number(minute) > 59 || Number(second) > 60) return undefined;
  // What Go, .NET and Unix give for a time that was never set.
  if (month === "01" && day === "01" && (year === "0001" || year === "1970")) return UNSET;
  if (!separator) return "an ISO date";
  return `${separator === " " ? "an SQL" : "an ISO"} time ${zone ? "with" : "without"} a zone`;
}

export const [SECOND_MS, MINUTE_MS, HOUR_MS, DAY_MS] = [1000, 60_000, 3_600_000, 86_400_000];

/** What a timestamp says. */
export interface Instant {
  /** Since 1970. One without a zone is read as UTC. */
  ms: number;
  /** The finest unit that it shows: a millisecond, a second, a minute or a day. */
  grainMs: number;
  hasZone: boolean;
}

/** Nothing for what is no timestamp, and for an unset one. */
export function instantOf(value: Json | undefined, format = timestampFormat(value)): Instant | undefined {
  if (format === undefined || format === UNSET) return undefined;
  const text = writtenTimeOf(String(value))?.iso ?? String(value);
  const iso = ISO.exec(text);
  const ms = iso ? isoMs(iso) : HTTP_DATE.test(text) ? Date.parse(text) : epochMs(text);
  const grainMs = iso && !iso[4] ? DAY_MS : iso && !iso[7] ? MINUTE_MS : ms % SECOND_MS === 0 ? SECOND_MS : 1;
  return { ms, grainMs, hasZone: !iso || iso[9] !== undefined };
}

function isoMs([
  ,
  year,
  month,
  day,
  ,
  hour = "0",
  minute = "0",
  second = "0",
  fraction = "0",
  zone = "",
]: string[]): number {
  const [, sign, hours = "0", minutes = "0"] = /([+-])(\d\d):?(\d\d)?/.exec(zone) ?? [];
  const offsetMs = (sign === "-" ? -1 : 1) * (Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS);
  const dayMs = Date.UTC(
    Number(year),
    Number(month) - 1,
    Number(day),
    Number(hour),
    Number(minute),
    Number(second),
  );
  return dayMs + Number(fraction.padEnd(3, "0").slice(0, 3)) - offsetMs;
}

function epochMs(text: string): number {
  const time = Number(/[\d.]+(e\+?\d+)?/i.exec(text)?.[0]);
  return Math.floor(time / 1000 ** (unitOf(time) - 1));
}

/** The source of a pattern for what may be a timestamp within a text. */
export const TIMESTAMP_IN_TEXT = [
  String.raw`\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?))?)?`,
  String.raw`[A-Z][a-z]{2}, \d\d?[ -][A-Z][a-z]{2}[ -]\d{4} \d\d:\d\d:\d\d (?:GMT|UTC|[+-]\d{4})`,
  WRITTEN_TIME,
  String.raw`(?<![\d.])[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?(?!\d)`,
].join("|");

const ANY_TIMESTAMP = new RegExp(String.raw`${TIMESTAMP_IN_TEXT}|1\.\d+[eE]\+?(9|12)\b`);

export function mayHoldTimestamp(text: string): boolean {
  return ANY_TIMESTAMP.test(text);
}

/** A Date header has whole seconds, and servers cache it. A clock that is off by more than the upper bound is wrong. */
const [MIN_SKEW_MS, MAX_SKEW_MS] = [2 * SECOND_MS, 15 * MINUTE_MS];

/** How far ahead of ours a system's clock is, by the Date that it sent between these two times of ours. */
export function skewOf(date: string | undefined, fromMs: number, toMs: number): number {
  const dateMs = Date.parse(date ?? "") + SECOND_MS / 2;
  const skewMs = dateMs - Math.max(fromMs, Math.min(toMs, dateMs));
  return Math.abs(skewMs) > MIN_SKEW_MS && Math.abs(skewMs) <= MAX_SKEW_MS ? skewMs : 0;
}
