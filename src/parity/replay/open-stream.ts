// An event stream that stays open on a connection of its own while later requests are sent.

import { TIMED_OUT, within } from "../../support/deadline.js";
import { liveBody } from "../comparison/bodies.js";
import { type Answer, Client, type Endpoint, type NoAnswer, type SentRequest } from "./client.js";
import type { Waits } from "./event-collector.js";
import type { WireRequest } from "./request.js";

/** The rest of a recorded silence is left to the jitter of two runs. */
const TRUSTED_SHARE = 0.8;

export interface RecordedStream {
  events: number;
  ends: boolean;
  /** How long the old stream went on after those events. */
  quietMs: number;
  /** For each next event. */
  eventTimeoutMs: number;
}

export class OpenStream {
  readonly #openedMs = Date.now();
  readonly #client: Client;
  readonly #request: SentRequest;
  #onData = (): void => {};
  #onHead = (): void => {};

  private constructor(client: Client, request: WireRequest) {
    this.#client = client;
    const onHead = (): void => {
      this.#onHead();
      this.#onData();
    };
    this.#request = client.send(request, { onHead, onData: () => this.#onData() });
    // `read` reports a failure.
    this.#request.ended.catch(() => {});
  }

  /** Waits for the headers, but not for ever: some systems send them only with the first event. */
  static async open(target: Endpoint, request: WireRequest, waitMs: number): Promise<OpenStream> {
    const stream = new OpenStream(await Client.to(target), request);
    const head = new Promise<void>((resolve) => {
      stream.#onHead = resolve;
    });
    await within(waitMs, Promise.race([head, stream.#request.ended.catch(() => {})]));
    return stream;
  }

  /** Gives all that has come once the recorded events have, and then the recorded end or the recorded silence. */
  async read(
    { events, ends, quietMs, eventTimeoutMs }: RecordedStream,
    { waitMs, settleMs }: Waits,
  ): Promise<Answer | NoAnswer> {
    const { ended, soFar } = this.#request;
    const hadEnough = eventsIn(soFar()) >= events;
    await this.#awaitEvents(events, ends, waitMs, eventTimeoutMs);
    const quietSinceMs = hadEnough ? this.#openedMs : Date.now();
    const isShort = eventsIn(soFar()) < events;
    const silenceMs = Math.min(waitMs, quietMs * TRUSTED_SHARE - (Date.now() - quietSinceMs));
    const listenMs = isShort ? 0 : ends ? quietMs : silenceMs;
    if (listenMs > 0) await within(listenMs, this.#until(events + 1));
    const isTailKnown = eventsIn(soFar()) > events && Date.now() - quietSinceMs < quietMs;
    const whole = await within(settleMs, ended);
    const answer = typeof whole === "object" ? whole : soFar();
    if (!answer) return { failure: "not even its headers came in time" };
    return "failure" in answer ? answer : { ...answer, isTailKnown };
  }

  /** It has so many events, or is over. */
  #until(events: number): Promise<unknown> {
    const { ended, soFar } = this.#request;
    const enough = new Promise<void>((resolve) => {
      this.#onData = (): void => {
        if (eventsIn(soFar()) >= events) resolve();
      };
    });
    this.#onData();
    return Promise.race([enough, ended]);
  }

  /** The timeout starts again while events keep coming. One that `ends` is looked at only after each `waitMs`. */
  async #awaitEvents(events: number, ends: boolean, waitMs: number, eventTimeoutMs: number): Promise<void> {
    const { ended, soFar } = this.#request;
    const over = ends ? ended : this.#until(events);
    for (let [had, idleMs] = [eventsIn(soFar()), 0]; (await within(waitMs, over)) === TIMED_OUT; ) {
      const has = eventsIn(soFar());
      idleMs = has === had ? idleMs + waitMs : 0;
      if (had >= events || idleMs >= eventTimeoutMs) break;
      had = has;
    }
  }

  close(): Promise<void> {
    return this.#client.close();
  }
}

/** -1 before the headers. */
function eventsIn(part: Answer | undefined): number {
  if (!part) return -1;
  try {
    const body = liveBody(part, true);
    return Array.isArray(body) ? body.length : 0;
  } catch {
    // Past a limit, which the comparison will say.
    return Infinity;
  }
}
