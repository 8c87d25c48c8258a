// Holds the masked instants of one run to the clock: one that followed it in the recording must follow it now,
// and any other must stay equal.

import type { IdTable } from "../../../core/compare/id-table.js";
import { isObject, type Json, stringifyExact } from "../../../support/exact-json.js";
import type { RecordedRequest } from "../../recording/format.js";
import { decoded } from "../../rules/routes.js";
import type { ClockCause } from "../difference.js";
import { isIdName } from "../ids/kinds.js";
import {
  type ClockSpans,
  isFresh,
  lifetimeBetween,
  movesWithClock,
  type Span,
  showsClock,
  surelyFollowed,
} from "./follows-clock.js";
import {
  DAY_MS,
  type Instant,
  instantOf,
  MINUTE_MS,
  mayHoldTimestamp,
  SECOND_MS,
  TIMESTAMP_IN_TEXT,
} from "./timestamps.js";

/** Between the clocks of two machines. */
const SKEW_MS = 2000;
/** Between two readings of one machine's clock, of which one may be coarse. */
export const TICK_MS = 25;
/** How long before its first request a system is taken to have started, if that is not known. */
const BOOT_MS = 10 * MINUTE_MS;
const MAX_RECORDING_MS = 366 * DAY_MS;
const MAX_FIELDS = 1000;
const SENT = new RegExp(String.raw`(?:(\w{1,80})\\?["']?\s?[:=]\s?\\?["']?)?(${TIMESTAMP_IN_TEXT})`, "g");

/** One exchange, as it was recorded and as it was replayed. */
export interface ExchangeTimes {
  /** Absent if the recording does not say. `firstMs` is when its first request began. */
  recorded: (Span & { firstMs: number }) | undefined;
  replayed: Span;
  /** How far the new system's clock is known to be ahead of ours. */
  skewMs?: number;
  /** Given if its clock was set, by which `replayed` then counts: how far that is behind the real one. */
  lagMs?: number;
  request?: RecordedRequest;
  isWrite: boolean;
}

export interface ClockOptions {
  /** Given if the new system runs on this machine: no earlier than this was it started. */
  startedMs?: number;
  /** For systems that have been up for long. */
  bootMs?: number;
}

/** Where an instant stands: its field's name, and the recorded object that has the field. */
export interface TimedField {
  name: string;
  owner: Json | undefined;
}

/** The first instant of a field that an exchange made, and when that exchange ended. */
interface First {
  was: Instant;
  now: Instant;
  serial: number;
  recordedTo: number;
  replayedTo: number;
}

export class ClockCheck {
  readonly #ids: IdTable;
  readonly #options: ClockOptions;
  readonly #firsts = new Map<string, First>();
  /** Without recorded times: the first recorded instant that has turned into the present. */
  #thenMs: number | undefined;
  #firstMs: number | undefined;
  #serial = 0;
  /** Of the last write before this exchange. */
  #writeSerial = 0;
  #times!: ExchangeTimes;
  #recorded: ClockSpans | undefined;
  #replayed!: ClockSpans;
  /** Beside a clock that was set: the real one, which a database of the system's own still follows. */
  #real: ClockSpans | undefined;
  #sendsTimestamp = false;
  /** The last instant of this exchange that shows the present. */
  #anchor: { owner: Json | undefined; was: Instant; now: Instant } | undefined;

  constructor(ids: IdTable, options: ClockOptions = {}) {
    [this.#ids, this.#options] = [ids, options];
  }

  /** Before an exchange is compared. */
  read(times: ExchangeTimes): void {
    const { recorded, replayed, skewMs = 0, lagMs, request } = times;
    const { startedMs, bootMs = BOOT_MS } = this.#options;
    this.#firstMs ??= replayed.from;
    if (this.#serial > 0 && this.#times.isWrite) this.#writeSerial = this.#serial;
    this.#serial++;
    [this.#times, this.#anchor] = [times, undefined];
    this.#recorded = recorded && spansOf(recorded, recorded.firstMs, recorded.firstMs - bootMs, SKEW_MS);
    const slackMs = Math.abs(skewMs) + (startedMs === undefined || skewMs !== 0 ? SKEW_MS : TICK_MS);
    // With no recorded time, nothing says that a row was made just before the recording.
    const sinceMs = startedMs ?? this.#firstMs - (recorded ? bootMs : DAY_MS);
    this.#replayed = spansOf(replayed, this.#firstMs, sinceMs, slackMs);
    if (lagMs !== undefined) {
      const real = { from: replayed.from + lagMs, to: replayed.to + lagMs };
      const firstMs = this.#real?.run.from ?? real.from;
      this.#real = spansOf(real, firstMs, firstMs - bootMs, SKEW_MS);
    }
    this.#sendsTimestamp = request !== undefined && this.#noteSent(request);
  }

  /** Nothing if `now` may stand for `was`. With `isUntimed`, the recording's times do not count. */
  mismatch(was: Instant, now: Instant, field: TimedField, isUntimed = false): ClockCause | undefined {
    const [cause, set] = [this.#mismatch(was, now, field, isUntimed), this.#replayed];
    if (!cause || !this.#real || was.ms === now.ms) return cause;
    this.#replayed = this.#real;
    const byRealClock = this.#mismatch(was, now, field, isUntimed);
    this.#replayed = set;
    return byRealClock && cause;
  }

  /** If the new system's clock was set: whether it has shown this instant since its start. */
  wasShownBySetClock(ms: number): boolean {
    const { boot, run, slackMs } = this.#replayed;
    return this.#real !== undefined && ms >= boot.from - MINUTE_MS && ms <= run.to + slackMs;
  }

  #mismatch(was: Instant, now: Instant, field: TimedField, isUntimed: boolean): ClockCause | undefined {
    const recorded = isUntimed ? undefined : this.#recorded;
    const [seen, sentAs] = [this.#ids.recall(`@${was.ms}`), this.#ids.recall(`>${was.ms}`)];
    const isKnown = seen !== undefined && Number.parseInt(seen, 10) === now.ms;
    if (now.ms === was.ms) {
      const mayStay =
        !recorded || isKnown || sentAs !== undefined || (this.#sendsTimestamp && was.ms > recorded.run.to);
      if (!mayStay && surelyFollowed(was, recorded) && !this.#mayBeShownAgain(was, recorded))
        return { kind: "stood-still" };
      // The recording's clock may yet come to an instant that lies ahead.
      if (recorded && seen === undefined && was.ms > recorded.run.from) this.#remember(was, now, field);
      return undefined;
    }
    // A clock may show by chance what a request had, though hardly in the same field and exchange, or to the millisecond.
    const isEcho =
      sentAs?.startsWith(`${field.name}\n`) && (was.grainMs === 1 || sentAs.endsWith(`\n${this.#serial}`));
    if (isEcho && seen === undefined) return { kind: "sent-time" };
    if (isKnown && (!recorded || was.ms > recorded.run.to || !isFresh(was, recorded))) return undefined;
    const cause =
      (seen !== undefined && !isKnown ? this.#asBefore(was, seen, field) : undefined) ??
      (recorded ? this.#timed(was, now, field, recorded) : this.#untimed(was, now, field)) ??
      (this.#recorded || isUntimed ? undefined : this.#amongOthers(was, now, field));
    if (cause === undefined && !isKnown) this.#remember(was, now, seen === undefined ? field : undefined);
    return cause;
  }

  /** Whatever the recording's times say. */
  showsClock(was: Instant, now: Instant): boolean {
    return showsClock(was, now, this.#replayed);
  }

  /** A clock that was set shows the recorded instants again, but not one that it had passed when their request came. */
  #mayBeShownAgain(was: Instant, recorded: ClockSpans): boolean {
    const { exchange, slackMs } = this.#replayed;
    const isOwn = was.grainMs === 1 && was.ms > recorded.exchange.from && was.ms <= recorded.exchange.to;
    return !(isOwn && was.ms < exchange.from - slackMs) && movesWithClock(was, was, recorded, this.#replayed);
  }

  #timed(was: Instant, now: Instant, { name }: TimedField, recorded: ClockSpans): ClockCause | undefined {
    if (!movesWithClock(was, now, recorded, this.#replayed))
      return { kind: surelyFollowed(was, recorded) ? "stopped-following" : "fixed-time" };
    if (!isFresh(was, recorded) || was.grainMs > SECOND_MS) return undefined;
    return this.#standsStill(name, was, now, recorded.exchange, 1.5 * was.grainMs);
  }

  /** With no times in the recording, its instants still tell of each other. */
  #amongOthers(was: Instant, now: Instant, { name }: TimedField): ClockCause | undefined {
    // "The next full hour" is the same in many answers.
    if (now.ms % MINUTE_MS === 0) return undefined;
    const { run, slackMs } = this.#replayed;
    if (now.ms >= run.from && now.ms <= run.to + slackMs) {
      this.#thenMs ??= was.ms;
      if (Math.abs(was.ms - this.#thenMs) > MAX_RECORDING_MS)
        return { kind: "two-presents", ms: this.#thenMs };
    }
    // Rows that were seeded together lie closer than that.
    return this.#times.isWrite
      ? this.#standsStill(name, was, now, { from: was.ms, to: was.ms }, SECOND_MS)
      : undefined;
  }

  /** This needs no agreement between two clocks, so it notices a frozen one within any slack. */
  #standsStill(
    name: string,
    was: Instant,
    now: Instant,
    made: Span,
    apartMs: number,
  ): ClockCause | undefined {
    const first = this.#firsts.get(name);
    const { from, to } = this.#replayed.exchange;
    if (!first && this.#firsts.size < MAX_FIELDS)
      this.#firsts.set(name, { was, now, serial: this.#serial, recordedTo: made.to, replayedTo: to });
    if (!first) return undefined;
    // With no write between the two, an instant from after the first exchange is this one's own.
    const isOwn =
      this.#recorded &&
      this.#writeSerial <= first.serial &&
      was.ms > Math.max(first.was.ms, first.recordedTo);
    const isLater = isOwn || made.from - first.recordedTo > apartMs;
    return isLater && now.ms === first.now.ms && from - first.replayedTo > now.grainMs + TICK_MS
      ? { kind: "frozen" }
      : undefined;
  }

  #untimed(was: Instant, now: Instant, { owner }: TimedField): ClockCause | undefined {
    if (!showsClock(was, now, this.#replayed)) return { kind: "no-clock" };
    const { run, slackMs } = this.#replayed;
    if (now.grainMs > SECOND_MS) return undefined;
    if (now.ms <= run.to + slackMs) {
      if (now.ms >= run.from - slackMs) this.#anchor = { owner, was, now };
      return undefined;
    }
    const anchor = owner !== undefined && this.#anchor?.owner === owner ? this.#anchor : undefined;
    const lifetimeMs = anchor && lifetimeBetween(anchor.was, was);
    return lifetimeMs && Math.abs(now.ms - anchor.now.ms - lifetimeMs) > SKEW_MS
      ? { kind: "other-lifetime", ms: lifetimeMs }
      : undefined;
  }

  /** A read that gave the same thing's instant again, to the millisecond, has to do so now. */
  #asBefore(was: Instant, seen: string, field: TimedField): ClockCause | undefined {
    const [ms, serial, identity] = seen.split("\n");
    if (was.grainMs > 1 || !this.#times.request || this.#times.isWrite || Number(serial) === this.#serial)
      return undefined;
    const isStored = identity !== field.name || was.ms < (this.#recorded?.exchange.from ?? 0);
    return isStored && identity === identityOf(field) ? { kind: "other-time", ms: Number(ms) } : undefined;
  }

  /** Without `field`, several new instants stand for the recorded one, so none is held to. */
  #remember(was: Instant, now: Instant, field: TimedField | undefined): void {
    const key = `@${was.ms}`;
    const [, , identity] = this.#ids.recall(key)?.split("\n") ?? [];
    if (field || identity)
      this.#ids.remember(key, `${now.ms}\n${this.#serial}\n${field ? identityOf(field) : ""}`);
  }

  /** Replay sends these as they were recorded. */
  #noteSent({ url, headers, body }: RecordedRequest): boolean {
    const content = !body ? "" : "json" in body ? stringifyExact(body.json) : "text" in body ? body.text : "";
    const text = [url, ...Object.values(headers), content].map((part) => decoded(String(part))).join("\n");
    let hasAny = false;
    for (const [, name = "", written] of mayHoldTimestamp(text) ? text.matchAll(SENT) : []) {
      const instant = instantOf(written);
      if (instant) this.#ids.remember(`>${instant.ms}`, `${name}\n${this.#serial}`);
      hasAny ||= instant !== undefined;
    }
    return hasAny;
  }
}

function spansOf({ from, to }: Span, firstMs: number, bootedMs: number, slackMs: number): ClockSpans {
  return {
    exchange: { from, to },
    run: { from: firstMs, to },
    boot: { from: bootedMs, to: firstMs },
    slackMs,
  };
}

function identityOf({ name, owner }: TimedField): string {
  const id = isObject(owner) ? Object.keys(owner).find(isIdName) : undefined;
  return id === undefined ? name : `${name} ${stringifyExact(Object(owner)[id])}`;
}
