// A migrated database of the run's own, which can be brought back to that state.

import { variablesFor, withConnection } from "./connection.js";
import { Session } from "./session.js";
import { dropAllSchemas, type Snapshot, takeSnapshot } from "./snapshot.js";

/** An empty database that this run created, and may therefore empty again. */
export interface OwnDatabase {
  url: string;
  engine: "server" | "local" | "pglite";
  stop(): Promise<void>;
}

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
  select pg_terminate_backend(pid) as ended from pg_stat_activity
  where datname = current_database() and pid <> pg_backend_pid() and usename = current_user
    and backend_type = 'client backend' and state <> 'idle'`;
const BACKEND_EXIT_TIMEOUT_MS = 5_000;

/** PGlite's one session outlives the connections that changed it. */
const CLEAR_SESSION = "reset all; discard temp; select pg_advisory_unlock_all()";

export class MigratedDatabase implements Database {
  readonly url: string;
  readonly env: Record<string, string>;
  readonly engine: OwnDatabase["engine"];
  readonly #own: OwnDatabase;
  readonly #migrate: () => Promise<void>;
  #session!: Session;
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
      database.#session = await Session.open(own);
      database.#migrated = await database.#takeSnapshot();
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
    const snapshot = await this.#takeSnapshot();
    return () =>
      this.#session.run(snapshot).then(
        () => true,
        () => false,
      );
  }

  async reset(): Promise<void> {
    try {
      await this.#restoreMigrated();
    } catch (error) {
      if (await this.#migrated.structure.isUnchanged()) throw error;
      await dropAllSchemas(await this.#session.plainClient());
      await this.#migrate();
      this.#migrated = await this.#takeSnapshot();
    }
  }

  async stop(): Promise<void> {
    await this.#session?.end();
    await this.#own.stop();
  }

  async #takeSnapshot(): Promise<Snapshot> {
    return takeSnapshot(await this.#session.plainClient());
  }

  async #restoreMigrated(): Promise<void> {
    if (this.engine === "pglite") {
      // Sent by itself, or a restore that fails would roll it back.
      await this.#session.run({ settings: [], statements: [CLEAR_SESSION] });
      await this.#session.run(this.#migrated);
      return;
    }
    const { settings, statements } = this.#migrated;
    const script = { settings, statements: [{ query: END_BUSY_BACKENDS }, ...statements] };
    const deadline = performance.now() + BACKEND_EXIT_TIMEOUT_MS;
    // A backend that is told to end still completes a commit, so the last restore must be one that met none.
    let metBusyBackend: boolean;
    do {
      metBusyBackend = (await this.#session.run(script)).some(({ rows }) => rows[0]?.ended !== undefined);
    } while (metBusyBackend && performance.now() < deadline);
  }
}
