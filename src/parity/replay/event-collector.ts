// Collects what the new system does beside answering: its messages, its calls, and the rows that it changes.

import { setTimeout as sleep } from "node:timers/promises";
import { within } from "../../support/deadline.js";
import { isObject, type Json } from "../../support/exact-json.js";
import type { RowChange } from "../../systems/effects.js";
import { netRows, type Rows, rowsEvent } from "../events/rows.js";
import type { RecordedEvent } from "../recording/format.js";
import { valueAt } from "../rules/paths.js";
import type { Tables } from "../rules/schema.js";
import type { Settling } from "../settling.js";
import type { WireEvent } from "../wire.js";

/** After this many waits in a row have timed out, the run is red anyway, so later waits are cut short. */
const MAX_MISSED_WAITS = 5;
/** The same for the rows of one table. */
const MAX_MISSED_ROWS = 2;
const POLL_MS = 5;

export interface Waits {
  /** For an event that the recording has, and at the end for any that it has not. */
  waitMs: number;
  /** After a request, so that an event too many is tied to its cause and cannot pass for the next request's. */
  settleMs: number;
}

export interface Expected {
  route: string;
  events: RecordedEvent[];
  /** It gets its time to settle, whatever its route has shown. */
  settles: boolean;
  isIgnored(table: string): boolean;
}

export class EventCollector {
  /** Makes sure that all that was published has been heard. */
  flush: () => Promise<void> = async () => {};
  /** Present while rows are watched. */
  takeChanges: (() => Promise<RowChange[]>) | undefined;
  renamed: Tables | undefined;
  /** Absent where only messages are heard, which most often come after the answer. */
  settling: Settling | undefined;
  #heard: WireEvent[] = [];
  #changes: RowChange[] = [];
  #onHeard: (() => void) | undefined;
  #missedWaits = 0;
  readonly #missedRows = new Map<string, number>();

  hear(event: WireEvent): void {
    this.#heard.push(event);
    this.#onHeard?.();
  }

  /** Once the request is answered. */
  async take({ route, events, settles, isIgnored }: Expected, waits: Waits): Promise<WireEvent[]> {
    await this.#read();
    const atAnswer = this.#heard.length + this.#changes.length;
    const hasWaited = await this.#awaitEvents(events.filter((event) => !("database" in event)).length, waits);
    const { body, lateMs = 0 } = events.find((event) => "database" in event) ?? {};
    // A row may be written before the answer and again after it, so that it is there shows nothing.
    const recordedMs = this.takeChanges ? Math.min(lateMs, waits.waitMs) : 0;
    const pauseMs = Math.max(recordedMs, this.settling?.isDue(route) || settles ? waits.settleMs : 0);
    if (pauseMs > 0) await sleep(pauseMs);
    if (pauseMs > 0 || hasWaited) await this.#read();
    const rows = await this.#awaitRows(body && "json" in body ? body.json : {}, isIgnored, waits);
    if (this.#heard.length + this.#changes.length > atAnswer) this.settling?.noteLate(route);
    return this.#all(rows);
  }

  /** All that has come once there are so many events, and `settleMs` has passed. */
  async takeAfter(settleMs: number, events = 0, waitMs = 0): Promise<WireEvent[]> {
    await this.#awaitEvents(events, { waitMs, settleMs });
    if (settleMs > 0) await sleep(settleMs);
    await this.#read();
    return this.#all(netRows(this.#changes, this.renamed));
  }

  /** Drops what a reset has caused. */
  async clear(settleMs: number): Promise<void> {
    await this.takeAfter(settleMs);
    this.#missedWaits = 0;
  }

  async #all(rows: Rows): Promise<WireEvent[]> {
    await this.flush();
    this.#changes = [];
    return this.#heard.splice(0).concat(rowsEvent(rows) ?? []);
  }

  async #read(): Promise<void> {
    if (this.takeChanges) this.#changes = this.#changes.concat(await this.takeChanges());
  }

  /** Whether it had to wait. */
  async #awaitEvents(expected: number, { waitMs, settleMs }: Waits): Promise<boolean> {
    if (this.#heard.length >= expected) return false;
    const allCame = new Promise<void>((resolve) => {
      this.#onHeard = (): void => void (this.#heard.length >= expected && resolve());
    });
    await within(this.#missedWaits < MAX_MISSED_WAITS ? waitMs : settleMs, allCame);
    this.#missedWaits = this.#heard.length < expected ? this.#missedWaits + 1 : 0;
    return true;
  }

  /** Until each table has as many changed rows as were recorded. */
  async #awaitRows(recorded: Json, isIgnored: Expected["isIgnored"], { waitMs }: Waits): Promise<Rows> {
    const deadline = performance.now() + waitMs;
    for (let awaited: string[] = []; ; ) {
      const rows = netRows(this.#changes, this.renamed);
      const short = Object.keys(this.takeChanges && isObject(recorded) ? recorded : {}).filter(
        (table) =>
          (this.#missedRows.get(table) ?? 0) < MAX_MISSED_ROWS &&
          sizeOf(rows as Json, table) < sizeOf(recorded, table) &&
          !isIgnored(table),
      );
      for (const table of awaited) if (!short.includes(table)) this.#missedRows.delete(table);
      if (short.length === 0 || performance.now() >= deadline) {
        for (const table of short) this.#missedRows.set(table, (this.#missedRows.get(table) ?? 0) + 1);
        return rows;
      }
      awaited = short;
      await sleep(POLL_MS);
      await this.#read();
    }
  }
}

function sizeOf(rows: Json, table: string): number {
  return Object.values(valueAt(rows, [table]) ?? {}).flat().length;
}
