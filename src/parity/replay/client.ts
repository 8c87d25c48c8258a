// Sends requests to the one origin that it was made for. It follows no redirect and uses no proxy.

import type { Client as Connection } from "undici";
import { codeOf, messageOf, mistake } from "../../support/errors.js";
import { duration } from "../../support/text.js";
import { BodyCopy } from "../body-copy.js";
import { bodyTooLarge } from "../comparison/bodies.js";
import { basePathOf } from "../listen.js";
import type { Headers } from "../recording/format.js";
import { headersOf, type WireMessage } from "../wire.js";
import type { WireRequest } from "./request.js";

const MAX_HEADER_BYTES = 256 * 1024;
const UNREACHABLE =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|EADDRNOTAVAIL|UND_ERR_CONNECT_TIMEOUT)$/;

export interface Answer extends WireMessage {
  status: number;
  /** A stream that has not ended. */
  isPart?: boolean;
  /** Of a stream: all of it came within a time in which the old one had no further event. */
  isTailKnown?: boolean;
}

/** The system broke the connection, or did not speak HTTP. */
export interface NoAnswer {
  failure: string;
  isAfterHeaders?: boolean;
}

export interface Listener {
  onHead?(): void;
  onData?(): void;
}

export interface SentRequest {
  /** Rejects for what is no fault of the answer: an unreachable target, a limit, a request that HTTP cannot carry. */
  ended: Promise<Answer | NoAnswer>;
  /** Nothing before the headers have come. */
  soFar(): Answer | undefined;
}

export interface Endpoint {
  url: URL;
  /** For one whole exchange. */
  timeoutMs: number;
  tls?: { ca?: string; rejectUnauthorized?: boolean };
}

export class Client {
  readonly #target: Endpoint;
  readonly #connection: Connection;
  readonly #basePath: string;
  #watchdog: NodeJS.Timeout | undefined;
  #onTimeout: (() => void) | undefined;

  private constructor(target: Endpoint, connection: Connection) {
    this.#target = target;
    this.#connection = connection;
    this.#basePath = basePathOf(target.url);
  }

  static async to(target: Endpoint): Promise<Client> {
    const { Client: Connection } = await import("undici");
    const options = {
      headersTimeout: 0,
      bodyTimeout: 0,
      maxHeaderSize: MAX_HEADER_BYTES,
      connect: target.tls,
    };
    return new Client(target, new Connection(target.url.origin, options));
  }

  /** One at a time. The time limit ends at the headers if `listener` is given, since a stream may stay open. */
  send({ method, path, shownPath = path, headers, body }: WireRequest, listener?: Listener): SentRequest {
    const copy = new BodyCopy();
    let head: { status: number; headers: Headers } | undefined;
    const ended = new Promise<Answer | NoAnswer>((resolve, reject) => {
      this.#watch(() => {
        const message = `${method} ${shownPath.split("?", 1)[0]} got no whole answer within ${duration(this.#target.timeoutMs)}.`;
        reject(mistake(message, "Find what hangs, or raise the time limit of a request."));
      });
      this.#connection.dispatch(
        { method, path: path === "*" ? "/" : this.#basePath + path, headers, body, idempotent: false },
        {
          onConnect() {},
          onHeaders: (status, raw) => {
            if (status < 200) return true;
            head = { status, headers: headersOf(raw) };
            if (listener) this.#onTimeout = undefined;
            listener?.onHead?.();
            return true;
          },
          onData(part) {
            copy.add(part);
            if (copy.isTooLarge) reject(bodyTooLarge());
            else listener?.onData?.();
            return !copy.isTooLarge;
          },
          onComplete: () => {
            this.#onTimeout = undefined;
            resolve({ status: head?.status ?? 0, headers: head?.headers ?? {}, body: copy.bytes() });
          },
          onError: (error) => {
            this.#onTimeout = undefined;
            const problem = this.#problemIn(error);
            if (problem) reject(problem);
            // It ends with its headers. undici objects to the Content-Length that a 304 may repeat.
            else if (head?.status === 304 || head?.status === 204)
              resolve({ ...head, body: Buffer.alloc(0) });
            else resolve({ failure: messageOf(error), isAfterHeaders: head !== undefined });
          },
        },
      );
    });
    return { ended, soFar: () => head && { ...head, body: copy.bytes(), isPart: true } };
  }

  async close(): Promise<void> {
    clearTimeout(this.#watchdog);
    await this.#connection.destroy();
  }

  /** One timer serves all requests, since making one costs a twentieth of a request. */
  #watch(onTimeout: () => void): void {
    this.#onTimeout = onTimeout;
    this.#watchdog =
      this.#watchdog?.refresh() ?? setTimeout(() => this.#onTimeout?.(), this.#target.timeoutMs);
  }

  #problemIn(error: Error): Error | undefined {
    const code = codeOf(error) ?? "";
    if (code === "UND_ERR_INVALID_ARG" || code === "UND_ERR_NOT_SUPPORTED")
      return mistake(
        `HTTP cannot carry this request: ${error.message}.`,
        "Correct the line, or the credential that fills it.",
      );
    if (/CERT|SSL|TLS|_SIGNATURE/.test(code))
      return unreachable(
        this.#target.url,
        error.message,
        "Check its scheme, or trust its certificate with --ca.",
      );
    return UNREACHABLE.test(code) ? unreachable(this.#target.url, messageOf(error)) : undefined;
  }
}

export function unreachable(
  { origin }: URL,
  cause: string,
  fix = "Start the system, or correct its URL.",
): Error {
  return mistake(`The target ${origin} cannot be reached: ${cause.trim()}.`, fix);
}
