// Takes a database back to how it was before its migrations, so that they make the same one again.

import type { Client } from "pg";
import { STORED_SETTINGS, USER_SCHEMA } from "./schema-fingerprint.js";

/** In a form that two runs of the migrations share. */
const OBJECT_NAMES = `
  select 'the extension ' || extname as name from pg_extension
  union all select format('the relation %I.%I', n.nspname, c.relname)
    from pg_class c join pg_namespace n on n.oid = c.relnamespace where ${USER_SCHEMA} and c.relkind <> 'i'
  union all select 'the setting ' || unnest(setconfig) from ${STORED_SETTINGS}`;

const PUBLIC_SCHEMA = `
  select format('create schema public authorization %s', nspowner::regrole) as sql from pg_namespace where nspname = 'public'
  union all select format('grant %s on schema public to %s', privilege_type, coalesce(nullif(grantee, 0)::regrole::text, 'public'))
    from pg_namespace, aclexplode(nspacl) where nspname = 'public'`;

/** Those of a schema go with it. */
const BUILT_IN_DEFAULT_PRIVILEGES = `
  select format('alter default privileges for role %s ' || step.sql, defaclrole::regrole, kind.name,
    coalesce(nullif(step.grantee, 0)::regrole::text, 'public'))
  from pg_default_acl
    join (values ('r', 'r', 'tables'), ('S', 's', 'sequences'), ('f', 'f', 'functions'), ('T', 'T', 'types'), ('n', 'n', 'schemas'))
      kind (code, acl_code, name) on kind.code = defaclobjtype::text,
    lateral (
      select 1, 'revoke all on %s from %s', grantee from aclexplode(defaclacl)
      union all select 2, 'grant ' || privilege_type || ' on %s to %s', grantee
        from aclexplode(acldefault(kind.acl_code::"char", defaclrole))
    ) step (rank, sql, grantee)
  where defaclnamespace = 0 order by step.rank`;

/** What a server's template1 has put there, such as an extension, would go with its schema. */
const INHERITED = `
  select nspname from pg_namespace n where ${USER_SCHEMA}
    and (nspname <> 'public' or exists (select from pg_depend where refclassid = 'pg_namespace'::regclass and refobjid = n.oid))`;

const KNOWN = `
  select array(select oid from pg_extension)::text as extensions, array(select oid from pg_roles)::text as roles`;

/** Call it before the migrations. Roles belong to the server, so they are dropped only if `ownsServer`. */
export async function prepareEmptying(
  client: Client,
  ownsServer: boolean,
): Promise<(client: Client) => Promise<void>> {
  const { extensions, roles } = (await client.query(KNOWN)).rows[0];
  const newRoles = `string_agg(quote_ident(rolname), ', ') from pg_roles where oid <> all('${roles}') having count(*) > 0`;
  const publicSchema = await column(client, PUBLIC_SCHEMA);
  // Each query gives the statements to run.
  const steps = [
    `select format('drop extension if exists %I cascade', extname) from pg_extension where oid <> all('${extensions}')`,
    `select format('drop schema %I cascade', nspname) from pg_namespace n where ${USER_SCHEMA}`,
    BUILT_IN_DEFAULT_PRIVILEGES,
    "select format('drop publication %I', pubname) from pg_publication",
    "select format('select lo_unlink(%s)', oid) from pg_largeobject_metadata",
    `select format('alter role %s %s reset all', coalesce(nullif(setrole, 0)::regrole::text, 'all'),
        case when setdatabase <> 0 then format('in database %I', current_database()) end)
      from ${STORED_SETTINGS} and (setdatabase <> 0 or ${ownsServer})`,
    ...(ownsServer ? [`select 'drop owned by ' || ${newRoles}`, `select 'drop role ' || ${newRoles}`] : []),
  ];
  const inherited = await column(client, INHERITED);
  return async (later) => {
    if (!ownsServer && inherited.length > 0)
      throw new Error(`it has the schema ${inherited[0]} from its template`);
    for (const step of steps) await later.query((await column(later, step)).join(";"));
    await later.query(publicSchema.join(";"));
  };
}

export function objectNames(client: Client): Promise<string[]> {
  return column(client, OBJECT_NAMES);
}

async function column(client: Client, text: string): Promise<string[]> {
  return (await client.query<string[]>({ text, rowMode: "array" })).rows.flat();
}
