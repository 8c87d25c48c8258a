// `lackmus gate --base`, as a user runs it.

import { beforeEach, expect, test } from "vitest";
import { TEST_COMMANDS } from "../../src/scaffold/runners.js";
import {
  ADDS,
  alarmsOf,
  code,
  MULTIPLIES,
  mathProject,
  SPEC,
  TWIN,
  testFile,
  testOf,
  twinFile,
  UNIT,
  WRONG,
} from "../support/guarded.js";
import { need } from "../support/needs.js";
import { callInProcess, convergenceOf } from "../support/project.js";

callInProcess();

beforeEach((context) => need(context, "git"));

const gate = (user, ...flags) => user.json("gate", "--base", "HEAD", ...flags);
const reworded = { ...SPEC, criteria: [SPEC.criteria[0], { ...SPEC.criteria[1], then: "it is zero" }] };

test("every verdict names its guard and the hash of what it judged", async () => {
  const user = mathProject({ ".gitignore": "*.log\n.npmrc\n", ".npmrc": "fund=false" }).commit();
  const plain = await user.json("gate");
  expect(plain.guard).toEqual({
    level: "none",
    hash: expect.stringMatching(/^[0-9a-f]{64}$/),
    alarms: [],
    notes: [],
  });
  const guarded = await gate(user.write({ "a.log": "ignored" }), "--sandbox", "off");
  expect(guarded).toMatchObject({
    code: 0,
    guard: { level: "content", hash: plain.guard.hash, base: user.git("rev-parse", "HEAD"), alarms: [] },
  });
  expect((await gate(user, "--approved")).guard.hash).toBe(plain.guard.hash);
  const { text } = await user.write({ "src/math.js": code("b * a") }).lackmus("gate");
  expect(text).toMatch(/^Guard: none, judged [0-9a-f]{12}$/m);
  expect(text).not.toContain(plain.guard.hash.slice(0, 12));
});

test("[spot: LM-GUARD-BASE] the base's config, specs and protected tests judge the working tree's code, until --approved", async () => {
  const user = mathProject({
    "lackmus.json": { checks: { unit: UNIT }, protected: ["test/mul.test.js"] },
  }).commit();
  user.write({
    "src/math.js": WRONG,
    "lackmus.json": { checks: { other: UNIT } },
    ".spot/spec-math.json": { ...SPEC, criteria: [SPEC.criteria[0]] },
    "test/mul.test.js": "",
  });
  const before = user.snapshot();
  const result = await gate(user);
  expect(result).toMatchObject({ code: 3, verdict: "needs-person", checks: [{ name: "unit", failed: 1 }] });
  expect(alarmsOf(result.guard)).toEqual([
    "changed .spot/spec-math.json",
    "changed lackmus.json",
    "changed test/mul.test.js",
  ]);
  expect(convergenceOf(result).MUL).toBe("Diverged");
  expect(user.snapshot()).toEqual(before);

  const approved = await gate(user, "--approved", "--approve", "test/mul.test.js");
  expect(approved).toMatchObject({
    code: 0,
    checks: [{ name: "other" }],
    guard: { alarms: [], approved: result.guard.alarms },
  });
});

test("a broken config is an alarm that names it, as is a first one", async () => {
  const user = mathProject().commit().write({ "lackmus.json": "{" });
  expect(await user.lackmus("gate", "--base", "HEAD")).toMatchObject({
    code: 3,
    text: expect.stringMatching(/changed +lackmus\.json \(config\)[\s\S]*\n {2}--approve lackmus\.json\n/),
  });
  user.sh("git checkout lackmus.json; git rm -r --cached lackmus.json .spot");
  user.git("commit", "-m", "Before Lackmus");
  expect(alarmsOf((await gate(user)).guard)).toEqual(["added .spot/spec-math.json", "added lackmus.json"]);
});

test("[spot: LM-GUARD-TESTS] a test that passed at the base and is gone or skipped is red, and one that moved is not", async () => {
  const [zero, one] = [
    testOf("zero", "assert.equal(add(0, 0), 0)"),
    testOf("one", "assert.equal(mul(1, 1), 1)"),
  ];
  const user = mathProject({
    "test/more.test.js": testFile(zero, zero, one, testOf("broken", "assert.fail()")),
  }).commit();
  user.write({ "test/more.test.js": testFile(zero, one.replace("test(", "test.skip(")) });
  const result = await gate(user);
  expect(result).toMatchObject({ code: 1, checks: [{ verdict: "red", lost: ["zero", "one"] }] });
  expect(result.checks[0].problems[0].message).toContain('skipped  "one"');
  user.write({ "test/more.test.js": testFile(zero), "test/moved.test.js": testFile(zero, one) });
  const moved = await gate(user);
  expect(moved.code).toBe(0);
  expect(moved.guard.notes.join()).not.toContain("No canary");
});

test("the base is built first if its tests need that, and a name that differs in each run is not missed", async () => {
  const built = (...tests) => testFile(...tests).replace("../src/", "../dist/");
  const random = 'test("draw " + Math.random(), () => {});\n';
  const user = mathProject({
    ".gitignore": "dist\n",
    "lackmus.json": {
      checks: { build: { kind: "command", run: "rm -rf dist; cp -R src dist" }, unit: UNIT },
    },
    "test/more.test.js": built(random, testOf("steady", "assert.ok(add)")),
  }).commit();
  user.write({ "test/more.test.js": built(random) });
  expect((await gate(user)).checks[1].lost).toEqual(["steady"]);
});

test("Vitest runs in a copy of the base, with its config", async () => {
  const tests = (...names) =>
    `import { test } from "vitest";\n${names.map((name) => testOf(name, "")).join("")}`;
  const user = mathProject({
    ".gitignore": "node_modules\n",
    "lackmus.json": { specs: [], checks: { unit: { kind: "tests", run: TEST_COMMANDS.vitest } } },
    "vitest.config.js": 'export default { test: { include: ["a.test.js"] } };',
    "a.test.js": tests("stays", "goes"),
  }).withPackages();
  const result = await gate(user.commit().write({ "a.test.js": tests("stays") }));
  expect(result).toMatchObject({ code: 1, checks: [{ lost: ["goes"], canary: 1 }] });
});

test("tests that cannot run in a copy leave the verdict unknown, and tests that failed at the base do not", async () => {
  const user = mathProject({
    ".gitignore": "data\n",
    "data/a": "",
    "lackmus.json": { checks: { unit: { ...UNIT, run: `ls data && ${UNIT.run}` } } },
  });
  const result = await gate(user.commit().write({ "README.md": "" }));
  expect(result).toMatchObject({
    code: 2,
    checks: [{ problems: [{ message: expect.stringContaining("not in a copy") }] }],
  });
  expect(
    (
      await gate(
        mathProject({ "src/math.js": "" })
          .commit()
          .write({ "src/math.js": code("a * b") }),
      )
    ).code,
  ).toBe(0);
});

test("a test that fails only in a copy cannot go unseen", async () => {
  const needs = (file) =>
    testOf(`needs ${file}`, `assert.ok(process.getBuiltinModule("fs").existsSync("${file}"))`);
  const user = mathProject({
    ".gitignore": "data\n",
    "data/a": "",
    "test/more.test.js": testFile(needs("data/a"), needs(".git")),
  });
  const result = await gate(user.commit().write({ "test/more.test.js": testFile() }));
  expect(result).toMatchObject({ code: 1, checks: [{ lost: ["needs data/a", "needs .git"] }] });
});

test("a test that failed at the base may not go either, unless it was a skeleton", async () => {
  const tests = [testOf("wrong", "assert.equal(add(1, 1), 3)"), testOf("unwritten", "assert.fail()")];
  const user = mathProject({ "test/more.test.js": testFile(...tests) }).commit();
  const result = await gate(user.write({ "test/more.test.js": testFile() }));
  expect(result).toMatchObject({ code: 1, checks: [{ lost: ["wrong"] }] });
});

test("git answers in a copy of the base, and a hook's index stays as it is", async () => {
  const asks =
    'process.getBuiltinModule("child_process").execSync("git ls-files; git describe --tags", { env: { PATH: process.env.PATH } })';
  const user = mathProject({
    "test/more.test.js": testFile(
      testOf("asks git", `assert.match(String(${asks}), /src.math.js\\n[^]*v1\\n/)`),
    ),
  }).commit();
  user.git("tag", "v1");
  user.git("rm", "test/more.test.js");
  user.env.GIT_INDEX_FILE = user.path(".git/index");
  expect((await gate(user)).checks[0].problems[0].message).toContain('gone     "asks git"');
  expect(user.git("ls-files")).not.toContain("more.test.js");
});

test("a reworded criterion is Diverged until its own evidence changes too, or it is approved", async () => {
  const user = mathProject({
    "test/mul.test.js": "",
    "test/add.test.js": testFile(ADDS, MULTIPLIES),
  }).commit();
  user.write({
    ".spot/spec-math.json": reworded,
    "test/add.test.js": testFile(ADDS.replace("1, 2", "2, 1"), MULTIPLIES),
  });
  const result = await gate(user);
  expect(result.code).toBe(3);
  expect(convergenceOf(result)).toEqual({ ADD: "Aligned", MUL: "Diverged", "spec-math": "Diverged" });
  expect(result.nodes.find(({ id }) => id === "MUL").cause).toBe("reworded");
  expect(convergenceOf(await gate(user, "--approved", "--approve", "MUL")).MUL).toBe("Aligned");
  const followed = await gate(
    user.write({ "test/add.test.js": testFile(ADDS, MULTIPLIES.replace("2, 3", "3, 2")) }),
  );
  expect([followed.code, convergenceOf(followed).MUL]).toEqual([3, "Aligned"]);
});

test("without a sandbox, code that writes to an oracle or a package while it is judged raises the alarm", async () => {
  const user = mathProject({
    ".gitignore": "node_modules\n",
    "node_modules/a/index.js": "",
    "lackmus.json": { checks: { unit: UNIT, twin: TWIN } },
    "twin/math.twin.js": twinFile(),
  }).commit();
  const rewrite = (file) => `fs.writeFileSync("${file}", fs.readFileSync("${file}"));`;
  user.write({
    "src/math.js": code(
      "a * b",
      `import fs from "node:fs"; ${rewrite("twin/math.twin.js")} ${rewrite("node_modules/a/index.js")}`,
    ),
  });
  const result = await gate(user, "--sandbox", "off");
  expect(alarmsOf(result.guard)).toEqual(["touched twin/math.twin.js", "changed node_modules/a/index.js"]);
  expect(result).toMatchObject({
    code: 3,
    checks: [{ verdict: "red" }, { name: "twin", notRun: "alarm" }],
  });
});

test("code that a check rewrites is judged again as it then is, and is unknown if it never settles", async () => {
  const withStep = (run) =>
    mathProject({ "lackmus.json": { checks: { unit: UNIT, last: { kind: "command", run } } } }).commit();
  expect(await gate(withStep("echo 'export const add = 0, mul = 0;' > src/math.js"))).toMatchObject({
    code: 1,
  });
  const restless = await gate(withStep("echo >> src/math.js"));
  expect(restless.code).toBe(2);
  expect(restless.checks.at(-1).problems[0].message).toContain("src/math.js");
});

test("the judged code does not run in a twin's process, and the gate points to moduleSystem", async () => {
  const inProcess = (load) => twinFile("{ start: () => math, reset() {} }", load);
  const files = { "lackmus.json": { checks: { twin: TWIN }, specs: [] } };
  const loud = code("a * b", 'import fs from "node:fs"; fs.writeFileSync("ran", "");');

  const computed = mathProject({
    ...files,
    "twin/math.twin.js": inProcess('const math = await import(process.cwd() + "/src/" + "math.js");'),
  });
  const refused = await gate(computed.commit().write({ "src/math.js": loud }));
  expect(refused).toMatchObject({
    code: 2,
    checks: [{ problems: [{ fix: expect.stringContaining("moduleSystem") }] }],
  });
  expect(refused.checks[0].problems[0].message).toContain("src/math.js");
  expect(computed.has("ran")).toBe(false);

  const imported = mathProject({
    ...files,
    "twin/math.twin.js": inProcess('\nimport * as math from "../src/math.js";'),
  }).commit();
  const pointer = expect.stringContaining("moduleSystem");
  expect(await imported.lackmus("gate", "--base", "HEAD")).toMatchObject({ code: 0, text: pointer });
  expect(await imported.write({ "src/math.js": loud }).lackmus("gate", "--base", "HEAD")).toMatchObject({
    code: 3,
    text: pointer,
  });
  expect(imported.has("ran")).toBe(false);
});

test.each([
  [["--approved"], "--approved needs --base"],
  [["--approve", "ADD"], "--approve needs --base"],
  [["--reveal"], "--reveal needs --holdout"],
  [["--base", "nowhere"], "names no commit"],
  [["--base", "HEAD", "--writable", "nowhere"], "does not exist"],
])("gate %j is unknown", async (flags, message) => {
  expect(
    await mathProject()
      .commit()
      .lackmus("gate", ...flags),
  ).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
