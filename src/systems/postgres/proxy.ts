// Stands between a service and its Postgres, so that each statement is a round trip of the service's traffic.

import { once } from "node:events";
import { connect as connectTo, createServer, type NetConnectOpts } from "node:net";
import type { Client } from "pg";
import { LOOPBACK, listenOnLoopback } from "../ports.js";
import { DATABASE, type Traffic } from "../traffic.js";
import { connect, variablesFor } from "./connection.js";
import type { Database } from "./database.js";
import { ProxiedConnection } from "./proxied-connection.js";

const DEFAULT_PORT = 5432;

/** Why no proxy can stand before this database, and what to do about it. */
export function whyNoProxy({ engine, url }: Database): string | undefined {
  if (engine === "pglite")
    return "PGlite runs one transaction at a time; install Postgres, or set LACKMUS_POSTGRES to a server's URL";
  const { searchParams } = new URL(url);
  const isEncrypted = /^(require|verify)/.test(searchParams.get("sslmode") ?? "") || searchParams.has("ssl");
  return isEncrypted
    ? 'the connection to Postgres is encrypted; use the server "local", or one without TLS'
    : undefined;
}

export class PostgresProxy {
  /** The database's variables, which lead here. */
  env: Record<string, string> = {};
  readonly #url: string;
  readonly #connections = new Set<ProxiedConnection>();
  readonly #server = createServer({ noDelay: true });
  #monitor: Promise<Client> | undefined;

  private constructor(url: string) {
    this.#url = url;
  }

  static async start({ url, env }: Database, traffic: Traffic): Promise<PostgresProxy> {
    const proxy = new PostgresProxy(url);
    const address = addressIn(env);
    proxy.#server.on("connection", (client) => {
      const connection = new ProxiedConnection(client, connectTo(address).setNoDelay(), traffic);
      proxy.#connections.add(connection);
      void connection.closed.then(() => proxy.#connections.delete(connection));
    });
    proxy.env = variablesFor(withPort(url, await listenOnLoopback(proxy.#server)));
    traffic.targets.push(DATABASE);
    return proxy;
  }

  get openConnections(): number {
    return this.#connections.size;
  }

  /** A statement is running, or a backend that has lost its client has yet to roll back. */
  get isBusy(): boolean {
    return [...this.#connections].some(({ isAwaitingAnswer, isClosing }) => isAwaitingAnswer || isClosing);
  }

  get hasOpenTransaction(): boolean {
    return [...this.#connections].some(({ isInTransaction }) => isInTransaction);
  }

  /** Whether a statement that is running waits for another connection's lock. */
  async isWaitingForLock(): Promise<boolean> {
    const pids = [...this.#connections].flatMap(({ isAwaitingAnswer, pid }) =>
      isAwaitingAnswer && pid ? pid : [],
    );
    if (pids.length === 0) return false;
    this.#monitor ??= connect(this.#url);
    try {
      const sql = "select from unnest($1::int[]) pid where cardinality(pg_blocking_pids(pid)) > 0";
      return (await (await this.#monitor).query(sql, [pids])).rows.length > 0;
    } catch {
      // A reset, or the service itself, has ended this connection.
      await this.#endMonitor();
      return false;
    }
  }

  async stop(): Promise<void> {
    for (const connection of this.#connections) connection.destroy();
    await Promise.all([once(this.#server.close(), "close"), this.#endMonitor()]);
  }

  async #endMonitor(): Promise<void> {
    const monitor = this.#monitor;
    this.#monitor = undefined;
    await monitor?.then((client) => client.end()).catch(() => {});
  }
}

function addressIn({ PGHOST: host = "localhost", PGPORT }: Database["env"]): NetConnectOpts {
  const port = Number(PGPORT ?? DEFAULT_PORT);
  return host.startsWith("/") ? { path: `${host}/.s.PGSQL.${port}` } : { host, port };
}

export function withPort(original: string, port: number): string {
  const url = new URL(original);
  // One after the other: where the URL has no host, setting `host` drops the port.
  url.hostname = LOOPBACK;
  url.port = String(port);
  for (const name of ["host", "port"]) if (url.searchParams.has(name)) url.searchParams.delete(name);
  return url.href;
}
