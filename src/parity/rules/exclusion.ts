// The routes that a recording or a replay leaves out, such as those of static files.

import { mistake } from "../../support/errors.js";
import { quote } from "../../support/text.js";
import { operationOf, type SentRequest } from "../operations/operation.js";
import {
  type Call,
  callOf,
  matchesRoute,
  parseRoute,
  type RoutePattern,
  routeName,
  templateOf,
} from "./routes.js";

const MAX_SAMPLES = 1000;

export class Exclusion {
  /** Of the exchanges that `take` has left out. */
  count = 0;
  /** One of them for each route. */
  readonly samples = new Map<string, Call>();
  readonly #patterns: RoutePattern[];

  constructor(routes: string[] = []) {
    this.#patterns = routes.map((text) => {
      const pattern = parseRoute(text);
      if (pattern) return pattern;
      throw mistake(
        `${quote(text)} is no route to exclude.`,
        'Give one such as "GET /static/*" or "/*.css".',
      );
    });
  }

  get routes(): string[] {
    return this.#patterns.map(({ text }) => text);
  }

  covers(request: SentRequest): boolean {
    return this.#callOf(request) !== undefined;
  }

  /** As `covers`, and counts it. */
  take(request: SentRequest): boolean {
    const call = this.#callOf(request);
    if (!call) return false;
    this.count++;
    if (this.samples.size < MAX_SAMPLES) this.samples.set(routeName(call, templateOf(call, [])), call);
    return true;
  }

  /** For a request as it travels. Its body is read only if a route names an operation. */
  takeSent({ body, ...request }: Omit<SentRequest, "body"> & { body: Buffer }): boolean {
    const isRead = body.length > 0 && this.#patterns.some(({ operation }) => operation !== undefined);
    return this.take(isRead ? { ...request, body: { text: body.toString() } } : request);
  }

  #callOf(request: SentRequest): Call | undefined {
    if (this.#patterns.length === 0) return undefined;
    const call = callOf(request.method, request.url, operationOf(request));
    return this.#patterns.some((pattern) => matchesRoute(pattern, call)) ? call : undefined;
  }
}
