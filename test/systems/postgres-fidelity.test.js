// After a reset the database is the one that the migrations made, or the reset says why not.

import { describe, expect, test } from "vitest";
import { postgres } from "../../src/index.js";
import { connect, withConnection } from "../../src/systems/postgres/connection.js";
import { need } from "../support/needs.js";
import { project } from "../support/project.js";
import { started, startedOnce } from "../support/systems.js";

const server = startedOnce(postgres({ server: "local" }), (admin) =>
  admin.query("create role owner login createdb password 'pw'; create role other; grant other to owner"),
);

async function urlAs(context, user) {
  need(context, "postgres");
  const url = new URL((await server()).handle.url);
  return (user ? Object.assign(url, { username: user, password: "pw" }) : url).href;
}

const SERVERS = {
  "a named server, as a superuser": (context) => urlAs(context),
  "a named server, as the owner": (context) => urlAs(context, "owner"),
  PGlite: () => "pglite",
};

const migrated = (on, ...files) =>
  started(
    postgres({ server: on, migrations: "db" }),
    project(Object.fromEntries(files.map((sql, at) => [`db/${at}.sql`, sql]))).root,
  );
const inThisDatabase = (change) =>
  `do $$ begin execute format('alter database %I ${change}', current_database()); end $$`;

const SCHEMA = `
  create extension citext;
  create table plans (tenant text, name text);
  create table events (tenant text, at int) partition by range (at);
  create table early partition of events for values from (0) to (10);
  insert into plans values ('a', 'free'), ('b', 'paid'); insert into events values ('a', 1), ('b', 2);
  create materialized view plan_count as select count(*) from plans;
  ${["plans", "events", "early"]
    .map(
      (table) => `alter table ${table} enable row level security, force row level security;
      create policy own on ${table} using (tenant = current_setting('app.tenant', true));`,
    )
    .join("")}
  create table animals (name text); create table dogs (tricks int) inherits (animals);
  create materialized view stale as select count(*) from animals;
  create materialized view fresh as select count(*) from dogs where tricks > 5;
  create materialized view unfilled as select 1 with no data;
  insert into animals values ('cat'); insert into dogs values ('rex', 2);
  create table exact (x float8, at timestamptz, span interval, items text[]);
  insert into exact values (0.1::float8 + 0.2, '2020-03-04 05:06+00', '-1 day +2 hours', '{NULL}');
  create table bare (one int generated always as (1) stored); insert into bare default values;
  create table inbox (n int); create table diverted (n int); insert into inbox values (1);
  create rule divert as on insert to inbox do instead insert into diverted values (new.n);
  alter table inbox enable always rule divert;
  create table small (n serial); insert into small default values; alter extension citext add table small;
  create table large as select n from generate_series(1, 10000) n; alter extension citext add table large;
  create sequence cached cache 20;
  create function noop() returns event_trigger language plpgsql as 'begin end';
  alter default privileges grant select on tables to public;
  alter default privileges revoke execute on functions from public;
  select lo_from_bytea(4242, 'seed');
  ${inThisDatabase("set extra_float_digits = -3")}; ${inThisDatabase("set timezone = ''Asia/Kolkata''")};
  ${inThisDatabase("set datestyle = ''SQL, DMY''")}`;

const TABLES = "plans events animals dogs bare inbox diverted small plan_count stale fresh".split(" ");
const stateFor = (tenant) => `set app.tenant = '${tenant}'; select
  ${TABLES.map((table) => `(select json_agg(t order by t::text) from ${table} t) as ${table}`)},
  (select row(x = 0.1::float8 + 0.2, extract(epoch from at), span, items[1] is null)::text from exact) as exact,
  (select sum(n) from large) as large, current_setting('timezone') as zone,
  (select json_agg(row(oid, lo_get(oid))) from pg_largeobject_metadata) as objects,
  (select json_agg(p order by tablename) from pg_policies p) as policies,
  (select json_agg(row(relname, relforcerowsecurity, relispopulated, relacl) order by relname) from pg_class
    where relnamespace = 'public'::regnamespace) as flags,
  (select proacl::text from pg_proc where proname = 'noop') as privileges,
  (select row(nspowner, nspacl)::text from pg_namespace where nspname = 'public') as schema`;

const WRITES = `set app.tenant = 'a'; delete from plans; insert into events values ('a', 3);
  insert into dogs values ('fido', 9); delete from only animals; delete from bare; insert into inbox values (2);
  insert into small default values; select lo_from_bytea(0, 'new');
  refresh materialized view fresh; refresh materialized view unfilled`;
const BEYOND_A_RESTORE = [
  "refresh materialized view stale",
  "select lo_put(4242, 0, 'x')",
  "delete from large where n = 1",
  "alter table plans no force row level security",
  inThisDatabase("set timezone = ''UTC''"),
];

const UNWRITABLE = `
  create table old (n int); insert into old values (-1); alter table old add check (n > 0) not valid;
  create table parents (n int primary key); alter table old add foreign key (n) references parents not valid`;

describe.each(Object.keys(SERVERS))("on %s", (name) => {
  test("a reset copes with rules, a published table without a key, and rows that a constraint refuses", async (context) => {
    const { handle: database, reset } = await migrated(
      await SERVERS[name](context),
      `create table log (n int); create table copies (n int); insert into log values (1);
      create rule copy as on insert to log do also insert into copies values (new.n);
      create rule keep as on delete to copies do instead nothing; create publication feed for table log`,
    );
    const state =
      "select array(table log) as log, array(table copies) as copies, 'log'::regclass::oid as identity";
    const first = await database.query(state);
    await database.query("insert into log values (2)");
    await reset();
    expect(await database.query(state)).toEqual(first);
    if (name === "PGlite") return;

    const legacy = await migrated(await SERVERS[name](context), UNWRITABLE);
    await legacy.handle.query("delete from old");
    await legacy.reset();
    expect(await legacy.handle.query("table old")).toEqual([{ n: -1 }]);
    await expect(legacy.handle.query("insert into old values (-2)")).rejects.toThrow("check constraint");
  });

  test("a reset brings back all that the migrations left", async (context) => {
    const { handle: database, reset } = await migrated(await SERVERS[name](context), SCHEMA);
    const state = async () => [await database.query(stateFor("a")), await database.query(stateFor("b"))];
    const identity = () => database.query("select 'plans'::regclass::oid");
    const [first, firstIdentity] = [await state(), await identity()];
    expect(first[1][0]).toMatchObject({ stale: [{ count: 0 }], zone: "Asia/Kolkata" });
    expect(first[1][0].plans).toContainEqual({ tenant: "b", name: "paid" });

    const restore = await database.checkpoint();
    await database.query(WRITES);
    expect(await state()).not.toEqual(first);
    expect([await restore(), await state()]).toEqual([true, first]);

    const pooled = await connect(database.url);
    const draw = async () => (await pooled.query("select nextval('cached')::int as n")).rows[0].n;
    await database.query(WRITES);
    await draw();
    await reset();
    expect([await state(), await draw(), await identity()]).toEqual([first, 1, firstIdentity]);
    await pooled.end();

    // PGlite is slow to migrate, and tells these by the same SQL.
    for (const change of name === "PGlite" ? BEYOND_A_RESTORE.slice(-1) : BEYOND_A_RESTORE) {
      await database.query(change);
      await reset();
      expect(await state(), change).toEqual(first);
    }
  });
});

test.for(["local", "pglite"])(
  "on %s, roles and search paths apply where a server applies them",
  async (on, context) => {
    if (on === "local") need(context, "postgres");
    const { handle: database, reset } = await migrated(
      on,
      `create role app login password 'pw'; create schema shop authorization app; alter role app set work_mem = '7MB';
      alter database postgres set search_path = shop, public; set role app; set search_path = shop`,
      `begin; create table notes (n int); insert into notes values (1), (2); grant select on notes to app;
      alter table notes enable row level security; create policy one on notes using (n = 1)`,
    );
    const asApp = Object.assign(new URL(database.url), { username: "app", password: "pw" }).href;
    const seen = `select current_user as name, current_setting('search_path') as path, count(*)::int from public.notes`;
    for (const change of ["set role app", "create role tenant", "create role tenant"]) {
      expect(await database.query(seen)).toEqual([{ name: "postgres", path: "shop, public", count: 2 }]);
      const [own, memory] = await withConnection(asApp, (client) => client.query(`${seen}; show work_mem`));
      expect([own.rows, memory.rows]).toEqual([
        [{ name: "app", path: "shop, public", count: 1 }],
        [{ work_mem: "7MB" }],
      ]);
      await database.query(change);
      await reset();
    }
    await expect(
      withConnection(asApp.replace("app", "nobody"), (client) => client.query("select")),
    ).rejects.toThrow("nobody");
  },
);

test.for([
  [
    "a schema public that is another's",
    "alter schema public owner to postgres; grant all on schema public to public",
  ],
  ["an extension", "create extension citext"],
])("a changed schema is rebuilt where the server's template has %s", async ([, setUp], context) => {
  const template = Object.assign(new URL(await urlAs(context)), { pathname: "/template1" }).href;
  const inTemplate = (sql) => withConnection(template, (client) => client.query(sql));
  context.onTestFinished(() =>
    inTemplate("drop extension if exists citext; alter schema public owner to pg_database_owner"),
  );
  await inTemplate(setUp);
  const { handle: database, reset } = await migrated(
    await urlAs(context, "owner"),
    "create table t as select 1 as n",
  );
  await database.query("alter table t add column m int; create table stray ()");
  await reset();
  expect(await database.query("select *, to_regclass('stray') as stray from t")).toEqual([
    { n: 1, stray: null },
  ]);
});

test("a default role that may do little does not hinder a superuser's reset", async (context) => {
  const { handle: database, reset } = await migrated(
    await urlAs(context),
    `create table t as select 1 as n; grant select, insert on t to other; ${inThisDatabase("set role = other")}`,
  );
  for (const change of ["insert into t values (2)", "set role none; drop table t"]) {
    await database.query(change);
    await reset();
    expect(await database.query("select current_user as name, n from t")).toEqual([{ name: "other", n: 1 }]);
  }
});

test("a reset ends what a service left running under a role of its own", async (context) => {
  const { handle: database, reset } = await migrated(
    await urlAs(context),
    "create table t (n int); grant all on t to owner",
  );
  const lingering = await connect(
    Object.assign(new URL(database.url), { username: "owner", password: "pw" }).href,
  );
  await lingering.query("begin; insert into t values (1)");
  await reset();
  await expect(lingering.query("commit")).rejects.toThrow();
  expect(await database.query("table t")).toEqual([]);
});

test("what cannot be brought back is an error with its cause", async (context) => {
  const { handle: database, reset } = await migrated(await urlAs(context, "owner"), "create table t (n int)");
  context.onTestFinished(async () => (await server()).handle.query("alter role owner reset all"));
  await database.query("alter role owner set work_mem = '7MB'");
  await expect(reset()).rejects.toThrow("now has the setting work_mem=7MB");
});

test("a reset that fails is an error, and the next one works", async (context) => {
  const { handle: database, reset } = await migrated(
    await urlAs(context),
    `create function allowed() returns bool language sql as
      $$ select shobj_description(oid, 'pg_database') is null from pg_database where datname = current_database() $$;
    create table t (n int constraint is_allowed check (allowed())); insert into t values (1)`,
  );
  await database.query(`delete from t; comment on database ${database.env.PGDATABASE} is 'closed'`);
  await expect(reset()).rejects.toThrow(/migration failed.*is_allowed/);
  await database.query(`comment on database ${database.env.PGDATABASE} is null`);
  await reset();
  expect(await database.query("table t")).toEqual([{ n: 1 }]);
});
