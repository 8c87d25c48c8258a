// Sends a recording's requests, and collects the answer and the events of each.

import { setTimeout as sleep } from "node:timers/promises";
import { haltIfInterrupted } from "../../systems/cleanup.js";
import { recordedBody } from "../comparison/bodies.js";
import type { Comparer } from "../comparison/comparer.js";
import type { ExchangeContext } from "../comparison/context.js";
import { isAmong } from "../events/nats.js";
import { hasMessages, isCallOfDependency, sourceOf } from "../recording/events.js";
import type { RecordedEvent } from "../recording/format.js";
import type { Recording, Turn } from "../recording/reader.js";
import { isIgnoredAt, maskTreeOf } from "../rules/mask-tree.js";
import { headerOf, isEventStream, type WireEvent } from "../wire.js";
import { type Answer, type Client, type NoAnswer, unreachable } from "./client.js";
import type { Waits } from "./event-collector.js";
import type { Harness } from "./harness.js";
import { OpenStream } from "./open-stream.js";
import { Pacer } from "./pace.js";
import type { Fetched } from "./played.js";
import { requestFor } from "./request.js";

const VALIDATORS = ["etag", "last-modified"];
/** So many open streams of a route are watched through their recorded silence. A recording may have thousands. */
const MAX_WATCHES = 3;
const MAX_ROUTES = 1000;
/** For a recording that does not say how long an open stream was quiet. */
const UNKNOWN_QUIET_MS = 1250;

interface SenderOptions {
  recording: Recording;
  harness: Harness;
  client: Client;
  comparer: Comparer;
  waits: Waits;
  clockLeadMs: number | undefined;
}

interface Opened {
  stream: OpenStream;
  /** By the system's clock. */
  openedMs: number;
  heard?: WireEvent[];
}

export class Sender {
  readonly #options: SenderOptions;
  readonly #streams = new Map<number, Opened>();
  readonly #watches = new Map<string, number>();
  readonly #pacer = new Pacer();
  readonly #hears: Fetched["hears"];
  #hasAnswered = false;

  constructor(options: SenderOptions) {
    const { recording, harness } = options;
    this.#options = options;
    this.#hears = {
      messages: hasMessages(recording.heading),
      rows: harness.collector.takeChanges !== undefined,
    };
  }

  /** For a stream that the recorded client opened before later requests, and whose line comes after theirs. */
  async openStream(turn: Turn): Promise<void> {
    const { events = [] } = turn;
    const context = this.#options.comparer.contextOf(turn);
    // Those that it caused as it opened would else pass for the next request's.
    const own = events.filter((event) => "database" in event || isCallOfDependency(event));
    this.#prepare(turn);
    const opened = await this.#open(turn, context);
    if (own.length > 0) opened.heard = await this.#collect(own, context);
  }

  async fetch(turn: Turn): Promise<Fetched> {
    const { request, response, events } = turn;
    const { recording, harness, client, comparer, waits } = this.#options;
    const { clock } = harness;
    const context = comparer.contextOf(turn);
    const opened = this.#streams.get(turn.index);
    this.#prepare(turn);
    const pauseMs = this.#pacer.pauseBefore(turn, context, clock.isSet);
    if (pauseMs > 0 && clock.isSet) clock.advanceTo(clock.now() + pauseMs);
    else if (pauseMs > 0) await sleep(pauseMs);
    const from = opened?.openedMs ?? clock.now();
    const answer = await (response.open || opened || isEventStream(response)
      ? this.#readStream(turn, context)
      : client.send(requestFor(request, context)).ended);
    // What a write feeds to a stream may come after its answer, and the next request must not overtake that.
    if (!hasMessages(recording.heading) && context.isWrite && this.#streams.size > 0)
      await sleep(waits.settleMs);
    const awaited = opened?.heard ? events?.filter((event) => "subject" in event) : events;
    const heard = awaited && [...(opened?.heard ?? []), ...(await this.#collect(awaited, context))];
    if ("failure" in answer) await this.#checkReachable(answer);
    else {
      this.#hasAnswered = true;
      if (recording.isConditional) this.#noteValidators(turn, answer);
    }
    const to = clock.now();
    const [lagMs, hears] = [clock.isSet ? Date.now() - to : undefined, this.#hears];
    return { turn, context, answer, heard, hears, span: { from, to }, lagMs };
  }

  /** After the last turn. */
  async lateEvents(): Promise<WireEvent[]> {
    const { harness, waits } = this.#options;
    return this.#listenedFor(await harness.collector.takeAfter(waits.waitMs));
  }

  async close(): Promise<void> {
    const streams = [...this.#streams.values()].map(({ stream }) => stream);
    await Promise.all([this.#options.client, ...streams].map((each) => each.close()));
  }

  #prepare({ events, time }: Turn): void {
    const { harness, clockLeadMs = 0 } = this.#options;
    if (events) harness.standIn.expect(events);
    if (time && harness.clock.isSet) harness.clock.advanceTo(Date.parse(time.start) + clockLeadMs);
  }

  async #collect(events: RecordedEvent[], context: ExchangeContext): Promise<WireEvent[]> {
    const { harness, waits } = this.#options;
    const settles = this.#hears.messages && (context.isWrite || events.length > 0);
    const isIgnored = (table: string): boolean =>
      isIgnoredAt(maskTreeOf(context.masks, { rows: { [table]: {} } }, []), ["rows", table]);
    const expected = { route: context.route, events, settles, isIgnored };
    return this.#listenedFor(await harness.collector.take(expected, waits));
  }

  async #open({ index, request }: Turn, context: ExchangeContext): Promise<Opened> {
    const { harness, waits } = this.#options;
    const openedMs = harness.clock.now();
    const stream = await OpenStream.open(harness.target, requestFor(request, context), waits.waitMs);
    const opened = { stream, openedMs };
    this.#streams.set(index, opened);
    return opened;
  }

  async #readStream(turn: Turn, context: ExchangeContext): Promise<Answer | NoAnswer> {
    const { route } = context;
    const { body, headers, open, quietMs } = turn.response;
    const { harness, waits } = this.#options;
    const events = recordedBody(body, headers) ?? [];
    const ends = !open || !Array.isArray(events);
    const watches = (this.#watches.get(route) ?? 0) + 1;
    if (this.#watches.size < MAX_ROUTES) this.#watches.set(route, watches);
    const expectation = {
      events: Array.isArray(events) ? events.length : 0,
      ends,
      quietMs: ends ? (quietMs ?? 0) : watches > MAX_WATCHES ? 0 : (quietMs ?? UNKNOWN_QUIET_MS),
      // One that needs no other request gets as long as any answer.
      eventTimeoutMs: ends && !turn.during ? harness.target.timeoutMs : waits.waitMs,
    };
    const { stream } = this.#streams.get(turn.index) ?? (await this.#open(turn, context));
    const answer = await stream.read(expectation, waits);
    this.#streams.delete(turn.index);
    await stream.close();
    return quietMs === undefined && "status" in answer ? { ...answer, isTailKnown: false } : answer;
  }

  /** A forwarded port with nothing behind it accepts, and hangs up. A system that went down over this request was there. */
  async #checkReachable({ failure, isAfterHeaders }: NoAnswer): Promise<void> {
    const { client, harness } = this.#options;
    await haltIfInterrupted();
    if (this.#hasAnswered || isAfterHeaders) return;
    const probe = client.send({ method: "OPTIONS", path: "/", headers: [], body: undefined });
    const hangsUp = await probe.ended.then(
      (answer) => "failure" in answer,
      () => false,
    );
    if (hangsUp) throw unreachable(harness.target.url, failure);
  }

  #noteValidators({ response }: Turn, answer: Answer): void {
    for (const name of VALIDATORS) {
      const [old, now] = [headerOf(response.headers, name), headerOf(answer.headers, name)];
      if (old !== undefined && now !== undefined)
        this.#options.comparer.ids.table.remember(`validator ${old}`, now);
    }
  }

  /** Another recording of the same run may have asked for more. */
  #listenedFor(events: WireEvent[]): WireEvent[] {
    const { heading } = this.#options.recording;
    return events.filter((event) =>
      "subject" in event ? isAmong(event.subject, heading.subjects ?? []) : sourceOf(event, heading).isHeard,
    );
  }
}
