// A Postgres database for a run: on a server that the user names, else from local binaries, else embedded.

import { z } from "zod";
import { mistake, type Problem } from "../../support/errors.js";
import { aFunction, aName, checkOptions } from "../../support/schema.js";
import type { Clock } from "../clock/clock.js";
import type { Dependency } from "../dependencies/dependency.js";
import { declareSerial } from "../serial.js";
import { RENEW, type StandaloneSystem, withDefaults } from "../system.js";
import { installChangeLog } from "./change-log.js";
import { confirmDatabaseOnClock, namedServerHasNoClock } from "./clock.js";
import { withConnection } from "./connection.js";
import { type Database, MigratedDatabase } from "./database.js";
import { findLocalPostgres } from "./local-binaries.js";
import { startLocalCluster } from "./local-cluster.js";
import { type Migrations, migrate } from "./migrations/migrate.js";
import { type StartedServer, useNamedServer } from "./named-server.js";
import type { OwnDatabase } from "./own-database.js";
import { startPglite } from "./pglite.js";

export interface PostgresOptions {
  /** A folder, file or glob of SQL, relative to the project; a command; or a function that gets the URL. */
  migrations?: Migrations;
  /** A URL, a function that starts a server, `"local"` or `"pglite"`. The default is `LACKMUS_POSTGRES`. */
  server?: string | (() => StartedServer | PromiseLike<StartedServer>);
}

const NOTES: Record<OwnDatabase["engine"], string> = {
  server: "Postgres: a new database on the named server.",
  local: "Postgres: a throwaway cluster from local binaries.",
  pglite: "Postgres: embedded PGlite, which runs one transaction at a time.",
};

const NO_RACES: Problem = {
  message:
    "PGlite runs one transaction at a time, so a concurrent run that finds nothing on it shows nothing.",
  fix: "Install Postgres, or set LACKMUS_POSTGRES to a server's URL.",
};

const OPTIONS = z.strictObject({
  migrations: z
    .union([z.string(), aFunction, z.object({ command: aName })])
    .describe("a path, { command } or a function")
    .optional(),
  server: z.union([z.string(), aFunction]).describe('a URL, a function, "local" or "pglite"').optional(),
});

export function postgres(options: PostgresOptions = {}): StandaloneSystem<Database> & Dependency<Database> {
  checkOptions("postgres()", options, OPTIONS);
  return {
    async start(context) {
      const { root, note, clock, watchesEffects } = withDefaults(context);
      const own = await createDatabase(options.server || process.env.LACKMUS_POSTGRES || undefined, clock);
      note(NOTES[own.engine]);
      if (own.engine === "pglite") declareSerial(NO_RACES);
      return MigratedDatabase.open(own, async () => {
        if (clock) await confirmDatabaseOnClock(own, clock);
        await migrate(options.migrations, own.url, { root, note });
        // As a part of the migrated schema, it is kept by a restore.
        if (watchesEffects) await withConnection(own.url, installChangeLog);
      });
    },
    // It has been on the run's clock since its start.
    setTime: () => {},
    reset: (database) => (database as MigratedDatabase).reset(),
    [RENEW]: (database) => (database as MigratedDatabase).reset(),
    checkpoint: (database) => database.checkpoint(),
    stop: (database) => (database as MigratedDatabase).stop(),
  };
}

async function createDatabase(
  server: PostgresOptions["server"],
  clock: Clock | undefined,
): Promise<OwnDatabase> {
  if (server === "pglite") return startPglite(clock);
  if (server !== undefined && server !== "local") {
    if (clock) throw namedServerHasNoClock();
    return useNamedServer(typeof server === "function" ? await server() : server);
  }
  const local = findLocalPostgres();
  if (local) return startLocalCluster(local, (await clock?.share())?.env);
  if (server === undefined) return startPglite(clock);
  throw mistake(
    "No local Postgres binaries can be run here.",
    "Install Postgres and put initdb on the PATH, or choose pglite.",
  );
}
