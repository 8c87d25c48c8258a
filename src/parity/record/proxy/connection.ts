// A client's connection: its requests in turn, over a connection of its own to the system.

import { STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import { pathAndQueryOf } from "../../listen.js";
import { BadMessage, parseRequest, type RequestHead } from "./head.js";
import { MAX_HEAD_BYTES, MessageReader } from "./reader.js";
import { type ClientSide, type ProxyContext, Relay } from "./relay.js";
import { Upstream, type UpstreamListener } from "./upstream.js";

export class Connection implements ClientSide, UpstreamListener {
  readonly client: Socket;
  readonly context: ProxyContext;
  readonly reader = new MessageReader();
  hasClientEnded = false;
  /** No further exchange begins, since its events would be cut off. */
  isDraining = false;
  #upstream: Upstream | undefined;
  #relay: Relay | undefined;
  #isHeld = false;
  #isOver = false;

  constructor(client: Socket, context: ProxyContext) {
    this.client = client;
    this.context = context;
    const onClientEnd = (): void => {
      this.hasClientEnded = true;
      this.onProgress();
    };
    client.on("data", (bytes: Buffer) => {
      if (!this.#isOver) this.reader.add(bytes);
      this.onProgress();
    });
    client.on("drain", () => this.onProgress());
    client.on("end", onClientEnd).on("close", onClientEnd).on("error", onClientEnd);
  }

  /** An exchange is under way that will end by itself. */
  get isBusy(): boolean {
    if (this.#relay) return !this.#relay.exchange.isEventStream;
    return this.#isHeld || this.client.writableLength > 0;
  }

  get isClosed(): boolean {
    return this.#isOver && this.client.destroyed;
  }

  onProgress(): void {
    this.guard(() => {
      for (let relay = this.#relay ?? this.#begin(); relay; relay = this.#begin()) {
        relay.advance();
        if (this.#relay) break;
      }
      if (!this.#isOver) this.#throttle();
    });
  }

  onEnd(error?: Error): void {
    this.guard(() => this.#relay?.onUpstreamEnd(error));
    this.onProgress();
  }

  guard(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (error instanceof BadMessage) {
        const isAnswered = this.#relay?.exchange.response !== undefined;
        this.context.warnings.add(`A request that ${error.message} was refused`);
        if (isAnswered) this.close(`the request ${error.message}`);
        else this.refuse(400, `The request ${error.message}.`);
      } else {
        this.hangUp(true);
        this.context.onFailure(error);
      }
    }
  }

  upstream(): Upstream {
    if (!this.#upstream?.isReusable) {
      this.#upstream?.close();
      this.#upstream = new Upstream(this.context.target);
    }
    this.#upstream.listener = this;
    return this.#upstream;
  }

  next(): void {
    this.#relay = undefined;
    this.#upstream?.release();
    if (!this.client.writable) this.hangUp();
  }

  tunnel({ socket, reader }: Upstream): void {
    [this.#isOver, this.#relay] = [true, undefined];
    // The upstream would close at the end of its input, with output still to send.
    socket.removeAllListeners("data").removeAllListeners("end").write(this.reader.take());
    this.client.write(reader.take());
    this.client.pipe(socket).pipe(this.client);
    this.client.on("close", () => socket.destroySoon());
    socket.on("close", () => this.client.destroySoon());
  }

  refuse(status: number, reason: string, method?: string): void {
    const body = `lackmus record: ${reason}\n`;
    const fields = `Content-Type: text/plain; charset=utf-8\r\nContent-Length: ${Buffer.byteLength(body)}`;
    const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${fields}\r\nConnection: close\r\n\r\n`;
    this.#relay?.exchange.drop();
    if (this.client.writable) this.client.write(method === "HEAD" ? head : head + body);
    this.hangUp();
  }

  hangUp(isReset = false): void {
    [this.#isOver, this.#relay] = [true, undefined];
    this.#isHeld = false;
    this.#upstream?.close();
    if (this.client.destroyed) return;
    if (isReset && this.client.writable) this.client.resetAndDestroy();
    else this.client.end().resume();
  }

  close(reason: string): void {
    this.guard(() => this.#relay?.cut(reason));
    this.hangUp();
    this.client.destroy();
  }

  #begin(): Relay | undefined {
    if (this.#isOver || this.#isHeld) return undefined;
    if (this.isDraining) return void this.hangUp();
    const text = this.reader.takeHead();
    if (text === undefined) return this.hasClientEnded ? void this.hangUp() : undefined;
    const request = parseRequest(text);
    if (request.method === "CONNECT" || !/^\/|^\*$/.test(pathAndQueryOf(request.url)))
      throw new BadMessage("names no path");
    this.#isHeld = this.context.hold(request, () => this.#beginHeld(request));
    if (!this.#isHeld) this.#relay = new Relay(request, this);
    return this.#relay;
  }

  #beginHeld(request: RequestHead): void {
    if (!this.#isHeld) return;
    this.#isHeld = false;
    this.guard(() => {
      this.#relay = new Relay(request, this);
    });
    this.onProgress();
  }

  #throttle(): void {
    const system = this.#relay?.upstream.socket;
    if (system?.writableNeedDrain || this.reader.waitingBytes > MAX_HEAD_BYTES) this.client.pause();
    else this.client.resume();
    if (this.client.writableNeedDrain) system?.pause();
    else system?.resume();
  }
}
