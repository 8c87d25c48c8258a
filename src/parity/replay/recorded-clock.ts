// Sets the clock of a started system to the time at which each request was recorded. Between two requests it runs.

import { Clock, UnsetClock } from "../../systems/clock/clock.js";
import { DAY_MS } from "../comparison/time/timestamps.js";
import type { Recording } from "../recording/reader.js";

/** How long before its first request a system is started. It may take no longer. */
const BOOT_MS = 30_000;

export class RecordedClock {
  /** Present while the system follows it. */
  #clock: Clock | undefined;
  #canBeSet: boolean;
  /** Before the system was started, by its own clock. */
  startedMs = 0;
  readonly #note: (text: string) => void;

  constructor(isWanted: boolean, note: (text: string) => void) {
    this.#canBeSet = isWanted && process.platform === "linux";
    this.#note = note;
  }

  get isSet(): boolean {
    return this.#clock !== undefined;
  }

  now(): number {
    return this.#clock?.now ?? Date.now();
  }

  /** It never goes back. */
  advanceTo(ms: number): void {
    if (this.#clock && ms > this.#clock.now) this.#clock.set(ms);
  }

  /** A system that does not follow the clock is started again without it, so that all its parts have one time. */
  async start<Started>(recording: Recording, start: (clock?: Clock) => Promise<Started>): Promise<Started> {
    await this.close();
    const bootMs = this.#bootOf(recording);
    if (bootMs !== undefined) {
      [this.#clock, this.startedMs] = [new Clock({ runs: true }), bootMs];
      this.#clock.set(bootMs);
      try {
        return await start(this.#clock);
      } catch (error) {
        await this.close();
        if (!(error instanceof UnsetClock)) throw error;
        this.#canBeSet = false;
        if (dayOf(bootMs) !== dayOf(Date.now()))
          this.#note(`The system ran on today's date, not the recorded one, since ${error.reason}.`);
      }
    }
    this.startedMs = Date.now();
    return start();
  }

  /** Whether what the system has stored as it started can be from before this recording, and from its day. */
  suits(recording: Recording, keepsProcess: boolean): boolean {
    const bootMs = this.#bootOf(recording);
    if (bootMs === undefined || !this.#clock) return bootMs === undefined && !this.#clock;
    return dayOf(bootMs) === dayOf(this.startedMs) && (keepsProcess || bootMs >= this.startedMs);
  }

  /** Before a restart. A process that is kept must not see its clock go back. */
  rewind(recording: Recording): void {
    this.#clock?.set(this.#bootOf(recording) as number);
  }

  async close(): Promise<void> {
    await this.#clock?.close();
    this.#clock = undefined;
  }

  /** Nothing if the real clock will do. */
  #bootOf({ firstMs, heading: { day } }: Recording): number | undefined {
    if (!this.#canBeSet) return undefined;
    if (firstMs !== undefined) return Math.max(0, firstMs - BOOT_MS);
    const dayMs = Date.parse(day ?? "");
    return day === undefined || dayOf(dayMs) === dayOf(Date.now()) ? undefined : dayMs + DAY_MS / 2;
  }
}

function dayOf(ms: number): number {
  return Math.floor(ms / DAY_MS);
}
