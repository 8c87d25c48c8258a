// A fingerprint of the schema, cheap enough to take before every restore.

import type { Client } from "pg";

export const USER_SCHEMA = "n.nspname <> 'information_schema' and not starts_with(n.nspname, 'pg_')";

const KNOWN_OBJECTS = `
  with own as (select n.oid from pg_namespace n where ${USER_SCHEMA})
  select array(table own)::text as schemas,
    array(select oid from pg_class where relnamespace in (table own) and relkind not in ('i', 'I', 'S'))::text as relations`;

export interface Structure {
  /** A query that fails if the schema has changed, and so ends the script that it stands in. */
  assertion: string;
  isUnchanged(): Promise<boolean>;
}

export async function readStructure(client: Client): Promise<Structure> {
  const { schemas, relations } = (await client.query(KNOWN_OBJECTS)).rows[0];
  const query = fingerprintQuery(schemas, relations);
  const read = async (): Promise<string> => (await client.query(query)).rows[0].fingerprint;
  const expected = await read();
  return {
    // Plain SQL has no way to raise an error, and a DO block cannot be prepared.
    assertion: `select 1 / (fingerprint = ${expected})::int as schema_is_unchanged from (${query}) present`,
    isUnchanged: async () => (await read()) === expected,
  };
}

/**
 * Changes when a schema, table, index, column, constraint, trigger, type or function comes or goes.
 * A sum needs no sort. The two lists spare joins, and miss nothing: a newcomer to either changes the sum itself.
 * Oids up to 16383 are Postgres's own, and saying so lets it use the catalogs' indexes.
 */
function fingerprintQuery(schemas: string, relations: string): string {
  const own = (schemaColumn: string): string => `oid > 16383 and ${schemaColumn} = any('${schemas}')`;
  return `
    select coalesce(sum(part), 0) as fingerprint from (
      select hashnameextended(nspname, oid::int8) as part from pg_namespace n where ${USER_SCHEMA}
      union all select hashnameextended(relname, oid::int8) from pg_class where ${own("relnamespace")}
      union all select hashnameextended(attname, hashoidextended(attrelid, atttypid::int8 * 2 + attnotnull::int))
        from pg_attribute where attrelid > 16383 and attnum > 0 and attrelid::int8 = any('${relations}')
      union all select hashoidextended(oid, 0) from pg_type where ${own("typnamespace")}
      union all select hashoidextended(oid, 0) from pg_proc where ${own("pronamespace")}
      union all select hashoidextended(oid, 0) from pg_constraint where ${own("connamespace")}
      union all select hashcharextended(tgenabled, oid::int8) from pg_trigger
    ) parts`;
}
