// What node:test knows and does not report, on each Node in LACKMUS_NODE_FOLDERS.

import { execFileSync } from "node:child_process";
import { delimiter, dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { shellQuote } from "../../../src/support/text.js";
import { project } from "../../support/project.js";
import { runTests } from "../../support/reports.js";

const NODES = (process.env.LACKMUS_NODE_FOLDERS?.split(delimiter) ?? [dirname(process.execPath)])
  .map((folder) => join(folder, "node"))
  .map((node) => [Number(execFileSync(node, ["-p", "parseInt(process.versions.node)"], { env: {} })), node]);

const NAMES = "{ test, describe, it, before, after, afterEach }";
const ESM = `import ${NAMES} from "node:test"; import { quit } from "../quit.cjs";`;
const CJS = `const ${NAMES} = require("node:test"), { quit } = require("../quit.cjs");`;
const FAILS = 'test("fails", () => { throw 1; });';
const PAUSE = "await new Promise((resolve) => setTimeout(resolve, 5));";
const CODE = {
  "cli.cjs": "process.exit(0);",
  "quit.cjs": "exports.quit = () => process.exit(0);",
  "test/ok.test.mjs": `${ESM} test("ok", () => {});`,
};
const EARLY = {
  "test/import.test.mjs": `${ESM} import "../cli.cjs"; ${FAILS}`,
  "test/require.cjs": `require("../cli.cjs"); ${CJS} ${FAILS}`,
  "test/own.test.cjs": `${CJS} process.exit(0); ${FAILS}`,
  "test/inside.test.cjs": `${CJS} test("exits", () => quit()); ${FAILS}`,
  "test/last-hook.test.mjs": `${ESM} ${FAILS} after(quit);`,
  "test/between.test.mjs": `${ESM} await test("first", () => {}); ${PAUSE} quit(); ${FAILS}`,
  "test/late.test.cjs": `${CJS} setImmediate(quit); setTimeout(() => { ${FAILS} }, 60_000);`,
  "test/swallowed.test.mjs": `${ESM} process.on("uncaughtException", () => {}); throw 1; ${FAILS}`,
};
const HONEST = {
  "test/fixtures/cli.cjs": 'require("../../cli.cjs");',
  "test/fixtures/child.cjs": 'if (!process.send) process.exit(0); require("assert")(/a/.test("a"));',
  "test/helper.mjs": 'export { mock } from "node:test";',
  "test/script.test.cjs": 'setImmediate(() => { require("assert")(true); process.exit(0); });',
  "test/lingers.test.mjs": `${ESM} await test("awaited", () => {}); process.once("beforeExit", () => setTimeout(quit, 50));`,
  "inner/exits.test.cjs": `${CJS} quit(); ${FAILS}`,
  "test/children.test.cjs": `${CJS} test("starts a runner", () => {
    require("child_process").spawnSync(process.execPath, ["inner/exits.test.cjs"]); });`,
};

const outcomesOf = ({ evidence }) => Object.fromEntries(evidence.map(({ name, outcome }) => [name, outcome]));

describe.each(NODES)("Node %i", (major, node) => {
  const command = (reporter, rest = "") =>
    `${shellQuote(node)} --test --test-reporter=${reporter} --test-reporter-destination={report} ${rest}`;
  const own = (files) => Object.keys(files).filter((file) => file.startsWith("test/"));

  test("a file that exits early is red, though the report shows no failure", async () => {
    const outcome = await runTests(project({ ...CODE, ...EARLY }), { run: command("junit") });
    const named = outcome.problems.map(({ message }) => /process of (\S+) ended/.exec(message)?.[1]);
    expect(named.filter(Boolean).sort()).toEqual(own(EARLY).sort());
    expect(outcome.problems).toContainEqual(expect.objectContaining({ file: "cli.cjs" }));
    expect(outcome.verdict).toBe("red");
  });

  test("helpers, fixtures, children and an exit after the tests are harmless", async () => {
    const run = command("{node-reporter}", own(HONEST).join(" "));
    const outcome = await runTests(project({ ...CODE, ...HONEST }), { run });
    expect(outcome.problems).toEqual([]);
    expect(outcomesOf(outcome)).toEqual({ awaited: "passed", "starts a runner": "passed" });
  });

  test.runIf(major >= 24).each(["{node-reporter}", "junit", "tap"])(
    "an expected failure is no evidence in %s",
    async (reporter) => {
      const user = project({
        "quit.cjs": CODE["quit.cjs"],
        "test/a.test.mjs": `${ESM} const known = { ["expect" + "Failure"]: "a bug" };
          test("adds", known, () => { throw 1; });
          describe("in euros", () => { it("adds", () => {}); it.expectFailure("rounds", () => { throw 1; }); });`,
      });
      const { verdict, evidence } = await runTests(user, { run: command(reporter) });
      expect(evidence.slice(0, 3)).toMatchObject([
        { name: "adds", outcome: "skipped", message: expect.stringMatching(/expected to fail/) },
        { outcome: "passed" },
        { outcome: "skipped" },
      ]);
      expect(verdict).toBe("green");
    },
  );

  test("a todo, and what is in one, is no evidence and no failure in Node's JUnit report", async () => {
    const user = project({
      "quit.cjs": CODE["quit.cjs"],
      "test/a.test.mjs": `${ESM} test("ok", () => {}); test.todo("fails", () => { throw 1; });
        describe("empty", () => {}); describe.todo("later", () => { it("inside", () => {}); });`,
    });
    const outcome = await runTests(user, { run: command("junit") });
    expect(outcomesOf(outcome)).toEqual({
      ok: "passed",
      fails: "skipped",
      empty: "skipped",
      inside: "skipped",
    });
    expect(outcome.verdict).toBe("green");
  });

  test.runIf(major >= 24)("a stray `only` does not hide tests where files share a process", async () => {
    const user = project({ ...CODE, "test/a.test.mjs": `${ESM} test.only("focused", () => {}); ${FAILS}` });
    const run = (flags) => runTests(user, { run: command("tap", `--test-isolation=none ${flags}`) });
    expect(await run("")).toMatchObject({ verdict: "red", summary: "tests were left out; 1 passed" });
    expect(await run("--test-only")).toMatchObject({ verdict: "green" });
  });
});

describe("a command that sets NODE_OPTIONS", () => {
  const user = () => project({ ...CODE, "test/import.test.mjs": EARLY["test/import.test.mjs"] });
  const run = (reporter) =>
    `NODE_OPTIONS=--no-warnings node --test --test-reporter=${reporter} --test-reporter-destination={report}`;

  test("is watched all the same with our reporter", async () => {
    const outcome = await runTests(user(), { run: run("{node-reporter}") });
    expect(outcome).toMatchObject({ verdict: "red", summary: "tests were ended early; 1 passed" });
  });

  test("leaves a test file that reported nothing unknown with Node's", async () => {
    const outcome = await runTests(user(), { run: run("tap") });
    expect(outcome).toMatchObject({ verdict: "unknown", problems: [{ file: "test/import.test.mjs" }] });
  });
});

test("the probe is not in the coverage of the tests", async () => {
  const user = project(CODE);
  const reporters = ["lcov", "tap"].map((name) => `--test-reporter=${name}`).join(" ");
  const run = `node --test --experimental-test-coverage ${reporters} --test-reporter-destination=lcov.info --test-reporter-destination={report}`;
  expect(await runTests(user, { run })).toMatchObject({ verdict: "green" });
  expect(user.read("lcov.info")).toContain("SF:quit.cjs");
  expect(user.read("lcov.info")).not.toContain("probe");
});
