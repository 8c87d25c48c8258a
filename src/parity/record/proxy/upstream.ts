// A connection to the system that is recorded. Nothing else in the proxy connects anywhere.

import * as net from "node:net";
import * as tls from "node:tls";
import { MessageReader } from "./reader.js";

const CONNECT_TIMEOUT_MS = 10_000;
/** Servers close idle connections after a few seconds. A write that meets that close cannot be sent again. */
const MAX_IDLE_MS = 500;

export interface UpstreamOptions {
  url: URL;
  /** Certificates in PEM form, trusted in place of the usual ones. */
  ca?: string;
  insecure?: boolean;
}

export interface UpstreamListener {
  /** There is more to read, or room to write. */
  onProgress(): void;
  onEnd(error?: Error): void;
}

export function hostnameOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

export class Upstream {
  readonly socket: net.Socket;
  readonly reader = new MessageReader();
  /** Absent while it is idle. */
  listener: UpstreamListener | undefined;
  #idleSinceMs: number | undefined;

  constructor({ url, ca, insecure }: UpstreamOptions) {
    const [host, isSecure] = [hostnameOf(url), url.protocol === "https:"];
    const address = { host, port: Number(url.port || (isSecure ? 443 : 80)), autoSelectFamily: true };
    const servername = net.isIP(host) ? undefined : host;
    const socket = isSecure
      ? tls.connect({
          ...address,
          servername,
          ca,
          rejectUnauthorized: !insecure,
          ALPNProtocols: ["http/1.1"],
        })
      : net.connect(address);
    this.socket = socket
      .setNoDelay(true)
      .setTimeout(CONNECT_TIMEOUT_MS, () => socket.destroy(new Error("the connection timed out")))
      .once(isSecure ? "secureConnect" : "connect", () => socket.setTimeout(0))
      .on("data", (bytes: Buffer) => {
        if (!this.listener) return this.close();
        this.reader.add(bytes);
        this.listener.onProgress();
      })
      .on("drain", () => this.listener?.onProgress())
      .on("end", () => this.#end())
      .on("error", (error) => this.#end(error));
  }

  get wasIdle(): boolean {
    return this.#idleSinceMs !== undefined;
  }

  get isReusable(): boolean {
    return this.socket.writable && performance.now() - (this.#idleSinceMs ?? -Infinity) < MAX_IDLE_MS;
  }

  release(): void {
    this.listener = undefined;
    this.#idleSinceMs = performance.now();
    if (this.reader.waitingBytes > 0) this.close();
    else this.socket.resume();
  }

  close(): void {
    this.listener = undefined;
    this.socket.destroy();
  }

  #end(error?: Error): void {
    const { listener } = this;
    this.close();
    listener?.onEnd(error);
  }
}

/** In one packet, if they fit. */
export function send(socket: net.Socket, head: string, body: Buffer): void {
  if (!socket.writable) return;
  socket.cork();
  if (head !== "") socket.write(head, "latin1");
  if (body.length > 0) socket.write(body);
  socket.uncork();
}
