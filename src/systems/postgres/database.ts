// A migrated database of the run's own, which can be brought back to that state.

import type { Client } from "pg";
import { isLackmusError, messageOf, mistake } from "../../support/errors.js";
import { KeptConnections, variablesFor, withConnection } from "./connection.js";
import { objectNames, prepareEmptying } from "./emptying.js";
import type { OwnDatabase } from "./own-database.js";
import { RestoreConnection, type Script } from "./restore-connection.js";
import { AS_REPLICA, restoreScriptOf } from "./restore-script.js";
import { PGLITE_USER, signInAs } from "./shared-backend.js";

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
  where datname = current_database() and pid <> pg_backend_pid() and pg_has_role(usesysid, 'usage')
    and backend_type = 'client backend' and state <> 'idle'`;
const BACKEND_EXIT_TIMEOUT_MS = 5_000;

/** PGlite's one session outlives the connections that changed it. */
const CLEAR_SESSION = `set session authorization ${PGLITE_USER}; reset all; discard temp; discard sequences;
  close all; unlisten *; select pg_advisory_unlock_all(); ${signInAs(PGLITE_USER)}`;

export class MigratedDatabase implements Database {
  readonly url: string;
  readonly env: Record<string, string>;
  readonly engine: OwnDatabase["engine"];
  readonly #own: OwnDatabase;
  readonly #migrate: () => Promise<void>;
  readonly #forQueries: KeptConnections;
  #connection!: RestoreConnection;
  #migrated!: Script;
  #dropAll!: (client: Client) => Promise<void>;
  #firstObjects: string[] | undefined;

  private constructor(own: OwnDatabase, migrate: () => Promise<void>) {
    this.url = own.url;
    this.env = variablesFor(own.url);
    this.engine = own.engine;
    this.#own = own;
    this.#migrate = migrate;
    this.#forQueries = new KeptConnections(own.url);
  }

  static async open(own: OwnDatabase, migrate: () => Promise<void>): Promise<MigratedDatabase> {
    const database = new MigratedDatabase(own, migrate);
    try {
      database.#dropAll = await withConnection(own.url, (client) =>
        prepareEmptying(client, own.engine !== "server"),
      );
      await database.#migrateEmpty();
      return database;
    } catch (error) {
      await database.stop();
      throw error;
    }
  }

  /** On a connection of its own, so that a user's settings and transactions never reach the restore. */
  query<Row>(sql: string, values?: unknown[]): Promise<Row[]> {
    const rowsOf = async (client: Client): Promise<Row[]> =>
      [await client.query(sql, values)].flat().at(-1)?.rows as Row[];
    // PGlite's one session is the service's too.
    if (this.engine === "pglite") return withConnection(this.url, rowsOf);
    return this.#forQueries.use(async (client) => {
      const rows = await rowsOf(client);
      await client.query("rollback");
      await client.query("discard all");
      return rows;
    });
  }

  async checkpoint(): Promise<() => Promise<boolean>> {
    // Only the end of the process that holds PGlite may ever release it.
    if (this.#own.isHeld?.()) return async () => false;
    const script = await this.#restoreScript();
    return async () =>
      !this.#own.isHeld?.() &&
      this.#connection.run(script).then(
        () => true,
        () => false,
      );
  }

  async reset(): Promise<void> {
    try {
      await this.#restoreMigrated();
    } catch (error) {
      if (isLackmusError(error)) throw error;
      // The schema has changed, or it refuses the old rows, as a NOT VALID check does.
      await this.#empty().catch(cannotReset);
      await this.#migrateEmpty();
    }
  }

  async stop(): Promise<void> {
    await Promise.all([this.#connection?.end(), this.#forQueries.end()]);
    await this.#own.stop();
  }

  async #migrateEmpty(): Promise<void> {
    await this.#migrate();
    await this.#clearPglite();
    // A new connection, since the migrations may have changed what one starts with.
    await Promise.all([this.#connection?.end(), this.#forQueries.end()]);
    this.#connection = await RestoreConnection.open(this.#own);
    this.#migrated = await this.#restoreScript();
    const objects = await objectNames(await this.#connection.plainClient());
    this.#firstObjects ??= objects;
    const [first, now] = [new Set(this.#firstObjects), new Set(objects)];
    const odd = [...first, ...now].find((name) => first.has(name) !== now.has(name));
    if (odd)
      throw mistake(
        `The database had to be migrated again, and now ${now.has(odd) ? "has" : "lacks"} ${odd}, unlike the first time.`,
        'Have the migrations make the same database each time, and the system change nothing outside of it. Or use the server "local".',
      );
  }

  /** In place where it can, so that idle connections live on. */
  async #empty(): Promise<void> {
    const { identity, isSuperuser } = this.#connection;
    // A replica fires no event trigger, which may forbid a drop.
    const settings = [...identity, "lock_timeout = '5s'", ...(isSuperuser ? [AS_REPLICA] : [])];
    try {
      await withConnection(this.url, async (client) => {
        await client.query(settings.map((setting) => `set ${setting}`).join(";"));
        if (this.engine !== "pglite") await client.query(END_BUSY_BACKENDS);
        await this.#dropAll(client);
      });
    } catch (error) {
      // A user who owns the database need not own all that is in it, such as the schema public.
      if (!this.#own.recreate) throw error;
      await this.#own.recreate();
    }
    await this.#clearPglite();
  }

  #restoreScript(): Promise<Script> {
    return restoreScriptOf(this.#connection, this.engine !== "server").catch(cannotReset);
  }

  async #clearPglite(): Promise<void> {
    if (this.engine === "pglite") await withConnection(this.url, (client) => client.query(CLEAR_SESSION));
  }

  async #restoreMigrated(): Promise<void> {
    if (this.engine === "pglite") {
      // Sent by itself, or a restore that fails would roll it back.
      await this.#connection.run({ settings: [], statements: [CLEAR_SESSION] });
      await this.#connection.run(this.#migrated);
      return;
    }
    const { settings, statements } = this.#migrated;
    const script = { settings, statements: [{ query: END_BUSY_BACKENDS }, ...statements] };
    const deadline = performance.now() + BACKEND_EXIT_TIMEOUT_MS;
    // A backend that is told to end still completes a commit, so the last restore must be one that met none.
    while ((await this.#connection.run(script)).some(({ rows }) => rows[0]?.ended !== undefined))
      if (performance.now() > deadline)
        throw mistake(
          "The database cannot be reset: something keeps on using it.",
          "Stop that between sequences.",
        );
  }
}

function cannotReset(error: unknown): never {
  if (isLackmusError(error)) throw error;
  throw mistake(
    `The database cannot be reset: ${messageOf(error)}`,
    'Mend that, or connect as a superuser or as the owner of all that the migrations make. The server "local" gives a superuser.',
  );
}
