// Applies a project's migrations: SQL files, a command, or a function.

import { resolve } from "node:path";
import { type LackmusError, messageOf, mistake } from "../../support/errors.js";
import { readTextFile } from "../../support/files.js";
import { expand } from "../../support/globs.js";
import { indent, quote } from "../../support/text.js";
import { describeExit, finish, startShell } from "../process.js";
import { variablesFor, withConnection } from "./connection.js";

const COMMAND_TIMEOUT_MS = 300_000;
/** The ways that common tools keep the way back beside the way forward: a file, Flyway's undo, a section. */
const DOWN_FILE = /(^|[/.])down\.sql$|(^|\/)U\d[\d._]*__[^/]*$/i;
const DOWN_SECTION = /^[ \t]*--\s*(migrate:down|\+goose\s+down|\+migrate\s+down|down migration)\b/im;

export type Migrations = string | { command: string } | ((url: string) => unknown);

export async function migrate(migrations: Migrations | undefined, url: string, root: string): Promise<void> {
  if (typeof migrations === "function") await migrations(url);
  else if (typeof migrations === "string") await applyFiles(migrations, url, root);
  else if (migrations) await runCommand(migrations.command, url, root);
}

async function applyFiles(entry: string, url: string, root: string): Promise<void> {
  const all = expand(root, entry, "**/*.sql");
  // "add_drill_down.sql" is an ordinary migration, unless "add_drill_up.sql" stands beside it.
  const hasUpFile = (file: string): boolean =>
    /[_-]down\.sql$/.test(file) && all.includes(file.replace(/down\.sql$/, "up.sql"));
  const files = all.filter((file) => !DOWN_FILE.test(file) && !hasUpFile(file));
  if (files.length === 0) {
    const fix = 'Give a folder, file or glob of .sql files, relative to the project, or { command: "…" }.';
    throw mistake(`The migrations ${quote(entry)} match no .sql file in ${root}.`, fix);
  }
  await withConnection(url, async (client) => {
    for (const file of files.sort(byVersion)) {
      const [sql = ""] = readTextFile(resolve(root, file), file).text.split(DOWN_SECTION);
      await client.query(sql).catch((error) => Promise.reject(sqlFailure(error, file, sql)));
      // A dump empties search_path, which must not reach the next file, or PGlite's one session.
      await client.query("reset all");
    }
  });
}

/** Numbers compare as numbers, and a version sorts before its own subversions: V1, V1.1, V2, V10. */
function byVersion(a: string, b: string): number {
  const key = (file: string): string =>
    file.replaceAll("__", " ").replace(/\d+/g, (digits) => digits.padStart(24, "0"));
  return key(a) < key(b) ? -1 : 1;
}

function sqlFailure(error: unknown, file: string, sql: string): LackmusError {
  const position = Number(Object(error).position);
  const line = position > 0 ? [...sql].slice(0, position).join("").split("\n").length : undefined;
  return mistake(`The migration failed: ${messageOf(error)}`, "Correct the SQL.", { file, line });
}

async function runCommand(command: string, url: string, cwd: string): Promise<void> {
  const { exit, output } = await finish(
    startShell(command, { cwd, env: variablesFor(url) }),
    COMMAND_TIMEOUT_MS,
  );
  if (exit?.code === 0) return;
  const message = `The migration command ${quote(command)} ${exit ? describeExit(exit) : "timed out"}.\n${indent(output, 4)}`;
  throw mistake(message, "Make it migrate the database in DATABASE_URL and exit with 0.");
}
