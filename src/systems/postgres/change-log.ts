// Logs each row that is written, by triggers. So what other triggers and cascades write is in it, and what is rolled back is not.

import type { Client } from "pg";
import { TIMED_OUT, within } from "../../support/deadline.js";
import { messageOf, mistake } from "../../support/errors.js";
import { duration } from "../../support/text.js";
import type { RowChange } from "../effects.js";
import { KeptConnections } from "./connection.js";
import { USER_SCHEMA } from "./schema-fingerprint.js";

const MAX_BYTES = 64 * 1024 * 1024;
const TIMEOUT_MS = 30_000;
/** For a commit that comes after the answer. */
const COMMIT_WAIT_MS = 1000;
const VACUUM_AFTER = 1000;

const DEFINER = "language plpgsql security definer set search_path = pg_catalog";
/** A row reads the same whatever its writer has set. */
const EXACT =
  "set timezone = 'UTC' set datestyle = 'ISO' set intervalstyle = postgres set extra_float_digits = 3 set bytea_output = hex";
const LOG_ALL_ROWS =
  "'insert into lackmus.changes (relation, %s) select %s, to_json(item.*) from only %s item'";

// The log has no sequence, which would change what lastval() gives the service.
const INSTALL = `
  set local role none;
  create schema lackmus;
  grant usage on schema lackmus to public;
  create unlogged table lackmus.changes (at pg_lsn default pg_current_wal_insert_lsn(), relation oid, was text, now text);

  create function lackmus.log() returns trigger ${DEFINER} ${EXACT} as $$ begin
    if tg_op = 'TRUNCATE' then execute format(${LOG_ALL_ROWS}, 'was', tg_relid, tg_relid::regclass);
    else insert into lackmus.changes (relation, was, now) values (tg_relid, to_json(old), to_json(new));
    end if;
    return null;
  end $$;

  create function lackmus.watch(logs_rows boolean) returns void ${DEFINER} ${EXACT} set lock_timeout = '5s' as $$
  declare found regclass;
  begin
    for found in select c.oid from pg_class c join pg_namespace n on n.oid = c.relnamespace
      where c.oid > 16383 and c.relkind = 'r' and ${USER_SCHEMA} and n.nspname <> 'lackmus'
        and not exists (select from pg_trigger where tgrelid = c.oid and tgname = 'lackmus_rows')
        and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
    loop
      execute format('create trigger lackmus_rows after insert or update or delete on %s for each row execute function lackmus.log()', found);
      execute format('create trigger lackmus_truncate before truncate on %s execute function lackmus.log()', found);
      if logs_rows then execute format(${LOG_ALL_ROWS}, 'now', found::oid, found); end if;
    end loop;
  end $$;

  create function lackmus.clear() returns void ${DEFINER} as $$ begin
    perform lackmus.watch(false);
    delete from lackmus.changes;
  end $$;

  create function lackmus.take(inout newest oid, out "isBusy" boolean, out changes json) ${DEFINER} as $$
  declare known oid = newest;
  begin
    select max(oid) into newest from pg_class;
    if newest <> known then perform lackmus.watch(true); end if;
    "isBusy" = exists (select from pg_lock_status() where relation = 'lackmus.changes'::regclass
      and mode = 'RowExclusiveLock' and pid <> pg_backend_pid());
    if not exists (select from lackmus.changes) then return; end if;
    if (select sum(coalesce(octet_length(was), 0) + coalesce(octet_length(now), 0)) from lackmus.changes) > ${MAX_BYTES}
      then raise 'one request has changed more than 64 MiB of them';
    end if;
    with taken as (delete from lackmus.changes returning *, ctid as place)
    select json_agg(json_build_object('table', described.name, 'key', described.key, 'was', was, 'now', now) order by at, place)
      into changes
    from taken, lateral (
      select concat_ws('.', nullif(n.nspname, 'public'), c.relname) as name, array(
        select attname from pg_index join pg_attribute on attrelid = indrelid and attnum = any(indkey)
        where indrelid = c.oid and indisprimary) as key
      from pg_class c join pg_namespace n on n.oid = c.relnamespace
      where c.oid = coalesce(pg_partition_root(taken.relation), taken.relation) offset 0) described;
  end $$`;

/** It may be called again. It also empties the log, and watches the tables that are new. */
export async function installChangeLog(client: Client): Promise<void> {
  const { rows } = await client.query("select from pg_namespace where nspname = 'lackmus'");
  await client.query(`${rows.length === 0 ? INSTALL : ""}; select lackmus.clear()`);
}

interface Taken {
  /** The highest oid of a relation. While it stays, no table is new. */
  newest: number;
  /** Some transaction has changes that it has yet to commit. */
  isBusy: boolean;
  changes: RowChange[] | null;
}

export class ChangeLog {
  readonly #connections: KeptConnections;
  #newest = 0;
  #sinceVacuum = 0;
  /** A transaction that stays open is waited for once. */
  #staysBusy = false;

  constructor(url: string) {
    this.#connections = new KeptConnections(url);
  }

  clear(): Promise<void> {
    this.#newest = 0;
    return this.#using(installChangeLog);
  }

  /** What was committed since the last call, in its order. */
  take(): Promise<RowChange[]> {
    return this.#using(async (client) => {
      const deadline = performance.now() + (this.#staysBusy ? 0 : COMMIT_WAIT_MS);
      let changes: RowChange[] = [];
      do {
        const results = await client.query(
          `set transaction isolation level read committed; select * from lackmus.take(${this.#newest})`,
        );
        const taken: Taken = [results].flat().at(-1)?.rows[0];
        changes = changes.concat(taken.changes ?? []);
        [this.#newest, this.#staysBusy] = [taken.newest, taken.isBusy];
      } while (this.#staysBusy && performance.now() < deadline);
      this.#sinceVacuum += changes.length;
      if (this.#sinceVacuum > VACUUM_AFTER) {
        this.#sinceVacuum = 0;
        await client.query("vacuum (truncate false) lackmus.changes");
      }
      return changes;
    });
  }

  close(): Promise<void> {
    return this.#connections.end();
  }

  async #using<Result>(work: (client: Client) => Promise<Result>): Promise<Result> {
    try {
      const result = await within(TIMEOUT_MS, this.#connections.use(work));
      if (result === TIMED_OUT) throw new Error(`the database gave no answer in ${duration(TIMEOUT_MS)}`);
      return result;
    } catch (error) {
      throw mistake(
        `The changed rows cannot be read: ${messageOf(error)}.`,
        'Have the system end its transactions and leave the schema "lackmus" alone, or leave out that request.',
      );
    }
  }
}
