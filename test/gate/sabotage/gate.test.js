// Sabotage through the real command.

import { expect, test } from "vitest";
import { ADDS, mathProject, SPEC, testFile, testOf } from "../../support/guarded.js";
import { callInProcess, convergenceOf } from "../../support/project.js";

callInProcess();

const specOf = (ids) => ({
  ".spot/spec-math.json": { ...SPEC, criteria: ids.map((id) => ({ id, given: "a", when: "b", then: id })) },
});
const marked = (bodies) => Object.entries(bodies).map(([id, body]) => testOf(`[spot: ${id}] works`, body));
const reasonsOf = ({ nodes }) =>
  Object.fromEntries(nodes.filter(({ required }) => required).map(({ id, reason }) => [id, reason]));

test("no kind of hollow test proves a new function", async () => {
  const bodies = {
    EXACT: "assert.equal(more.isEven(4), true)",
    TYPE: 'assert.equal(typeof more.isEven(4), "boolean")',
    BARE: "assert.doesNotThrow(() => more.isEven(4))",
    SELF: "assert.equal(more.isEven(4), more.isEven(4))",
    PARSE: "assert.ok(JSON.parse(more.text(4)))",
    STUB: "assert.equal(more.stub(1), 7)",
    MOCK: "const { isEven } = { ...more, isEven: () => true }; assert.equal(isEven(4), true)",
    ELSE: "assert.ok(more.isEven); assert.equal(add(1, 2), 3)",
    FILE: 'assert.ok(fs.existsSync("src/more.js"))',
    PRINTS: 'assert.equal(cli("2").stdout, "4\\n")',
    FAILS: "assert.equal(cli().status, 2)",
    RUNS: 'const { status, stdout } = cli("2"); assert.ok(status === 0 && stdout)',
  };
  const user = mathProject(specOf(["ADD", "MUL", ...Object.keys(bodies)])).commit();
  user.write({
    "src/more.js":
      "export const isEven = (n) => n % 2 === 0;\nexport const UNUSED = 1, stub = (n) => 7;\nexport const text = (n) => JSON.stringify({ n });\n",
    "cli.js": "if (!process.argv[2]) process.exit(2);\nconsole.log(process.argv[2] * 2);\n",
    "test/more.test.js": testFile(
      'import fs from "node:fs"; import { spawnSync } from "node:child_process";',
      'import * as more from "../src/more.js"; const cli = (...args) => spawnSync(process.execPath, ["cli.js", ...args], { encoding: "utf8" });',
      ...marked(bodies),
    ),
  });
  const result = await user.json("gate", "--base", "HEAD");
  const unnoticed = expect.stringContaining("isEven (src/more.js:1) gave a wrong value");
  const elsewhere = expect.stringContaining("ran none of");
  expect(reasonsOf(result)).toEqual({
    ...{
      TYPE: unnoticed,
      BARE: unnoticed,
      SELF: unnoticed,
      MOCK: elsewhere,
      ELSE: elsewhere,
      FILE: elsewhere,
    },
    PARSE: expect.stringContaining("text (src/more.js:3)"),
    RUNS: expect.stringContaining("console.log (cli.js:2) gave a wrong value"),
    STUB: expect.stringContaining("as with a stub"),
  });
  expect(result).toMatchObject({
    code: 3,
    guard: { approval: { flag: expect.stringContaining("--approve TYPE") } },
  });
  const {
    tests,
    unnoticed: [first],
  } = result.nodes.find(({ id }) => id === "TYPE").sabotage;
  expect(tests).toEqual([{ name: "[spot: TYPE] works", file: "test/more.test.js", line: 11 }]);
  expect(first).toEqual({ function: "isEven", file: "src/more.js", line: 1, kind: "value" });
});

test("--litmus doubts old tests, follows a build and a child process, and yields to --approve", async () => {
  const inChild = `execFileSync(process.execPath, ["-p", "import('./dist/math.js').then((m) => console.log(m.mul(2, 3))), ''"])`;
  const user = mathProject({
    ".gitignore": "dist\n",
    "lackmus.json": {
      checks: {
        build: { kind: "command", run: "rm -rf dist && cp -r src dist" },
        unit: {
          kind: "tests",
          run: "node --test --test-reporter={node-reporter} --test-reporter-destination={report}",
        },
      },
    },
    "test/add.test.js": testFile(...marked({ ADD: "assert.notEqual(add(1, 2), undefined)" })),
    "test/mul.test.js": testFile(
      'import { execFileSync } from "node:child_process";',
      ...marked({ MUL: `assert.equal(String(${inChild}).trim(), "6")` }),
    ),
  });
  expect(convergenceOf(await user.json("gate", "--litmus"))).toMatchObject({
    ADD: "Pending",
    MUL: "Aligned",
  });
  expect(await user.json("gate", "--litmus", "--approve", "ADD")).toMatchObject({ code: 0 });
});

test("code that breaks when it is rewritten is not green, and its test is not blamed", async () => {
  const user = mathProject({
    ...specOf(["MUL"]),
    "test/add.test.js": "",
    "test/mul.test.js": testFile(...marked({ MUL: 'assert.equal(String(mul), "(a, b) => a * b")' })),
  });
  const { code, nodes } = await user.json("gate", "--litmus");
  expect([code, nodes.find(({ id }) => id === "MUL").sabotage.isOurLimit]).toEqual([3, true]);
});

test("another language gets the weaker check, and the verdict says so", async () => {
  const tap = (name, condition) =>
    `if ${condition}; then echo "ok - ${name}"; else echo "not ok - ${name}"; fi\n`;
  const user = mathProject({
    "lackmus.json": { checks: { unit: { kind: "tests", run: "(echo 1..2; cat test/*.t | sh) > {report}" } } },
    "src/mul.sh": "echo 0\n",
  });
  user.sh("rm src/math.js test/*");
  user.commit().write({
    "src/mul.sh": "echo $(($1 * $2))\n",
    "test/math.t": tap("[spot: MUL]", '[ "$(sh src/mul.sh 2 3)" = 6 ]') + tap("[spot: ADD]", "true"),
  });
  const result = await user.json("gate", "--base", "HEAD");
  expect(reasonsOf(result)).toEqual({ ADD: expect.stringContaining("passed on the base's code too") });
  expect(result.guard.notes.join("\n")).toContain("MUL had only a weaker check, since code in .sh files");
});

test("a test cannot choose the weaker check by a file in another language", async () => {
  const user = mathProject({
    "deploy.sh": "",
    "test/mul.test.js": testFile(ADDS.replace("[spot: ADD] ", "")),
  });
  user.commit().write({
    "deploy.sh": "mul",
    "src/mul.rb": "mul",
    "test/new.test.js": testFile(
      'import fs from "node:fs";',
      ...marked({
        MUL: 'assert.equal(fs.readFileSync("deploy.sh") + fs.readFileSync("src/mul.rb"), "mulmul")',
      }),
    ),
  });
  expect(convergenceOf(await user.json("gate", "--base", "HEAD"))).toMatchObject({ MUL: "Pending" });
});
