// Sends a recording's requests, and collects the answer and the events of each.

import { setTimeout as sleep } from "node:timers/promises";
import { haltIfInterrupted } from "../../systems/cleanup.js";
import { recordedBody } from "../comparison/bodies.js";
import type { Comparer } from "../comparison/comparer.js";
import { isAmong } from "../events/nats.js";
import type { Recording, Turn } from "../recording/reader.js";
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
}

export class Sender {
  readonly #options: SenderOptions;
  readonly #streams = new Map<number, OpenStream>();
  readonly #watches = new Map<string, number>();
  readonly #pacer = new Pacer();
  #hasAnswered = false;

  constructor(options: SenderOptions) {
    this.#options = options;
  }

  /** For a stream that the recorded client opened before later requests, and whose line comes after theirs. */
  async openStream(turn: Turn): Promise<OpenStream> {
    const { index, request } = turn;
    const { comparer, harness, waits } = this.#options;
    const sent = requestFor(request, comparer.contextOf(turn));
    const stream = await OpenStream.open(harness.target, sent, waits.waitMs);
    this.#streams.set(index, stream);
    return stream;
  }

  async fetch(turn: Turn): Promise<Fetched> {
    const { request, response, events } = turn;
    const { recording, harness, client, comparer, waits } = this.#options;
    const context = comparer.contextOf(turn);
    if (events) harness.collector.expect(events);
    const pause = this.#pacer.before(turn, context);
    if (pause) await pause;
    const from = this.#streams.get(turn.index)?.openedMs ?? Date.now();
    const answer = await (response.open || this.#streams.has(turn.index) || isEventStream(response)
      ? this.#readStream(turn, context.route)
      : client.send(requestFor(request, context)).ended);
    // What a write feeds to a stream may come after its answer, and the next request must not overtake that.
    if (!events && context.isWrite && this.#streams.size > 0) await sleep(waits.settleMs);
    const heard =
      events && this.#listenedFor(await harness.collector.take(events.length, context.isWrite, waits));
    if ("failure" in answer) await this.#checkReachable(answer);
    else {
      this.#hasAnswered = true;
      if (recording.isConditional) this.#noteValidators(turn, answer);
    }
    return { turn, context, answer, heard, span: { from, to: Date.now() } };
  }

  /** After the last turn. */
  async lateEvents(): Promise<WireEvent[]> {
    const { harness, waits } = this.#options;
    return this.#listenedFor(await harness.collector.takeAfter(waits.waitMs));
  }

  async close(): Promise<void> {
    await Promise.all([this.#options.client, ...this.#streams.values()].map((each) => each.close()));
  }

  async #readStream(turn: Turn, route: string): Promise<Answer | NoAnswer> {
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
    const stream = this.#streams.get(turn.index) ?? (await this.openStream(turn));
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
    const { subjects, webhooks } = this.#options.recording.heading;
    return events.filter((event) =>
      "subject" in event ? subjects && isAmong(event.subject, subjects) : webhooks,
    );
  }
}
