// Captures a database's rows and sequences as one script that brings them back.

import type { Client } from "pg";

const USER_SCHEMA = "n.nspname <> 'information_schema' and n.nspname !~ '^pg_'";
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

/** Changes when a schema, table, index, column, constraint, trigger, type or function comes or goes. */
const STRUCTURE = `
  with own as (select n.oid from pg_namespace n where ${USER_SCHEMA})
  select md5(string_agg(part, ',' order by part)) as hash from (
    select oid::text as part from own
    union all select oid || relname from pg_class where oid > 16383 and relnamespace in (table own)
    union all select concat_ws(' ', a.attrelid, a.attname, a.atttypid, a.attnotnull)
      from pg_attribute a join pg_class c on c.oid = a.attrelid where a.attrelid > 16383 and c.relnamespace in (table own)
    union all select oid::text from pg_type where oid > 16383 and typnamespace in (table own)
    union all select oid::text from pg_proc where oid > 16383 and pronamespace in (table own)
    union all select oid::text from pg_constraint where oid > 16383 and connamespace in (table own)
    union all select oid::text || tgenabled::text from pg_trigger
  ) parts`;

interface Relation {
  name: string;
  kind: "r" | "p" | "S" | "m";
  populated: boolean;
  columns: string | null;
}

export interface Snapshot {
  structure: string;
  script: string;
}

export async function takeSnapshot(client: Client): Promise<Snapshot> {
  const { rows: relations } = await client.query<Relation>(RELATIONS);
  const { rows: roles } = await client.query("select rolsuper from pg_roles where rolname = current_user");
  const isSuperuser: boolean = roles[0].rolsuper;
  const named = (...kinds: string[]): string[] =>
    relations.filter(({ kind }) => kinds.includes(kind)).map(({ name }) => name);
  const { disable, enable } = await triggerSwitches(client, isSuperuser);
  // Only a superuser may switch foreign keys off, which makes DELETE, far quicker on small tables, possible.
  const empty = isSuperuser
    ? [
        "set local session_replication_role = replica",
        ...named("r").map((table) => `delete from only ${table}`),
      ]
    : [named("r", "p").length > 0 ? `truncate ${named("r", "p").join(", ")}` : ""];
  const views = relations.filter(({ kind }) => kind === "m");
  const statements = [
    "set local lock_timeout = '5s'",
    // Makes row security an error, where it would otherwise hide rows from the restore.
    "set local row_security = off",
    ...disable,
    ...empty,
    await seedRows(client, relations),
    "set constraints all immediate",
    ...enable,
    ...(await sequencePositions(client, named("S"))),
    ...views.map(
      ({ name, populated }) => `refresh materialized view ${name} with ${populated ? "" : "no "}data`,
    ),
  ];
  return { structure: await structureOf(client), script: statements.filter(Boolean).join(";\n") };
}

/** False, with nothing done, if the schema has changed since the snapshot. */
export async function restoreSnapshot(client: Client, { structure, script }: Snapshot): Promise<boolean> {
  if ((await structureOf(client)) !== structure) return false;
  // Statements sent as one query run as one transaction.
  await client.query(script);
  return true;
}

export async function dropAllSchemas(client: Client): Promise<void> {
  const { rows } = await client.query(`
    select quote_ident(n.nspname) as name from pg_namespace n where ${USER_SCHEMA}`);
  const drops = rows.map(({ name }) => `drop schema ${name} cascade;`);
  await client.query(`${drops.join("")} create schema public; grant usage on schema public to public`);
}

async function structureOf(client: Client): Promise<string> {
  return (await client.query({ name: "lackmus_structure", text: STRUCTURE })).rows[0].hash;
}

/** One statement for all tables, so that foreign keys are checked only when every row is back. */
async function seedRows(client: Client, relations: Relation[]): Promise<string> {
  const inserts: string[] = [];
  for (const { name, kind, columns } of relations) {
    if (kind !== "r" || columns === null) continue;
    const { rows } = await client.query(
      `select quote_literal(array_agg(seed.*)) as literal from only ${name} seed`,
    );
    if (rows[0].literal === null) continue;
    const source = `select ${columns} from unnest(array(select item::${name} from unnest(${rows[0].literal}::text[]) item))`;
    inserts.push(
      `lackmus_${inserts.length} as (insert into ${name} (${columns}) overriding system value ${source})`,
    );
  }
  return inserts.length > 0 ? `with ${inserts.join(",\n")} select` : "";
}

async function sequencePositions(client: Client, sequences: string[]): Promise<string[]> {
  const statements: string[] = [];
  for (const name of sequences) {
    const sql = `select format('select setval(%L, %s, %L)', $1::text, last_value, is_called) as statement from ${name}`;
    statements.push((await client.query(sql, [name])).rows[0].statement);
  }
  return statements;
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
