// A fingerprint of the schema, cheap enough to take before every restore.

import type { Client } from "pg";

/** In the error with which a restore says that only the migrations can bring the database back. */
export const NEEDS_MIGRATING = "lackmus: needs migrating";

export const USER_SCHEMA = "n.nspname <> 'information_schema' and not starts_with(n.nspname, 'pg_')";

/** What ALTER DATABASE and ALTER ROLE have set for this database, or for our user everywhere. */
export const STORED_SETTINGS = `pg_db_role_setting where (
  setdatabase = (select oid from pg_database where datname = current_database())
  or setdatabase = 0 and setrole in (0, (select oid from pg_roles where rolname = session_user)))`;

const KNOWN_OBJECTS = `
  with own as (select n.oid from pg_namespace n where ${USER_SCHEMA})
  select array(table own)::text as schemas,
    array(select oid from pg_class where relnamespace in (table own) and relkind not in ('i', 'I'))::text as relations`;

/** A query that fails if the schema has changed. On a server that is not the run's own, others make roles too. */
export async function schemaAssertion(client: Client, ownsServer: boolean): Promise<string> {
  const { schemas, relations } = (await client.query(KNOWN_OBJECTS)).rows[0];
  const query = fingerprintQuery(schemas, relations, ownsServer);
  const { fingerprint } = (await client.query(query)).rows[0];
  // Plain SQL has no way to raise an error but a failing cast, and a DO block cannot be prepared.
  return `select (case when fingerprint <> ${fingerprint} then '${NEEDS_MIGRATING}' end)::int from (${query}) present`;
}

/**
 * Changes with any definition or privilege. It goes by content, so that a service may replace a function by the same.
 * A sum needs no sort. The two lists spare joins, and miss nothing: a newcomer to either changes the sum itself.
 * Oids up to 16383 are Postgres's own, and saying so lets it use the catalogs' indexes.
 */
function fingerprintQuery(schemas: string, relations: string, ownsServer: boolean): string {
  const inSchemas = (column: string): string => `oid > 16383 and ${column} = any('${schemas}')`;
  const ofRelations = (column: string): string =>
    `${column} > 16383 and ${column}::int8 = any('${relations}')`;
  const row = (columns: string): string => `hashtextextended(row(${columns})::text, 0)`;
  // Catalogs with many rows are hashed by number, since making text of a row takes ten times as long.
  const parts = [
    `${row("n.*")} from pg_namespace n where ${USER_SCHEMA}`,
    `hashnameextended(relname, hashoidextended(oid, relowner::int8 * 4 + relrowsecurity::int * 2 + relforcerowsecurity::int))
      # hashoidextended(relnamespace, coalesce(hash_array(relacl), 0)::int8 + coalesce(hash_array(reloptions), 0))
      from pg_class where ${inSchemas("relnamespace")}`,
    `hashnameextended(attname, hashoidextended(attrelid, atttypid::int8 * 2 + attnotnull::int))
      # hashcharextended(attidentity, attcollation::int8 + atttypmod + coalesce(hash_array(attacl), 0))
      from pg_attribute where attnum > 0 and ${ofRelations("attrelid")}`,
    `hashoidextended(oid, 0) from pg_attrdef where ${ofRelations("adrelid")}`,
    `hashnameextended(typname, oid::int8 * 2 + typnotnull::int + coalesce(hashtext(typdefault), 0))
      from pg_type where ${inSchemas("typnamespace")}`,
    // From version 14 on, a body may be kept in a column that 13 lacks.
    `hashtextextended(case prosrc when '' then pg_get_functiondef(oid) else prosrc end,
      ${row("oid, proname, proowner, prosecdef, proisstrict, provolatile, proconfig, proacl")})
      from pg_proc where ${inSchemas("pronamespace")}`,
    `hashnameextended(conname, oid::int8 * 8 + condeferrable::int * 4 + condeferred::int * 2 + convalidated::int)
      from pg_constraint where ${inSchemas("connamespace")}`,
    `hashcharextended(tgenabled, hashoidextended(oid, tgfoid::int8 * 128 + tgtype + coalesce(hashtext(tgqual), 0)))
      from pg_trigger`,
    `hashcharextended(ev_enabled, hashtextextended(ev_action, oid::int8)) from pg_rewrite where ${ofRelations("ev_class")}`,
    `${row("polrelid, polname, polcmd, polpermissive, polroles, hashtext(polqual), hashtext(polwithcheck)")} from pg_policy`,
    `hashint8extended(seqmin # seqmax # seqstart, hashint8extended(seqincrement # (seqcache << 32), seqrelid::int8 * 2 + seqcycle::int))
      from pg_sequence where ${ofRelations("seqrelid")}`,
    `hashoidextended(inhrelid, inhparent::int8) from pg_inherits where ${ofRelations("inhrelid")}`,
    "hashnameextended(enumlabel, oid::int8) from pg_enum",
    `${row("a.*")} from pg_default_acl a`,
    "hashtextextended(extversion, oid::int8) from pg_extension",
    "hashcharextended(evtenabled, oid::int8) from pg_event_trigger",
    `${row("setdatabase, setrole, setconfig")} from ${STORED_SETTINGS}`,
  ];
  if (ownsServer)
    parts.push(
      `${row("oid, rolname, rolsuper, rolinherit, rolcanlogin, rolbypassrls")} from pg_authid where oid > 16383`,
      "hashoidextended(roleid, member::int8) from pg_auth_members",
    );
  return `select coalesce(sum(part), 0) as fingerprint from (select ${parts.join("\nunion all select ")}) parts (part)`;
}
