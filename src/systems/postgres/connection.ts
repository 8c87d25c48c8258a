// Connections to Postgres, and the variables that tell other programs how to make one.

import type { Client } from "pg";

const CONNECT_TIMEOUT_MS = 10_000;

export async function connect(url: string): Promise<Client> {
  const { default: pg } = await import("pg");
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
  // A lost connection fails the next query; unheard, it would end the whole process.
  client.on("error", () => {});
  await client.connect();
  return client;
}

export async function withConnection<T>(url: string, use: (client: Client) => Promise<T>): Promise<T> {
  const client = await connect(url);
  try {
    return await use(client);
  } finally {
    await client.end();
  }
}

/** Connecting takes many times as long as a small query. A connection whose work has failed is not used again. */
export class KeptConnections {
  readonly #url: string;
  readonly #idle = new Set<Client>();

  constructor(url: string) {
    this.#url = url;
  }

  async use<T>(work: (client: Client) => Promise<T>): Promise<T> {
    const [kept] = this.#idle;
    const client = kept ?? (await connect(this.#url));
    if (kept) this.#idle.delete(kept);
    else client.on("error", () => this.#idle.delete(client));
    try {
      const result = await work(client);
      this.#idle.add(client);
      return result;
    } catch (error) {
      await client.end();
      throw error;
    }
  }

  async end(): Promise<void> {
    const clients = [...this.#idle];
    this.#idle.clear();
    await Promise.all(clients.map((client) => client.end()));
  }
}

export function variablesFor(url: string): Record<string, string> {
  const { hostname, port, username, password, pathname, searchParams } = new URL(url);
  const part = (name: string, fromUrl: string): string | undefined =>
    searchParams.get(name) ?? (decodeURIComponent(fromUrl) || undefined);
  const variables = {
    DATABASE_URL: url,
    PGHOST: part("host", hostname.replace(/^\[|\]$/g, "")),
    PGPORT: part("port", port),
    PGUSER: part("user", username),
    PGPASSWORD: part("password", password),
    PGDATABASE: decodeURIComponent(pathname.slice(1)),
    PGSSLMODE: part("sslmode", ""),
  };
  return Object.fromEntries(
    Object.entries(variables).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}
