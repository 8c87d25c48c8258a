// Turns a migration script into the queries that Postgres is sent, as the script's tool or psql would.

import { mistake } from "../../../support/errors.js";
import { placeAt } from "../../../support/json.js";
import { quote, shellQuote } from "../../../support/text.js";
import { type SqlStatement, statementsIn } from "../statements.js";
import { blank, DUMP_HEADER, type MigrationScript } from "./script.js";

/** The statements of one query run as one transaction. */
export interface MigrationQuery {
  sql: string;
  /** Where it stands in the script. */
  start: number;
  /** For each of its COPY FROM STDIN. */
  rows: string[];
  /** It is one statement, which is committed by itself. */
  isAlone: boolean;
  /** The codes of errors that are passed over. */
  excused: string[];
}

/** Postgres refuses these inside a transaction. */
const STANDS_ALONE =
  /^((create (unique )?|drop )index concurrently|reindex|vacuum|cluster$|alter table .* detach partition .* concurrently)\b/;
/** These change what psql prints or checks, and not the database. */
const HARMLESS_COMMAND =
  /^\\((un)?restrict|q?echo|warn|timing|pset|[atx]|(un)?set (on_error_\w+|echo\w*|quiet|verbosity)|encoding (utf-?8|sql_ascii))(\s|$)/;
/** Rails and dbmate strip a dump of its comments. */
const DUMP_PREAMBLE = "SELECT pg_catalog.set_config('search_path', '', false);";
const CONNECT = /^\\c(onnect)?\s/;
const NAME = String.raw`("(?:[^"]|"")+"|[^\s;]+)`;
const DATABASE_NAME = new RegExp(String.raw`(?<=\bdatabase\s+(?:if\s+exists\s+)?)(?!if\s)${NAME}`, "i");

const [NO_SUCH_OBJECT, NOT_PERMITTED] = ["42704", "42501"];
/** What a dump says of the server that it came from, which need not hold for ours. psql goes on after each of these. */
const EXCUSED_IN_DUMP: [code: RegExp, errors: string[]][] = [
  [
    /^(alter .* owner to|grant|revoke|alter default privileges|comment on (extension|schema))\b/,
    [NO_SUCH_OBJECT, NOT_PERMITTED],
  ],
  [/^set \w+ = /, [NO_SUCH_OBJECT]],
  [/^create schema public$/, ["42P06"]],
  // With --clean, it drops what an empty database lacks.
  [/^(drop|alter table .* drop)\b/, [NO_SUCH_OBJECT, "42P01", "42883", "3F000"]],
];

/** `database` is the quoted name of the one that they are sent to. */
export function queriesOf(script: MigrationScript, database: string): MigrationQuery[] {
  const { sql, isOutsideTransaction } = script;
  const statements = statementsIn(sql, { isScript: true });
  const textOf = ({ start, end }: SqlStatement): string => sql.slice(start, end);
  const isDump = DUMP_HEADER.test(sql) || sql.includes(DUMP_PREAMBLE);
  let isInTransaction = false;
  const own = ownDatabaseOf(statements, textOf);
  const queries: MigrationQuery[] = [];
  let [open, end]: [MigrationQuery | undefined, number] = [undefined, 0];
  for (const statement of statements) {
    const { start, code, rows } = statement;
    const text = textOf(statement);
    const isOnOwn =
      own !== undefined &&
      /^(create|drop|alter|comment on|(grant|revoke) .* on) database\b/.test(code) &&
      unquoted(DATABASE_NAME.exec(text)?.[0]) === own;
    if (code.startsWith("\\") && !HARMLESS_COMMAND.test(code) && !(own !== undefined && CONNECT.test(code)))
      throw (CONNECT.test(code) ? notOurDatabase : needsPsql)(script, statement);
    if (code.startsWith("\\") || (isOnOwn && /^(create|drop)\b/.test(code))) continue;
    if (code.startsWith("drop database")) throw notOurDatabase(script, statement);
    // An error would undo all of the script's own transaction.
    if (/^(begin|start transaction|commit|end)\b/.test(code)) isInTransaction = /^(begin|start)/.test(code);
    const excused =
      (isDump && !isInTransaction && EXCUSED_IN_DUMP.find(([pattern]) => pattern.test(code))?.[1]) || [];
    const isAlone = isOutsideTransaction || excused.length > 0 || needsCommit(code, text, sql, statement.end);
    if (!open || isAlone) {
      [open, end] = [{ sql: "", start, rows: [], isAlone, excused }, start];
      queries.push(open);
    }
    // Lines keep their numbers.
    open.sql += blank(sql.slice(end, start)) + (isOnOwn ? text.replace(DATABASE_NAME, () => database) : text);
    if (rows) open.rows.push(rows.text);
    end = statement.end;
    if (isAlone || (isDump && rows)) open = undefined;
  }
  return queries;
}

/** A new value of an enum cannot be used before it is committed. */
function needsCommit(code: string, text: string, sql: string, end: number): boolean {
  const value = /^alter type .* add value\b/.test(code) ? /'[^']*'/.exec(text)?.[0] : undefined;
  return STANDS_ALONE.test(code) || (value !== undefined && sql.includes(value, end));
}

/** A script that creates one database and connects to it, as `pg_dump --create` does, is given ours in its place. */
function ownDatabaseOf(
  statements: SqlStatement[],
  textOf: (statement: SqlStatement) => string,
): string | undefined {
  const namesIn = (kind: RegExp, name: RegExp): (string | undefined)[] =>
    statements.filter(({ code }) => kind.test(code)).map((each) => unquoted(name.exec(textOf(each))?.[1]));
  const created = namesIn(/^create database\b/, DATABASE_NAME);
  // pg_dump writes a name with other signs than letters and digits as "dbname='…'".
  const connected = namesIn(CONNECT, new RegExp(String.raw`\s(?:-reuse-previous=on\s+)?${NAME}`));
  const isOne = connected.length > 0 && created.length > 0 && new Set([...created, ...connected]).size === 1;
  return isOne ? created[0] : undefined;
}

function unquoted(name: string | undefined): string | undefined {
  return name?.replace(/^"dbname='(.*)'"$|^"(.*)"$/, "$1$2");
}

function needsPsql({ file, sql }: MigrationScript, { start, end }: SqlStatement): Error {
  const command = JSON.stringify(`psql --set ON_ERROR_STOP=1 --file ${shellQuote(file)}`);
  return mistake(
    `Only psql can run ${quote(sql.slice(start, end).trim())}.`,
    `Give "migrations": { command: ${command} }.`,
    { file, line: placeAt(sql, file, start).line },
  );
}

function notOurDatabase({ file, sql }: MigrationScript, { start, end }: SqlStatement): Error {
  return mistake(
    `${quote(sql.slice(start, end).trim())} is about another database.`,
    "Leave it out: the migrations are for the one that Lackmus creates.",
    { file, line: placeAt(sql, file, start).line },
  );
}
