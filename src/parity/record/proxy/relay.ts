// Relays one exchange between the client and the system. Its line is written before the client gets the answer's end.

import type { Socket } from "node:net";
import { messageOf } from "../../../support/errors.js";
import { basePathOf } from "../../listen.js";
import { headerOf } from "../../wire.js";
import type { Correlator } from "../correlator.js";
import type { Warnings } from "../warnings.js";
import { BadMessage, parseResponse, type RequestHead, readdress } from "./head.js";
import { PendingExchange } from "./pending-exchange.js";
import type { MessageReader } from "./reader.js";
import { send, type Upstream, type UpstreamOptions } from "./upstream.js";

/** A system may answer before it has read the body. The answer's end waits this long for the rest of it. */
const EARLY_ANSWER_MS = 1000;
/** How long the end of an event stream waits for the writes that are under way. */
const FEEDING_MS = 1000;

export interface ProxyContext {
  target: UpstreamOptions;
  /** In place of the client's Host header. */
  host: string | undefined;
  correlator: Correlator;
  warnings: Warnings;
  /** False if the request may begin now. Else `begin` is called once it may. */
  hold(request: RequestHead, begin: () => void): boolean;
  /** The recording cannot go on. */
  onFailure(error: unknown): void;
}

/** What a relay needs of the client's connection. */
export interface ClientSide {
  readonly client: Socket;
  readonly context: ProxyContext;
  readonly reader: MessageReader;
  /** The client will send no more. It may still be reading. */
  readonly hasClientEnded: boolean;
  upstream(): Upstream;
  onProgress(): void;
  /** Runs `work`, and ends the connection if it throws. */
  guard(work: () => void): void;
  /** The exchange is over, and the next may begin. */
  next(): void;
  tunnel(upstream: Upstream): void;
  refuse(status: number, reason: string, method?: string): void;
  /** Without a reset, the client still gets what was written, and what it goes on sending is thrown away. */
  hangUp(isReset?: boolean): void;
}

export class Relay {
  readonly exchange: PendingExchange;
  readonly #connection: ClientSide;
  upstream: Upstream;
  #unsentHead: string;
  #awaitsContinue: boolean;
  #hasHeard = false;
  /** The last bytes of a whole answer. */
  #held: { head: string; body: Buffer } | undefined;
  #isDelivered = false;
  #timer: NodeJS.Timeout | undefined;
  #isWaiting: boolean | undefined;

  constructor(request: RequestHead, connection: ClientSide) {
    const { host, correlator, warnings } = connection.context;
    // Replay sends the Host that is recorded, and the system never sees this one.
    if (host !== undefined) delete request.headers.host;
    this.exchange = new PendingExchange(request, correlator, warnings);
    this.#connection = connection;
    this.#awaitsContinue = headerOf(request.headers, "expect")?.toLowerCase() === "100-continue";
    this.#unsentHead = this.#headForSystem();
    this.upstream = connection.upstream();
    connection.reader.expectBody(request.framing);
  }

  /** Moves on all that can move. Throws a BadMessage for the request's body. */
  advance(): void {
    const { reader, hasClientEnded, client } = this.#connection;
    const { exchange, upstream } = this;
    send(upstream.socket, this.#unsentHead, reader.takeBody(exchange.requestBody));
    this.#unsentHead = "";
    if (!this.#held && !this.#relayAnswer()) return;
    if (exchange.isEventStream && (this.#held || hasClientEnded) && this.#awaitsWrites()) return;
    if (this.#held) this.#finish();
    else if (!hasClientEnded) return;
    else if (exchange.isEventStream || !reader.isBodyWhole) this.cut("the client hung up");
    // A write is seen to its end: the system's state depends on it.
    else if (exchange.isWrite) return;
    else if (client.destroyed) this.#abandon();
    else if (upstream.socket.writable && reader.waitingBytes === 0) upstream.socket.end();
  }

  /** The system closed the connection, or could not be reached. */
  onUpstreamEnd(error?: Error): void {
    const { request, response, isWrite } = this.exchange;
    const { hasClientEnded } = this.#connection;
    if (this.#held) return;
    if (response?.framing === "until close" && !error) this.#held = { head: "", body: Buffer.alloc(0) };
    else if (hasClientEnded && this.exchange.isEventStream) this.cut("the client hung up");
    else if (hasClientEnded && !isWrite) this.#abandon();
    else if (this.upstream.wasIdle && !this.#hasHeard && !isWrite && request.framing === 0) {
      this.upstream = this.#connection.upstream();
      this.#unsentHead = this.#headForSystem();
    } else this.#fail(error ? messageOf(error) : "the connection was closed", error !== undefined);
  }

  /** Ends it from the client's side, and records what can be. */
  cut(reason: string): void {
    const { exchange } = this;
    const isRequestWhole = this.#connection.reader.isBodyWhole;
    if (this.#held) this.#deliver();
    else if (exchange.isEventStream) exchange.record({ isRequestWhole, open: true });
    else if (exchange.isWrite && exchange.response) exchange.record({ isRequestWhole, broken: reason });
    this.#abandon(`A request was not recorded, since ${reason}`);
  }

  /** A write may feed or end a stream before its own answer. Replay has to send it first, so its line comes first. */
  #awaitsWrites(): boolean {
    if (this.#isWaiting !== undefined) return this.#isWaiting;
    const goOn = (): void => {
      if (!this.#isWaiting) return;
      this.#isWaiting = false;
      this.#connection.onProgress();
    };
    this.#isWaiting = this.#connection.context.correlator.afterWrites(() => queueMicrotask(goOn));
    if (this.#isWaiting) setTimeout(goOn, FEEDING_MS).unref();
    return this.#isWaiting;
  }

  #headForSystem(): string {
    const { target, host } = this.#connection.context;
    const { request, url } = this.exchange;
    return readdress(request, url === "*" ? url : basePathOf(target.url) + url, host);
  }

  /** False if that ended the relay. */
  #relayAnswer(): boolean {
    const { exchange } = this;
    const { reader } = this.upstream;
    const { client } = this.#connection;
    if (reader.waitingBytes === 0) return true;
    this.#hasHeard = true;
    let head = "";
    try {
      while (!exchange.response) {
        const text = reader.takeHead();
        if (text === undefined) return true;
        const response = parseResponse(text, exchange.request.method);
        if (response.status >= 200) {
          head = text;
          exchange.answeredWith(response);
          reader.expectBody(response.framing);
        } else client.write(text, "latin1");
        if (response.status === 100) this.#awaitsContinue = false;
        if (response.status === 101) {
          exchange.drop("An upgraded connection, such as a WebSocket, was passed on but not recorded");
          this.#connection.tunnel(this.upstream);
          return false;
        }
      }
      const body = reader.takeBody(exchange.responseBody);
      if (reader.isBodyWhole) this.#held = { head, body };
      else send(client, head, body);
      return true;
    } catch (error) {
      if (!(error instanceof BadMessage)) throw error;
      send(client, head, Buffer.alloc(0));
      this.#fail(`the answer ${error.message}`, true);
      return false;
    }
  }

  #finish(): void {
    const connection = this.#connection;
    const isRequestWhole = connection.reader.isBodyWhole;
    if (isRequestWhole || connection.hasClientEnded || this.#isRefused) this.#deliver();
    else this.#timer ??= setTimeout(() => connection.guard(() => this.#deliver()), EARLY_ANSWER_MS);
    if (isRequestWhole) connection.next();
    else if (connection.hasClientEnded) connection.hangUp();
  }

  get #isRefused(): boolean {
    return (
      this.#awaitsContinue && this.exchange.requestBody.size === 0 && !this.#connection.reader.isBodyWhole
    );
  }

  #deliver(): void {
    if (this.#isDelivered || !this.#held) return;
    this.#isDelivered = true;
    clearTimeout(this.#timer);
    const { client, reader } = this.#connection;
    const { request, response } = this.exchange;
    this.exchange.record({ isRequestWhole: reader.isBodyWhole });
    send(client, this.#held.head, this.#held.body);
    if (request.isLast || response?.isLast || this.#isRefused) client.end();
  }

  #fail(cause: string, isReset: boolean): void {
    const { exchange } = this;
    const { reader, context } = this.#connection;
    if (exchange.response) {
      exchange.record({ isRequestWhole: reader.isBodyWhole, broken: `the system broke off (${cause})` });
      this.#connection.hangUp(isReset);
    } else {
      const reason = `${context.target.url.origin} gave no answer (${cause})`;
      exchange.drop(`A request was answered with 502 and not recorded, since ${reason}`);
      this.#connection.refuse(502, `${reason}.`, exchange.request.method);
    }
  }

  /** Only a write that is missing makes the rest of the recording doubtful. */
  #abandon(warning?: string): void {
    this.exchange.drop(this.exchange.isWrite ? warning : undefined);
    this.#connection.hangUp();
  }
}
