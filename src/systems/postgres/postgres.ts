// A Postgres database for a run: on a server that the user names, else from local binaries, else embedded.

import { z } from "zod";
import { mistake, type Problem } from "../../support/errors.js";
import { aFunction, aName, checkOptions } from "../../support/schema.js";
import { declareSerial } from "../serial.js";
import { RENEW, type StandaloneSystem, withDefaults } from "../system.js";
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

export function postgres(options: PostgresOptions = {}): StandaloneSystem<Database> {
  checkOptions("postgres()", options, OPTIONS);
  return {
    async start(context) {
      const { root, note } = withDefaults(context);
      const own = await createDatabase(options.server || process.env.LACKMUS_POSTGRES || undefined);
      note(NOTES[own.engine]);
      if (own.engine === "pglite") declareSerial(NO_RACES);
      return MigratedDatabase.open(own, () => migrate(options.migrations, own.url, root));
    },
    reset: (database) => (database as MigratedDatabase).reset(),
    [RENEW]: (database) => (database as MigratedDatabase).reset(),
    stop: (database) => (database as MigratedDatabase).stop(),
  };
}

async function createDatabase(server: PostgresOptions["server"]): Promise<OwnDatabase> {
  if (server === "pglite") return startPglite();
  if (server !== undefined && server !== "local")
    return useNamedServer(typeof server === "function" ? await server() : server);
  const local = findLocalPostgres();
  if (local) return startLocalCluster(local);
  if (server === undefined) return startPglite();
  throw mistake(
    "No local Postgres binaries can be run here.",
    "Install Postgres and put initdb on the PATH, or choose pglite.",
  );
}
