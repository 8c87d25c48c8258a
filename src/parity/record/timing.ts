// The time of a line, by the clock of the recorded system. Only a line that shows a moment gets one.

import { mayHoldTimestamp, skewOf } from "../comparison/time/timestamps.js";
import type { Headers, Timing } from "../recording/format.js";
import { headerOf } from "../wire.js";

/** As `Date.now()` counts. */
export interface Period {
  startMs: number;
  endMs: number;
}

export class RecordingClock {
  #firstMs = Infinity;
  #date: [date: string, fromMs: number, toMs: number] | undefined;

  /** For each exchange. */
  note(period: Period, answered: Headers): void {
    this.#firstMs = Math.min(this.#firstMs, period.startMs);
    const date = headerOf(answered, "date");
    // With an age, it is a cache's copy.
    if (date !== undefined && answered.age === undefined) this.#date = [date, period.startMs, period.endMs];
  }

  timingOf({ startMs, endMs }: Period, text: string): Timing | undefined {
    if (!mayHoldTimestamp(text)) return undefined;
    return {
      start: new Date(startMs + (this.#date ? skewOf(...this.#date) : 0)).toISOString(),
      tookMs: Math.max(0, Math.ceil(endMs - startMs)),
      sinceFirstMs: Math.max(0, Math.ceil(startMs - this.#firstMs)),
    };
  }
}
