// A stand-in for an HTTP service that the system calls, such as a payment provider. Observers read its state.

import { type IncomingMessage, validateHeaderName, validateHeaderValue } from "node:http";
import { inspect, isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type LackmusError, messageOf, mistake } from "../../support/errors.js";
import { aFunction, checkOptions } from "../../support/schema.js";
import { placeOfError } from "../../support/stack.js";
import { decodeBody, encodeBody } from "../http-body.js";
import { type Restore, type StandaloneSystem, TAKE_PROBLEM } from "../system.js";
import { Traffic } from "../traffic.js";
import { type Dependency, type DependencyContext, FAKE_STATE } from "./dependency.js";
import { type Act, errorReply, FakeServer, type Reply } from "./fake-server.js";

export interface FakeRequest {
  method: string;
  /** With its query. */
  path: string;
  /** Names are in lower case. */
  headers: Record<string, string | undefined>;
  // biome-ignore lint/suspicious/noExplicitAny: a body is whatever the service sent
  body: any;
  /** With `onTime`: the instant, in ms since 1970. `Date.now()` in a fake is the real time. */
  now?: number;
}

export interface FakeAnswer {
  /** The default is 200. */
  status?: number;
  headers?: Record<string, string | string[]>;
  /** Sent as JSON, unless it is a string, bytes or URLSearchParams. */
  body?: unknown;
}

export interface HttpFakeOptions<State> {
  /** Gives a new state, for each reset. */
  state(): State;
  /** Changes the state in place. */
  answer(state: State, request: FakeRequest): FakeAnswer | PromiseLike<FakeAnswer>;
}

interface FakeHandle<State> {
  readonly url: string;
  readonly [FAKE_STATE]: State;
}

export type HttpFake<State> = StandaloneSystem<FakeHandle<State>> & Dependency<FakeHandle<State>>;

const OPTIONS = z.strictObject({ state: aFunction, answer: aFunction });
const ANSWER = z.strictObject({
  status: z.int().min(200).max(599).optional(),
  headers: z.object().optional(),
  body: z.unknown().optional(),
});

export function httpFake<State>(options: HttpFakeOptions<State>): HttpFake<State> {
  checkOptions("httpFake()", options, OPTIONS);
  const own = (handle: FakeHandle<State>): StartedFake<State> => handle as StartedFake<State>;
  return {
    async start({ caller }: Partial<DependencyContext> = {}) {
      const { traffic, variable } = caller ?? { traffic: new Traffic(), variable: "fake" };
      const fake = new StartedFake(options, traffic, variable);
      await fake.server.listen();
      traffic.targets.push(variable);
      return fake;
    },
    reset: (handle) => own(handle).reset(),
    setTime(handle, now) {
      own(handle).now = now;
    },
    checkpoint: (handle) => own(handle).checkpoint(),
    stop: (handle) => own(handle).stop(),
    [TAKE_PROBLEM]: (handle) => own(handle).takeProblem(),
  };
}

class StartedFake<State> implements FakeHandle<State> {
  readonly server: FakeServer;
  now: number | undefined;
  readonly #options: HttpFakeOptions<State>;
  #state: State;
  #requestsAtReset = 0;
  #problem: LackmusError | undefined;

  constructor(options: HttpFakeOptions<State>, traffic: Traffic, variable: string) {
    this.#options = options;
    this.#state = this.#newState();
    this.server = new FakeServer(traffic, variable, (request) => this.#actOn(request));
  }

  get url(): string {
    return this.server.url;
  }

  get [FAKE_STATE](): State {
    return this.#state;
  }

  async reset(): Promise<void> {
    await this.server.disconnect();
    this.#requestsAtReset = this.server.requests;
    this.#state = this.#newState();
  }

  async checkpoint(): Promise<Restore> {
    if (!(await this.server.isQuiet())) return async () => false;
    const isUntouched = this.server.requests === this.#requestsAtReset;
    const stateAgain = isUntouched ? () => this.#newState() : copierOf(this.#state);
    return async () => {
      // The service would go on with the answer to an open request, in the next sequence.
      if (!stateAgain || !(await this.server.isQuiet())) return false;
      this.#state = stateAgain();
      return true;
    };
  }

  takeProblem(): LackmusError | undefined {
    const problem = this.#problem;
    this.#problem = undefined;
    return problem;
  }

  async stop(): Promise<void> {
    await this.server.close();
    if (this.#problem) throw this.takeProblem();
  }

  #newState(): State {
    try {
      return this.#options.state();
    } catch (error) {
      throw mistake(`"state" of httpFake() threw: ${messageOf(error)}`, "Correct it.", placeOfError(error));
    }
  }

  /** A request stays with the state that it found, so a slow answer cannot change a later one. */
  #actOn({ method = "", url: path = "", headers }: IncomingMessage): Act {
    const state = this.#state;
    return async (bytes) => {
      const body = decodeBody(bytes, headers["content-type"]);
      try {
        return await replyOf(
          await this.#options.answer(state, {
            method,
            path,
            headers: { ...headers } as FakeRequest["headers"],
            body,
            ...(this.now && { now: this.now }),
          }),
        );
      } catch (error) {
        const message = `"answer" of httpFake() failed on ${method} ${path}: ${messageOf(error)}`;
        const fix =
          "Make it return { status, body } for every request, also for one that it does not expect.";
        this.#problem ??= mistake(message, fix, placeOfError(error));
        return errorReply(message);
      }
    };
  }
}

async function replyOf(answer: FakeAnswer): Promise<Reply> {
  if (!ANSWER.safeParse(answer).success) throw new Error(`it returned ${inspect(answer, { depth: 0 })}`);
  const { content, type } = await encodeBody(answer.body);
  const headers = { ...(type && { "content-type": type }), ...answer.headers };
  for (const [name, value] of Object.entries(headers)) {
    validateHeaderName(name);
    validateHeaderValue(name, value as string);
  }
  return { status: answer.status ?? 200, headers, content };
}

/** Absent if a copy would not be the same, as for a function or an instance of a class. */
function copierOf<State>(state: State): (() => State) | undefined {
  try {
    const kept = structuredClone(state);
    return isDeepStrictEqual(kept, state) ? () => structuredClone(kept) : undefined;
  } catch {
    return undefined;
  }
}
