// Contents that a restore cannot simply write back. It compares them, and asks for new migrations where they differ.

import type { Client } from "pg";
import { NEEDS_MIGRATING } from "./schema-fingerprint.js";

const GIVE_UP = `raise '${NEEDS_MIGRATING}'`;

/** A view may have been stale, or hold the time of its refresh, so a refresh need not give its old rows. */
export async function restoreView(client: Client, name: string, wasPopulated: boolean): Promise<string> {
  const isPopulated = `(select relispopulated from pg_class where oid = ${client.escapeLiteral(name)}::regclass)`;
  const refresh = `refresh materialized view ${name}`;
  if (!wasPopulated) return block(`if ${isPopulated} then ${refresh} with no data; end if`);
  const differs = await differsFromNow(client, "(item.*)::text", `${name} item`);
  return block(`
    perform set_config('row_security', 'on', true);
    if not ${isPopulated} then ${refresh}; end if;
    if ${differs} then ${refresh}; if ${differs} then ${GIVE_UP}; end if; end if`);
}

/** For a table that is too large to write before each sequence. Any write gives a row a new `xmin`. */
export async function watchTable(client: Client, name: string): Promise<string> {
  return block(`if ${await differsFromNow(client, "xmin::text", `only ${name}`)} then ${GIVE_UP}; end if`);
}

export async function restoreLargeObjects(
  client: Client,
): Promise<{ removeNew: string; watchOld: string[] }> {
  const { oids } = (await client.query("select array(select oid from pg_largeobject_metadata)::text as oids"))
    .rows[0];
  const removeNew = `select count(lo_unlink(oid)) from pg_largeobject_metadata where oid <> all('${oids}')`;
  if (oids === "{}") return { removeNew, watchOld: [] };
  const differs = await differsFromNow(
    client,
    "(item.*)::text || md5(lo_get(oid))",
    "pg_largeobject_metadata item",
  );
  return { removeNew, watchOld: [block(`if ${differs} then ${GIVE_UP}; end if`)] };
}

/** A condition that holds once `text`, over all rows of `source`, is no longer what it is now. */
async function differsFromNow(client: Client, text: string, source: string): Promise<string> {
  const digest = `select coalesce(sum(hashtextextended(${text}, 0)), 0) as digest from ${source}`;
  return `(${digest}) <> ${(await client.query(digest)).rows[0].digest}`;
}

function block(body: string): string {
  return `do $lackmus$ begin ${body}; end $lackmus$`;
}
