// Tells a time that comes from the system's clock from a fixed one, such as a birthday.

import type { Json } from "../../support/exact-json.js";
import type { ClockCheck } from "../comparison/time/clock-check.js";
import { DAY_MS, HOUR_MS, instantOf, MINUTE_MS, timestampFormat } from "../comparison/time/timestamps.js";

const [EARLIEST, LATEST] = [Date.UTC(2005, 0), Date.UTC(2100, 0)];
/** Between two readings of one clock in one answer. */
const JITTER_MS = 2000;

/** A recorded time and the one that came in its place. */
export interface TimeShift {
  from: number;
  to: number;
  isDate: boolean;
}

/** Nothing unless both are times of one format, in years that a clock could show. */
export function shiftOf(recorded: Json, actual: Json): TimeShift | undefined {
  const [was, now] = [instantOf(recorded), instantOf(actual)];
  if (!was || !now || timestampFormat(recorded) !== timestampFormat(actual)) return undefined;
  const [from, to] = [was.ms, now.ms];
  const isDate = was.grainMs === DAY_MS;
  return from >= EARLIEST && to >= from - DAY_MS && to < LATEST ? { from, to, isDate } : undefined;
}

/** People choose such times, and a clock hardly ever shows one. */
export function looksScheduled({ from, to }: TimeShift): boolean {
  return from % (15 * MINUTE_MS) === 0 && to % MINUTE_MS !== 0;
}

/** A deadline, or local time without its zone. A fixed time may hit this by chance, so it is a last resort. */
export function isHoursFromNow({ to }: TimeShift): boolean {
  const ahead = to - Date.now();
  const isSoon = ahead > -DAY_MS && ahead < 32 * DAY_MS;
  return (
    isSoon && to % MINUTE_MS !== 0 && Math.abs(ahead - Math.round(ahead / HOUR_MS) * HOUR_MS) <= JITTER_MS
  );
}

export class ClockDetector {
  /** A started system may have stamped its data a moment ago, and another machine's clock may be a little off. */
  readonly #since = Date.now() - MINUTE_MS;
  #latest: TimeShift | undefined;
  #clocks: ClockCheck | undefined;

  /** Before `explains`, with all the shifts of one answer. Gives those that show the present. */
  anchorsIn(shifts: TimeShift[], clocks: ClockCheck): TimeShift[] {
    this.#clocks = clocks;
    const anchors = shifts.filter(
      (shift) => !shift.isDate && !looksScheduled(shift) && this.#isPresent(shift),
    );
    this.#latest = anchors.at(-1) ?? this.#latest;
    return anchors.slice(0, 20);
  }

  explains(shift: TimeShift, anchors: TimeShift[]): boolean {
    const days = ({ from, to }: TimeShift): number => Math.floor(to / DAY_MS) - Math.floor(from / DAY_MS);
    if (shift.isDate) return this.#latest !== undefined && days(shift) === days(this.#latest);
    if (this.#isPresent(shift)) return true;
    // A deadline moves as far as the clock has.
    return anchors.some(({ from, to }) => Math.abs(shift.to - shift.from - (to - from)) <= JITTER_MS);
  }

  #isPresent({ to }: TimeShift): boolean {
    return this.#clocks?.wasShownBySetClock(to) || (to >= this.#since && to <= Date.now() + MINUTE_MS);
  }
}
