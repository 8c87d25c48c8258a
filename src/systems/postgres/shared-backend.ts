// Lets many connections share PGlite's single backend, speaking Postgres's wire protocol, version 3.
// A connection holds the backend until it is idle outside a transaction. Prepared statements get a prefix
// for each connection: with pglite-socket, a pool or a restarted service fails on "already exists".

import type { Socket } from "node:net";
import { COPIES_IN, statementsIn } from "./statements.js";
import { ENCRYPTION_REQUESTS, frame, MessageReader, PROTOCOL_3, startupCodeOf, typeOf } from "./wire.js";

const CLOSE_COMPLETE = "3";
const COPY_IN_RESPONSE = frame("G", Buffer.alloc(3));

export const PGLITE_USER = "postgres";

/** A server does this for each new connection: it takes on the user, and what ALTER DATABASE and ALTER ROLE have set. */
export function signInAs(user: string, { onlyOwnSettings = false } = {}): string {
  return `set session authorization "${user.replaceAll('"', '""')}";
    select set_config(split_part(setting, '=', 1), substr(setting, strpos(setting, '=') + 1), false) from (
      select unnest(setconfig) as setting from pg_db_role_setting
      where setdatabase in (0, (select oid from pg_database where datname = current_database()))
        and setrole in (${onlyOwnSettings ? "" : "0, "}(select oid from pg_roles where rolname = session_user))
      order by setrole <> 0, setdatabase <> 0) stored`;
}

interface Connection {
  socket: Socket;
  user: string;
  prefix: string;
  started: boolean;
  received: MessageReader;
  /** A query that is held back, with the rows that have come for it. */
  copy?: { messages: Buffer[]; left: number };
}

export class SharedBackend {
  readonly #execute: (message: Buffer) => Buffer;
  readonly #connections = new Set<Connection>();
  #holder: Connection | undefined;
  #greeting: Buffer | undefined;
  #user = PGLITE_USER;
  #accepted = 0;

  constructor(execute: (message: Buffer) => Buffer) {
    this.#execute = execute;
  }

  get isHeld(): boolean {
    return this.#holder !== undefined;
  }

  accept(socket: Socket): void {
    const connection = {
      socket,
      user: PGLITE_USER,
      prefix: `c${++this.#accepted}_`,
      started: false,
      received: new MessageReader(),
    };
    this.#connections.add(connection);
    socket.on("error", () => {});
    socket.on("data", (data: Buffer) => {
      connection.received.add(data);
      this.#serve();
    });
    socket.on("close", () => {
      if (!this.#connections.delete(connection) || this.#holder !== connection) return;
      // Rolled back before the Sync, which would commit a half-sent statement, and after it, for a backend that was skipping.
      this.#execute(Buffer.concat([frame("Q", "rollback\0"), frame("S"), frame("Q", "rollback\0")]));
      this.#holder = undefined;
      this.#serve();
    });
  }

  close(): void {
    for (const { socket } of this.#connections) socket.destroy();
    this.#connections.clear();
  }

  #serve(): void {
    for (let served = true; served; ) {
      served = false;
      for (const connection of this.#connections) {
        connection.socket.cork();
        while (connection.started ? this.#serveMessage(connection) : this.#serveStartup(connection))
          served = true;
        connection.socket.uncork();
      }
    }
  }

  #serveStartup(connection: Connection): boolean {
    const message = connection.received.take({ isStartup: true });
    if (!message) return false;
    const code = startupCodeOf(message);
    if (ENCRYPTION_REQUESTS.includes(code)) {
      connection.socket.write("N");
    } else if (code >> 16 === PROTOCOL_3) {
      this.#greeting ??= this.#execute(message);
      connection.socket.write(this.#greeting);
      connection.user = userIn(message);
      connection.started = true;
    } else {
      connection.socket.destroy();
    }
    return true;
  }

  #serveMessage(connection: Connection): boolean {
    const message = (this.#holder ?? connection) === connection && connection.received.take();
    if (!message) return false;
    const type = typeOf(message);
    if (type === "X" || !this.#switchUser(connection)) return false;
    if (this.#gatherCopy(connection, message)) return true;
    // Another connection may come between a Parse and its Bind, so the unnamed statement gets a name too.
    const replacesUnnamed = type === "P" && message[5] === 0;
    const closed = replacesUnnamed ? [frame("C", `S${connection.prefix}\0`)] : [];
    let reply = this.#execute(Buffer.concat([...closed, withPrefix(type, message, connection.prefix)]));
    if (replacesUnnamed && typeOf(reply) === CLOSE_COMPLETE) reply = reply.subarray(5);
    this.#answer(connection, reply);
    return true;
  }

  #answer(connection: Connection, reply: Buffer): void {
    connection.socket.write(reply);
    this.#holder = reply.subarray(-6).equals(frame("Z", "I")) ? undefined : connection;
  }

  /** PGlite cannot wait for the rows of a COPY FROM STDIN, and dies without them. So we ask for them first. */
  #gatherCopy(connection: Connection, message: Buffer): boolean {
    const type = typeOf(message);
    const left = type === "Q" ? copiesIn(message.toString("utf8", 5, message.length - 1)) : 0;
    if (left > 0) connection.copy = { messages: [], left };
    const { copy } = connection;
    if (!copy) return false;
    copy.messages.push(message);
    // CopyDone, and CopyFail.
    if (type === "c" || type === "f") copy.left = type === "c" ? copy.left - 1 : 0;
    if (copy.left > 0) {
      if ("Qc".includes(type)) connection.socket.write(COPY_IN_RESPONSE);
      return true;
    }
    connection.copy = undefined;
    const replies = new MessageReader();
    replies.add(this.#execute(Buffer.concat(copy.messages)));
    const kept: Buffer[] = [];
    for (let reply = replies.take(); reply; reply = replies.take())
      if (typeOf(reply) !== "G") kept.push(reply);
    this.#answer(connection, Buffer.concat(kept));
    return true;
  }

  /** As the superuser, a service's own role would pass every policy and grant. False if there is no such role. */
  #switchUser({ user, socket }: Connection): boolean {
    if (user === this.#user) return true;
    const reply = this.#execute(frame("Q", `${signInAs(user, { onlyOwnSettings: true })}\0`));
    if (typeOf(reply) === "E") socket.end(reply);
    else this.#user = user;
    return user === this.#user;
  }
}

function copiesIn(sql: string): number {
  return /\bstdin\b/i.test(sql) ? statementsIn(sql).filter(({ code }) => COPIES_IN.test(code)).length : 0;
}

/** A startup message has names and values in turn, after its length and version. */
function userIn(startup: Buffer): string {
  const words = startup.toString("utf8", 8).split("\0");
  return words.find((_, at) => at % 2 === 1 && words[at - 1] === "user") ?? PGLITE_USER;
}

/** Parse names its statement first, Bind after its portal, Describe and Close after an "S". */
function withPrefix(type: string, message: Buffer, prefix: string): Buffer {
  const body = message.subarray(5);
  const namesStatement = "DC".includes(type) && body.toString("latin1", 0, 1) === "S";
  const nameAt = type === "P" ? 0 : type === "B" ? body.indexOf(0) + 1 : namesStatement ? 1 : undefined;
  if (nameAt === undefined) return message;
  return frame(type, Buffer.concat([body.subarray(0, nameAt), Buffer.from(prefix), body.subarray(nameAt)]));
}
