// Puts exchanges and events in order, and ties each event to the exchange that caused it.

import type { BodyCopy } from "../body-copy.js";
import { operationOf } from "../operations/operation.js";
import { isCallOfDependency } from "../recording/events.js";
import { MAX_BACK } from "../recording/format.js";
import type { Exclusion } from "../rules/exclusion.js";
import { isSafe, type WireEvent } from "../wire.js";
import { correlationIdsOf } from "./correlation-ids.js";
import type { Warnings } from "./warnings.js";
import type { CorrelatedEvent, RecordingWriter, WireExchange } from "./writer.js";

const NEAR_MS = 5000;
const MAX_OPERATION_BYTES = 64 * 1024;

type Lines = Pick<RecordingWriter, "exchange" | "events" | "provisionalEvent">;
type Request = WireExchange["request"];

/** An exchange, as what may have caused an event. */
export interface CausingRequest {
  isWrite: boolean;
  values: Set<string> | undefined;
  /** How many exchanges were written once it was. */
  position?: number;
  /** How many were written when it began. */
  beganAt: number;
  startMs: number;
  /** While it is under way: the request, if more of it has come since the last call. */
  news?: () => Request[];
  isStream?: true;
  /** When it ended, or when its stream began. */
  answeredMs?: number;
  /** Resolves then, or when it is dropped. Absent if no events are heard. */
  answered?: Promise<void>;
  onAnswered?: () => void;
  /** Once it has ended: its GraphQL operation or JSON-RPC method. */
  operation?: string;
  isExcluded?: true;
}

interface Heard {
  event: WireEvent;
  atMs: number;
  values: string[];
  /** The latest is last. */
  causes: CausingRequest[];
}

export class Correlator {
  /** The last to begin, if events are heard. */
  latest: CausingRequest | undefined;
  readonly #lines: Lines;
  readonly #warnings: Warnings;
  readonly #settleMs: number | undefined;
  readonly #exclusion: Exclusion | undefined;
  readonly #inFlight = new Set<CausingRequest>();
  /** The writes under way that are no streams, each with what waits for it. */
  readonly #writes = new Map<CausingRequest, (() => void)[]>();
  readonly #recent: CausingRequest[] = [];
  #held: Heard[] = [];
  #written = 0;
  #lastWriteMs = -Infinity;

  /** `settleMs` is absent if no events are heard. */
  constructor(lines: Lines, warnings: Warnings, settleMs?: number, exclusion?: Exclusion) {
    this.#exclusion = exclusion;
    this.#lines = lines;
    this.#warnings = warnings;
    this.#settleMs = settleMs;
  }

  /** How much longer the last write's events are waited for. */
  settlingMs(): number {
    return this.#settleMs ? this.#lastWriteMs + this.#settleMs - performance.now() : 0;
  }

  begin(request: Omit<Request, "body">, body?: BodyCopy): CausingRequest {
    const isWrite = !isSafe(request.method);
    const cause: CausingRequest = { isWrite, values: undefined, beganAt: this.#written, startMs: Date.now() };
    if (cause.isWrite) this.#writes.set(cause, []);
    if (this.#settleMs === undefined) return cause;
    cause.values = new Set(correlationIdsOf(request.url, request));
    let readBytes = -1;
    cause.news = (): Request[] => {
      if (!body || body.size === readBytes) return [];
      readBytes = body.size;
      return [{ ...request, body: body.bytes() }];
    };
    cause.answered = new Promise((resolve) => {
      cause.onAnswered = resolve;
    });
    this.#inFlight.add(cause);
    this.latest = cause;
    return cause;
  }

  streams(cause: CausingRequest): void {
    cause.isStream = true;
    cause.answeredMs = performance.now();
    this.#release(cause);
  }

  /** Calls `then` as soon as the writes that are now under way have ended. False if there are none. */
  afterWrites(then: () => void): boolean {
    let left = this.#writes.size;
    for (const waiting of this.#writes.values()) waiting.push(() => --left === 0 && then());
    return left > 0;
  }

  end(cause: CausingRequest, exchange: WireExchange): void {
    if (this.#exclusion?.takeSent(exchange.request)) {
      cause.isExcluded = true;
      this.drop(cause);
      return;
    }
    // Not from its headers on, since some systems send those only with the first event.
    const during = cause.isStream ? this.#written - cause.beganAt : 0;
    const period = { startMs: cause.startMs, endMs: Date.now() };
    cause.position = ++this.#written;
    if (cause.values) this.#remember(cause, cause.values, exchange);
    this.#lines.exchange({ ...exchange, during, period }, this.#tiedWithout(cause));
    this.#release(cause);
  }

  #remember(cause: CausingRequest, values: Set<string>, exchange: WireExchange): void {
    const { body, ...head } = exchange.request;
    if (body.length <= MAX_OPERATION_BYTES)
      cause.operation = operationOf({ ...head, body: { text: String(body) } })?.name;
    // A stream that was merely watched repeats the values of what others caused.
    if (cause.isWrite || !cause.isStream) {
      for (const message of [exchange.request, exchange.response])
        for (const value of correlationIdsOf("", message)) values.add(value);
      cause.answeredMs = performance.now();
      if (cause.isWrite) this.#lastWriteMs = cause.answeredMs;
    }
    if (this.#recent.push(cause) > MAX_BACK + 1) this.#recent.shift();
  }

  /** It is no longer in flight. */
  drop(cause: CausingRequest): void {
    this.#lines.events(this.#tiedWithout(cause));
    this.#release(cause);
  }

  /** It is in the file when this returns. */
  hear(event: WireEvent, atMs = Date.now()): void {
    const nowMs = performance.now();
    const sinceMs = nowMs - Math.max(NEAR_MS, this.#settleMs ?? 0);
    const lastActiveMs = ({ answeredMs = nowMs }: CausingRequest): number => answeredMs;
    const isNear = (cause: CausingRequest): boolean =>
      "database" in event || lastActiveMs(cause) >= sinceMs || (cause.isWrite && this.#inFlight.has(cause));
    // Where these are heard, requests take turns.
    const isOfLatest = "database" in event || isCallOfDependency(event);
    const causes = (isOfLatest ? [this.latest ?? []].flat() : [...this.#recent, ...this.#inFlight]).filter(
      isNear,
    );
    causes.sort((a, b) => lastActiveMs(a) - lastActiveMs(b));
    const heard = { event, atMs, values: correlationIdsOf(nameOf(event), event), causes };
    const tied = this.#tie(heard);
    if (tied) this.#lines.events([tied]);
    else {
      this.#held.push(heard);
      this.#lines.provisionalEvent(
        event,
        [...this.#inFlight].flatMap(({ news }) => news?.() ?? []),
      );
    }
  }

  /** The held events that need wait no longer, once `cause` is not in flight. */
  #tiedWithout(cause: CausingRequest): CorrelatedEvent[] {
    this.#inFlight.delete(cause);
    cause.news = undefined;
    const ties = this.#held.map((heard) => this.#tie(heard));
    this.#held = this.#held.filter((_, at) => !ties[at]);
    return ties.filter((tie) => tie !== undefined);
  }

  #release(cause: CausingRequest): void {
    const waiting = this.#writes.get(cause) ?? [];
    this.#writes.delete(cause);
    for (const then of waiting) then();
    cause.onAnswered?.();
  }

  /** Nothing if the event has to wait for an exchange. */
  #tie({ event, atMs, values, causes }: Heard): CorrelatedEvent | undefined {
    if (causes.length === 1 && causes[0]?.isExcluded) return { event, isExcluded: true };
    const backOf = ({ position = -Infinity }: CausingRequest): number => this.#written - position;
    const possible = causes.filter((cause) => this.#inFlight.has(cause) || backOf(cause) <= MAX_BACK);
    const sharing = possible.filter((cause) => values.some((value) => cause.values?.has(value)));
    const likely = sharing.length > 0 ? sharing : possible;
    const cause = likely.findLast(({ isWrite }) => isWrite) ?? likely.at(-1);
    if (!cause) {
      this.#warnings.add(
        "An event with no request near it is recorded as a stray",
        nameOf(event).split("?")[0],
      );
      return { event };
    }
    if (this.#inFlight.has(cause)) return undefined;
    // The answer to a write that is under way may yet share a value.
    const mayChange = possible.some((other) => other.isWrite && other.answeredMs === undefined);
    if (mayChange && backOf(cause) < MAX_BACK) return undefined;
    return { event, cause: { back: backOf(cause), period: { startMs: cause.startMs, endMs: atMs } } };
  }
}

function nameOf(event: WireEvent): string {
  return "subject" in event ? event.subject : "url" in event ? event.url : "changed rows";
}
