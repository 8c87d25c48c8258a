// Valid SQL loads, however its tool or psql would send it.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { postgres } from "../../src/index.js";
import { withConnection } from "../../src/systems/postgres/connection.js";
import { findLocalPostgres } from "../../src/systems/postgres/local-binaries.js";
import { migrate } from "../../src/systems/postgres/migrations/migrate.js";
import { migrationToolAmong } from "../../src/systems/postgres/migrations/tools.js";
import { statementsIn } from "../../src/systems/postgres/statements.js";
import { need } from "../support/needs.js";
import { project } from "../support/project.js";
import { started, startedOnce } from "../support/systems.js";

const servers = {
  local: startedOnce(postgres({ server: "local" })),
  pglite: startedOnce(postgres({ server: "pglite" })),
};

async function migrated(context, files, on = "local") {
  if (on === "local") need(context, "postgres");
  const { handle, reset } = await servers[on]();
  await reset();
  await migrate("db", handle.url, { root: project(files).root });
  return handle;
}

test("a statement ends where psql ends it", () => {
  const statements = [
    String.raw`select ';', 'it''s\', E'\';''a', "a;""b", $$;$$, $x$ $$; $x$, a$b$ /* ; /* ; */ ; */ -- ;` +
      "\n;",
    "create rule r as on insert to t do (select 1; select 2);",
    "create or replace function f() returns int begin atomic select case when true then 1 end; select 2; end;",
    "begin;",
    "\\echo it's",
    "end",
  ];
  const sql = statements.join("\n-- it's;\n");
  expect(statementsIn(sql).map(({ start, end }) => sql.slice(start, end))).toEqual(statements);
});

describe("a dump", () => {
  const ROWS = [{ text: "-- Down\n\\.\t'é;" }, { text: null }, { text: "\\restrict" }];
  const source = startedOnce(postgres({ server: "local" }), async (admin) => {
    await admin.query("create role elsewhere");
    await admin.query('create database "my shop" owner elsewhere');
    await admin.query("alter database \"my shop\" set work_mem = '7MB'");
    await withConnection(admin.url.replace("/postgres?", "/my shop?"), async (client) => {
      await client.query(`create table notes (id serial primary key, text text); create table nothing (n int);
        alter table notes owner to elsewhere; grant select on nothing to elsewhere;
        create function one() returns int begin atomic select 1; end`);
      for (const { text } of ROWS) await client.query("insert into notes (text) values ($1)", [text]);
    });
  });
  const dump = async (context, ...flags) => {
    need(context, "postgres");
    const env = { ...(await source()).handle.env, PGDATABASE: "my shop" };
    const text = execFileSync(join(findLocalPostgres().binFolder, "pg_dump"), flags, {
      env,
      encoding: "utf8",
    });
    // As a later version sets what an earlier one lacks.
    return text.replace("SET lock_timeout", "SET timeout_of_tomorrow = 0;\n$&");
  };

  test.for(["local", "pglite"])(
    "of another server and owner loads on %s, also with CRLF",
    async (on, context) => {
      const text = await dump(context);
      const database = await migrated(
        context,
        { "db/a.sql": on === "local" ? text.replaceAll("\n", "\r\n") : text },
        on,
      );
      expect(await database.query("select text from notes order by id")).toEqual(ROWS);
      expect(await database.query("select nextval('notes_id_seq')::int + one() as n")).toEqual([{ n: 5 }]);
    },
  );

  test("with --clean and --create goes into the run's database, and leaves the one that it names alone", async (context) => {
    const { root } = project({ "a.sql": await dump(context, "--clean", "--create", "--schema-only") });
    const { url } = (await source()).handle;
    const { handle } = await started(postgres({ server: url, migrations: "a.sql" }), root);
    const state = "select count(*)::int, current_setting('work_mem') as memory from notes";
    expect(await handle.query(state)).toEqual([{ count: 0, memory: "7MB" }]);
    const original = await withConnection(url.replace("/postgres?", "/my shop?"), (client) =>
      client.query(state),
    );
    expect(original.rows[0].count).toBe(3);
  });
});

const COMMITS = "create table t (n int);\ndo $$ begin insert into t values (1); commit; end $$;";

test.for([
  { "db/1.sql": `-- +goose NO TRANSACTION\n-- +goose Up\n${COMMITS}` },
  { "db/1.sql": `-- migrate:up transaction:false\n${COMMITS}\n-- migrate:down\ndrop table t;` },
  { "db/1.sql": `-- +migrate Up notransaction\n${COMMITS}` },
  { "db/1.sql": `-- no-transaction\r\n${COMMITS}` },
  { "db/V1__a.sql": COMMITS, "db/V1__a.sql.conf": "executeInTransaction=false" },
  { "db/1_a/up.sql": COMMITS, "db/1_a/metadata.toml": "run_in_transaction = false" },
  { "db/1.sql": "create table t as select 1 as n; create unique index concurrently on t (n); vacuum t" },
  {
    "db/1.sql": "create type e as enum ('a')",
    "db/2.sql": "alter type e add value 'b'; create table t as select 1 as n where 'b'::e > 'a'",
  },
  {
    "db/1.sql":
      "\\set ON_ERROR_STOP on\ncreate table t (n int); copy t from stdin (format csv, header);\nn\n1\n\\.\n",
  },
  {
    "db/beforeEachMigrate.sql": "set local app.n = 1",
    "db/V1__a.sql": "create table later as select current_setting('app.n')::int as n",
    "db/afterEachMigrate__copy.sql": "create table t as table later",
  },
])("%j loads", async (files, context) => {
  expect(await (await migrated(context, files)).query("table t")).toEqual([{ n: 1 }]);
});

test.for([
  [COMMITS, /^db\/1.sql: .*Fix: Put the line "-- no-transaction"/s],
  ["vacuum;\n\nselect 'é😀',\n  nonsense;", /^db\/1.sql:4: The migration failed/],
  ["create table t (n int); copy t from stdin;\nx\n\\.", /COPY t, line 1/],
  ["select 1;\n\\i other.sql", /^db\/1.sql:2: Only psql.*--file db\/1.sql/s],
  ["drop database postgres; vacuum", /about another database/],
  ["\\connect other", /about another database/],
  [
    "-- PostgreSQL database dump\nbegin; create table t (); grant all on t to nobody; commit;",
    /Create the role/,
  ],
  ["-- +goose Up\nselect from goose_db_version", /goose's own command.*goose -dir db postgres/],
])("%j fails with its cause", async ([sql, message], context) => {
  await expect(migrated(context, { "db/1.sql": sql })).rejects.toThrow(message);
});

test("a command that migrates some other database is noted", async (context) => {
  need(context, "postgres");
  const { url: server } = (await servers.local()).handle;
  const { notes } = await started(
    postgres({
      server: server.replace("postgresql:", "postgres:"),
      migrations: { command: 'case "$DATABASE_URL" in postgresql://*) ;; *) exit 1; esac' },
    }),
  );
  expect(notes.at(-1)).toContain("made no table");
});

test.each([
  [{ "api/prisma/migrations/migration_lock.toml": "" }, "cd api && npx prisma migrate deploy"],
  [{ "alembic.ini": "" }, "alembic upgrade head"],
  [
    { "src/db/migration/2024/V1__a.sql": "" },
    expect.stringMatching(/^flyway .*filesystem:src\/db\/migration migrate$/),
  ],
  [{ "my db/1_a.sql": "-- +goose Up" }, `goose -dir 'my db' postgres "$DATABASE_URL" up`],
  [{ "db/1_a.up.sql": "", "go.mod": "" }, 'migrate -path db -database "$DATABASE_URL" up'],
  [{ "db/1_a.up.sql": "", "Cargo.toml": 'sqlx = "0.8"' }, "sqlx migrate run --source db"],
  [{ "db/1_a.up.sql": "", "package.json": "{}" }, undefined],
])("the tool of %j is proposed", (files, command) => {
  expect(migrationToolAmong(project(files).root, Object.keys(files))?.command).toEqual(command);
});
