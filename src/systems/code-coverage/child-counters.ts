// The counts of a service's or a module's processes. Each connects to this one, which also works from the sandbox.
// Nothing that they send is trusted.

import { type AddressInfo, createServer, type Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import { TIMED_OUT, within } from "../../support/deadline.js";
import { tryJson } from "../../support/try-json.js";
import { readLines } from "../lines.js";
import { LOOPBACK } from "../ports.js";
import { COUNTED_BY_OTHERS, type Counters, type CountsSink } from "./counters.js";
import { NOT_THE_SYSTEMS } from "./paths.js";
import { COVERAGE_VARIABLE, type CountsReply, type CountsRequest, type Setup } from "./protocol.js";
import { MAX_SCRIPT_CHARS, readScript, type Script } from "./script.js";
import type { FunctionCounts } from "./script-coverage.js";

const REPLY_TIMEOUT_MS = 5000;
const MAX_CONNECTIONS = 128;
const MAX_SCRIPTS = 10_000;
const MAX_TOTAL_CHARS = 32_000_000;

const RANGE = z.object({ startOffset: z.number(), endOffset: z.number(), count: z.number() });
const FUNCTION = z.object({ functionName: z.string(), isBlockCoverage: z.boolean(), ranges: z.array(RANGE) });
const PATH = z.string().max(4096);
const REPLY = z
  .array(z.object({ key: PATH, path: PATH, source: z.string().optional(), functions: z.array(FUNCTION) }))
  .nullable() satisfies z.ZodType<CountsReply>;

export type ChildKind = Setup["kind"];

export class ChildCounters implements Counters {
  /** For the processes to count in. */
  env: Record<string, string> = {};
  readonly #sink: CountsSink;
  readonly #kind: ChildKind;
  readonly #server = createServer({ noDelay: true }, (socket) => this.#accept(socket));
  /** Each with what waits for its answer, which is nothing if the process has ended. */
  readonly #sockets = new Map<Socket, ((line?: string) => void) | undefined>();
  /** Kept across restarts, so that each source is sent once. */
  readonly #scripts = new Map<string, Script | undefined>();
  #totalChars = 0;

  constructor(sink: CountsSink, kind: ChildKind) {
    this.#sink = sink;
    this.#kind = kind;
    this.#server.maxConnections = MAX_CONNECTIONS;
  }

  /** Where that fails, the processes run uncounted. */
  async listen(): Promise<void> {
    await new Promise<unknown>((resolve) =>
      this.#server
        .on("error", resolve)
        .listen(0, LOOPBACK, () => resolve(true))
        .unref(),
    );
    const { port } = (this.#server.address() ?? {}) as Partial<AddressInfo>;
    if (port) this.env = { [COVERAGE_VARIABLE]: JSON.stringify({ port, kind: this.#kind } satisfies Setup) };
  }

  /** With `isLast`, the processes stand still afterwards, so that asking gives them no time before they are killed. */
  async collect(isLast = false): Promise<void> {
    if (!this.#server.listening) return;
    // A process connects before its first answer, but that may have been read first.
    await nextTurn();
    const known = [...this.#scripts.keys()];
    const request: CountsRequest = {
      skip: NOT_THE_SYSTEMS.source,
      maxChars: MAX_SCRIPT_CHARS,
      known,
      isLast,
    };
    const asked = [...this.#sockets.keys()].map((socket) => this.#ask(socket, request));
    const lines = await within(REPLY_TIMEOUT_MS, Promise.all(asked));
    if (lines === TIMED_OUT) return this.#giveUp("its process did not report that in time");
    for (const line of lines.filter((each) => each !== undefined)) {
      const reply = REPLY.safeParse(tryJson(line)).data;
      if (!reply)
        return this.#giveUp(
          reply === null ? COUNTED_BY_OTHERS : "its process sent a report that cannot be read",
        );
      this.#add(reply);
    }
  }

  close(): void {
    this.env = {};
    this.#server.close();
    for (const socket of this.#sockets.keys()) socket.destroy();
  }

  #accept(socket: Socket): void {
    const answer = (line?: string): void => this.#sockets.get(socket)?.(line);
    this.#sockets.set(socket, undefined);
    readLines(socket, answer, () => this.#giveUp("that code is too large"));
    socket
      .on("error", () => {})
      .on("close", () => {
        answer();
        this.#sockets.delete(socket);
      });
  }

  #ask(socket: Socket, request: CountsRequest): Promise<string | undefined> {
    socket.write(`${JSON.stringify(request)}\n`);
    return new Promise((resolve) => this.#sockets.set(socket, resolve));
  }

  #add(reply: NonNullable<CountsReply>): void {
    const counted = new Map<Script, FunctionCounts[]>();
    for (const { key, path, source, functions } of reply) {
      if (source !== undefined && !this.#scripts.has(key) && this.#scripts.size < MAX_SCRIPTS) {
        this.#totalChars += source.length;
        this.#scripts.set(key, this.#totalChars > MAX_TOTAL_CHARS ? undefined : readScript(path, source));
      }
      const script = this.#scripts.get(key);
      if (script) counted.set(script, [...(counted.get(script) ?? []), ...functions]);
    }
    this.#sink.add(counted);
  }

  #giveUp(why: string): void {
    this.close();
    this.#sink.giveUp(why);
  }
}
