// A replay may be so quick that no clock moves during it. A few pauses let a frozen clock show.

import { stringifyExact } from "../../support/exact-json.js";
import type { ExchangeContext } from "../comparison/context.js";
import { TICK_MS } from "../comparison/time/clock-check.js";
import { instantOf, mayHoldTimestamp, SECOND_MS, TIMESTAMP_IN_TEXT } from "../comparison/time/timestamps.js";
import type { Turn } from "../recording/reader.js";

const SHORT_PAUSE_MS = 2 * TICK_MS;
const MAX_PAUSES = 6;
const FIRST_TIMESTAMP = new RegExp(TIMESTAMP_IN_TEXT);
const HAS_FRACTION = /:\d\d[.,]\d*[1-9]|\d{13}|\d{10}\.\d/;

export class Pacer {
  /** By route, when its first exchange with a masked moment was recorded. It is null after the second. */
  readonly #routes = new Map<string, number | null>();
  #pauses = 0;
  #hasWaitedLong = false;

  /**
   * In ms, before the first two such exchanges of a route. Once in a run, it is long enough for a clock that shows whole
   * seconds. A clock that was set has kept the recorded distances, and is only moved past the recorded exchange.
   */
  pauseBefore(
    { time, response, events }: Turn,
    { route, masks, isWrite }: ExchangeContext,
    isClockSet: boolean,
  ): number {
    const firstMs = this.#routes.get(route);
    if (firstMs === null || this.#pauses >= MAX_PAUSES || !masks.some(({ data }) => data.as === "timestamp"))
      return 0;
    if (!time && !isWrite) return 0;
    const text = stringifyExact([response, events]);
    if (!mayHoldTimestamp(text)) return 0;
    // Without a time, the first moment of a write stands in for it.
    const startMs = time ? Date.parse(time.start) : instantOf(FIRST_TIMESTAMP.exec(text)?.[0])?.ms;
    if (startMs === undefined) return 0;
    this.#routes.set(route, firstMs === undefined ? startMs : null);
    this.#pauses++;
    if (isClockSet) return SHORT_PAUSE_MS + (time?.tookMs ?? 0);
    const isLong =
      !this.#hasWaitedLong && startMs - (firstMs ?? startMs) > SECOND_MS && !HAS_FRACTION.test(text);
    this.#hasWaitedLong ||= isLong;
    return SHORT_PAUSE_MS + (isLong ? SECOND_MS : 0);
  }
}
