// A migrated database of the run's own, which can be brought back to that state.

import type { Client } from "pg";
import { connect, type OwnDatabase, variablesFor, withConnection } from "./connection.js";
import { dropAllSchemas, restoreSnapshot, type Snapshot, takeSnapshot } from "./snapshot.js";

export interface Database {
  readonly url: string;
  /** `DATABASE_URL` and the `PG*` variables. */
  readonly env: Record<string, string>;
  readonly engine: OwnDatabase["engine"];
  // biome-ignore lint/suspicious/noExplicitAny: rows are whatever the query selects
  query<Row = any>(sql: string, values?: unknown[]): Promise<Row[]>;
  /** Remembers the present rows. The function it gives restores them, and says whether it could. */
  checkpoint(): Promise<() => Promise<boolean>>;
}

/** A killed service's backend can go on running, or hold its locks. */
const END_BUSY_BACKENDS = `
  select pg_terminate_backend(pid) from pg_stat_activity
  where datname = current_database() and pid <> pg_backend_pid() and usename = current_user
    and backend_type = 'client backend' and state <> 'idle'`;

export class MigratedDatabase implements Database {
  readonly url: string;
  readonly env: Record<string, string>;
  readonly engine: OwnDatabase["engine"];
  readonly #own: OwnDatabase;
  readonly #migrate: () => Promise<void>;
  #client!: Client;
  #migrated!: Snapshot;

  private constructor(own: OwnDatabase, migrate: () => Promise<void>) {
    this.url = own.url;
    this.env = variablesFor(own.url);
    this.engine = own.engine;
    this.#own = own;
    this.#migrate = migrate;
  }

  static async open(own: OwnDatabase, migrate: () => Promise<void>): Promise<MigratedDatabase> {
    const database = new MigratedDatabase(own, migrate);
    try {
      await migrate();
      database.#client = await connect(own.url);
      database.#migrated = await takeSnapshot(database.#client);
      return database;
    } catch (error) {
      await database.stop();
      throw error;
    }
  }

  /** On a connection of its own, so that a user's settings and transactions never reach the restore. */
  query<Row>(sql: string, values?: unknown[]): Promise<Row[]> {
    return withConnection(
      this.url,
      async (client) => [await client.query(sql, values)].flat().at(-1)?.rows as Row[],
    );
  }

  async checkpoint(): Promise<() => Promise<boolean>> {
    const snapshot = await takeSnapshot(this.#client);
    return () => restoreSnapshot(this.#client, snapshot).catch(() => false);
  }

  async reset(): Promise<void> {
    // PGlite's one session outlives the connections that changed it.
    const clearSession = "reset all; discard temp; select pg_advisory_unlock_all()";
    await this.#client.query(this.engine === "pglite" ? clearSession : END_BUSY_BACKENDS);
    if (await restoreSnapshot(this.#client, this.#migrated)) return;
    await dropAllSchemas(this.#client);
    await this.#migrate();
    this.#migrated = await takeSnapshot(this.#client);
  }

  async stop(): Promise<void> {
    await this.#client?.end();
    await this.#own.stop();
  }
}
