import pg from "pg";
import { describe, expect, test, vi } from "vitest";
import { httpService, postgres } from "../../src/index.js";
import { connect, withConnection } from "../../src/systems/postgres/connection.js";
import { need } from "../support/needs.js";
import { project } from "../support/project.js";
import { fixtureCommand, started, startedOnce } from "../support/systems.js";

const MIGRATIONS = {
  "db/1_tables.sql": `\ufeffcreate schema "Odd Schema";\r
    create type mood as enum ('up', 'down');
    create table teams (id serial primary key, name text not null, captain int);
    create table "Odd Schema"."Players" (
      id int generated always as identity primary key, team int not null references teams, "select" text, tags text[],
      data jsonb, mood mood, photo bytea, score float8, joined timestamptz default clock_timestamp(),
      shout text generated always as (upper("select")) stored);
    alter table teams add foreign key (captain) references "Odd Schema"."Players" deferrable initially deferred;
    create table log (at int, line text) partition by range (at);
    create table log_early partition of log for values from (0) to (100);`,
  "db/2_guards.sql": `
    create function refuse() returns trigger language plpgsql as $$ begin raise exception 'append-only'; end $$;
    create trigger guard before delete or truncate on log_early for each statement execute function refuse();
    alter table log_early enable always trigger guard;
    create function audit() returns trigger language plpgsql as $$ begin insert into log values (1, new.name); return new; end $$;
    create trigger audit after insert on teams for each row execute function audit();`,
  "db/10_seed.sql": `
    insert into teams (name) values ('it''s "quoted", \\ and (odd)'), ('');
    insert into "Odd Schema"."Players" (team, "select", tags, data, mood, photo, score)
      values (1, 'é', '{a,"b c",NULL}', '{"k": [1, null]}', 'up', '\\x00ff', 0.1 + 0.2), (2, null, null, 'null', null, null, 'NaN');
    update teams set captain = 1 where id = 1;
    create materialized view team_count as select count(*) from teams;
    -- migrate:down
    drop table teams cascade;`,
  "db/10_seed.down.sql": "drop table teams cascade;",
  "db/11_more_up.sql": "select 1",
  "db/11_more_down.sql": "drop table teams cascade;",
  "db/12_drill_down.sql": "create sequence tickets start 500",
};

const STATE = `select
  (select json_agg(t order by id) from teams t) as teams, (select json_agg(p order by id) from "Odd Schema"."Players" p) as players,
  (select json_agg(l order by line) from log l) as log, (select count from team_count) as counted,
  (select json_agg(s order by sequencename) from (select sequencename, last_value from pg_sequences) s) as sequences`;

const CHANGES = `
  insert into teams (name) values ('new'); update teams set name = 'changed' where id = 1;
  insert into "Odd Schema"."Players" (team) values (1); delete from "Odd Schema"."Players" where id = 2;
  select nextval('tickets'); refresh materialized view team_count`;

/** A real server that stands for the user's, with a user who is no superuser and a database that must survive. */
const sharedServer = startedOnce(postgres({ server: "local" }), async (admin) => {
  await admin.query("create role app login createdb password 'p@ss/word'");
  await admin.query("create table precious (n int); insert into precious values (42)");
});

async function usersServer(context) {
  need(context, "postgres");
  const { handle: admin } = await sharedServer();
  const asApp = new URL(admin.url);
  Object.assign(asApp, { username: "app", password: encodeURIComponent("p@ss/word") });
  const databases = async () =>
    (await admin.query("select datname from pg_database where datname like 'lackmus%'")).length;
  return { admin, url: asApp.href, databases };
}

const ENGINES = {
  "local binaries": async (context) => need(context, "postgres") ?? "local",
  "a named server, as no superuser": async (context) => (await usersServer(context)).url,
  PGlite: async () => "pglite",
};

describe.each(Object.keys(ENGINES))("on %s", (engine) => {
  test("a reset restores the migrated state, with seed rows and sequences", async (context) => {
    const system = postgres({ server: await ENGINES[engine](context), migrations: "db" });
    const { handle: database, reset } = await started(system, project(MIGRATIONS).root);
    const migrated = await database.query(STATE);
    expect(migrated[0].players).toHaveLength(2);
    for (let round = 0; round < 2; round++) {
      await database.query(CHANGES);
      expect(await database.query(STATE)).not.toEqual(migrated);
      await reset();
      expect(await database.query(STATE)).toEqual(migrated);
    }
    expect(
      await database.query(
        "insert into teams (name) values ('x') returning id, nextval('tickets')::int as ticket",
      ),
    ).toEqual([{ id: 3, ticket: 500 }]);

    // The guards work as before.
    expect(await database.query("select line from log where line = 'x'")).toHaveLength(1);
    await expect(database.query("delete from log_early")).rejects.toThrow("append-only");
    await expect(database.query(`insert into "Odd Schema"."Players" (team) values (99)`)).rejects.toThrow(
      "foreign key",
    );

    // A changed schema is rebuilt.
    await database.query("create table stray (n int); alter table teams add column extra int");
    await reset();
    expect(
      await database.query(
        "select to_regclass('stray') as stray, to_json(teams) as team from teams where id = 2",
      ),
    ).toEqual([{ stray: null, team: { id: 2, name: "", captain: null } }]);
  });

  test.for([
    ["restarted", undefined, false],
    ["kept running", () => {}, true],
  ])(
    "a service that makes its own table is %s with a clean database",
    async ([, resetOption, keepsProcess], context) => {
      const database = postgres({ server: await ENGINES[engine](context) });
      const { handle: api, reset } = await started(
        httpService({ command: fixtureCommand("notes-service.js"), database, reset: resetOption }),
      );
      await reset();
      const first = (await api.post("/add")).body;
      expect(first.notes).toEqual([
        { id: 1, text: "boot" },
        { id: 2, text: "added" },
      ]);
      await reset();
      const second = (await api.post("/add")).body;
      expect([second.notes, second.pid === first.pid]).toEqual([first.notes, keepsProcess]);
      await api.post("/alter");
      await reset();
      expect((await api.post("/add")).body.notes).toEqual(first.notes);
    },
  );
});

describe("a named server", () => {
  test("keeps its own data, and loses the run's database at the end", async (context) => {
    const { admin, databases } = await usersServer(context);
    const {
      handle: database,
      reset,
      stop,
    } = await started(postgres({ server: `${admin.url}&dbname=postgres` }));
    await reset();
    await database.query("create table mine (n int)");
    await reset();
    expect([await databases(), database.env.PGDATABASE, database.url]).toEqual([
      1,
      expect.stringMatching(/^lackmus_/),
      expect.not.stringContaining("dbname"),
    ]);
    await stop();
    expect([await databases(), await admin.query("select n from precious")]).toEqual([0, [{ n: 42 }]]);
  });

  test("from a function is started and stopped once, also when a migration fails", async (context) => {
    const { url, databases } = await usersServer(context);
    const stop = vi.fn();
    const server = vi.fn(async () => ({ getConnectionUri: () => url, stop }));
    const { root } = project({ "db/1.sql": "select 1;\n\nselect nonsense from nowhere;" });
    await expect(started(postgres({ server, migrations: "db" }), root)).rejects.toThrow(
      /^db\/1\.sql:3: The migration failed/,
    );
    expect([server.mock.calls.length, stop.mock.calls.length, await databases()]).toEqual([1, 1, 0]);
  });

  test("comes before local binaries, from LACKMUS_POSTGRES; DATABASE_URL is never used", async (context) => {
    const { admin, url } = await usersServer(context);
    context.onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv("DATABASE_URL", admin.url).stubEnv("LACKMUS_POSTGRES", "");
    const { handle: unnamed } = await started(postgres());
    expect([unnamed.engine, unnamed.env.PGPORT === admin.env.PGPORT]).toEqual(["local", false]);
    vi.stubEnv("LACKMUS_POSTGRES", url);
    expect((await started(postgres())).handle).toMatchObject({
      engine: "server",
      env: { PGUSER: "app", PGPASSWORD: "p@ss/word" },
    });
  });

  test.each([
    ["postgres://user:hunter2@127.0.0.1:1/db", /No database can be created on 127\.0\.0\.1:1/],
    ["mysql://user:hunter2@127.0.0.1:1/db", /not a postgres:\/\/ URL/],
  ])("that cannot be used is an error without the password: %s", async (server, message) => {
    const error = await started(postgres({ server })).catch((thrown) => thrown);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain("hunter2");
  });
});

test("migrations can be a command or a function, and must exist", async (context) => {
  const { url: server } = await usersServer(context);
  const script = `import pg from "pg"; const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL }); await pool.query("create table made ()"); await pool.end();`;
  const { root } = project({ "migrate.mjs": script }).withPackages();
  const { handle } = await started(postgres({ server, migrations: { command: "node migrate.mjs" } }), root);
  expect(await handle.query("select * from made")).toEqual([]);
  const migrations = vi.fn();
  const { handle: other } = await started(postgres({ server, migrations }), root);
  expect(migrations.mock.calls).toEqual([[other.url]]);
  await expect(
    started(postgres({ server, migrations: { command: "echo oops; exit 1" } }), root),
  ).rejects.toThrow(/exited with code 1.*oops/s);
  await expect(started(postgres({ server, migrations: "absent" }), root)).rejects.toThrow(
    "match no .sql file",
  );
});

test("PGlite serves a pool: parallel queries, equal statement names, errors, and a client that dies mid-transaction", async () => {
  const { handle: database } = await started(postgres({ server: "pglite" }));
  await database.query('create extension pgcrypto; create extension "uuid-ossp"; create table t (n int)');
  const pool = new pg.Pool({ connectionString: database.url });
  const numbers = Array.from({ length: 60 }, (_, n) => n);
  const answers = numbers.map((n) =>
    pool
      .query({
        text: n % 2 ? "select $1::int as n" : `select $1::int + 0 * (1 / ${n % 10}) as n`,
        values: [n],
        name: n % 2 ? "odd" : undefined,
      })
      .then(
        ({ rows }) => rows[0].n,
        () => "error",
      ),
  );
  expect(await Promise.all(answers)).toEqual(numbers.map((n) => (n % 10 === 0 ? "error" : n)));

  const doomed = await pool.connect();
  doomed.on("error", () => {});
  await doomed.query("begin; insert into t values (1)");
  const waiting = pool.query("select * from t");
  doomed.connection.stream.destroy();
  expect((await waiting).rows).toEqual([]);
  doomed.release(true);
  await pool.end();
});

test("a reset ends a transaction that a killed service left behind with its locks", async (context) => {
  need(context, "postgres");
  const migrations = async (url) => withConnection(url, (client) => client.query("create table t (n int)"));
  const { handle: database, reset } = await started(postgres({ server: "local", migrations }));
  const lingering = await connect(database.url);
  await lingering.query("begin; insert into t values (1); lock table t");
  await reset();
  expect(await database.query("select * from t")).toEqual([]);
  await lingering.end();
});
