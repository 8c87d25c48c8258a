// Collects the events that the new system sends during a replay.

import { setTimeout as sleep } from "node:timers/promises";
import { within } from "../../support/deadline.js";
import { channelOf } from "../comparison/answer-json.js";
import type { RecordedEvent } from "../recording/format.js";
import type { WireEvent } from "../wire.js";

/** After this many waits in a row have timed out, the run is red anyway, so later waits are cut short. */
const MAX_MISSED_WAITS = 5;

export interface Waits {
  /** For an event that the recording has, and at the end for any that it has not. */
  waitMs: number;
  /** After each write, so that an event too many is tied to its cause and cannot pass for the next request's. */
  settleMs: number;
}

export class EventCollector {
  /** Makes sure that all that was published has been heard. */
  flush: () => Promise<void> = async () => {};
  #heard: WireEvent[] = [];
  #awaited: RecordedEvent[] = [];
  #onHeard: (() => void) | undefined;
  #missedWaits = 0;

  hear(event: WireEvent): void {
    this.#heard.push(event);
    this.#onHeard?.();
  }

  /** Before the request is sent. */
  expect(events: RecordedEvent[]): void {
    this.#awaited = [...events];
  }

  /** What the recorded receiver answered, since a sender may try again after a refusal. */
  statusFor(method: string, url: string): number {
    const at = this.#awaited.findIndex((event) => channelOf(event) === channelOf({ method, url }));
    const [event] = at < 0 ? [] : this.#awaited.splice(at, 1);
    return event && "status" in event ? event.status : 200;
  }

  async take(expected: number, isWrite: boolean, { waitMs, settleMs }: Waits): Promise<WireEvent[]> {
    if (this.#heard.length < expected) {
      const allCame = new Promise<void>((resolve) => {
        this.#onHeard = (): void => void (this.#heard.length >= expected && resolve());
      });
      await within(this.#missedWaits < MAX_MISSED_WAITS ? waitMs : settleMs, allCame);
      this.#missedWaits = this.#heard.length < expected ? this.#missedWaits + 1 : 0;
    }
    return this.takeAfter(isWrite || expected > 0 ? settleMs : 0);
  }

  async takeAfter(ms: number): Promise<WireEvent[]> {
    if (ms > 0) await sleep(ms);
    await this.flush();
    return this.#heard.splice(0);
  }

  /** Drops what a start or a reset has sent. */
  async clear(settleMs: number): Promise<void> {
    await this.takeAfter(settleMs);
    this.#missedWaits = 0;
  }
}
