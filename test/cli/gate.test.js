// The hard gate, with scripted runners that misbehave in each way that could pass for green.

import { utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { nodeFiles, spec } from "../support/nodes.js";
import { isRunning } from "../support/processes.js";
import { COMMAND, callInProcess, convergenceOf, project, run } from "../support/project.js";

callInProcess();

const passed = (name) => `<testcase name="${name}"/>`;
const ended = (name, tag) => `<testcase name="${name}"><${tag} message="because"/></testcase>`;
const report = (...cases) =>
  `<testsuites><testsuite name="suite" tests="2" failures="0">${cases.join("")}</testsuite></testsuites>`;
const BOTH = report(passed("[spot: A] one"), passed("two [B]"));
const COPY = "cat report.xml > {report}";

function gated({ xml = BOTH, checks = {}, ...unit } = {}) {
  return project({
    ...nodeFiles(spec("spec-s", "A", "B")),
    "report.xml": xml,
    "test/markers.test.js": "// [spot: A] [spot: B]",
    "lackmus.json": { checks: { unit: { kind: "tests", run: COPY, ...unit }, ...checks } },
  });
}

test("green: every criterion has a test that passed; the JSON is as designed, and nothing is written", async () => {
  const user = gated({
    checks: { lint: { kind: "command", run: 'echo noise; test "$MODE" = strict', env: { MODE: "strict" } } },
  });
  const before = user.snapshot();
  expect(await user.json("gate")).toMatchObject({
    code: 0,
    version: 1,
    verdict: "green",
    nodes: [
      { id: "spec-s", kind: "spec", convergence: "Aligned" },
      { id: "A", kind: "test", convergence: "Aligned" },
      { id: "B", kind: "test", convergence: "Aligned" },
    ],
    checks: [
      { name: "unit", verdict: "green", passed: 2, failed: 0, skipped: 0 },
      { name: "lint", verdict: "green" },
    ],
  });
  expect(user.snapshot()).toEqual(before);
});

describe("none of these is green, and nothing in them is Aligned", () => {
  test.each([
    ["no test ran, whatever the header and the source say", { xml: report() }, 1, /No test ran/],
    ["every test was skipped", { xml: report(ended("[A] [B]", "skipped")) }, 1, /No test ran/],
    ["exit 1 with a passing report", { run: `${COPY}; exit 1` }, 1, /exit code and the report disagree/],
    [
      "exit 0 with a failing report",
      { xml: report(passed("[A] [B]"), ended("other", "failure")) },
      1,
      /exit code and the report disagree/,
    ],
    ["killed after a passing report", { run: `${COPY}; kill -KILL $$` }, 1, /ended by SIGKILL/],
    [
      "an error outside any test",
      { xml: report(passed("[A] [B]"), '<error message="no load"/>') },
      1,
      /suite: no load/,
    ],
    ["the report is missing", { run: "true {report}" }, 2, /report is missing/],
    [
      "the runner failed and wrote no report",
      { run: "echo boom; false {report}" },
      1,
      /report is missing.*boom/s,
    ],
    ["the report is stale", { run: "cp -p report.xml {report}" }, 2, /report is stale/],
    ["the report is a link to an old one", { run: 'ln -s "$PWD/report.xml" {report}' }, 2, /report is stale/],
    ["the report is cut off", { xml: BOTH.replace("</testsuite></testsuites>", "") }, 2, /report is cut off/],
    ["the report is a folder", { run: "mkdir {report}" }, 2, /not a file/],
    [
      "the check timed out after writing its report",
      { run: `${COPY}; sleep 600`, timeoutMs: 500 },
      2,
      /timed out after 500 ms/,
    ],
    [
      "a command check fails",
      { checks: { lint: { kind: "command", run: "echo bad style; exit 4" } } },
      1,
      /exited with code 4.*bad style/s,
    ],
    [
      "a command check timed out",
      { checks: { lint: { kind: "command", run: "sleep 600", timeoutMs: 100 } } },
      2,
      /timed out/,
    ],
    [
      "a twin glob matches nothing",
      { checks: { twin: { kind: "twin", files: ["twin/*.ts"] } } },
      2,
      /lackmus\.json:\d+:\d+: "twin\/\*\.ts" matches no/,
    ],
  ])("%s", async (_, setup, code, message) => {
    const user = gated(setup);
    utimesSync(user.path("report.xml"), 1_000_000, 1_000_000);
    const [text, json] = [await user.lackmus("gate"), await user.json("gate")];
    expect([text.code, json.code, json.verdict]).toEqual([code, code, code === 1 ? "red" : "unknown"]);
    expect(text.stdout).toMatch(message);
    expect(Object.values(convergenceOf(json))).not.toContain("Aligned");
  });
});

test.each([
  [
    "its own test is skipped while others pass",
    [ended("[B] two", "skipped")],
    "Pending",
    /Pending +B .*\n +The test "\[B\] two" did not run in the check "unit"\.\n +Remove the skip/,
  ],
  [
    "it has no test",
    [],
    "Pending",
    /Pending +B .*\n +No test, twin, replay or proof that ran covers it\. The marker at test\/markers\.test\.js:1 does not count\./,
  ],
  [
    "a test of the same name failed too",
    [ended("[B] two", "failure"), passed("[B] two")],
    "Diverged",
    /Diverged +B .*\n.* failed: because\n +Fix the code/,
  ],
  [
    "its marker is misspelt",
    [passed("[spot: b]")],
    "Pending",
    /Orphaned +b\s+The test .* graph lacks\.\n +Did you mean "B"\?/,
  ],
])("a criterion says why it is not Aligned, and what to do: %s", async (_, cases, convergence, message) => {
  const user = gated({ xml: report(passed("[A]"), ...cases) });
  expect(await user.lackmus("gate")).toMatchObject({ code: 1, stdout: expect.stringMatching(message) });
  expect(convergenceOf(await user.json("gate")).B).toBe(convergence);
});

test("a suite's marker covers its tests, but the name of the whole run covers nothing", async () => {
  const xml =
    '<testsuites name="[spot: B]"><testsuite name="[spot: A]"><testsuite name="inner"><testcase name="it works" classname="it works"/></testsuite></testsuite></testsuites>';
  expect(convergenceOf(await gated({ xml }).json("gate"))).toMatchObject({ A: "Aligned", B: "Pending" });
});

test("a graph error makes the gate red", async () => {
  const user = gated().write(nodeFiles({ id: "comp", kind: "component", name: "c", dependsOn: ["gone"] }));
  expect(await user.lackmus("gate")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Dangling reference.*correct the graph's errors/s),
  });
});

test("--criteria narrows what must be Aligned, and an id that matches nothing is unknown", async () => {
  const user = gated({ xml: report(passed("[A]")) });
  const codeFor = async (...ids) => (await user.lackmus("gate", "--criteria", ...ids)).code;
  expect([
    await codeFor("A"),
    await codeFor("A", "B"),
    await codeFor("spec-s"),
    await codeFor("A", "C"),
  ]).toEqual([0, 1, 1, 2]);
});

test("diff shows only what is not Aligned", async () => {
  const { code, stdout } = await gated({ xml: report(passed("[A]")) }).lackmus("diff");
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^Criteria\n {2}Pending +B .*\n +No test/)]);
  expect(stdout).not.toMatch(/Aligned +A/);
});

test("what a check leaves running is stopped", async () => {
  const user = gated({ run: `sleep 600 & echo $! > pid; ${COPY}` });
  expect((await user.lackmus("gate")).code).toBe(0);
  expect(isRunning(user.read("pid").trim())).toBe(false);
});

test("it runs from a subfolder, with a temporary folder whose name needs quoting", async () => {
  const user = gated().write({ "it's $HOME/keep": "" });
  const { code, text } = await run(process.execPath, [COMMAND, "gate"], {
    cwd: user.path("test"),
    env: { TMPDIR: user.path("it's $HOME") },
  });
  expect(code, text).toBe(0);
});

test("users' text cannot drive the terminal", async () => {
  const hostile = "\u001b[2J\u001b]0;title\u0007\r\u009b";
  const user = gated({ checks: { [hostile]: { kind: "command", run: "printf '\\033[2J'; exit 1" } } });
  user.write(
    nodeFiles({ ...spec("spec-t"), title: hostile, criteria: [{ given: hostile, when: "w", then: "t" }] }),
  );
  for (const command of ["gate", "list"])
    expect((await user.lackmus(command)).text).not.toMatch(/[^\P{Cc}\n]/u);
});

describe("sync-tests", () => {
  test("measures by a real run, and writes only with --write", async () => {
    const user = gated({ xml: report(passed("[A]")) });
    const before = user.snapshot();
    expect(await user.json("sync-tests")).toMatchObject({
      code: 1,
      verdict: "red",
      checks: [{ passed: 1 }],
      written: false,
    });
    expect(user.snapshot()).toEqual(before);
    await user.lackmus("sync-tests", "--write");
    const notes = () => ["A", "B"].map((id) => JSON.parse(user.read(`.spot/${id}.json`)).convergence);
    expect(notes()).toEqual(["Aligned", "Pending"]);
    await user
      .write({ "report.xml": report(ended("[A]", "failure"), passed("[B]")) })
      .lackmus("sync-tests", "--write");
    expect(notes()).toEqual(["Diverged", "Pending"]);
    expect((await user.json("sync-tests", "--write")).changes).toEqual([]);
  });

  test("keeps the rest of a file as it is", async () => {
    const text = (note) =>
      `\ufeff{\r\n\t"kind": "test",\r\n\t"id": "A",\r\n\t"specRef": "spec-s",\r\n\t"name": "mine"${note}\r\n}\r\n`;
    const user = gated().write({ ".spot/A.json": text("") });
    await user.lackmus("sync-tests", "--write");
    expect(user.read(".spot/A.json")).toBe(text(',\r\n\t"convergence": "Aligned"'));
  });

  test("writes nothing when the run could not be judged", async () => {
    const user = gated({ run: "no-such-runner {report}" });
    const before = user.snapshot();
    expect([(await user.lackmus("sync-tests", "--write")).code, user.snapshot()]).toEqual([2, before]);
  });
});

test("checks are reported in the order of the file", async () => {
  const user = gated().write({
    "lackmus.json":
      '{ "checks": { "b": { "kind": "command", "run": "true" }, "2": { "kind": "command", "run": "true" } } }',
  });
  expect((await user.json("gate")).checks.map(({ name }) => name)).toEqual(["b", "2"]);
});
