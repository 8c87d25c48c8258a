// Counts the HTTP requests that one call of `real` makes, with any client that is built on undici or node:http.

import { AsyncLocalStorage } from "node:async_hooks";
import { subscribe } from "node:diagnostics_channel";
import type { Delivery } from "../../core/step/oracle.js";

export class RequestCount {
  /** Without those after a server error, which are the client's own retries. */
  sent = 0;
  status: Delivery["status"];
  #hasFailed = false;

  /** Counts the requests that `work` starts, now or later. */
  during<T>(work: () => T): T {
    listen();
    return current.run(this, work);
  }

  noteSent(): void {
    if (!this.#hasFailed) this.sent++;
    this.status = "no answer";
  }

  noteEnd(status: number | "no answer"): void {
    this.status = status;
    this.#hasFailed ||= status === "no answer" || status >= 500;
  }
}

const current = new AsyncLocalStorage<RequestCount>();
const counts = new WeakMap<object, RequestCount>();
let isListening = false;

function listen(): void {
  if (isListening) return;
  isListening = true;
  for (const name of ["undici:request:create", "http.client.request.start"]) {
    subscribe(name, (message) => {
      const count = current.getStore();
      if (!count) return;
      count.noteSent();
      counts.set((message as { request: object }).request, count);
    });
  }
  for (const name of ["undici:request:headers", "undici:request:error", "http.client.response.finish"]) {
    subscribe(name, (message) => {
      const { request, response } = message as { request: object; response?: { statusCode: number } };
      counts.get(request)?.noteEnd(response?.statusCode ?? "no answer");
      // A client that drops the body of an answer has had it all the same.
      if (response && response.statusCode >= 200) counts.delete(request);
    });
  }
}
