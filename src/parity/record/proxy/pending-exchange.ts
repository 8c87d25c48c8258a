// The copy that is kept of one exchange while it passes.

import { BodyCopy } from "../../body-copy.js";
import { pathAndQueryOf } from "../../listen.js";
import type { Headers } from "../../recording/format.js";
import { EVENT_STREAM, headerOf, isSafe, mediaTypeOf, type WireMessage } from "../../wire.js";
import type { CausingRequest, Correlator } from "../correlator.js";
import type { Loss } from "../stored-body.js";
import type { Warnings } from "../warnings.js";
import type { RequestHead, ResponseHead } from "./head.js";

/** So that the same traffic mostly gives the same line. */
const QUIET_STEP_MS = 250;

/** Knows when an event stream last had more than the comments that keep its line open. */
class StreamCopy extends BodyCopy {
  #lastEventMs = performance.now();

  override add(part: Buffer): void {
    super.add(part);
    if (/^[^:\r\n]/m.test(part.toString("latin1"))) this.#lastEventMs = performance.now();
  }

  quietMs(): number {
    return Math.floor((performance.now() - this.#lastEventMs) / QUIET_STEP_MS) * QUIET_STEP_MS;
  }
}

export class PendingExchange {
  readonly request: RequestHead;
  readonly url: string;
  readonly isWrite: boolean;
  readonly requestBody = new BodyCopy();
  responseBody = new BodyCopy();
  response: ResponseHead | undefined;
  isEventStream = false;
  readonly #correlator: Correlator;
  readonly #warnings: Warnings;
  /** Absent once the exchange is recorded or dropped. */
  #cause: CausingRequest | undefined;

  constructor(request: RequestHead, correlator: Correlator, warnings: Warnings) {
    this.request = request;
    this.url = pathAndQueryOf(request.url);
    this.isWrite = !isSafe(request.method);
    this.#correlator = correlator;
    this.#warnings = warnings;
    this.#cause = correlator.begin(
      { method: request.method, url: this.url, headers: request.headers },
      this.requestBody,
    );
  }

  answeredWith(response: ResponseHead): void {
    this.response = response;
    this.isEventStream = response.framing !== 0 && mediaTypeOf(response.headers) === EVENT_STREAM;
    if (this.isEventStream) this.responseBody = new StreamCopy();
    if (this.isEventStream && this.#cause) this.#correlator.streams(this.#cause);
  }

  /** `broken` says why the answer is not whole. */
  record(ending: { isRequestWhole: boolean; open?: true; broken?: string }): void {
    const { request, url, response } = this;
    if (url === "*") this.drop("A request for * was not recorded");
    const cause = this.#cause;
    if (!cause || !response) return;
    this.#cause = undefined;
    const early = ending.isRequestWhole ? undefined : "the system answered before the body was sent";
    const loss = ending.broken ?? early;
    if (loss) this.#warn(`A body is recorded as unknown, since ${loss}`);
    this.#correlator.end(cause, {
      request: { method: request.method, url, ...messageOf(request.headers, this.requestBody, early) },
      response: {
        status: response.status,
        open: ending.open,
        quietMs: this.responseBody instanceof StreamCopy ? this.responseBody.quietMs() : undefined,
        ...messageOf(response.headers, this.responseBody, ending.broken),
      },
    });
  }

  drop(warning?: string): void {
    const cause = this.#cause;
    if (!cause) return;
    this.#cause = undefined;
    if (warning) this.#warn(warning);
    this.#correlator.drop(cause);
  }

  /** The query may hold a credential. */
  #warn(warning: string): void {
    this.#warnings.add(warning, `${this.request.method} ${this.url.split("?")[0]}`);
  }
}

function messageOf(headers: Headers, copy: BodyCopy, unknown: string | undefined): WireMessage & Loss {
  if (copy.isTooLarge) return { headers, body: Buffer.alloc(0), lost: { tooLarge: copy.size } };
  const isCoded =
    copy.size > 0 && !/^(chunked|identity)?$/i.test(headerOf(headers, "transfer-encoding") ?? "");
  const reason = unknown ?? (isCoded ? "its Transfer-Encoding is not plain chunked" : undefined);
  return reason
    ? { headers, body: Buffer.alloc(0), lost: { unknown: reason } }
    : { headers, body: copy.bytes() };
}
