// The time of a line, by the clock of the recorded system. As a rule, only a line that shows a moment gets one.

import { mayHoldTimestamp, skewOf } from "../comparison/time/timestamps.js";
import type { Headers, Timing } from "../recording/format.js";
import { headerOf } from "../wire.js";

/** As in "Jan. 2, 2026, 5:31 a.m." and "2.1.2026 05:31". */
const DATE_IN_WORDS = /[ ./]20\d\d,? (?:at )?\d\d?:\d\d/;

/** As `Date.now()` counts. */
export interface Period {
  startMs: number;
  endMs: number;
}

export class RecordingClock {
  readonly #timesEachLine: boolean;
  #firstMs = Infinity;
  #date: [date: string, fromMs: number, toMs: number] | undefined;

  constructor(timesEachLine = false) {
    this.#timesEachLine = timesEachLine;
  }

  /** For each exchange. */
  note(period: Period, answered: Headers): void {
    this.#firstMs = Math.min(this.#firstMs, period.startMs);
    const date = headerOf(answered, "date");
    // With an age, it is a cache's copy.
    if (date !== undefined && answered.age === undefined) this.#date = [date, period.startMs, period.endMs];
  }

  timingOf({ startMs, endMs }: Period, text: string): Timing | undefined {
    if (!this.#timesEachLine && !mayHoldTimestamp(text) && !DATE_IN_WORDS.test(text)) return undefined;
    return {
      start: new Date(startMs + (this.#date ? skewOf(...this.#date) : 0)).toISOString(),
      tookMs: Math.max(0, Math.ceil(endMs - startMs)),
      sinceFirstMs: Math.max(0, Math.ceil(startMs - this.#firstMs)),
    };
  }
}
