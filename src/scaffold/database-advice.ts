// Proposes how a twin gives a project's service its database.

import { join } from "node:path";
import { utf16Literal } from "../source/quoting.js";
import { textIfFile } from "../support/files.js";
import { migrationToolAmong } from "../systems/postgres/migrations/tools.js";

/** As the configs of Drizzle, Prisma and Knex name a database. */
const ENGINE = /\b(?:dialect|provider|client)\s*[:=]\s*["']([\w-]+)["']/g;
const POSTGRES = /^(pg|postgres|cockroach)/;
const SQLITE = /sqlite|turso|libsql/;

export interface DatabaseAdvice {
  /** One or two sentences that lead up to `option`. */
  text: string;
  /** For `httpService`. */
  option: string;
}

/** Nothing without a known migration tool, or for a database that Lackmus cannot start. */
export function databaseAdvice(root: string, files: string[]): DatabaseAdvice | undefined {
  const tool = migrationToolAmong(root, files);
  if (!tool) return undefined;
  const config = textIfFile(join(root, tool.file)) ?? "";
  const engines = [...config.matchAll(ENGINE)].map(([, engine = ""]) => engine);
  const [found, command] = [`${tool.name} (${tool.file})`, utf16Literal(tool.command)];
  if (engines.length === 0 || engines.some((engine) => POSTGRES.test(engine)))
    return {
      text: `${found}. It and the service must read DATABASE_URL, or get $PGHOST, $PGPORT and the like in their commands.`,
      option: `database: postgres({ migrations: { command: ${command} } })`,
    };
  if (!engines.some((engine) => SQLITE.test(engine))) return undefined;
  return {
    text: `${found}, for SQLite. It and the service must read DATABASE_URL. Run ${command} at the start of "command".`,
    option: 'dependencies: { DATABASE_URL: dataFolder({ url: (path) => "file:" + path + "/app.db" }) }',
  };
}
