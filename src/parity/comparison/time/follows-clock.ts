// Whether a masked instant has moved as the clock has, from the time of the recording to that of the replay.

import { DAY_MS, HOUR_MS, type Instant, MINUTE_MS, SECOND_MS } from "./timestamps.js";

/** In ms since 1970. */
export interface Span {
  from: number;
  to: number;
}

/** When a system can have read its clock for one answer. */
export interface ClockSpans {
  exchange: Span;
  /** From the first request to the end of this exchange. */
  run: Span;
  /** From its start to the first request. */
  boot: Span;
  /** How far its clock may be from ours. */
  slackMs: number;
}

const times = (unitMs: number, counts: number[]): number[] => counts.map((count) => count * unitMs);

/** How far ahead deadlines are commonly set. */
const LIFETIMES = [
  ...times(SECOND_MS, [5, 10, 15, 20, 30, 90]),
  ...times(MINUTE_MS, [1, 2, 3, 5, 10, 15, 20, 30, 45, 90]),
  ...times(HOUR_MS, [1, 2, 3, 4, 6, 8, 12, 36]),
  ...times(DAY_MS, [1, 2, 3, 5, 7, 10, 14, 15, 28, 30, 31, 60, 90, 180, 365]),
];
const OFFSETS = [0, ...LIFETIMES, ...LIFETIMES.map((ms) => -ms)];
/** Beyond this reach, only whole hours or months from the clock are taken to be reckoned from it. */
const [MAX_AGE_MS, MAX_LIFETIME_MS] = [400 * DAY_MS, 11 * 365 * DAY_MS];
const MONTH_MS = (365.25 * DAY_MS) / 12;

/** The clock can have shown `offsetMs` less than the instant within the span. A time is cut or rounded to its grain. */
function isWithin({ ms, grainMs }: Instant, offsetMs: number, { from, to }: Span, slackMs: number): boolean {
  const roundingMs = grainMs === DAY_MS ? 0 : grainMs / 2;
  return ms - offsetMs + grainMs > from - slackMs && ms - offsetMs - roundingMs <= to + slackMs;
}

/** People choose such times, and calendars: a whole minute, or the last second of an hour. */
function isRoundTime({ ms }: Instant): boolean {
  return ms % MINUTE_MS === 0 || (ms + SECOND_MS) % HOUR_MS < SECOND_MS;
}

/** A clock that shows whole seconds hits a whole minute now and then, but hardly a quarter of an hour. */
function isQuarterHour({ ms }: Instant): boolean {
  return (ms + SECOND_MS) % (15 * MINUTE_MS) <= SECOND_MS;
}

/** It shows the time of this very exchange, or a usual lifetime later. A round time has to hit that exactly. */
export function isFresh(was: Instant, { exchange }: ClockSpans): boolean {
  if (was.grainMs === DAY_MS) return isWithin(was, 0, exchange, 0);
  const exact = isRoundTime(was) ? { ...was, grainMs: 1 } : was;
  const isFreshBy = (offsetMs: number): boolean => isWithin(exact, offsetMs, exchange, 0);
  return isFreshBy(0) || (was.ms > exchange.to && LIFETIMES.some(isFreshBy));
}

/** The recording shows that the clock made it, so that the recorded value is wrong at another time. */
export function surelyFollowed(was: Instant, recorded: ClockSpans): boolean {
  const { run, slackMs } = recorded;
  return (
    (!isRoundTime(was) && isWithin(was, 0, { from: run.from, to: run.to + slackMs }, 0)) ||
    isFresh(was, recorded)
  );
}

/** A time without a zone may be UTC or the local time of this machine, whose offset changes over the year. */
export function movesWithClock(
  was: Instant,
  now: Instant,
  recorded: ClockSpans,
  replayed: ClockSpans,
): boolean {
  return (
    moves(was, now, recorded, replayed) ||
    (!was.hasZone && moves(asLocal(was), asLocal(now), recorded, replayed))
  );
}

function moves(was: Instant, now: Instant, recorded: ClockSpans, replayed: ClockSpans): boolean {
  const isIn = (part: "run" | "boot", offsetMs: number): boolean =>
    isWithin(was, offsetMs, recorded[part], recorded.slackMs) &&
    isWithin(now, offsetMs, replayed[part], replayed.slackMs);
  const isDate = was.grainMs === DAY_MS;
  if (!isDate && isIn("run", 0)) return true;
  const aheadMs = was.ms - recorded.run.to;
  if (!isDate && isIn("run", Math.round(aheadMs / HOUR_MS) * HOUR_MS)) return true;
  if (movesByMonths(was, now, recorded, replayed)) return true;
  if (aheadMs < -MAX_AGE_MS || aheadMs > MAX_LIFETIME_MS) return false;
  if (isRoundTime(was) && movesInSteps(was, now, recorded.run, replayed.run)) return true;
  if (isDate) return false;
  if (OFFSETS.some((offsetMs) => isIn("run", offsetMs))) return true;
  if (mayBeSeed(was, recorded)) {
    const daysMs = Math.round((was.ms - recorded.run.from) / DAY_MS) * DAY_MS;
    const offsets = isRoundTime(was) ? [0] : [daysMs, ...OFFSETS];
    if (offsets.some((offsetMs) => isWithin(was, offsetMs, recorded.boot, 0) && isIn("boot", offsetMs)))
      return true;
  }
  if (isQuarterHour(was) || aheadMs < -DAY_MS) return false;
  // Any other distance from the clock: from this exchange's, or from that of whichever exchange made it.
  const [part, slackMs] = surelyFollowed(was, recorded)
    ? (["exchange", 0] as const)
    : (["run", recorded.slackMs] as const);
  const shift = {
    from: replayed[part].from - recorded[part].to,
    to: replayed[part].to - recorded[part].from,
  };
  return isWithin(
    now,
    was.ms,
    { from: shift.from - was.grainMs / 2, to: shift.to + was.grainMs },
    replayed.slackMs + slackMs,
  );
}

/** A row that the system made as it started. What shows the time of this exchange is none, unless its grain hides that. */
function mayBeSeed(was: Instant, recorded: ClockSpans): boolean {
  const { exchange, run } = recorded;
  return !isFresh(was, recorded) || exchange.from - run.from < 1.5 * (was.grainMs - 1);
}

/** As "today", "the next midnight" or "this hour" do: by as many steps as the clock has passed since. */
function movesInSteps(was: Instant, now: Instant, recorded: Span, replayed: Span): boolean {
  return [MINUTE_MS, HOUR_MS, DAY_MS].some((stepMs) => {
    const stepAt = (ms: number): number => Math.floor((ms - was.ms) / stepMs);
    const steps = (now.ms - was.ms) / stepMs;
    return (
      stepMs >= was.grainMs &&
      Number.isInteger(steps) &&
      Math.abs(stepAt(recorded.to)) <= MAX_AGE_MS / DAY_MS &&
      steps >= stepAt(replayed.from) - stepAt(recorded.to) &&
      steps <= stepAt(replayed.to) - stepAt(recorded.from)
    );
  });
}

function movesByMonths(was: Instant, now: Instant, recorded: ClockSpans, replayed: ClockSpans): boolean {
  const months = Math.round((was.ms - recorded.run.to) / MONTH_MS);
  const isIn = (instant: Instant, { run, slackMs }: ClockSpans): boolean => {
    const date = new Date(instant.ms);
    return isWithin(instant, instant.ms - date.setUTCMonth(date.getUTCMonth() - months), run, slackMs);
  };
  return months !== 0 && isIn(was, recorded) && isIn(now, replayed);
}

/** For a recording that holds no times: the new instant is the present, or is reckoned from it. */
export function showsClock(was: Instant, now: Instant, { run, boot, slackMs }: ClockSpans): boolean {
  const sinceBoot = { from: boot.from, to: run.to };
  if (isWithin(now, 0, sinceBoot, slackMs)) return true;
  const aheadMs = now.ms - run.to;
  if (aheadMs < -MAX_AGE_MS) return false;
  if (aheadMs > MAX_LIFETIME_MS)
    return !isRoundTime(now) && isWithin(now, Math.round(aheadMs / DAY_MS) * DAY_MS, run, slackMs);
  if (aheadMs > 0 && !isQuarterHour(now)) return true;
  if (
    isRoundTime(was) &&
    isRoundTime(now) &&
    aheadMs > -DAY_MS &&
    aheadMs < MAX_AGE_MS &&
    (now.ms - was.ms) % HOUR_MS === 0
  )
    return true;
  const unitMs = Math.abs(aheadMs) < DAY_MS ? 15 * MINUTE_MS : DAY_MS;
  const recent = { from: Math.max(boot.from, run.from - MINUTE_MS), to: run.to };
  const offsets = now.grainMs === DAY_MS ? OFFSETS : [Math.round(aheadMs / unitMs) * unitMs, ...OFFSETS];
  return offsets.some((offsetMs) => isWithin(now, offsetMs, recent, slackMs));
}

/** The usual lifetime that lies between two instants, if any. */
export function lifetimeBetween(start: Instant, end: Instant): number | undefined {
  return LIFETIMES.find((ms) => Math.abs(end.ms - start.ms - ms) <= SECOND_MS);
}

function asLocal(instant: Instant): Instant {
  return { ...instant, ms: instant.ms + new Date(instant.ms).getTimezoneOffset() * MINUTE_MS };
}
