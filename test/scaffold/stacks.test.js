// From `init` to a verdict on the stacks whose own toolchains are too slow to run here.

import { expect, test } from "vitest";
import { init } from "../../src/scaffold/init.js";
import { renderSkeletons } from "../../src/scaffold/skeletons/skeletons.js";
import { testsIn } from "../../src/source/tests.js";
import { mathProject } from "../support/guarded.js";
import { need } from "../support/needs.js";
import { callInProcess, project } from "../support/project.js";

callInProcess();

async function commandsFor(files, options) {
  const user = project(files);
  const { notes } = await init(user.root, options);
  return {
    user,
    notes,
    commands: Object.values(JSON.parse(user.read("lackmus.json")).checks).map(({ run }) => run),
  };
}

test("a Rust workspace gets one check, and a crate beside it another", async () => {
  const { commands } = await commandsFor({
    "app/Cargo.toml": "[workspace]",
    "app/a/Cargo.toml": "[package]",
    "app/a/src/lib.rs": "#[test]\nfn a() {}",
    "tool/Cargo.toml": "[package]",
    "tool/tests/b.rs": "#[test]\nfn b() {}",
  });
  expect(commands).toEqual(
    ["app", "tool"].map((folder) => `cd ${folder} && cargo test --workspace --no-fail-fast > {report} 2>&1`),
  );
});

test.each([
  [{ "package.json": { scripts: { test: "playwright test" } } }, [/playwright test/]],
  [{ "package.json": { scripts: { test: "vitest" } }, "src/a.test.js": "" }, [/^vitest/, /playwright test/]],
])("Playwright gets a check: %j", async (files, expected) => {
  const { commands, notes } = await commandsFor({
    ...files,
    "playwright.config.ts": "",
    "e2e/a.spec.ts": 'import "@playwright/test"',
  });
  expect(commands).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  expect(notes.join()).not.toContain("names no runner");
});

test("init --twin proposes the command of the project's migration tool, as text", async () => {
  const { user, notes } = await commandsFor({ "a\u2028b/alembic.ini": "" }, { twin: true });
  const option = String.raw`database: postgres({ migrations: { command: "cd 'a\u2028b' && alembic upgrade head" } })`;
  expect(notes.at(-1)).toContain(option);
  expect(user.read("twin/example.twin.ts")).toContain(`// ${option},\n`);
});

test.each([
  ["drizzle.config.ts", 'dialect: "turso"', ["dataFolder"]],
  ["prisma/migrations/migration_lock.toml", 'provider = "mysql"', null],
  ["knexfile.js", "dev: { client: 'sqlite3' }, live: { client: 'pg' }", ["postgres"]],
  ["knexfile.js", 'client: env.DB_CLIENT, isSQLite: name === "sqlite3"', ["postgres"]],
])("for %s with %s, init --twin proposes %j", async (file, text, proposed) => {
  const { notes } = await commandsFor({ [file]: text }, { twin: true });
  expect(notes.join().match(/dataFolder|postgres/g)).toEqual(proposed);
});

test.each([
  ["go", "/a/spec_test.go"],
  ["cargo", "/a/tests/spec.rs"],
  ["playwright", "/a/spec.spec.js"],
])("all that derive-code writes for %s is a skeleton, which an agent may fill in", (framework, path) => {
  const { code } = renderSkeletons([{ id: "R-1", title: 'a "{b}" \\ \b' }], framework, path);
  const { declarations, errors } = testsIn(path, code);
  expect([errors, new Set(declarations.map(({ isSkeleton }) => isSkeleton))]).toEqual([[], new Set([true])]);
});

test("a Go test that asserts something itself is no skeleton, whatever its subtests", () => {
  const code =
    'package a\nfunc TestA(t *testing.T) {\nif a() { t.Fatal("a") }\nt.Run("b", func(t *testing.T) { t.Fatal("b") })\n}';
  expect(testsIn("a_test.go", code).declarations.map(({ isSkeleton }) => isSkeleton)).toEqual([false, true]);
});

test("a holdout's test is found where the report names only its class, also beside a namesake", async () => {
  const classOf = (name) =>
    `package shop;\nclass ${name} {\n  @Test void adds() { assertEquals(3, add(1, 2)); }\n}`;
  const run = `(echo '<testsuite>'; for file in tests/*.java; do echo "<testcase classname='shop.$(basename $file .java)' name='adds()'/>"; done; echo '</testsuite>') > {report}`;
  const user = project({
    "lackmus.json": { specs: [], checks: { unit: { kind: "tests", run } } },
    "tests/CartTest.java": classOf("CartTest"),
  });
  const holdout = project({ "tests/SecretTest.java": classOf("SecretTest") });
  const { code, text } = await user.lackmus("gate", "--holdout", holdout.root, "--reveal");
  expect(code, text).toBe(0);
});

test.for([
  ["double(3) === 6", 0],
  ["true", 3],
])(
  "a test in a browser gets the weaker check: with %s, the gate exits with %i",
  async ([call, code], context) => {
    need(context, "git");
    // It stands for Playwright: the page's code runs where no sabotage reaches it.
    const playwright = `const { readFileSync } = require("node:fs");
    const page = (call) => { try { return require("node:vm").runInNewContext(readFileSync("src/page.js") + ";" + call); } catch {} };
    const cases = [];
    const test = (name, body) => cases.push('<testcase file="e2e/a.spec.cjs" name="' + name + '">' + (body({ page }) ? "" : "<failure/>") + "</testcase>");
    eval(readFileSync("e2e/a.spec.cjs", "utf8"));
    console.log("<testsuite>" + cases.join("") + "</testsuite>");`;
    const old = 'test("opens", ({ page }) => page("1"));\n';
    const user = mathProject({
      "SPEC.md": "- R-1: doubles",
      "lackmus.json": {
        specs: ["SPEC.md"],
        checks: { e2e: { kind: "tests", run: "node playwright.cjs > {report}" } },
      },
      "playwright.cjs": playwright,
      "e2e/a.spec.cjs": old,
      "src/page.js": "",
    }).commit();
    user.write({
      "src/page.js": "function double(n) { return n * 2; }",
      "e2e/a.spec.cjs": `${old}test("[spot: R-1] a", ({ page }) => page("${call}"));\n`,
    });
    const result = await user.lackmus("gate", "--base", "HEAD");
    expect(result.code, result.text).toBe(code);
    if (code === 0) expect(result.text).toContain("since code that runs in a browser cannot be sabotaged");
  },
);
