// Captures a database's rows and sequences as one script that brings them back.

import type { Client } from "pg";
import type { RestoreConnection, Script, Statement } from "./restore-connection.js";
import { schemaAssertion, USER_SCHEMA } from "./schema-fingerprint.js";
import { restoreLargeObjects, restoreView, watchTable } from "./unwritable.js";

/** Such as PostGIS's list of coordinate systems. */
const LARGE_EXTENSION_TABLE_BYTES = 256 * 1024;

const RELATIONS = `
  select format('%I.%I', n.nspname, c.relname) as name, c.relkind::text as kind, c.relispopulated as "isPopulated",
    c.relforcerowsecurity and row_security_active(c.oid) as "hidesRows",
    exists (select from pg_sequence where seqrelid = c.oid and seqcache > 1) as "isCached",
    exists (select from pg_partition_tree(c.oid) join pg_foreign_table on ftrelid = relid) as "reachesOutside",
    extension.member and c.relkind = 'r' and (
      pg_relation_size(c.oid) > ${LARGE_EXTENSION_TABLE_BYTES} or not pg_has_role(c.relowner, 'usage')) as "isOnlyWatched",
    (select string_agg(quote_ident(attname), ', ' order by attnum) from pg_attribute
      where attrelid = c.oid and attnum > 0 and not attisdropped and attgenerated = '') as columns
  from pg_class c join pg_namespace n on n.oid = c.relnamespace,
    lateral (select exists (
      select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e') as member) extension
  where c.relkind in ('r', 'p', 'S', 'm') and ${USER_SCHEMA}
    and (not extension.member or pg_has_role(c.relowner, 'usage') or c.relkind = 'r' and has_table_privilege(c.oid, 'select'))
  order by c.oid`;

const TRIGGERS_AND_RULES = `
  select format('%I.%I', n.nspname, c.relname) as "table", hook.name, hook.mode::text
  from (
    select tgrelid, 'trigger ' || quote_ident(tgname), tgenabled from pg_trigger where not tgisinternal
    union all select ev_class, 'rule ' || quote_ident(rulename), ev_enabled from pg_rewrite
  ) hook (relation, name, mode) join pg_class c on c.oid = hook.relation join pg_namespace n on n.oid = c.relnamespace`;

export const AS_REPLICA = "session_replication_role = replica";

const SETTINGS = [
  "lock_timeout = '5s'",
  // Makes row security an error, where it would otherwise hide rows from the restore.
  "row_security = off",
  // A restore need not survive a crash of the server.
  "synchronous_commit = off",
  "statement_timeout = 0",
  // Rows are kept as text, which must be exact and read back the same, whatever a migration or the service has set.
  "extra_float_digits = 3",
  "datestyle = 'ISO'",
  "intervalstyle = postgres",
  "array_nulls = on",
  "xmloption = content",
];

interface Relation {
  name: string;
  kind: "r" | "p" | "S" | "m";
  isPopulated: boolean;
  /** Its policies apply to its owner too, which we are. */
  hidesRows: boolean;
  isCached: boolean;
  /** It has a partition in another database. */
  reachesOutside: boolean;
  isOnlyWatched: boolean;
  columns: string | null;
}

/** The script fails, with nothing done, if only the migrations can bring the database back. */
export async function restoreScriptOf(connection: RestoreConnection, ownsServer: boolean): Promise<Script> {
  const { isSuperuser } = connection;
  const client = await connection.plainClient();
  const settings = [...connection.identity, ...SETTINGS, ...(isSuperuser ? [AS_REPLICA] : [])];
  try {
    await client.query(["begin", ...settings.map((setting) => `set local ${setting}`)].join(";"));
    const assertion = await schemaAssertion(client, ownsServer);
    const statements = [{ query: assertion }, ...(await restoring(client, isSuperuser))];
    return { settings, statements };
  } finally {
    await client.query("rollback");
  }
}

/** Runs in a transaction that is rolled back. */
async function restoring(client: Client, isSuperuser: boolean): Promise<Statement[]> {
  const { rows: relations } = await client.query<Relation>(RELATIONS);
  const written = relations.filter(({ isOnlyWatched, reachesOutside }) => !isOnlyWatched && !reachesOutside);
  const ofKind = (...kinds: string[]): Relation[] => written.filter(({ kind }) => kinds.includes(kind));
  const tables = ofKind("r", "p");
  const { disable, enable } = await triggerSwitches(client, tables, isSuperuser);
  const forced = tables.filter(({ hidesRows }) => hidesRows);
  const force = (word: string): string[] =>
    forced.map(({ name }) => `alter table ${name} ${word} row level security`);
  const { removeNew, watchOld } = await restoreLargeObjects(client);
  const comparisons = [...watchOld];
  for (const { name, isOnlyWatched } of relations)
    if (isOnlyWatched) comparisons.push(await watchTable(client, name));
  for (const { name, isPopulated } of ofKind("m"))
    comparisons.push(await restoreView(client, name, isPopulated));
  await client.query(force("no force").join(";"));
  // Only a superuser may switch foreign keys off, which makes DELETE, far quicker on small tables, possible.
  const deletes = isSuperuser && (await allowDelete(client, ofKind("r")));
  return [
    ...force("no force"),
    ...disable,
    ...(deletes ? deleteFrom(ofKind("r")) : truncate(tables)),
    ...(await seedRows(client, ofKind("r"))),
    ...enable,
    ...force("force"),
    ...(await sequencePositions(client, ofKind("S"))),
    { query: removeNew },
    ...comparisons,
  ];
}

/** A published table without a key does not. */
async function allowDelete(client: Client, tables: Relation[]): Promise<boolean> {
  if ((await client.query("select from pg_publication where pubdelete")).rowCount === 0) return true;
  const trials = tables.map(({ name }) => `explain delete from only ${name}`);
  const isAllowed = await client.query(["savepoint trial", ...trials].join(";")).catch(() => false);
  await client.query("rollback to trial");
  return isAllowed !== false;
}

function deleteFrom(tables: Relation[]): Statement[] {
  return tables.length > 0 ? [asOneQuery(tables.map(({ name }) => `delete from only ${name}`))] : [];
}

function truncate(tables: Relation[]): Statement[] {
  const names = tables.map(({ name, kind }) => (kind === "r" ? `only ${name}` : name));
  return names.length > 0 ? [`truncate ${names.join(", ")}`] : [];
}

function asOneQuery(changes: string[]): Statement {
  return { query: `with ${changes.map((change, n) => `lackmus_${n} as (${change})`).join(",\n")} select` };
}

/** One statement for all tables, so that foreign keys are checked only when every row is back. */
async function seedRows(client: Client, tables: Relation[]): Promise<Statement[]> {
  const inserts: string[] = [];
  for (const { name, columns } of tables) {
    const { rows } = await client.query(
      `select quote_literal(array_agg(seed.*)) as literal from only ${name} seed`,
    );
    if (rows[0].literal === null) continue;
    const source = `select ${columns ?? ""} from unnest(array(select item::${name} from unnest(${rows[0].literal}::text[]) item))`;
    inserts.push(`insert into ${name} ${columns ? `(${columns})` : ""} overriding system value ${source}`);
  }
  // Triggers cannot be switched back on while deferred checks are pending.
  return inserts.length > 0 ? [asOneQuery(inserts), "set constraints all immediate"] : [];
}

async function sequencePositions(client: Client, sequences: Relation[]): Promise<Statement[]> {
  const positions: string[] = [];
  for (const { name } of sequences) {
    const sql = `select format('(%L::regclass, %L::int8, %L::bool)', $1::text, last_value, is_called) as position from ${name}`;
    positions.push((await client.query(sql, [name])).rows[0].position);
  }
  const query = `select count(setval(column1, column2, column3)) from (values ${positions.join(", ")}) positions`;
  // Only a restart makes other connections forget the values that they have drawn in advance.
  const restarts = sequences
    .filter(({ isCached }) => isCached)
    .map(({ name }) => `alter sequence ${name} restart`);
  return positions.length > 0 ? [...restarts, { query }] : [];
}

/** Append-only guards, audit triggers and rules must not fire while rows are removed and put back. */
async function triggerSwitches(
  client: Client,
  tables: Relation[],
  asReplica: boolean,
): Promise<{ disable: string[]; enable: string[] }> {
  const keywords: Record<string, string> = asReplica ? { A: "always", R: "replica" } : { A: "always", O: "" };
  const names = new Set(tables.map(({ name }) => name));
  const { rows } = await client.query(TRIGGERS_AND_RULES);
  const firing = rows.filter(({ table, mode }) => names.has(table) && mode in keywords);
  return {
    disable: firing.map(({ table, name }) => `alter table only ${table} disable ${name}`),
    enable: firing.map(
      ({ table, name, mode }) => `alter table only ${table} enable ${keywords[mode]} ${name}`,
    ),
  };
}
