// From init to green, on each real test runner.

import { statSync, utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { TEST_COMMANDS } from "../../src/scaffold/runners.js";
import { need } from "../support/needs.js";
import { nodeFiles, spec } from "../support/nodes.js";
import { callInProcess, convergenceOf, project } from "../support/project.js";

callInProcess();

const AWKWARD = [
  `it's "quoted" and \`ticked\` \${process.exit(0)} \\`,
  'lines\nand\r\nmore\u2028here */ }); test("x", () => {',
  "names [spot: GHOST] and [R1] <b>&amp;</b> %s $& {title} \u0000\u001b[31m \ud800 é",
  ["vitest", "jest"].map((runner) => `@${runner}-environment nonsense`).join(" "),
];
const AWKWARD_SPEC = {
  ...spec("s"),
  criteria: AWKWARD.map((text, n) => ({ id: `R${n + 1}`, given: text, when: text, then: text })),
};

/** From init over the skeletons to green, and to red again once the code is broken. */
async function adopt(user, { source, write }) {
  await user.lackmus("init");
  const first = await user.lackmus("gate");
  expect(first.code, first.text).toBe(1);

  const [, file] = /Next: run `npx lackmus derive-code --out (\S+)`/.exec(first.stdout);
  expect((await user.lackmus("derive-code", "--out", file)).code).toBe(0);
  const skeletons = await user.json("gate");
  expect(skeletons).toMatchObject({ code: 1, checks: [{ passed: 0, failed: 4 }] });
  expect(skeletons.nodes.map(({ id, convergence, evidence }) => [id, convergence, evidence.length])).toEqual([
    ["s", "Diverged", 0],
    ...["R1", "R2", "R3", "R4"].map((id) => [id, "Diverged", 1]),
  ]);

  user.write({ [file]: write(user.read(file)) });
  expect(await user.json("gate")).toMatchObject({ code: 0, checks: [{ passed: 4 }] });

  const { atime, mtime } = statSync(user.path(source));
  user.write({ [source]: user.read(source).replace("a + b", "a - b") });
  // Python would take its cached bytecode after an edit within the same second.
  if (source.endsWith(".py")) utimesSync(user.path(source), atime, mtime);
  const broken = await user.json("gate");
  expect([broken.code, convergenceOf(broken)]).toMatchObject([1, { R1: "Diverged", R2: "Pending" }]);
  return file;
}

test("pytest: skeletons run red whatever their text, green once written, and red on broken code", async (context) => {
  need(context, "pytest");
  const user = project({
    "pyproject.toml": '[tool.pytest.ini_options]\nfilterwarnings = ["error"]',
    "src/adding.py": "def add(a, b):\n    return a + b\n",
    ...nodeFiles(AWKWARD_SPEC),
  });
  // Whatever plugins the machine has would take most of the time.
  user.env = { PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1", PYTHONDONTWRITEBYTECODE: "" };
  const file = await adopt(user, {
    source: "src/adding.py",
    write: (code) =>
      `from adding import add\n${code.replace(/raise .*/, "assert add(2, 1) == 3").replace(/raise .*/g, "assert add(2, 0) == 2")}`,
  });

  user.write({ [file]: `import pytest\n${user.read(file).replace(/^def/m, "@pytest.mark.skip\ndef")}` });
  expect((await user.lackmus("gate")).stdout).toMatch(/Pending +R1 .*\n.*was skipped/);
});

describe.each([
  ["Vitest", { devDependencies: { vitest: "*" } }, 'import { describe, test } from "vitest";'],
  ["Jest", { devDependencies: { jest: "*" } }, ""],
  ["node:test", { type: "commonjs" }, 'import { describe, test } from "node:test";'],
])("%s", (_, manifest, imports) => {
  test("skeletons run red whatever their text, green once written, and red on broken code", async () => {
    const user = project({
      "package.json": manifest,
      "add.cjs": "module.exports = (a, b) => a + b;",
      ...nodeFiles(AWKWARD_SPEC),
    }).withPackages();
    const load = imports ? 'import add from "../add.cjs";' : 'const add = require("../add.cjs");';
    const expecting = (b) => `if (add(2, ${b}) !== ${2 + b}) throw new Error("wrong sum");`;
    const file = await adopt(user, {
      source: "add.cjs",
      write: (code) =>
        `${load}\n${code.replace(/^ {2}throw .*/m, expecting(1)).replace(/^ {2}throw .*/gm, expecting(0))}`,
    });

    user.write({
      [file]: `${imports}\ndescribe("[R1]", () => { test("a", () => void process.pid); });\ntest.skip("[R2]", () => {});\ntest.todo("[R3]");`,
    });
    expect(convergenceOf(await user.json("gate"))).toEqual({
      s: "Pending",
      R1: "Aligned",
      R2: "Pending",
      R3: "Pending",
      R4: "Pending",
    });
  });
});

describe("derive-code", () => {
  const user = async () => {
    const made = project({
      ...nodeFiles(spec("s", "DONE", "OPEN"), {
        id: "inv-truth",
        kind: "invariant",
        description: "It holds",
      }),
      "test/done.test.mjs":
        'import { test } from "node:test";\ntest("[DONE]", () => void process.pid);\n// test("[spot: OPEN]")',
    });
    await made.lackmus("init");
    return made;
  };

  test("prints skeletons only for what no test that ran covers", async () => {
    const { code, stdout } = await (await user()).lackmus("derive-code");
    expect([code, stdout.match(/\[spot: .*?\]/g).sort()]).toEqual([0, ["[spot: OPEN]", "[spot: inv-truth]"]]);
  });

  test("never overwrites a file", async () => {
    const made = await user();
    const before = made.snapshot();
    expect(await made.lackmus("derive-code", "--out", "test/done.test.mjs")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("exists already"),
    });
    expect(made.snapshot()).toEqual(before);
  });

  test("writes CommonJS where the file is that, and nothing once all is covered", async () => {
    const made = (await user()).write({ "package.json": { type: "commonjs" } });
    await made.lackmus("derive-code", "--out", "test/new.test.js");
    expect((await made.json("gate")).checks).toMatchObject([{ passed: 1, failed: 2 }]);
    expect([
      (await made.lackmus("derive-code", "--out", "test/more.test.js")).code,
      made.has("test/more.test.js"),
    ]).toEqual([0, false]);
  });
});

test("a node:test file that exits before its tests is no test that ran", async () => {
  const user = project({ "a.test.mjs": "process.exit(0);" });
  await user.lackmus("init");
  user.write({ "lackmus.json": { ...JSON.parse(user.read("lackmus.json")), specs: [] } });
  expect(await user.lackmus("gate")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("No test ran"),
  });
});

describe("Jest's quirks", () => {
  const TESTS = `
    const pause = () => new Promise((resolve) => setTimeout(resolve, 20));
    describe("[FIRST]", () => { test("passes", pause); });
    test.skip("skipped, outside the first describe", () => {});
    test.todo("[TODO]");`;
  const jest = (run, files) =>
    project({
      "package.json": {},
      ...files,
      ...nodeFiles(spec("s", "FIRST", "TODO")),
      "lackmus.json": { checks: { unit: { kind: "tests", run } } },
    }).withPackages();
  const JSON_RUN = "jest --json --outputFile={report}";

  test("in jest-junit's XML a todo is no pass, and the first describe does not claim the whole file", async () => {
    const result = await jest(
      "JEST_SUITE_NAME=renamed JEST_JUNIT_OUTPUT_FILE={report} jest --reporters=jest-junit",
      {
        "a.test.js": TESTS,
      },
    ).json("gate");
    expect(convergenceOf(result)).toEqual({ s: "Pending", FIRST: "Aligned", TODO: "Pending" });
  });

  test("test.failing is no evidence", async () => {
    const tests = TESTS.replace(
      'test.todo("[TODO]")',
      'test.failing("[TODO]", () => { throw new Error(); })',
    );
    expect(convergenceOf(await jest(JSON_RUN, { "a.test.js": tests }).json("gate"))).toMatchObject({
      FIRST: "Aligned",
      TODO: "Pending",
    });
  });

  test("a file that does not load is red, even if the exit code is hidden", async () => {
    const user = jest(`${JSON_RUN} || true`, {
      "a.test.js": 'test("[FIRST] [TODO]", () => void process.pid);',
      "b.test.js": 'require("./absent");',
    });
    expect(await user.lackmus("gate")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("Cannot find module"),
    });
  });
});

test("Vitest may not write a missing snapshot and pass it", async () => {
  const source =
    'import { expect, test } from "vitest";\ntest("[REQ-1]", () => expect("wrong").toMatchInlineSnapshot());';
  const user = project({
    "package.json": { devDependencies: { vitest: "*" } },
    "a.test.mjs": source,
  }).withPackages();
  await user.lackmus("init");
  user.env = { CI: "" };
  expect([(await user.lackmus("gate")).code, user.read("a.test.mjs")]).toEqual([1, source]);
});

describe("node:test's quirks", () => {
  const OWN = TEST_COMMANDS.node;
  const BUILT_IN = "node --test --test-reporter=junit --test-reporter-destination={report}";
  const EXITS =
    'test("exits", async () => { await new Promise((done) => setTimeout(done, 500)); process.exit(0); });';
  const OTHER = 'test("another", () => void process.pid);';
  const SKIPPED_PARENT = `${OTHER} test("[A]", async (t) => { await t.test("set-up", () => void process.pid); t.skip(); });`;
  const SUITE_EXITS = `describe("[A]", () => { ${OTHER} ${EXITS} test("fails", () => { throw new Error(); }); });`;

  test.each([
    ["a suite exits midway", OWN, SUITE_EXITS, "Diverged"],
    ["a suite exits midway, under Node's reporter", BUILT_IN, SUITE_EXITS, "Pending"],
    ["a file exits midway", OWN, `test("[A]", () => void process.pid); ${EXITS}`, "Pending"],
    ["a test is skipped after a subtest", OWN, SKIPPED_PARENT, "Pending"],
    ["a test is skipped after a subtest, under Node's reporter", BUILT_IN, SKIPPED_PARENT, "Pending"],
    ["a suite is a todo", OWN, `${OTHER} describe.todo("[A]", () => { ${OTHER} });`, "Pending"],
    ["a suite is empty", OWN, `${OTHER} describe("[A]", () => {});`, "Pending"],
    ["the only suite is empty, under Node's reporter", BUILT_IN, 'describe("[A]", () => {});', "Pending"],
    [
      "a test fails after its subtest",
      OWN,
      'test("[A]", async (t) => { await t.test("sub", () => void process.pid); throw new Error(); });',
      "Diverged",
    ],
    [
      "a skipped test ends like a file",
      BUILT_IN,
      'test("[A]", () => void process.pid); test.skip("/static [A] serves app.js", () => {});',
      "Pending",
    ],
    [
      "a passing test ends like a file",
      BUILT_IN,
      'test("/static [A] serves app.js", () => void process.pid);',
      "Aligned",
    ],
    [
      "another todo fails",
      OWN,
      'test("[A]", () => void process.pid); test("known", { todo: true }, () => { throw new Error(); });',
      "Aligned",
    ],
    [
      "suites nest and share names",
      OWN,
      `describe("[A]", () => { describe("in", () => { ${OTHER} ${OTHER} }); });`,
      "Aligned",
    ],
  ])("%s", async (_, run, tests, convergence) => {
    const result = await project({
      "a.test.mjs": `import { describe, test } from "node:test";\n${tests}`,
      ...nodeFiles(spec("s", "A")),
      "lackmus.json": { checks: { unit: { kind: "tests", run } } },
    }).json("gate");
    expect([convergenceOf(result).A, result.code]).toEqual([convergence, convergence === "Aligned" ? 0 : 1]);
  });

  test("a file that does not load shows why", async () => {
    const user = project({ "a.test.mjs": 'import "./absent.mjs";' });
    await user.lackmus("init");
    expect((await user.lackmus("gate")).stdout).toMatch(/Cannot find module .*absent\.mjs/);
  });
});
