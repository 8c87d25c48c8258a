// Reads one migration file, and keeps the part of it that its tool would run on the way up.

import { basename, dirname, join, resolve } from "node:path";
import { type LackmusError, mistake } from "../../../support/errors.js";
import { readTextFile, textIfFile } from "../../../support/files.js";
import { placeAt } from "../../../support/json.js";
import { quote } from "../../../support/text.js";

export interface MigrationScript {
  file: string;
  /** What is left out is blank, so that lines keep their numbers. */
  sql: string;
  /** Its tool has been told to run each statement by itself. */
  isOutsideTransaction: boolean;
  /** The next script runs in the same transaction, and with its settings. */
  leadsOn?: boolean;
}

/** Which of a folder's files its tool runs. */
export interface Layout {
  /** The files of an inner list share a transaction. */
  order: (string | string[])[];
  /** Files that the tool has a use for, but not in migrating. */
  unused?: string[];
}

/** Tools that name their files so have no sections: Flyway, Postgrator, Prisma, and those with up files. */
export const NAMED_AS_UP = /^([VB]\d[\d._]*|R)__|^\d+\.do\.|^migration\.sql$|(^|[._-])up\.sql$/i;

/** Ends a fix. The command is filled in where the project shows its tool. */
export const OWN_COMMAND = 'the migration tool\'s own command as "migrations": { command: "…" }.';

const PLAY_MARKER = /^[ \t]*(?:#|--).*!(?:(?<up>Ups)|Downs)\b.*/gm;
const TERN_MARKER = /---- create above \/ drop below ----/g;
export const MYBATIS_MARKER = /^[ \t]*--[ \t]*\/\/[ \t]*@UNDO.*/gm;
/** Each starts a section, which is for the way up if the group `up` matches. */
const MARKERS = [
  // dbmate, goose, sql-migrate
  /^[ \t]*--[ \t]*(?:migrate:[ \t]*|\+(?:goose|migrate)[ \t]+)(?:(?<up>up)|down)\b.*/gim,
  PLAY_MARKER,
  TERN_MARKER,
  MYBATIS_MARKER,
];
/** node-pg-migrate's "-- Down Migration", and a bare "-- Down" with any ornament. These may be mere comments. */
const HEADING =
  /^[ \t]*--[- \t]*(?:(?<up>up)|down)[ \t]+migration\b.*|^--[^\w\r\n]*(?:\w+:|\+\w+[ \t])?[ \t]*(?:(?<bareUp>up|apply)|down|undo|rollback)[^\w\r\n]*$/gim;
const PLAIN_DOWN_HEADING = /^\W*down\s+migration\W*$/i;

const COMMENT_OR_QUOTED =
  /--.*|\/\*[\s\S]*?\*\/|\b[eE]'[^'\\]*(?:\\[\s\S][^'\\]*)*'|'[^']*'|"[^"]*"|(?<![\w$])(\$\w*\$)[\s\S]*?\1/g;

/** By dbmate, sql-migrate, goose, sqlx, graphile-migrate, Atlas, yoyo, tern and Liquibase. */
const NO_TRANSACTION =
  /^[ \t]*--[-! \t]*(?:migrate:[ \t]*up\b.*\btransaction:false|\+migrate[ \t]+up\b.*\bnotransaction|\+goose[ \t]+no transaction|no-transaction[ \t]*\r?$|atlas:txmode[ \t]+none|transactional[ \t]*:[ \t]*false|tern:[ \t]*disable-tx|changeset\s.*\brunInTransaction:"?false)/im;
/** In Flyway's `….sql.conf`, and in Diesel's `metadata.toml`. */
const NO_TRANSACTION_SETTING = /^[ \t]*(executeInTransaction|run_in_transaction)[ \t]*=[ \t]*false/m;
export const DUMP_HEADER = /^-- PostgreSQL database dump\r?$/m;

const LIQUIBASE_HEADER = /^\s*--\s*liquibase\s*formatted/i;
const PLACEHOLDER = /\$\{[\w:.-]+\}/;
/** What Postgres would take for a comment or a string, and the file's own tool acts on. */
const DIRECTIVES: { tool: string; name?: RegExp; text?: RegExp; directive: RegExp }[] = [
  { tool: "Flyway", name: /^([VB]\d[\d._]*|R|(before|after)[A-Z]\w*?)(__|\.sql$)/, directive: PLACEHOLDER },
  { tool: "MyBatis", text: MYBATIS_MARKER, directive: PLACEHOLDER },
  { tool: "goose", text: /^--\s*\+goose\s+envsub\s+on/im, directive: /\$\{[^}]+\}|\$[A-Z_]\w*\b(?!\$)/ },
  { tool: "tern", text: TERN_MARKER, directive: /\{\{.*?\}\}/ },
  { tool: "graphile-migrate", directive: /^--![ \t]*include[ \t].*/m },
  {
    tool: "Liquibase",
    text: LIQUIBASE_HEADER,
    directive:
      /^[ \t]*--[ \t]*(?:(?:ignoreLines:|property\s+name:|include(?:All)?\s+(?:file|path):|preconditions\s.*:(?:MARK_RAN|CONTINUE)).*|changeset\s.*\b(?:ignore:true|dbms:(?!(?:\S*,)?(?:postgresql|all)\b)\S+))/im,
  },
];

export function readScript(root: string, file: string): MigrationScript {
  const { text } = readTextFile(resolve(root, file), file);
  // A dump's rows and functions may hold any text.
  const sql = DUMP_HEADER.test(text.slice(0, 100)) ? text : upSectionsOf(text, file);
  const settings = [`${file}.conf`, join(dirname(file), "metadata.toml")]
    .map((path) => textIfFile(resolve(root, path)))
    .join("\n");
  if (/^[ \t]*shouldExecute\b/m.test(settings))
    throw needsItsTool("Only Flyway knows whether this migration runs.", `${file}.conf`);
  for (const { tool, name = /^/, text: sign = /^/, directive } of DIRECTIVES) {
    if (!name.test(basename(file)) || text.search(sign) < 0) continue;
    const found = directive.exec(directive === PLACEHOLDER ? sql.replace(/^[ \t]*--.*/gm, blank) : sql);
    if (found)
      throw needsItsTool(`Only ${tool} knows what ${quote(found[0].trim())} comes to.`, file, {
        line: placeAt(sql, file, found.index).line,
      });
  }
  return {
    file,
    sql,
    isOutsideTransaction: NO_TRANSACTION.test(text) || NO_TRANSACTION_SETTING.test(settings),
  };
}

/** The error for migrations that could mean more than one database. `otherFix` starts a sentence. */
export function needsItsTool(
  message: string,
  file: string,
  { otherFix, line }: { otherFix?: string; line?: number } = {},
): LackmusError {
  return mistake(message, otherFix ? `${otherFix}, or give ${OWN_COMMAND}` : `Give ${OWN_COMMAND}`, {
    file,
    line,
  });
}

export function holdsStatements(sql: string): boolean {
  return /[^\s;]/.test(sql.replace(/--.*|\/\*[\s\S]*?\*\//g, ""));
}

function upSectionsOf(text: string, file: string): string {
  const marked = MARKERS.flatMap((marker) => [...text.matchAll(marker)]).sort((a, b) => a.index - b.index);
  const markers = marked.length > 0 ? marked : headingsIn(text, file);
  // Play skips what stands before the first marker, where its comments start with "#".
  const isPlay = text.search(PLAY_MARKER) >= 0;
  let [sql, from, isUp] = ["", 0, !isPlay];
  for (const marker of markers) {
    const section = text.slice(from, marker.index);
    sql += (isUp ? section : blank(section)) + blank(marker[0]);
    [from, isUp] = [marker.index + marker[0].length, startsUp(marker)];
  }
  sql += isUp ? text.slice(from) : blank(text.slice(from));
  return isPlay ? sql.replaceAll(";;", ";") : sql;
}

/** A heading for the way down counts if one for the way up goes with it. */
function headingsIn(text: string, file: string): RegExpExecArray[] {
  if (NAMED_AS_UP.test(basename(file)) || LIQUIBASE_HEADER.test(text) || text.search(HEADING) < 0) return [];
  const code = text.replace(COMMENT_OR_QUOTED, (found) => (found.startsWith("--") ? found : blank(found)));
  const headings = [...code.matchAll(HEADING)];
  if (headings.some(startsUp) || headings.every(([line]) => PLAIN_DOWN_HEADING.test(line))) return headings;
  const unclear = headings.find(({ index }) => holdsStatements(code.slice(index)));
  if (!unclear) return [];
  throw needsItsTool(`The SQL below ${quote(unclear[0].trim())} may undo the migration.`, file, {
    line: placeAt(text, file, unclear.index).line,
    otherFix: 'Write "-- migrate:down" if it does, and reword the comment if not',
  });
}

function startsUp({ groups }: RegExpExecArray): boolean {
  return Boolean(groups?.up ?? groups?.bareUp);
}

export function blank(text: string): string {
  return text.replace(/[^\r\n]+/g, (line) => " ".repeat(line.length));
}
