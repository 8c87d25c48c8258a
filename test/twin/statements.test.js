import { expect, test } from "vitest";
import { conflict, footprintOf, statementOf } from "../../src/twin/conditions/statements.js";

const named = (text, target = "database") => statementOf({ target, text });

test.each([
  [
    "SELECT a1 FROM t2\n  WHERE name = 'it''s -- 5' AND n > 1.5 /* trace */ AND id = $1",
    "SELECT a1 FROM t2 WHERE name = ? AND n > ? AND id = $1",
  ],
  ["select 1 from users where id = 7", "select ? from users where id = ?"],
  ["select pg_advisory_xact_lock(42)", "select pg_advisory_xact_lock(?)"],
  ["SET client_min_messages TO warning; SET TIME ZONE INTERVAL '+00:00' HOUR TO MINUTE;", undefined],
  ["set local role app; update t set n = 1", "set local role app; update t set n = ?"],
  ["SELECT 1", undefined],
  ["SELECT set_config('TimeZone', 'UTC', false)", undefined],
  ["select set_config('app.user', '7', true)", "select set_config(?, ?, true)"],
  [
    `SELECT ${'"column", '.repeat(50)}"last" FROM "users" WHERE id = $1`,
    'SELECT … FROM "users" WHERE id = $1',
  ],
  [
    `INSERT INTO "t" (${'"a",'.repeat(20)}"b") VALUES ($1) RETURNING ${'"a",'.repeat(20)}"b";`,
    'INSERT INTO "t" (…) VALUES ($1) RETURNING …',
  ],
  ["-- ping", undefined],
  ["select pg_catalog.version()", undefined],
])("%j is known as %j", (sql, statement) => expect(named(sql)).toBe(statement));

test("a request to a fake is known without its ids and its query", () => {
  expect(named("POST /v1/charges/ch_42/refund?n=1", "PAY")).toBe("PAY POST /v1/charges/?/refund");
});

test.each([
  ["select from accounts for update skip locked", 'UPDATE "public"."Accounts" set n = 1', true],
  ["select from a join b on true", "delete from b", true],
  ["insert into a values (1) on conflict do update set n = 1", "select from set", false],
  ["select from a for update", "select from a", true],
  ["select from a", "select from a", false],
])("%j and %j conflict: %s", (one, other, expected) => {
  expect(conflict(footprintOf("database", one), footprintOf("database", other))).toBe(expected);
});
