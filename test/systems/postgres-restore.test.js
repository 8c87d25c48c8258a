// What the quick restore must still notice, and what it must not leave behind.

import { createConnection, createServer } from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { postgres } from "../../src/index.js";
import { listenOnLoopback } from "../../src/systems/ports.js";
import { connect, withConnection } from "../../src/systems/postgres/connection.js";
import { RestoreConnection } from "../../src/systems/postgres/restore-connection.js";
import { need } from "../support/needs.js";
import { started, startedOnce } from "../support/systems.js";

const SCHEMA = `
  create schema spare;
  create table t (n int);
  create function refuse() returns trigger language plpgsql as $$ begin raise exception 'append-only'; end $$;
  create trigger guard before delete on t for each statement execute function refuse();
  create function one() returns int language sql as 'select 1';
  create materialized view ones as select one();
  create table wide (id serial, name varchar(5) default 'a');
  create view names as select name from wide;
  create type size as enum ('small');
  create policy mine on wide using (id > 0);
  create table codes (code varchar(5));
  create table heir (n int)`;

const SCHEMA_CHANGES = [
  "create schema other",
  "drop schema spare",
  "alter schema spare rename to other",
  "create table spare.other ()",
  "create index on t (n)",
  "alter table t add column m int",
  "alter table t rename column n to m",
  "alter table t alter column n type bigint",
  "alter table t alter column n set not null",
  "alter table t add check (n > 0)",
  "alter table t disable trigger guard",
  "drop trigger guard on t",
  "create type mood as enum ('up')",
  "create function two() returns int language sql as 'select 2'",
  "create or replace function one() returns int language sql as 'select 2'",
  "create or replace view names as select name from wide where false",
  "alter table wide alter column name set default 'b'",
  "alter table wide enable row level security",
  "alter policy mine on wide using (true)",
  "grant select on wide to public",
  "grant select (name) on wide to public",
  "alter table codes alter column code type varchar(9)",
  "alter type size add value 'large'",
  "alter sequence wide_id_seq increment 2",
  "alter table heir inherit t",
  "alter database postgres set timezone = 'Asia/Tokyo'",
  "create role tenant",
];

const migrations = (url) => withConnection(url, (client) => client.query(SCHEMA));

function ownServer(context) {
  need(context, "postgres");
  return started(postgres({ server: "local", migrations }));
}

describe.each(["local", "pglite"])("on %s Postgres", (server) => {
  const shared = startedOnce(postgres({ server, migrations }));
  const migrated = async (context) => {
    if (server === "local") need(context, "postgres");
    const running = await shared();
    await running.reset();
    return running;
  };

  test("each change of schema is noticed, before any row is touched", async (context) => {
    const { handle: database, reset } = await migrated(context);
    for (const change of SCHEMA_CHANGES) {
      const restore = await database.checkpoint();
      expect(await restore(), change).toBe(true);
      await database.query(`insert into t values (1); ${change}`);
      expect([await restore(), await database.query("table t")], change).toEqual([
        false,
        [expect.anything()],
      ]);
      await reset();
    }
  });

  if (server === "pglite")
    test("neither a checkpoint nor a restore waits for an open transaction", async (context) => {
      const { handle: database } = await migrated(context);
      const before = await database.checkpoint();
      const during = await withConnection(database.url, async (client) => {
        await client.query("begin");
        const restore = await database.checkpoint();
        expect(await before()).toBe(false);
        await client.query("commit");
        return restore;
      });
      expect([await before(), await during()]).toEqual([true, false]);
    });

  test("a temporary table is no change of schema", async (context) => {
    const { handle: database } = await migrated(context);
    const restore = await database.checkpoint();
    await withConnection(database.url, async (client) => {
      await client.query("create temp table scratch (n int primary key)");
      expect(await restore()).toBe(true);
    });
  });

  test("a definition that is replaced by the same is no change of schema", async (context) => {
    const { handle: database } = await migrated(context);
    const restore = await database.checkpoint();
    await database.query("create or replace function one() returns int language sql as 'select 1'; analyze");
    expect(await restore()).toBe(true);
  });

  test("the service sees nothing of a restore, and cannot break the next", async (context) => {
    const { handle: database, reset } = await migrated(context);
    const session = `select current_setting('session_replication_role') as role,
      current_setting('row_security') as security, (select count(*) from pg_prepared_statements) as prepared`;
    const before = await database.query(session);
    await reset();
    expect(await database.query(session)).toEqual(before);
    await database.query("insert into t values (1); deallocate all");
    await reset();
    expect(await database.query("table t")).toEqual([]);
  });
});

test("a reset removes the rows of a commit that was under way", async (context) => {
  const { handle: database, reset } = await ownServer(context);
  // A commit that waits for a standby is past undoing, and shows its rows only once its backend is ended.
  await database.query("alter system set synchronous_standby_names = 'absent'");
  await database.query("select pg_reload_conf()");
  await vi.waitFor(async () =>
    expect(await database.query("show synchronous_standby_names")).toEqual([
      { synchronous_standby_names: "absent" },
    ]),
  );
  const waiting = "select from pg_stat_activity where wait_event = 'SyncRep'";
  for (let round = 0; round < 20; round++) {
    const lingering = await connect(database.url);
    const commit = lingering.query("set synchronous_commit = on; insert into t values (1)").catch(() => {});
    await vi.waitUntil(async () => (await database.query(waiting)).length > 0, { timeout: 60_000 });
    await reset();
    await commit;
    expect(await database.query("table t")).toEqual([]);
    await lingering.end();
  }
});

test("settings outlast a script on a direct connection, but not behind a pooler", async (context) => {
  const { handle: database } = await ownServer(context);
  const roleAfterScript = async (url) => {
    const session = await RestoreConnection.open({ url, engine: "server" });
    onTestFinished(() => session.end());
    await session.run({ settings: ["session_replication_role = replica"], statements: ["select"] });
    const [{ rows }] = await session.run({ settings: [], statements: ["show session_replication_role"] });
    return rows[0].session_replication_role;
  };
  expect(await roleAfterScript(database.url)).toBe("replica");
  expect(await roleAfterScript(await withOwnProcessId(database.url))).toBe("origin");
});

/** A proxy that replaces the process id in the server's greeting, as a pooler does. */
async function withOwnProcessId(serverUrl) {
  const url = new URL(serverUrl);
  const { hostname, port } = url;
  const backendKeyData = Buffer.from("K\0\0\0\x0c");
  const proxy = createServer((socket) => {
    const server = createConnection(Number(port), hostname).on("error", () => socket.destroy());
    socket.on("error", () => server.destroy()).pipe(server);
    server.on("end", () => socket.end());
    server.on("data", (data) => {
      const at = data.indexOf(backendKeyData);
      if (at >= 0) data.writeInt32BE(0, at + backendKeyData.length);
      socket.write(data);
    });
  });
  onTestFinished(() => void proxy.close());
  url.port = await listenOnLoopback(proxy);
  return url.href;
}
