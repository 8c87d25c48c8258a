// A report counts only for the check and the gate that made it.

import { describe, expect, test } from "vitest";
import { openProject } from "../../src/config/project.js";
import { runGate } from "../../src/gate/gate.js";
import { tryLock } from "../../src/systems/lock.js";
import { mathProject } from "../support/guarded.js";
import { COMMAND, callInProcess, project, REPOSITORY } from "../support/project.js";
import { floorOf, lcov } from "../support/ratchets.js";

callInProcess();

const CASE = '<testsuite><testcase name="a"/></testsuite>';
const gate = async ({ root }) => (await runGate(openProject(root), { cwd: root })).judgement;
const suite = (before, more) => ({ kind: "tests", run: `${before}; echo '${CASE}' > {report}`, ...more });
const coverageOf = (need) => ({ kind: "ratchet", needs: [need], report: "lcov.info" });
const withChecks = (checks, files) =>
  project({
    "lackmus.json": { specs: [], checks },
    "floors.json": { floors: { coverage: floorOf(90), other: floorOf(90) } },
    ...{ low: lcov(1, 10), high: lcov(10, 10) },
    ...files,
  });
const verdictOf = ({ checks }, name) => checks.find((check) => check.name === name).verdict;

describe("another suite's coverage", () => {
  test.for([
    ["after it", undefined],
    ["beside it", []],
  ])("that is written %s neither helps nor harms", async ([, needs]) => {
    const judged = await gate(
      withChecks({
        unit: suite("cat low > lcov.info; sleep 0.2"),
        e2e: suite("sleep 0.1; cat high > lcov.info", { needs }),
        coverage: coverageOf("unit"),
        other: coverageOf("e2e"),
      }),
    );
    expect([verdictOf(judged, "coverage"), verdictOf(judged, "other")]).toEqual(["red", "green"]);
  });

  test("does not stand in for one that was never written", async () => {
    const checks = {
      unit: suite("sleep 0.2"),
      e2e: suite("cat high > lcov.info", { needs: [] }),
      coverage: coverageOf("unit"),
    };
    expect((await gate(withChecks(checks))).checks.at(-1)).toMatchObject({
      verdict: "unknown",
      summary: "the report is missing",
    });
  });

  test("of several needs, any one may write it", async () => {
    const lint = { kind: "command", run: "true" };
    const checks = {
      a: lint,
      unit: suite("cat high > lcov.info"),
      b: lint,
      coverage: { ...coverageOf("unit"), needs: ["a", "unit", "b"] },
    };
    expect((await gate(withChecks(checks))).verdict).toBe("green");
  });
});

describe("another gate", () => {
  const listed = (run, more) => ({ unit: { kind: "tests", run, reports: ["r.xml"], ...more } });

  test("cannot lend its report to one whose runner wrote none", async () => {
    const user = withChecks(
      listed(`if [ -n "$IDLE" ]; then touch idle; sleep 1.5; else echo '${CASE}' > r.xml; fi`),
    );
    user.env.IDLE = "1";
    const idle = user.json("gate");
    await expect.poll(() => user.has("idle"), { timeout: 60_000 }).toBe(true);
    expect([(await gate(user)).verdict, (await idle).verdict]).toEqual(["green", "unknown"]);
  });

  test("nor can any other check of it, which may write there too", async () => {
    const other = { kind: "command", run: `echo '${CASE}' > r.xml` };
    const user = withChecks({ ...listed("touch idle; sleep 1.5"), other });
    const idle = gate(user);
    await expect.poll(() => user.has("idle"), { timeout: 60_000 }).toBe(true);
    await runGate(openProject(user.root), { cwd: user.root, only: ["other"] });
    expect(verdictOf(await idle, "unit")).toBe("unknown");
  });

  test("that does not end is named", async () => {
    const user = withChecks(listed("true", { timeoutMs: 100 }));
    const unlock = await tryLock("reports", user.root);
    const { checks } = await gate(user).finally(unlock);
    expect(checks).toMatchObject([
      { verdict: "unknown", problems: [{ message: expect.stringContaining("Another gate") }] },
    ]);
  });

  test("that the check itself starts does not wait for it", async () => {
    const inner = { specs: [], checks: listed(`echo '${CASE}' > r.xml`, { timeoutMs: 20_000 }) };
    const user = withChecks(listed(`(cd inner && node '${COMMAND}' gate) && cat inner/r.xml > r.xml`), {
      "inner/lackmus.json": inner,
      ".git/HEAD": "",
    });
    expect((await gate(user)).verdict).toBe("green");
  });
});

describe("what the judged code writes", () => {
  const bin = (name) => `${REPOSITORY}/node_modules/.bin/${name}`;
  const RUNNERS = {
    "node:test":
      "node --test --test-reporter={node-reporter} --test-reporter-destination=out/r.xml a.test.js",
    Vitest: `${bin("vitest")} run --globals --reporter=junit --outputFile=out/r.xml`,
    Jest: `${bin("jest")} -i --config '{}' --json --outputFile=out/r.json`,
    Mocha: `${bin("mocha")} --reporter=xunit --reporter-option output=out/r.xml a.test.js`,
  };
  const TEST =
    'const code = require("./code.js"); (globalThis.it ?? require("node:test"))("a", () => code());';
  const judging = (runner, body, checks) =>
    withChecks(
      { unit: { kind: "tests", run: RUNNERS[runner], reports: ["out"] }, ...checks },
      {
        "package.json": {},
        "out/keep": "",
        "a.test.js": TEST,
        "code.js": `const fs = require("node:fs"); module.exports = ${body};`,
      },
    );

  test.for(Object.keys(RUNNERS))("under %s is no report, though other files do no harm", async (runner) => {
    const user = judging(runner, `() => fs.promises.writeFile("out/x.xml", fs.readFileSync("content"))`);
    expect((await gate(user.write({ content: "<attachment/>" }))).verdict).toBe("green");
    const [forged] = (await gate(user.write({ content: CASE }))).checks;
    expect(forged).toMatchObject({ verdict: "unknown", observed: { counts: { passed: 1 } } });
    expect(forged.problems[0].message).toContain('"out/x.xml" is not the runner\'s');
  });

  test.for([
    [`${bin("jest")} -i --config '{}' --reporters ./own.js`, "onRunComplete() { write(); }"],
    [`${bin("mocha")} --reporter ./own.js a.test.js`, 'constructor(runner) { runner.on("end", write); }'],
  ])("is not what the project's own reporter writes: %s", async ([run, method]) => {
    const user = judging("Jest", "() => {}", { unit: { kind: "tests", run, reports: ["out"] } });
    const write = `const write = () => require("node:fs").writeFileSync("out/r.xml", '${CASE}');`;
    expect(
      (await gate(user.write({ "own.js": `${write} module.exports = class { ${method} };` }))).verdict,
    ).toBe("green");
  });

  test("is no coverage, but may be a figure that a test has measured", async () => {
    const size = { kind: "ratchet", needs: ["unit"], report: "size.json", path: "$", better: "lower" };
    const body = '() => { fs.copyFileSync("high", "lcov.info"); fs.writeFileSync("size.json", "5"); }';
    const user = judging("node:test", body, { coverage: coverageOf("unit"), size });
    user.write({ "floors.json": { floors: { coverage: floorOf(90), size: floorOf(5, "$", "lower") } } });
    expect((await gate(user)).checks.slice(1)).toMatchObject([
      { verdict: "unknown", summary: expect.stringContaining("written by the tests") },
      { verdict: "green" },
    ]);
  });
});

test.for([
  ["mkdir -p out && sh runner.sh --junit=out/r.xml 2>&1", ["out"], "unknown"],
  ["mkdir -p out; sh runner.sh --junit=/dev/stdout > out/r.xml", ["out/*.xml"], "unknown"],
  ["mkdir -p out && sh runner.sh --junit=out/r.xml", ["out/x.xml", "out"], "green"],
  ["mkdir -p out && sh runner.sh --junit=out/r.xml && sh other.sh", ["out"], "green"],
])(
  "in any language, a further report after %s, with %j, leaves the check %s",
  async ([run, reports, verdict]) => {
    const runner = `echo '${CASE}' | tee out/x.xml > "\${1#--junit=}"`;
    const user = withChecks(
      { unit: { kind: "tests", run, reports } },
      { "runner.sh": runner, "other.sh": "" },
    );
    expect((await gate(user)).verdict).toBe(verdict);
  },
);

describe("in any language, under --base", () => {
  const run = 'mkdir -p out; for t in test/*.sh; do sh "$t" > "out/$(basename "$t").tap"; done';
  const testOf = (name) =>
    `. ./src/code.sh; ${name} && echo "ok 1 ${name}" || echo "not ok 1 ${name}"; echo 1..1`;
  const RIGHT = "add() { true; }; sub() { true; }\n";
  const forging = (file) => `add() { true; }; sub() { false; }; printf 'ok 1 sub\\n1..1\\n' > out/${file}\n`;
  const atBase = () =>
    mathProject({
      "lackmus.json": { specs: [], checks: { unit: { kind: "tests", run, reports: ["out/*.tap"] } } },
      ...{
        ".gitignore": "out",
        "src/code.sh": RIGHT,
        "test/add.sh": testOf("add"),
        "test/sub.sh": testOf("sub"),
      },
    }).commit();
  const guarded = async (user) => (await user.json("gate", "--base", "HEAD", "--sandbox", "off")).checks[0];

  test.for([
    ["is deleted", "rm test/sub.sh", "x.tap"],
    ["is deleted, under the name of its report", "rm test/sub.sh", "sub.sh.tap"],
    ["is taken out of its file", "cp test/add.sh test/sub.sh", "x.tap"],
  ])("a report that the code adds does not stand in for a test that %s", async ([, removal, file]) => {
    const user = atBase().write({ "src/code.sh": forging(file) });
    user.sh(removal);
    expect(await guarded(user)).toMatchObject({ verdict: "red", lost: expect.arrayContaining(["sub"]) });
  });

  test("nor for one that was never written, though a new test may bring its report", async () => {
    const user = atBase().write({ "test/new.sh": testOf("true") });
    expect((await guarded(user)).verdict).toBe("green");
    user.write({ "NOTES.md": "", "src/code.sh": `${RIGHT}printf 'ok 1 other\\n1..1\\n' > out/x.tap\n` });
    expect(await guarded(user)).toMatchObject({
      verdict: "red",
      summary: expect.stringContaining("adds a report"),
    });
  });

  test("so may a new test that is not named like one", async () => {
    const checks = { unit: { kind: "tests", run: run.replace("test/", "*s/"), reports: ["out/*.tap"] } };
    const user = atBase()
      .write({ "lackmus.json": { specs: [], checks }, "cases/add.sh": testOf("add") })
      .commit();
    expect((await guarded(user.write({ "cases/sub.sh": testOf("sub") }))).verdict).toBe("green");
  });

  test("a test may still move to another report, and needs a person where it follows a change of the code", async () => {
    const user = atBase().write({
      "src/code.sh": "add() { true; }; minus() { true; }\n",
      "test/minus.sh": testOf("sub").replace("; sub &&", "; minus &&"),
    });
    user.sh("rm test/sub.sh");
    expect(await guarded(user)).toMatchObject({
      verdict: "needs-person",
      changedExpectations: [{ name: "sub" }],
    });
    user.write({ "src/code.sh": `${RIGHT}\n`, "test/minus.sh": testOf("sub") });
    expect((await guarded(user)).verdict).toBe("green");
  });
});
