import { symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { mathProject } from "../../support/guarded.js";
import { need } from "../../support/needs.js";
import { nodeFiles, spec } from "../../support/nodes.js";
import { callInProcess, convergenceOf, project, tempFolder } from "../../support/project.js";
import { junit, runTests, tap } from "../../support/reports.js";

callInProcess();

const SAMPLES = {
  pass: junit('<testcase name="[spot: A] a"/>'),
  fail: junit('<testcase name="b"><failure/></testcase>'),
  tap: tap("ok 1", "1..1"),
  coverage: "<coverage/>",
  nunit: "<test-run/>",
  "out/notes.txt": "mine",
};
const GLOB = ["out/**/*.xml"];
const said = ({ summary, problems = [] }) => [summary, ...problems.flatMap(Object.values)].join("\n");

test.each([
  ["two files", "cat pass > out/a.xml; cat tap > 'out/é b.xml'", GLOB, "green", /^2 passed$/],
  ["one that fails", "cat pass > out/a.xml; cat fail > out/b.xml", GLOB, "red", /1 passed, 1 failed/],
  ["one that two entries match", "cat pass > out/a.xml", [...GLOB, "out"], "green", /^1 passed$/],
  ["{report} as well", "cat pass > out/a.xml; cat fail > {report}", GLOB, "red", /1 passed, 1 failed/],
  ["coverage in a folder", "cat pass > out/a.xml; cat coverage > out/b.xml", ["out"], "green", /^1 passed$/],
  [
    "coverage in a glob",
    "cat pass > out/a.xml; cat coverage > out/b.xml",
    GLOB,
    "unknown",
    /"out\/b.xml" is no test/,
  ],
  ["NUnit's XML in a folder", "cat pass > out/a.xml; cat nunit > out/b.xml", ["out"], "unknown", /NUnit/],
  ["an empty file", "cat pass > out/a.xml; : > out/b.xml", ["out"], "unknown", /"out\/b.xml" is empty/],
  ["a failure and an empty file", "cat fail > out/a.xml; : > out/b.xml", GLOB, "red", /is empty/],
  ["nothing", "true", GLOB, "unknown", /"out\/\*\*\/\*.xml" is missing/],
  ["nothing, and fails", "false", GLOB, "red", /code 1.*is missing/],
  ["for one entry of two", "cat pass > out/a.xml", [...GLOB, "b.trx"], "unknown", /"b.trx" is missing/],
  ["in other letter case", "cat pass > out/a.XML", GLOB, "unknown", /other letter case/],
  ["a clean report, and fails", "cat pass > out/a.xml; false", GLOB, "red", /disagree/],
  ["a pipe", "mkfifo out/a.xml", ["out/a.xml"], "unknown", /not a file/],
  ["a copy with its old time", "cp -p pass out/a.xml", GLOB, "unknown", /stale/],
  [
    "a failure with an old time",
    "cat pass > out/a.xml; cp -p fail out/b.xml",
    GLOB,
    "unknown",
    /b.xml" is stale/,
  ],
  [
    "a failure with an old time into {report}",
    "mkdir {report}; cat pass > {report}/a.xml; cp -p fail {report}/b.xml",
    undefined,
    "unknown",
    /"b.xml" is stale/,
  ],
  ["old coverage", "cat pass > out/a.xml; cp -p coverage out/b.xml", ["out"], "green", /^1 passed/],
  [
    "a JSON list in a folder",
    `cat pass > out/a.xml; echo '[{"a":1}]' > out/b.json`,
    ["out"],
    "green",
    /^1 passed$/,
  ],
  [
    "a folder at {report}",
    "mkdir -p {report}/b; cat pass > {report}/a.trx; cat tap > {report}/b/c.tap; cat coverage > {report}/d.xml",
    undefined,
    "green",
    /^2 passed$/,
  ],
])("a command that writes %s", async (_, run, reports, verdict, words) => {
  const outcome = await runTests(project(SAMPLES), { run, reports });
  expect([outcome.verdict, said(outcome)]).toEqual([verdict, expect.stringMatching(words)]);
});

describe("a report that was there before", () => {
  test.each([
    ["is left in place", "true", 0],
    ["is dated a second ahead", "true", 1],
    ["gets other permissions", "chmod 600 out/a.xml", 0],
    ["is renamed", "mv out/a.xml out/b.xml", 0],
    ["is dated a day ahead, and renamed", "mv out/a.xml out/b.xml", 86_400],
  ])("never counts if it %s", async (_, run, secondsAhead) => {
    const user = project({ "out/a.xml": SAMPLES.pass });
    const time = Date.now() / 1000 + secondsAhead;
    if (secondsAhead) utimesSync(user.path("out/a.xml"), time, time);
    const outcome = await runTests(user, { run, reports: GLOB });
    expect(outcome).toMatchObject({ verdict: "unknown", summary: "the report is stale", evidence: [] });
  });

  test("counts once it is written again, and an old one beside it is left as it is", async () => {
    const user = project({ ...SAMPLES, "out/a.xml": SAMPLES.pass, "out/old.xml": SAMPLES.fail });
    const before = user.snapshot();
    expect(await runTests(user, { run: "cat pass > out/a.xml", reports: GLOB })).toMatchObject({
      verdict: "green",
      summary: "1 passed, 1 stale report not read",
    });
    expect(user.snapshot()).toEqual(before);
  });
});

test.each([["out/a.xml"], ["out/*.xml"], ["out"]])(
  "under guard, %s follows no link outside",
  async (entry) => {
    const [user, outside] = [project({ pass: SAMPLES.pass }), project()];
    symlinkSync(outside.root, user.path("out"));
    const check = { run: "cat pass > out/a.xml", reports: [entry] };
    expect((await runTests(user, check)).verdict).toBe("green");
    const guarded = await runTests(user, check, { isolation: { temp: tempFolder() } });
    expect([guarded.verdict, guarded.evidence, said(guarded)]).toEqual([
      "unknown",
      [],
      expect.stringMatching(/link/),
    ]);
  },
);

test("Python's cached bytecode does not hide an edit that keeps a file's size and time", async (context) => {
  need(context, "python3");
  const user = project({ "answer.py": 'LINE = "    ok"\n' });
  const run = `python3 -c 'import answer; print(answer.LINE.strip()); print("1..1")' > {report}`;
  const check = { run, env: { PYTHONDONTWRITEBYTECODE: "" } };
  const likeByHand = { run, env: { ...check.env, PYTHONPYCACHEPREFIX: "" } };
  utimesSync(user.path("answer.py"), 1e9, 1e9);
  expect((await runTests(user, likeByHand)).verdict).toBe("green");
  writeFileSync(user.path("answer.py"), 'LINE = "not ok"\n');
  utimesSync(user.path("answer.py"), 1e9, 1e9);
  expect((await runTests(user, likeByHand)).verdict).toBe("green");
  expect((await runTests(user, check)).summary).toBe("0 passed, 1 failed");
});

test("a check does not take the report of one beside it", async () => {
  const checks = {
    idle: { kind: "tests", run: "sleep 0.5", reports: GLOB, needs: [] },
    other: { kind: "command", run: "sleep 0.1; cat pass > out/a.xml", needs: [] },
  };
  const user = project({ ...SAMPLES, ...nodeFiles(spec("s", "A")), "lackmus.json": { checks } });
  expect((await user.json("gate")).checks).toMatchObject([{ verdict: "unknown" }, { verdict: "green" }]);
});

test("in the sandbox, a runner writes its reports into the project", async (context) => {
  need(context, "bwrap");
  const run = "mkdir -p out && node --test --test-reporter=tap > out/unit.tap";
  const checks = { unit: { kind: "tests", run, reports: ["out"] }, lint: { kind: "command", run: "true" } };
  const user = mathProject({ "lackmus.json": { checks } }).commit();
  const result = await user.json("gate", "--base", "HEAD", "--sandbox", "required");
  expect(result).toMatchObject({ verdict: "green", checks: [{ passed: 2, canary: 2 }, { name: "lint" }] });
  expect(convergenceOf(result)).toMatchObject({ ADD: "Aligned", MUL: "Aligned" });
});

test("escape codes in a name or a marker do not reach the terminal", async () => {
  const name = "&#27;]0;title&#7;&#27;[2J&#155;31m [spot: A] [spot: B&#27;c]";
  const user = project({
    ...nodeFiles(spec("s", "A")),
    report: junit(`<testcase name="${name}"><failure message="${name}"/></testcase>`),
    "lackmus.json": { checks: { unit: { kind: "tests", run: "cat report > {report}" } } },
  });
  const { code, text } = await user.lackmus("gate");
  expect([code, text]).toEqual([1, expect.stringContaining("Diverged")]);
  expect(text).not.toMatch(/[^\P{Cc}\n]/u);
});
