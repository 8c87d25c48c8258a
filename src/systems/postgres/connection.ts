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
