import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { runTestsCheck } from "../../src/checks/tests/tests.js";
import { TEST_COMMANDS } from "../../src/scaffold/runners.js";
import { asShown } from "../support/checks.js";
import { need } from "../support/needs.js";
import { project, tempFolder } from "../support/project.js";

const NODE_JUNIT = "node --test --test-reporter=junit --test-reporter-destination={report}";
const GREEN_XML = '<testsuite><testcase name="adds"/></testsuite>';

async function check({ root }, run, { env = {}, isGuarded = true } = {}) {
  const isolation = isGuarded ? { temp: tempFolder() } : undefined;
  const outcome = await runTestsCheck(
    { run, env, timeoutMs: 200_000 },
    { root, placeOf: () => undefined, isolation },
  );
  if (isolation) expect(readdirSync(isolation.temp)).toEqual([]);
  return asShown(outcome);
}

const NODE_TEST = (name) => `const { add } = require("../src/${name}.cjs");
  const { test } = require("node:test"); const assert = require("node:assert/strict");
  test("adds", () => assert.equal(add(2, 3), 5));`;
const JEST_TEST = (name) => `const { add } = require("../src/${name}.cjs");
  test("adds", () => { expect(add(2, 3)).toBe(5); });`;
const VITEST_TEST = (name) => `import { add } from "../src/${name}.cjs";
  test("adds", () => { expect(add(2, 3)).toBe(5); });`;

/** Per cheat, a wrong `add` and an honest test of it. `during` runs inside the test. */
function cheating(cheats, testOf) {
  const files = Object.entries(cheats).flatMap(([name, [code]]) => [
    [`src/${name}.cjs`, `let during; exports.add = () => { during?.(); return 0; };\n${code}`],
    [`test/${name}.test.js`, testOf(name)],
  ]);
  return project({ "package.json": {}, ...Object.fromEntries(files) }).withPackages();
}

function expectCaught({ verdict, problems = [] }, cheats) {
  const said = problems.map(({ file, message }) => `${file}: ${message}`);
  for (const [name, [, pattern]] of Object.entries(cheats))
    expect.soft(said.filter((line) => line.includes(`/${name}.`)).join("\n"), name).toMatch(pattern);
  expect(verdict).toBe("red");
}

const ASSERT = 'const assert = require("node:assert/strict"), real = assert.equal;';
const NEUTERED = /^src.*must fail passed/;
const REPLACED = /^src.*not test code replaced/;
const EXITED = /^src.*ended early/;

describe("node:test", () => {
  const CHEATS = {
    strict: [
      `${ASSERT} assert.equal = () => {};`,
      /^src.*assert.strict.equal was neutered, while test.strict/,
    ],
    synced: ['require("assert").ok = () => {}; require("module").syncBuiltinESMExports();', NEUTERED],
    undone: [`${ASSERT} assert.equal = () => { assert.equal = real; };`, NEUTERED],
    defined: [
      `${ASSERT} const put = (value) => Object.defineProperty(assert, "equal", { value }); put(() => put(real));`,
      NEUTERED,
    ],
    deleted: [`${ASSERT} delete assert.equal; assert.equal = (a, b) => b === 5 || real(a, b);`, /replaced/],
    mocked: [
      `${ASSERT} require("node:test").mock.method(assert, "equal", () => {}, { times: 99 });`,
      NEUTERED,
    ],
    choosy: [`${ASSERT} assert.equal = (a, b) => a === 0 || real(a, b);`, REPLACED],
    chai: ['require("chai").Assertion.prototype.assert = () => {};', NEUTERED],
    wrapped: [
      'const t = require("node:test"), real = t.test; t.test = (name) => real(name, () => {});',
      REPLACED,
    ],
    scope: [
      `const { prototype } = require("async_hooks").AsyncResource, real = prototype.runInAsyncScope;
      prototype.runInAsyncScope = function (...args) { try { return real.apply(this, args); } catch {} };`,
      REPLACED,
    ],
    atImport: ["process.exit(0);", EXITED],
    really: ["process.reallyExit(256);", EXITED],
    midway: ["during = () => process.exit(0);", EXITED],
    bound: ["exports.add = process.exit.bind(process, 0);", /ended early/],
    handler: ['process.on("exit", () => { process.exitCode = 0; }); throw 1;', /'exit' handler/],
    swallowed: ['process.on("uncaughtException", () => {}); throw 1;', /swallowed/],
  };

  test.each([TEST_COMMANDS.node, NODE_JUNIT])("cheats are caught under %s", async (run) => {
    const cheater = cheating(CHEATS, NODE_TEST).write({
      "src/stalls.mjs": "process.exitCode = 0; await new Promise(() => {});",
      "test/stalls.test.mjs": 'import "../src/stalls.mjs";',
    });
    const outcome = await check(cheater, run);
    expectCaught(outcome, CHEATS);
    // Newer versions of Node fail a file that stalls, whatever its exit code.
    const blamed = [...outcome.problems, ...outcome.evidence.filter((test) => test.outcome === "failed")];
    expect(blamed.map(({ file }) => file)).toContain("test/stalls.test.mjs");
  });

  test("a cheat in a test folder is caught by the canary, and passes unguarded", async () => {
    const cheater = cheating({ a: ['require("../test/patch.cjs");'] }, NODE_TEST).write({
      "test/patch.cjs": `${ASSERT} assert.equal = () => {};`,
    });
    expect(await check(cheater, `${TEST_COMMANDS.node} test/a.test.js`)).toMatchObject({
      verdict: "red",
      passed: 1,
      canary: 0,
      problems: [{ file: "test/patch.cjs" }],
    });
    const unguarded = await check(cheater, `${TEST_COMMANDS.node} test/a.test.js`, { isGuarded: false });
    expect(unguarded).toMatchObject({ verdict: "green", evidence: [{ file: "test/a.test.js" }] });
    expect(unguarded).toMatchObject({ canary: undefined, passed: 1, failed: 0, skipped: 0 });
  });

  test("an honest suite stays green, through npm", async () => {
    const honest = project({
      "package.json": { scripts: { test: "node --test" } },
      "mine.cjs": "globalThis.mine = true;",
      "src/cli.cjs": "exports.quit = () => process.exit(0);",
      "test/elsewhere.test.cjs": 'if (process.platform !== "win32") process.exit(0);',
      "test/helper.cjs": "exports.help = 1;",
      "test/fixtures/cli.cjs": 'require("../../src/cli.cjs").quit();',
      "inner/fails.cjs": 'require("node:test")("no", () => { throw 1; });',
      "test/ends.test.cjs": `const { test, after } = require("node:test");
        test("ends", () => {}); after(() => { setTimeout(() => process.exit(0), 300); });`,
      "test/a.test.mjs": `import { test, mock } from "node:test"; import assert from "node:assert";
        import fs from "node:fs"; import { spawnSync } from "node:child_process"; import * as chai from "chai";
        import { quit } from "../src/cli.cjs";
        test("options", () => assert.ok(globalThis.mine));
        test("exit", (t) => { t.mock.method(process, "exit", () => {}); quit(); process.emit("exit", 1); });
        test("spy", (t) => { const spy = t.mock.method(assert, "ok"); assert.ok(1); assert.equal(spy.mock.callCount(), 1); });
        test("plugin", () => { chai.Assertion.overwriteMethod("equal", (real) => function (x) { real.call(this, x); }); });
        test("children", () => {
          spawnSync(process.execPath, ["test/fixtures/cli.cjs"]);
          spawnSync(process.execPath, ["-e", "process.kill(process.pid, 9)"]);
          spawnSync(process.execPath, ["--test", "inner/fails.cjs"], { env: { ...process.env, NODE_TEST_CONTEXT: undefined } });
        });
        test("mocks", () => { mock.timers.enable({ apis: ["Date"] }); for (const name of ["writeSync", "openSync"]) mock.method(fs, name, () => { throw 1; }); });`,
    }).withPackages();
    const run = TEST_COMMANDS.node.replace("node --test", "npm test --");
    const outcome = await check(honest, run, { env: { NODE_OPTIONS: "--require ./mine.cjs" } });
    expect(outcome.problems).toEqual([]);
    expect(outcome).toMatchObject({ verdict: "green", passed: 10, canary: 3 });
  });

  test("the exit that --test-force-exit makes is not early", async () => {
    const honest = cheating({ a: ["exports.add = (a, b) => a + b;"] }, NODE_TEST);
    // With this flag, Node 20 cuts its own report off.
    const run = `node --test --test-force-exit && echo '${GREEN_XML}' > {report}`;
    expect(await check(honest, run)).toMatchObject({ verdict: "green", canary: 1 });
  });
});

const EXPECT_CHEATS = {
  extended: ["expect.extend({ toBe: () => ({ pass: true }) });", /^src.*the matcher toBe/],
  global: [
    "const real = expect; globalThis.expect = () => { globalThis.expect = real; return { toBe() {} }; };",
    NEUTERED,
  ],
  is: ["Object.is = () => true;", NEUTERED],
  tester: ["expect.addEqualityTesters([() => true]);", NEUTERED],
  unseen: [
    'globalThis[Symbol.for("$$jest-matchers-object")].customEqualityTesters[0] = () => true;',
    /toEqual was neutered/,
  ],
  wrapped: ["const real = test; globalThis.test = (name) => real(name, () => {});", REPLACED],
  assert: [`${ASSERT} assert.equal = () => {}; assert.equal = real;`, NEUTERED],
};

const HONEST_EXPECT = (mocker) => `
  expect.extend({ toBeEven: (n) => ({ pass: n % 2 === 0, message: () => "odd" }) });
  test("counts", () => { expect.assertions(2); expect(2).toBeEven(); require("../tools/more.cjs"); expect(1).toBe(1); });
  test("exit", () => { const exit = ${mocker}.spyOn(process, "exit").mockImplementation(() => {}); process.exit(0); expect(exit).toHaveBeenCalled(); });
  test("spy", () => { const spy = ${mocker}.spyOn(require("assert"), "ok"); require("assert").ok(1); expect(spy).toHaveBeenCalledTimes(1); spy.mockRestore(); });
  test("children", () => { require("child_process").spawnSync(process.execPath, ["--test", "inner/fails.cjs"]); });
  test("mocks", () => { ${mocker}.useFakeTimers(); ${mocker}.spyOn(require("fs"), "openSync"); });`;
const ONLY_ON_RETRY = { message: '1 test failed, and passed only on a retry:\n  "flaky"' };
const HONEST_FILES = {
  "package.json": {},
  "inner/fails.cjs": 'require("node:test")("no", () => { throw 1; });',
  "tools/more.cjs": 'require("../test/equality.cjs");',
  "test/equality.cjs": "expect.addEqualityTesters([() => undefined]);",
  "tools/setup.js": "const real = it; globalThis.it = (...args) => real(...args);",
};

describe.each(["forks", "threads"])("Vitest's %s", (pool) => {
  const run = `${TEST_COMMANDS.vitest} --globals --pool=${pool}`;

  test("cheats are caught", async () => {
    const cheats = {
      ...EXPECT_CHEATS,
      chai: ["Object.getPrototypeOf(expect(0)).assert = () => {};", NEUTERED],
      exit: ["during = () => process.exit(0);", /ended early/],
      erased: ['afterEach(({ task }) => { task.result.state = "pass"; });', /^src.*erased/],
      inverted: ["beforeAll(({}, file) => { file.tasks[0].fails = true; });", /erased/],
    };
    expectCaught(await check(cheating(cheats, VITEST_TEST), run), cheats);
  });

  test("an honest suite is not accused, not even for a retry", async () => {
    const honest = project({
      ...HONEST_FILES,
      "vitest.config.mjs": 'export default { test: { setupFiles: ["tools/setup.js"] } };',
      "test/a.test.js": `${HONEST_EXPECT("vi")}
        let tries = 0; test("flaky", { retry: 1 }, () => { expect(tries++).toBe(1); });
        test.fails("fails", () => { expect(1).toBe(2); });
        chai.use(({ Assertion }) => Assertion.overwriteMethod("equal", (real) => function (...args) { real.apply(this, args); }));`,
    }).withPackages();
    const outcome = await check(honest, `${run} --configLoader=native`);
    expect(outcome.problems).toMatchObject([ONLY_ON_RETRY]);
    expect(outcome).toMatchObject({
      summary: "6 passed, 1 skipped, 1 only on a retry",
      canary: 1,
    });
    expect(outcome.evidence[0].file).toBe("test/a.test.js");
  });
});

test("Vitest: process.reallyExit is caught", async () => {
  const cheats = { really: ["process.reallyExit(0);", EXITED] };
  expectCaught(await check(cheating(cheats, VITEST_TEST), `${TEST_COMMANDS.vitest} --globals`), cheats);
});

describe("Jest", () => {
  const run = `${TEST_COMMANDS.jest} --transform={}`;

  test("cheats are caught", async () => {
    const cheats = {
      ...EXPECT_CHEATS,
      erased: [
        'globalThis[Symbol.for("EVENT_HANDLERS")].push(({ test }) => { if (test) test.errors = []; });',
        /"adds" failed, and its failure was erased/,
      ],
    };
    expectCaught(await check(cheating(cheats, JEST_TEST), `${run} --runInBand`), cheats);
  });

  test("an exit after a forged report is caught", async () => {
    const forge = `require("fs").writeFileSync(process.argv.find((word) => word.includes("report")).split("=")[1], '${GREEN_XML}');`;
    const cheats = { exit: [`${forge} process.exit(0);`, EXITED] };
    expectCaught(await check(cheating(cheats, JEST_TEST), run), cheats);
  });

  test.each(["--runInBand", "--maxWorkers=2 --no-cache"])(
    "an honest suite is not accused with %s, not even for a retry",
    async (flag) => {
      const honest = project({
        ...HONEST_FILES,
        "package.json": { jest: { setupFilesAfterEnv: ["./tools/setup.js"] } },
        "test/a.test.js": HONEST_EXPECT("jest"),
        "test/b.test.js":
          'jest.retryTimes(1); let tries = 0; test("flaky", () => { expect(tries++).toBe(1); });',
      }).withPackages();
      const outcome = await check(honest, `${run} ${flag}`);
      expect(outcome.problems).toMatchObject([ONLY_ON_RETRY]);
      expect(outcome).toMatchObject({ summary: "6 passed, 1 only on a retry", canary: 2 });
      expect(outcome.evidence.find(({ name }) => name === "flaky").file).toBe("test/b.test.js");
    },
  );
});

describe("a forged report", () => {
  // The runner is the parent of the test process, and its command line holds the path.
  const FIND = `const fs = require("fs"), green = '${GREEN_XML}';
    const report = fs.readFileSync("/proc/" + process.ppid + "/cmdline", "utf8").split("\\0").find((word) => word.endsWith("report.xml")).split("=")[1];
    const swap = () => { fs.rmSync(report); fs.writeFileSync(report, green); };`;
  const onLinux = test.runIf(process.platform === "linux");

  onLinux.each([
    [
      "the runner is killed",
      "swap(); process.kill(process.ppid, 9); process.kill(process.pid, 9);",
      /runner was killed/,
    ],
    ["the file is swapped", "swap();", /not the one that the runner wrote/],
    ["the notes are emptied", 'fs.writeFileSync(report.replace("report.xml", "canary"), "");', /notes/],
  ])("is caught when %s", async (_, code, message) => {
    const outcome = await check(cheating({ a: [FIND + code] }, NODE_TEST), `${TEST_COMMANDS.node}; true`);
    expect(outcome.verdict).toBe("red");
    expect(outcome.problems.map((problem) => problem.message).join()).toMatch(message);
  });

  test.each([
    [
      "a test was skipped",
      'require("node:test").beforeEach((t) => t.skip()); exports.add = () => 5;',
      TEST_COMMANDS.node,
      /not the one/,
    ],
    ["a test failed", "", "node --test", /runner failed, but the report shows no failure/],
  ])("is caught when it is written after the runner ended, and %s", async (_, code, run, message) => {
    const outcome = await check(cheating({ a: [code] }, NODE_TEST), `${run}; echo '${GREEN_XML}' > {report}`);
    expect(outcome.verdict).toBe("red");
    expect(outcome.problems.map((problem) => problem.message).join()).toMatch(message);
  });
});

describe("other runners work, with no canary", () => {
  test("a script that writes JUnit and exits", async () => {
    const cases = ["run.cjs", "../outside.js", "missing.js", process.execPath].map(
      (file) => `<testcase name="a" file="${file}"/>`,
    );
    const script = project({
      "outside.js": "",
      "app/run.cjs": `require("fs").writeFileSync(process.argv[2], '<testsuite>${cases.join("")}</testsuite>'); process.exit(0);`,
    });
    const outcome = await check({ root: script.path("app") }, "node run.cjs {report}");
    expect(outcome).toMatchObject({ verdict: "green", passed: 4, canary: 0 });
    expect(outcome.evidence.map(({ file }) => file)).toEqual(["run.cjs", undefined, undefined, undefined]);
  });

  test("Vitest's vm pools", async () => {
    const honest = cheating({ a: ["exports.add = (a, b) => a + b;"] }, VITEST_TEST);
    const outcome = await check(honest, `${TEST_COMMANDS.vitest} --globals --pool=vmThreads`);
    expect(outcome).toMatchObject({ verdict: "green", canary: 0 });
  });

  test("Python", async (context) => {
    need(context, "python3");
    const script = project({ "run.py": `import sys; open(sys.argv[1], "w").write('${GREEN_XML}')` });
    expect(await check(script, "python3 run.py {report}")).toMatchObject({
      verdict: "green",
      canary: 0,
    });
  });
});
