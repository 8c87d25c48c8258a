// A server that the user names. Its own databases are never touched: the run gets a new one, dropped at the end.

import { randomBytes } from "node:crypto";
import { learnSecretsIn } from "../../output/conceal.js";
import { messageOf, mistake } from "../../support/errors.js";
import { onInterrupt } from "../cleanup.js";
import { withConnection } from "./connection.js";
import type { OwnDatabase } from "./own-database.js";

/** A URL, or an object with one. A started Testcontainers container is such an object. */
export type StartedServer =
  string | (({ url: string } | { getConnectionUri(): string }) & { stop?(): unknown });

export async function useNamedServer(server: StartedServer): Promise<OwnDatabase> {
  const stopServer = onInterrupt(() => (typeof server === "object" ? server?.stop?.() : undefined));
  try {
    const serverUrl = urlOf(server);
    learnSecretsIn(serverUrl.href);
    const name = `lackmus_${randomBytes(8).toString("hex")}`;
    const run = (sql: string): Promise<unknown> =>
      withConnection(serverUrl.href, (client) => client.query(sql));
    const created = run(`create database ${name}`);
    const drop = onInterrupt(() =>
      created.then(
        () => run(`drop database if exists ${name} with (force)`),
        () => {},
      ),
    );
    await created.catch(async (error) => {
      await drop();
      const fix = "Check that the server is up, and that the URL's user may create databases.";
      throw mistake(
        `No database can be created on ${serverUrl.host || "the named server"}: ${messageOf(error)}`,
        fix,
      );
    });
    const url = new URL(serverUrl);
    // SQLAlchemy knows only this spelling, and every other client knows it too.
    url.protocol = "postgresql:";
    url.pathname = `/${name}`;
    // These would win over the path in some clients, and lead them to the user's own database.
    for (const parameter of ["dbname", "database", "db"])
      if (url.searchParams.has(parameter)) url.searchParams.delete(parameter);
    const recreate = async (): Promise<void> => {
      await run(`drop database ${name} with (force)`);
      await run(`create database ${name}`);
    };
    return { url: url.href, engine: "server", recreate, stop: () => drop().finally(stopServer) };
  } catch (error) {
    await stopServer();
    throw error;
  }
}

function urlOf(server: StartedServer): URL {
  const object: { url?: string; getConnectionUri?(): string } = Object(server);
  const text = String(typeof server === "string" ? server : (object.getConnectionUri?.() ?? object.url));
  if (/^postgres(ql)?:\/\//.test(text) && URL.canParse(text)) return new URL(text);
  // The text is not repeated, since it may hold a password.
  const fix =
    'Give postgres://user:password@host:port/database, "local" or "pglite", as "server" or in LACKMUS_POSTGRES.';
  throw mistake("The named Postgres server is not a postgres:// URL.", fix);
}
