// Which SQL runs, and in what order, for the folders that migration tools keep.

import { expect, test } from "vitest";
import { planMigrations } from "../../src/systems/postgres/migrations/plan.js";
import { project } from "../support/project.js";

/** Each file's statements are numbers in the order in which they must run, or "no". */
const numbered = (...names) => Object.fromEntries(names.map((name, at) => [name, `${at + 1};`]));
const never = (...names) => Object.fromEntries(names.map((name) => [name, "no;"]));
const changelog = (...files) =>
  `<databaseChangeLog>${files.map((file) => `<include file="${file}"/>`).join("")}</databaseChangeLog>`;

const FOLDERS = {
  Flyway: {
    ...numbered(
      ...[
        "beforeMigrate.sql",
        "z/V1__a.sql",
        "V1.0.1__b.sql",
        "a/V1_1__c.sql",
        "V1.2__d.sql",
        "V1_10__e.sql",
        "V02.sql",
      ],
      ...[
        "V10__f.sql",
        "z/R__10_a.sql",
        "R__9.sql",
        "R__B.sql",
        "R__a.sql",
        "a/R__a_b.sql",
        "R__aB.sql",
        "afterMigrate.sql",
      ],
    ),
    ...never("U1.1__c.sql", "afterClean.sql", "afterMigrateError__log.sql", "beforeEachUndo.sql"),
  },
  "Flyway in lower case": { ...numbered("v1__a.sql", "r__b.sql"), ...never("u1__a.sql") },
  "Flyway with baselines": {
    ...numbered("B2__all.sql", "V3__c.sql"),
    ...never("B1__all.sql", "V1__a.sql", "V2.0__b.sql"),
  },
  "Flyway, with a comment that is no section": { "V1__a.sql": `1;\n-- Down migration\n2;\n-- \${note}` },
  "numbered files with a repeatable one": numbered("1_a.sql", "10_b.sql", "R__view.sql"),
  "comments that only resemble Play's": {
    "1.sql": "1;\n-- !Upstream needs this\n2;\n-- !Downstream too\n3;",
  },
  Postgrator: {
    ...numbered("b/001.do.sql", "a/2.do.rollback.sql", "010.do.more.sql"),
    ...never("001.undo.sql", "010.undo.more.sql"),
  },
  tern: { "001_a.sql": "1;\n---- create above / drop below ----\nno;", "002_b.sql": "2;" },
  Play: {
    "1.sql": "# Users\n\n# --- !Ups\n1;\n\n# --- !Downs\nno;",
    "2.sql": "no;\n-- !Downs\nno;\n-- !Ups\n2;;",
    "10.sql": "-- !Ups\n3;",
  },
  yoyo: {
    "0001.a.sql": "-- a\n-- depends: 0002.b zeta\n3;",
    "0002.b.sql": "1;",
    "zeta.sql": "-- depends:\n2;",
    "zz.sql": "4;",
    "post-apply.sql": "5;",
    ...never("0001.a.rollback.sql"),
  },
  goose: {
    "1_a.sql": "-- +goose Up\n-- +goose StatementBegin\n1;\n-- +goose StatementEnd\n-- +goose down\nno;",
    "1_a_test.go": "",
  },
  dbmate: {
    "1_a.sql":
      "-- migrate:up\n1;\n-- migrate:down\nno;\n--migrate:up transaction:false\n2;\n-- migrate:down\nno;",
  },
  "sql-migrate": { "1-a.sql": "-- +migrate Down\nno;\n-- +migrate Up notransaction\n1;" },
  "node-pg-migrate": {
    "1_a.sql": "-- Up Migration\n1;\n---- Down  migration ----\nno;",
    "2_b.sql": "-- Down Migration\nno;\n-- Up Migration\n2;",
    "3_c.sql": "3;\n-- Down Migration\nno;",
  },
  "plain headings": {
    "1.sql": "-- Up\n1;\n-- === DOWN ===\nno;",
    "2.sql": "2;\n-- Rollback:\n-- no;\n/* no; */",
    "3.sql": "/*\n-- Undo\nno;\n*/ 3;\n-- down the line we need this\n4;",
  },
  "golang-migrate and sqlx": {
    ...numbered("2_drill_down.up.sql", "10_b.up.sql"),
    ...never("2_drill_down.down.sql"),
  },
  "db-migrate": { ...numbered("sqls/1-a-up.sql"), ...never("sqls/1-a-down.sql"), "1-a.js": "" },
  Diesel: {
    ...numbered("00000000000000_setup/up.sql", "20170101120000_a/up.sql", "2018-01-01-120000_b/up.sql"),
    ...never("20170101120000_a/down.sql"),
  },
  "pairs and folders": {
    ...numbered("1_a.sql", "2_drill_down.sql", "up/3.sql"),
    ...never("1_a_rollback.sql", "down/3.sql", "rollbacks/3.sql"),
  },
  Sqitch: {
    "sqitch.plan":
      "%project=p\n\nusers 2020 A # x\n@v1 2020 A\n# note\napp/lists [users] 2020 A\nusers [users@v1] 2020 A\n",
    ...numbered("deploy/users@v1.sql", "deploy/app/lists.sql", "deploy/users.sql"),
    ...never("revert/users.sql", "verify/users.sql"),
  },
  Liquibase: {
    "changelog.xml": changelog("1.sql", "sub/2.sql"),
    "1.sql":
      "--liquibase formatted sql\n--changeset a:1 dbms:h2,postgresql\n1;\n--rollback no;\n/* liquibase rollback\nno;\n*/",
    "sub/2.sql": "2;",
  },
  MyBatis: {
    "bootstrap.sql": "1;",
    "2020_a.sql": "-- // a\n2;\n-- //@UNDO\nno;",
    "2021_b.sql": "3;\n--// @UNDO\nno;",
    ...never("onabort.sql"),
  },
  Prisma: {
    "migration_lock.toml": "",
    ...numbered("0_init/migration.sql", "20231231120000_a/migration.sql", "20240101_b/migration.sql"),
    ...never("0_init/down.sql"),
  },
  Drizzle: {
    "meta/_journal.json": '{"entries":[{"tag":"0001_z"},{"tag":"0001_a"}]}',
    ...numbered("0001_z.sql", "0001_a.sql"),
  },
  Supabase: numbered("supabase/migrations/20231231120000_a.sql", "supabase/migrations/20240101_b.sql"),
  "graphile-migrate": {
    "committed/000001.sql": "--! Previous: -\n--! Hash: sha1:0\n1;",
    "current.sql": "2;",
    ...never("fixtures/f.sql"),
  },
};

function statementsOf(files, save = (text) => text, entry = "db") {
  const saved = Object.entries(files).map(([file, text]) => [`db/${file}`, save(text)]);
  const scripts = planMigrations(project(Object.fromEntries(saved)).root, entry);
  return scripts.map(({ sql }) => sql.replace(/--.*|\/\*[\s\S]*?\*\/|\s/g, "")).join("");
}

test.each(Object.entries(FOLDERS))("%s: only the way up runs, in the tool's order", (_, files) => {
  const amount = Object.values(files).join("\n").match(/\d+;/g).length;
  const expected = Array.from({ length: amount }, (_, at) => `${at + 1};`).join("");
  expect(statementsOf(files)).toBe(expected);
  expect(statementsOf(files, (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`)).toBe(expected);
});

const LIQUIBASE = "--liquibase formatted sql\n";

test.each([
  [numbered("h2/V1__a.sql", "pg/V1.0__a.sql"), /^db\/pg\/V1.0__a.sql: db\/h2\/V1__a.sql is the same/],
  [numbered("V1__a.sql", "seed.sql"), /^db\/seed.sql: The migrations are Flyway's/],
  [numbered("V1__a.sql", "v2__b.sql"), /^db\/v2__b.sql: /],
  [numbered("V1__a.sql", "U2__b.sql"), /^db\/U2__b.sql: /],
  [numbered("V1__a.sql", "beforeEachMigrateStatement.sql"), /^db\/beforeEachMigrateStatement.sql: /],
  [{ "V1__a.sql": "1;", "V1__a.sql.conf": "shouldExecute=false" }, /^db\/V1__a.sql.conf: Only Flyway/],
  [{ "V1__a.sql": `1;\ninsert '\${admin}';` }, /^db\/V1__a.sql:2: Only Flyway/],
  [numbered("1_a.sql", "2_b.go"), /^db\/2_b.go: This migration is not SQL/],
  [numbered("1.do.sql", "2.do.js"), /^db\/2.do.js: /],
  [numbered("1_users.sql", "1_undo_users.sql"), /^db\/1_undo_users.sql: This file may undo/],
  [numbered("20240101_b.sql", "20231231120000_a.sql"), /Some tools run this file before/],
  [{ "1.sql": "1;\n-- DOWN\nno;" }, /^db\/1.sql:2: The SQL below "-- DOWN"/],
  [{ "1.sql": "-- Down migration is not needed\n1;" }, /^db\/1.sql:1: The SQL below/],
  [numbered("deploy/a.sql", "verify/a.sql"), /no sqitch.plan/],
  [{ "sqitch.plan": "a\n", ...numbered("deploy/a.sql", "deploy/b.sql") }, /^db\/deploy\/b.sql: /],
  [{ "meta/_journal.json": '{"entries":[]}', "0_a.sql": "1;" }, /^db\/0_a.sql: The migrations are Drizzle's/],
  [{ "master.xml": changelog("b.sql", "a.sql"), ...numbered("a.sql", "b.sql") }, /^db\/master.xml: /],
  [{ "1.sql": `${LIQUIBASE}--changeset a:1 dbms:oracle\nno;` }, /^db\/1.sql:2: Only Liquibase/],
  [{ "1.sql": `${LIQUIBASE}--changeset a:1\n--ignoreLines:1\nno;` }, /^db\/1.sql:3: Only Liquibase/],
  [{ "1.sql": "-- +goose Up\n-- +goose ENVSUB ON\n'$NAME';" }, /^db\/1.sql:3: Only goose/],
  [{ "1_a.sql": "'{{.name}}';\n---- create above / drop below ----" }, /^db\/1_a.sql:1: Only tern/],
  [{ "current.sql": "--!include f.sql" }, /Only graphile-migrate/],
])("%j could mean more than one database", (files, message) => {
  expect(() => statementsOf(files)).toThrow(message);
  expect(() => statementsOf(files)).toThrow(/Fix: .*command/);
});

test("a glob or a file says that no other file is meant", () => {
  expect(statementsOf(numbered("1_a.sql", "2_b.go"), undefined, "db/*.sql")).toBe("1;");
  expect(statementsOf(numbered("V1__a.sql", "seed.sql"), undefined, "db/V*.sql")).toBe("1;");
  expect(statementsOf({ ...FOLDERS.Drizzle, "all.sql": "7;" }, undefined, "db/all.sql")).toBe("7;");
});
