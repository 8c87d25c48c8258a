// Counts the HTTP requests that one call of `real` makes, with any client that is built on undici or node:http.

import { AsyncLocalStorage } from "node:async_hooks";
import { subscribe } from "node:diagnostics_channel";

export class RequestCount {
  sent = 0;
  #answered = 0;
  #worstStatus = 0;

  get isError(): boolean {
    return this.#answered < this.sent || this.#worstStatus >= 400;
  }

  /** As opposed to a refusal, which is an answer. */
  get isServerError(): boolean {
    return this.#answered < this.sent || this.#worstStatus >= 500;
  }

  /** Counts the requests that `work` starts, now or later. */
  during<T>(work: () => T): T {
    listen();
    return current.run(this, work);
  }

  noteAnswer(status: number): void {
    if (status >= 200) this.#answered++;
    this.#worstStatus = Math.max(this.#worstStatus, status);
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
      count.sent++;
      counts.set((message as { request: object }).request, count);
    });
  }
  for (const name of ["undici:request:headers", "http.client.response.finish"]) {
    subscribe(name, (message) => {
      const { request, response } = message as { request: object; response: { statusCode: number } };
      counts.get(request)?.noteAnswer(response.statusCode);
    });
  }
}
