// One connection of a service to Postgres, cut into round trips.
// A round trip is a Query, or the messages up to a Sync or a Flush that hold an Execute.

import type { Socket } from "node:net";
import { DATABASE, type RoundTrip, type Traffic } from "../traffic.js";
import { ENCRYPTION_REQUESTS, frame, MessageReader, startupCodeOf, typeOf } from "./wire.js";

/** Query, Sync and FunctionCall, whose answers end with ReadyForQuery; and Flush. */
const ENDS_A_REQUEST = "QSFH";
/** Nothing marks the end of the answer to a Flush. But each Parse, Bind, Close, Describe and Execute before it… */
const GETS_A_REPLY = "PBCDE";
/** …gets exactly one of these, up to the first error. */
const ENDS_A_REPLY = "123TnCIs";
/** After CopyInResponse or CopyBothResponse, the server waits for the client. */
const STARTS_A_COPY = "GW";
const COMMIT = /^\s*(commit|end)\b/i;
const ROLLBACK = frame("Q", "rollback\0");

// Both make the server raise a real error, which aborts an open transaction.
const FAILING_QUERY = frame("Q", "select 1/0\0");
const FAILING_EXECUTE = frame("E", "no such portal\0\0\0\0\0");
/** What the client gets in place of that error: an I/O error, which no driver retries by itself. */
const INJECTED_ERROR = frame("E", "SERROR\0VERROR\0C58030\0MLackmus made this statement fail\0\0");

export class ProxiedConnection {
  /** Of its backend. */
  pid: number | undefined;
  isInTransaction = false;
  /** Resolves when the backend has exited, and so holds no lock. */
  readonly closed: Promise<void>;
  readonly #client: Socket;
  readonly #server: Socket;
  readonly #traffic: Traffic;
  /** The SQL of prepared statements, and of portals, by name. */
  readonly #statements = new Map<string, string>();
  readonly #portals = new Map<string, string>();
  #hasStarted = false;
  #isCopying = false;
  /** After an error, the server ignores all up to the next Sync. */
  #isSkipping = false;
  /** The messages of the request that is coming in, and the SQL that it executes. */
  #request: Buffer[] = [];
  #executed: string[] = [];
  /** Requests go on one at a time, even if the client sends them in a pipeline. */
  #turn: Promise<unknown> = Promise.resolve();
  #answer: { messages: Buffer[]; repliesLeft: number; end(): void } | undefined;

  constructor(client: Socket, server: Socket, traffic: Traffic) {
    [this.#client, this.#server, this.#traffic] = [client, server, traffic];
    const [fromClient, fromServer] = [new MessageReader(), new MessageReader()];
    client.on("data", (chunk: Buffer) => {
      fromClient.add(chunk);
      const next = (): Buffer | undefined => fromClient.take({ isStartup: !this.#hasStarted });
      for (let message = next(); message; message = next()) this.#onRequest(message);
    });
    server.on("data", (chunk: Buffer) => {
      fromServer.add(chunk);
      client.cork();
      for (let message = fromServer.take(); message; message = fromServer.take()) this.#onAnswer(message);
      client.uncork();
    });
    for (const socket of [client, server]) socket.on("error", () => {});
    client.on("close", () => server.end());
    this.closed = new Promise((resolve) => {
      server.on("close", () => {
        // The backend's last words, such as that it was terminated.
        client.end(Buffer.concat(this.#answer?.messages.splice(0) ?? []));
        this.#answer?.end();
        resolve();
      });
    });
  }

  /** The service has let go of it, or it was cut. */
  get isClosing(): boolean {
    return this.#client.destroyed;
  }

  get isAwaitingAnswer(): boolean {
    return this.#answer !== undefined;
  }

  destroy(): void {
    this.#client.destroy();
    this.#server.destroy();
  }

  #onRequest(message: Buffer): void {
    if (!this.#hasStarted) {
      this.#hasStarted = !ENCRYPTION_REQUESTS.includes(startupCodeOf(message));
      if (this.#hasStarted) this.#server.write(message);
      else this.#client.write("N");
      return;
    }
    const type = typeOf(message);
    if (type === "p" || this.#isCopying) {
      this.#server.write(message);
      return;
    }
    this.#read(type, message);
    this.#request.push(message);
    if (!ENDS_A_REQUEST.includes(type) && type !== "X") return;
    const [request, executed] = [this.#request.splice(0), this.#executed.splice(0)];
    this.#turn = this.#turn.then(async () => {
      if (type === "X") this.#server.write(Buffer.concat(request));
      else if (executed.length === 0) this.#client.write(Buffer.concat(await this.#ask(request)));
      else await this.#traffic.carry(this.#roundTripOf(request, executed));
    });
  }

  /** Parse has a statement's name and its SQL; Bind a portal's name and a statement's; Execute a portal's. */
  #read(type: string, message: Buffer): void {
    if (!"QPBE".includes(type)) return;
    const firstEnd = message.indexOf(0, 5);
    const first = message.toString("utf8", 5, firstEnd);
    const second = (): string => message.toString("utf8", firstEnd + 1, message.indexOf(0, firstEnd + 1));
    if (type === "P") this.#statements.set(first, second());
    else if (type === "B") this.#portals.set(first, this.#statements.get(second()) ?? "");
    else this.#executed.push(type === "Q" ? first : (this.#portals.get(first) ?? ""));
  }

  #onAnswer(message: Buffer): void {
    const type = typeOf(message);
    if (type === "K") this.pid = message.readInt32BE(5);
    if (type === "Z") [this.isInTransaction, this.#isCopying] = [message.at(-1) !== "I".charCodeAt(0), false];
    if (type === "Z" || type === "E") this.#isSkipping = type === "E";
    const answer = this.#answer;
    if (!answer) {
      this.#client.write(message);
      return;
    }
    answer.messages.push(message);
    if (ENDS_A_REPLY.includes(type)) answer.repliesLeft--;
    if (type === "E" && Number.isFinite(answer.repliesLeft)) answer.repliesLeft = 0;
    if (type === "Z" || answer.repliesLeft === 0) answer.end();
    if (!STARTS_A_COPY.includes(type)) return;
    this.#isCopying = true;
    this.#client.write(Buffer.concat(answer.messages.splice(0)));
    // Some clients, such as asyncpg, send their rows without waiting to be asked.
    this.#server.write(Buffer.concat(this.#request.splice(0)));
  }

  #ask(request: Buffer[]): Promise<Buffer[]> {
    if (!this.#server.writable) return Promise.resolve([]);
    this.#server.write(Buffer.concat(request));
    const types = request.map(typeOf);
    const isFlush = types.at(-1) === "H";
    const repliesLeft = isFlush ? types.filter((type) => GETS_A_REPLY.includes(type)).length : Infinity;
    if (repliesLeft === 0 || (isFlush && this.#isSkipping)) return Promise.resolve([]);
    // What it executes is not committed before the next Sync.
    if (isFlush && types.includes("E")) this.isInTransaction = true;
    return new Promise((resolve) => {
      const messages: Buffer[] = [];
      const end = (): void => {
        this.#answer = undefined;
        resolve(messages);
      };
      this.#answer = { messages, repliesLeft, end };
    });
  }

  #roundTripOf(request: Buffer[], executed: string[]): RoundTrip {
    let answer: Buffer[] = [];
    return {
      target: DATABASE,
      text: executed.join("; "),
      connection: this,
      send: async () => {
        answer = await this.#ask(request);
      },
      refuse: async () => {
        answer = await this.#failed(request, executed.at(-1) as string);
      },
      deliver: () => void this.#client.write(Buffer.concat(answer)),
      cut: () => {
        this.#client.destroy();
        return this.closed;
      },
    };
  }

  /** Only the last statement is replaced, so the client's prepared statements are as it believes. */
  async #failed(request: Buffer[], sql: string): Promise<Buffer[]> {
    const last = request.findLastIndex((message) => "QE".includes(typeOf(message)));
    const failing = typeOf(request[last] as Buffer) === "Q" ? FAILING_QUERY : FAILING_EXECUTE;
    const real = await this.#ask(request.with(last, failing));
    const answer = real.map((message) => (typeOf(message) === "E" ? INJECTED_ERROR : message));
    if (!COMMIT.test(sql)) return answer;
    // A commit that fails ends its transaction.
    if (!this.#isSkipping) return [...answer.slice(0, -1), ...(await this.#ask([ROLLBACK])).slice(-1)];
    // The client has yet to send its Sync, and expects the server to skip until then.
    for (const next of [[frame("S")], [ROLLBACK], [FAILING_EXECUTE, frame("H")]]) await this.#ask(next);
    return answer;
  }
}
