// Captures a database's rows and sequences as one script that brings them back.

import type { Client } from "pg";
import type { Script, Statement } from "./session.js";
import { readStructure, type Structure, USER_SCHEMA } from "./structure.js";

const NOT_FROM_EXTENSION = `not exists (
  select from pg_depend d where d.classid = 'pg_class'::regclass and d.objid = c.oid and d.deptype = 'e')`;

const RELATIONS = `
  select format('%I.%I', n.nspname, c.relname) as name, c.relkind::text as kind, c.relispopulated as populated,
    (select string_agg(quote_ident(attname), ', ' order by attnum) from pg_attribute
      where attrelid = c.oid and attnum > 0 and not attisdropped and attgenerated = '') as columns
  from pg_class c join pg_namespace n on n.oid = c.relnamespace
  where c.relkind in ('r', 'p', 'S', 'm') and ${USER_SCHEMA} and ${NOT_FROM_EXTENSION} order by c.oid`;

const TRIGGERS = `
  select format('%I.%I', n.nspname, c.relname) as "table", quote_ident(t.tgname) as name, t.tgenabled::text as mode
  from pg_trigger t join pg_class c on c.oid = t.tgrelid join pg_namespace n on n.oid = c.relnamespace
  where not t.tgisinternal and ${USER_SCHEMA} and ${NOT_FROM_EXTENSION}`;

const SETTINGS = [
  "lock_timeout = '5s'",
  // Makes row security an error, where it would otherwise hide rows from the restore.
  "row_security = off",
  // A restore need not survive a crash of the server.
  "synchronous_commit = off",
];

interface Relation {
  name: string;
  kind: "r" | "p" | "S" | "m";
  populated: boolean;
  columns: string | null;
}

/** A script that fails, with nothing done, if the schema has changed. */
export interface Snapshot extends Script {
  structure: Structure;
}

export async function takeSnapshot(client: Client): Promise<Snapshot> {
  const { rows: relations } = await client.query<Relation>(RELATIONS);
  const { rows: roles } = await client.query("select rolsuper from pg_roles where rolname = current_user");
  const isSuperuser: boolean = roles[0].rolsuper;
  const named = (...kinds: string[]): string[] =>
    relations.filter(({ kind }) => kinds.includes(kind)).map(({ name }) => name);
  const { disable, enable } = await triggerSwitches(client, isSuperuser);
  const structure = await readStructure(client);
  const views = relations.filter(({ kind }) => kind === "m");
  const statements = [
    { query: structure.assertion },
    ...disable,
    // Only a superuser may switch foreign keys off, which makes DELETE, far quicker on small tables, possible.
    ...(isSuperuser ? deleteFrom(named("r")) : truncate(named("r", "p"))),
    ...(await seedRows(client, relations)),
    ...enable,
    ...(await sequencePositions(client, named("S"))),
    ...views.map(
      ({ name, populated }) => `refresh materialized view ${name} with ${populated ? "" : "no "}data`,
    ),
  ];
  const settings = isSuperuser ? [...SETTINGS, "session_replication_role = replica"] : SETTINGS;
  return { structure, settings, statements };
}

export async function dropAllSchemas(client: Client): Promise<void> {
  const { rows } = await client.query(`
    select quote_ident(n.nspname) as name from pg_namespace n where ${USER_SCHEMA}`);
  const drops = rows.map(({ name }) => `drop schema ${name} cascade;`);
  await client.query(`${drops.join("")} create schema public; grant usage on schema public to public`);
}

function deleteFrom(tables: string[]): Statement[] {
  return tables.length > 0 ? [asOneQuery(tables.map((table) => `delete from only ${table}`))] : [];
}

function truncate(tables: string[]): Statement[] {
  return tables.length > 0 ? [`truncate ${tables.join(", ")}`] : [];
}

function asOneQuery(changes: string[]): Statement {
  return { query: `with ${changes.map((change, n) => `lackmus_${n} as (${change})`).join(",\n")} select` };
}

/** One statement for all tables, so that foreign keys are checked only when every row is back. */
async function seedRows(client: Client, relations: Relation[]): Promise<Statement[]> {
  const inserts: string[] = [];
  for (const { name, kind, columns } of relations) {
    if (kind !== "r" || columns === null) continue;
    const { rows } = await client.query(
      `select quote_literal(array_agg(seed.*)) as literal from only ${name} seed`,
    );
    if (rows[0].literal === null) continue;
    const source = `select ${columns} from unnest(array(select item::${name} from unnest(${rows[0].literal}::text[]) item))`;
    inserts.push(`insert into ${name} (${columns}) overriding system value ${source}`);
  }
  // Triggers cannot be switched back on while deferred checks are pending.
  return inserts.length > 0 ? [asOneQuery(inserts), "set constraints all immediate"] : [];
}

async function sequencePositions(client: Client, sequences: string[]): Promise<Statement[]> {
  const positions: string[] = [];
  for (const name of sequences) {
    const sql = `select format('(%L::regclass, %L::int8, %L::bool)', $1::text, last_value, is_called) as position from ${name}`;
    positions.push((await client.query(sql, [name])).rows[0].position);
  }
  const query = `select count(setval(column1, column2, column3)) from (values ${positions.join(", ")}) positions`;
  return positions.length > 0 ? [{ query }] : [];
}

/** Append-only guards and audit triggers must not fire while rows are removed and put back. */
async function triggerSwitches(
  client: Client,
  asReplica: boolean,
): Promise<{ disable: string[]; enable: string[] }> {
  const keywords: Record<string, string> = asReplica ? { A: "always", R: "replica" } : { A: "always", O: "" };
  const firing = (await client.query(TRIGGERS)).rows.filter(({ mode }) => mode in keywords);
  return {
    disable: firing.map(({ table, name }) => `alter table only ${table} disable trigger ${name}`),
    enable: firing.map(
      ({ table, name, mode }) => `alter table only ${table} enable ${keywords[mode]} trigger ${name}`,
    ),
  };
}
