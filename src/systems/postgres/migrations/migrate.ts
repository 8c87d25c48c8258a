// Applies a project's migrations: SQL files, a command, or a function.

import type { Client } from "pg";
import { codeOf, isLackmusError, LackmusError, messageOf, mistake } from "../../../support/errors.js";
import { placeAt } from "../../../support/json.js";
import { indent, quote } from "../../../support/text.js";
import { describeExit, finish, startShell } from "../../process.js";
import type { SystemContext } from "../../system.js";
import { variablesFor, withConnection } from "../connection.js";
import { planMigrations } from "./plan.js";
import { type MigrationQuery, queriesOf } from "./queries.js";
import { type MigrationScript, OWN_COMMAND } from "./script.js";
import { migrationToolNear } from "./tools.js";

const COMMAND_TIMEOUT_MS = 300_000;

/** By the message of Postgres, what to do where the SQL may well be right. */
const FIXES: [RegExp, string][] = [
  [/^role ".*" does not exist/, "Create the role in a file that runs earlier"],
  [
    /extension ".*" is not available|extension control file/,
    "Name a server that has the extension in LACKMUS_POSTGRES",
  ],
  [
    /inside a transaction block|invalid transaction termination|unsafe use of new value|pending trigger events/,
    'Put the line "-- no-transaction" at the top of the file',
  ],
  [/^(permission denied|must be )/, 'Connect as a superuser, as the server "local" does'],
];

export type Migrations = string | { command: string } | ((url: string) => unknown);

export async function migrate(
  migrations: Migrations | undefined,
  url: string,
  context: SystemContext,
): Promise<void> {
  if (typeof migrations === "function") await migrations(url);
  else if (typeof migrations === "string")
    await applyFiles(migrations, url, context.root).catch((error) => {
      throw withOwnCommand(error, context.root, migrations);
    });
  else if (migrations) await runCommand(migrations.command, url, context);
}

async function applyFiles(entry: string, url: string, root: string): Promise<void> {
  const scripts = planMigrations(root, entry);
  await withConnection(url, async (client) => {
    const { rows } = await client.query(
      "select quote_ident(session_user) as name, quote_ident(current_database()) as database",
    );
    // A BEGIN without its COMMIT would be lost, and a file's role or search_path must not reach the next file.
    const endOfFile = `commit; set session authorization ${rows[0].name}; reset role; reset all`;
    for (const script of scripts) {
      const queries = queriesOf(script, rows[0].database);
      const run = (sql: string): Promise<unknown> =>
        client.query(sql).catch((error) => Promise.reject(sqlFailure(error, script)));
      if (script.isOutsideTransaction || queries.some(({ isAlone }) => isAlone)) await run("commit");
      else if (script.leadsOn) await run("begin");
      for (const query of queries)
        await send(client, query).catch((error) => {
          if (!query.excused.includes(codeOf(error) ?? "")) throw sqlFailure(error, script, query);
        });
      if (!script.leadsOn) await run(endOfFile);
    }
  });
}

async function send(client: Client, { sql, rows }: MigrationQuery): Promise<void> {
  const { default: pg } = await import("pg");
  const unsent = [...rows];
  await new Promise((resolve, reject) => {
    const query = new pg.Query(sql).on("end", resolve).on("error", reject);
    // What pg calls when the server asks for rows. By default it refuses.
    const handleCopyInResponse = (connection: {
      sendCopyFromChunk(chunk: Buffer): void;
      endCopyFrom(): void;
    }): void => {
      connection.sendCopyFromChunk(Buffer.from(unsent.shift() ?? ""));
      connection.endCopyFrom();
    };
    client.query(Object.assign(query, { handleCopyInResponse }));
  });
}

function sqlFailure(error: unknown, { file, sql }: MigrationScript, query?: MigrationQuery): LackmusError {
  const { position = 0, where } = Object(error);
  const before = [...(query?.sql.slice(0, 2 * position) ?? "")].slice(0, position).join("");
  const isPlaced = query && (position > 0 || query.isAlone);
  const line = isPlaced
    ? Number(placeAt(sql, file, query.start).line) + before.split("\n").length - 1
    : undefined;
  const message = messageOf(error);
  const fix = FIXES.find(([pattern]) => pattern.test(message))?.[1];
  return mistake(
    `The migration failed: ${message}${/^COPY /.test(where) ? ` (${where})` : ""}`,
    fix
      ? `${fix}, or give ${OWN_COMMAND}`
      : `If it fails with its own tool too, correct it. If not, give ${OWN_COMMAND}`,
    { file, line },
  );
}

function withOwnCommand(error: unknown, root: string, entry: string): unknown {
  const tool = isLackmusError(error) && migrationToolNear(root, entry);
  if (!tool) return error;
  const command = `${tool.name}'s own command as "migrations": { command: ${JSON.stringify(tool.command)} }.`;
  return new LackmusError(
    error.problems.map((each) => ({ ...each, fix: each.fix.replace(OWN_COMMAND, () => command) })),
  );
}

async function runCommand(command: string, url: string, { root, note }: SystemContext): Promise<void> {
  const { exit, output } = await finish(
    startShell(command, { cwd: root, env: variablesFor(url) }),
    COMMAND_TIMEOUT_MS,
  );
  if (exit?.code !== 0) {
    const message = `The migration command ${quote(command)} ${exit ? describeExit(exit) : "timed out"}.\n${indent(output, 4)}`;
    throw mistake(message, "Make it migrate the database in DATABASE_URL and exit with 0.");
  }
  // Oids up to 16383 are Postgres's own.
  const { rowCount } = await withConnection(url, (client) =>
    client.query("select from pg_class where oid > 16383 limit 1"),
  );
  if (rowCount === 0)
    note(
      `The migration command ${quote(command)} made no table. Its tool may read another address than DATABASE_URL.`,
    );
}
