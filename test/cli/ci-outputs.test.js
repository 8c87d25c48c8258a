// --junit, --sarif and --github, on the built command.

import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { readReport } from "../../src/checks/tests/reports/read.js";
import { claimOutFile } from "../../src/cli/out-file.js";
import { sarifResults, sarifRun, workflowCommands } from "../support/ci.js";
import { mathProject, RIGHT, SPEC, testFile, testOf, twinFile, WRONG_SYSTEM } from "../support/guarded.js";
import { need } from "../support/needs.js";
import { COMMAND, project, run, start, tempFolder } from "../support/project.js";

const STALE = {
  "out/junit.xml": '<testsuite><testcase name="old"/></testsuite>',
  "out/a.sarif": { runs: [] },
};
const reporting = (cases, before = "") => ({
  kind: "tests",
  run: `${before}\necho '<testsuite>${cases}</testsuite>' > {report}`,
});
const PASSING = reporting('<testcase name="[ADD] [MUL]"/>');

/** Runs the command with all three flags, and reads what it wrote. */
async function inCi(user, args, folder = "") {
  const out = project({ ...STALE, summary: "" });
  const flags = ["--junit", out.path("out/junit.xml"), `--sarif=${out.path("out/a.sarif")}`, "--github"];
  const env = { ...user.env, GITHUB_STEP_SUMMARY: out.path("summary") };
  const ended = await run(process.execPath, [COMMAND, ...args, ...flags], { cwd: user.path(folder), env });
  const { cases } = await readReport(out.path("out/junit.xml"));
  return {
    ...ended,
    cases: cases.map(({ name, outcome }) => `${outcome} ${name}`),
    results: sarifResults(out.read("out/a.sarif")),
    invocation: sarifRun(out.read("out/a.sarif")).invocations[0],
    summary: out.read("summary"),
    commands: workflowCommands(`${ended.stdout}\n${ended.stderr}`),
    everything: ended.text + Object.values(out.snapshot()).join("\n"),
  };
}

test("a green gate is green in each format, and --json stays one document", async () => {
  const user = project({ "lackmus.json": { checks: { unit: PASSING } }, ".spot/spec-math.json": SPEC });
  const ci = await inCi(user, ["gate", "--json"]);
  expect(ci).toMatchObject({ code: 0, results: [], commands: [] });
  expect(ci.cases).toEqual(["passed lackmus gate", "passed unit", "passed ADD", "passed MUL"]);
  expect(ci.summary).toMatch(/^## ✅ lackmus gate: green\n\n2 of 2 criteria Aligned/);
  expect(JSON.parse(ci.stdout).verdict).toBe("green");
});

test("a red gate in a subfolder names places from the top, and its checks forge nothing", async () => {
  const forge = `echo '::add-mask::red'; echo 'a ##[error]b'; echo "summary=$GITHUB_STEP_SUMMARY."`;
  const cases =
    '<testcase name="[spot: ADD, GONE]" file="test/a.js"/><testcase name="[MUL] times" file="test/a.js" line="4"><failure message="0 is not 6"/></testcase>';
  const user = project({
    ".git/HEAD": "",
    "my app/lackmus.json": { checks: { unit: reporting(cases, `${forge}; trap 'exit 1' EXIT`) } },
    "my app/.spot/spec-math.json": SPEC,
    "my app/test/a.js": "",
  });
  const ci = await inCi(user, ["gate"], "my app/test");
  expect(ci.code, ci.text).toBe(1);
  expect(ci.cases).toEqual([
    "failed lackmus gate",
    "failed unit",
    "skipped ADD",
    "failed MUL",
    "failed GONE",
    "failed [MUL] times",
  ]);
  expect(ci.results).toEqual([
    "error check my%20app/lackmus.json:3",
    "error criterion my%20app/.spot/spec-math.json:13",
    "error criterion my%20app/test/a.js:1",
    "error test my%20app/test/a.js:4",
  ]);
  expect(ci.commands.map(({ name, title, file }) => [name, title, file])).toEqual([
    ["error", "lackmus gate: red", undefined],
    ["error", "unit: red", "my app/lackmus.json"],
    ["error", "MUL: Diverged", "my app/.spot/spec-math.json"],
    ["error", "GONE: Orphaned", "my app/test/a.js"],
    ["error", "[MUL] times: failed", "my app/test/a.js"],
  ]);
  expect(ci.stdout).toMatch(/: :add-mask::red\n.*## \[error\]b\n\s*summary=\.\n/);
});

test.for([
  ["a broken config", ["gate"], "lackmus.json:2"],
  ["a bad value before the flags", ["twin", "--runs", "many"], "lackmus.json:1"],
  ["--reveal", ["gate", "--holdout", "..", "--reveal"], "lackmus.json:1"],
])("%s is unknown in each format, in place of an earlier green", async ([, args, place]) => {
  const ci = await inCi(project({ "lackmus.json": '{\n"checks": 1 }' }), args);
  expect(ci).toMatchObject({
    code: 2,
    results: [`error input ${place}`],
    invocation: { executionSuccessful: false },
  });
  expect(ci.cases[0]).toBe(`failed lackmus ${args[0]}`);
  expect(ci.summary).toContain(`lackmus ${args[0]}: unknown`);
  expect(ci.commands.map(({ name }) => name)).toEqual(["error", "error"]);
  if (args.includes("--reveal")) expect(ci.summary).toContain("Leave out --reveal");
});

test("a slip costs no file, and a green that cannot be written is unknown in the other file", async () => {
  const blocks = { kind: "command", run: "echo > late" };
  const user = project({
    "lackmus.json": { checks: { unit: PASSING, blocks } },
    ".spot/spec-math.json": SPEC,
  });
  const before = user.snapshot();
  const slip = await user.lackmus("gate", "--sarif", "lackmus.json");
  expect(slip).toMatchObject({ code: 2, stderr: expect.stringContaining("replaces only an earlier result") });
  expect(user.snapshot()).toEqual(before);
  user.write({ "behind.sarif": "" });
  symlinkSync("behind.sarif", user.path("a.sarif"));
  const late = await user.lackmus("gate", "--junit", "late/junit.xml", "--sarif", "a.sarif");
  expect(late).toMatchObject({ code: 2, stderr: expect.stringContaining("cannot be written") });
  expect(sarifRun(user.read("behind.sarif")).properties.verdict).toBe("unknown");
});

test("on GitHub a command without these flags forges nothing either, and generated text stays whole", async () => {
  const forges = { kind: "command", run: "echo '::add-mask::red'; echo 'a ##[error]b'; exit 1" };
  const user = project({
    "lackmus.json": { checks: { forges } },
    ".spot/spec-math.json": { ...SPEC, intent: "Call it so:\n::add(1, 2)" },
  });
  user.env.GITHUB_ACTIONS = "true";
  const diff = await user.lackmus("diff");
  expect(diff.stdout).toContain(": :add-mask::red");
  expect(workflowCommands(diff.text)).toEqual([]);
  expect((await user.lackmus("export-context")).stdout).toContain("  ::add(1, 2)");
});

test("a link whose file a killed run has removed is written through again", () => {
  const user = project({ "behind.xml": "old" });
  symlinkSync("behind.xml", user.path("link.xml"));
  const claim = () => claimOutFile("--junit", user.path("link.xml"), /old/);
  claim();
  expect(user.has("behind.xml")).toBe(false);
  claim()("new");
  expect(user.read("behind.xml")).toBe("new");
});

test("a run that is killed leaves no earlier result", async () => {
  const waits = { kind: "command", run: "echo > began; sleep 60" };
  const user = project({ ...STALE, "lackmus.json": { specs: [], checks: { waits } } });
  const flags = ["--junit", "out/junit.xml", "--sarif", "out/a.sarif"];
  const { child, ended } = start(process.execPath, [COMMAND, "gate", ...flags], { cwd: user.root });
  await vi.waitUntil(() => user.has("began"), { timeout: 60_000 });
  child.kill("SIGKILL");
  await ended;
  expect(Object.keys(STALE).filter(user.has)).toEqual([]);
});

test("an alarm is at its file, and of a holdout only the criterion gets out", async (context) => {
  need(context, "git");
  const user = mathProject({ "src/math.js": RIGHT.replace("a * b", "a === 7 ? 0 : a * b") }).commit();
  user.write({ ".github/workflows/new.yml": "" });
  const holdout = tempFolder();
  mkdirSync(join(holdout, "test"));
  const hidden = testFile(testOf("[spot: MUL] secret name", 'assert.equal(mul(7, 7), 49, "secret message")'));
  writeFileSync(join(holdout, "test", "secret.test.js"), hidden);
  const ci = await inCi(user, ["gate", "--base", "HEAD", "--holdout", holdout, "--sandbox", "off"]);
  expect(ci.code, ci.text).toBe(3);
  expect(ci.results[0]).toBe("error guard .github/workflows/new.yml:1");
  expect(ci.cases).toEqual(expect.arrayContaining(["failed holdout", "failed MUL"]));
  expect(ci.everything).not.toContain("secret");
});

test("a twin's failure is at its file, also after a merge, and its output forges nothing", async () => {
  const forge =
    'process.stdout.write(":"); await new Promise((go) => setTimeout(go, 50)); console.log(":error::x");';
  const user = mathProject({ "twin/math.twin.js": twinFile(WRONG_SYSTEM, forge) }).withPackages();
  const shard = await inCi(user, ["twin", "--shard", "1/1", "--shrink-time", "1ms", "--out", "1.json"]);
  const merged = await inCi(user, ["twin", "--merge", "1.json"]);
  for (const ci of [shard, merged]) {
    expect(ci).toMatchObject({ code: 1, results: ["error twin twin/math.twin.js:1"] });
    expect(ci.commands.map(({ title }) => title)).toEqual(["lackmus twin: red", "math: red"]);
  }
  expect(shard.stderr).toContain(": :error::x");
  expect(shard.summary).toContain("--merge gives the verdict of the whole run");
});

test("validate gives its errors and warnings", async () => {
  const user = project({
    ".spot/a.json": { id: "a", kind: "spec", title: "A" },
    ".spot/b.json": { id: "b", kind: "term", name: "B" },
  });
  expect(await inCi(user, ["validate"])).toMatchObject({
    code: 1,
    results: ["error graph .spot/a.json:2", "warning graph .spot/b.json:2"],
    cases: ["failed lackmus validate", "failed a", "passed b"],
  });
});

test("a replay's difference is at its line in the recording", async () => {
  const entry = (path) => ({
    startedDateTime: "2026-01-01T00:00:00Z",
    request: { method: "GET", url: `http://127.0.0.1${path}`, headers: [] },
    response: { status: 200, headers: [], content: { mimeType: "text/plain", text: "/same" } },
  });
  const user = project({
    "a.har": { log: { version: "1.2", entries: [entry("/same"), entry("/other")] } },
    "server.cjs": `require("http").createServer((q, a) => a.setHeader("content-type", "text/plain").end(q.url)).listen(process.env.PORT, "127.0.0.1");`,
  });
  expect((await user.lackmus("record", "--from", "a.har", "--out", "a.jsonl")).code).toBe(0);
  const ci = await inCi(user, ["replay", "a.jsonl", "--start", "node server.cjs", "--no-shrink"]);
  expect(ci, ci.text).toMatchObject({ code: 1, results: ["error parity a.jsonl:3"] });
  expect(ci.cases).toEqual(["failed lackmus replay", "failed GET /other $.body", "passed GET /same"]);
});
