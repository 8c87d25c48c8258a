// Expected failures, retries and early exits in real runs of the other runners.

import { describe, expect, test } from "vitest";
import { need } from "../../support/needs.js";
import { callInProcess, convergenceOf, project } from "../../support/project.js";
import { runTests } from "../../support/reports.js";

callInProcess();

const outcomesIn = async (files, run) => {
  const { evidence } = await runTests(project({ "package.json": {}, ...files }).withPackages(), { run });
  return evidence.map(({ name, outcome }) => `${outcome}: ${name}`);
};

describe("Vitest", () => {
  const TESTS = `const known = test["fail" + "s"]; let tries = 0;
    known("adds", () => { throw 1; });
    describe("in euros", () => { test("adds", () => {}); known.each([1])("row %i", () => { throw 1; }); });
    test("flaky", { retry: 1 }, () => { if (!tries++) throw 1; });`;

  test.each([
    ["--pool=forks --reporter=junit --outputFile={report}", ""],
    ["--pool=vmThreads --reporter=tap-flat > {report}", "a.test.js > "],
  ])("tells of expected failures and retries with %s", async (flags, file) => {
    expect(await outcomesIn({ "a.test.js": TESTS }, `vitest run --globals ${flags}`)).toEqual([
      `skipped: ${file}adds`,
      `passed: ${file}in euros > adds`,
      `skipped: ${file}in euros > row 1`,
      `failed: ${file}flaky`,
    ]);
  });

  test("leaves the criterion of `test.fails` Pending, with the reason, and the check green", async () => {
    const run = "vitest run --globals --reporter=junit --outputFile={report}";
    const user = project({
      "package.json": {},
      "spec.md": "- **REQ-1**: adds\n- **REQ-2**: rounds\n",
      "lackmus.json": { specs: ["spec.md"], checks: { unit: { kind: "tests", run } } },
      "a.test.js":
        'test("[spot: REQ-1] adds", () => void process.pid); test.fails("[spot: REQ-2] rounds", () => { throw 1; });',
    }).withPackages();
    const result = await user.json("gate");
    expect(result).toMatchObject({ code: 1, checks: [{ verdict: "green" }] });
    expect(convergenceOf(result)).toMatchObject({ "REQ-1": "Aligned", "REQ-2": "Pending" });
    expect(result.nodes.find(({ id }) => id === "REQ-2").reason).toMatch(/expected to fail/);
  });
});

test("Jest tells what jest-junit hides, whatever its templates", async () => {
  const tests = `describe("cart", () => { test.failing("adds", () => { throw 1; }); test("adds up", () => {}); });
    jest.retryTimes(1); let tries = 0; test("flaky", () => { if (!tries++) throw 1; });`;
  const run =
    'JEST_JUNIT_TITLE="<{title}>" JEST_JUNIT_OUTPUT_FILE={report} jest --transform={} --reporters=jest-junit';
  expect(await outcomesIn({ "a.test.js": tests }, run)).toEqual([
    "skipped: <adds>",
    "passed: <adds up>",
    "failed: <flaky>",
  ]);
});

describe("Playwright", () => {
  const run =
    "PLAYWRIGHT_JUNIT_OUTPUT_FILE={report} playwright test --workers=1 --retries=1 --reporter=junit";
  const IMPORT = 'const { test } = require("@playwright/test");';

  test("tells of a retry, and of an expected failure that its report does not mark", async () => {
    const tests = `${IMPORT} test.fail("declared", () => { throw 1; });
      test("by status", ({}, info) => { info.expectedStatus = "failed"; throw 1; });
      test("not here", () => { test.fail(false); });
      test("flaky", ({}, { retry }) => { if (!retry) throw 1; });`;
    expect(await outcomesIn({ "a.spec.js": tests }, run)).toEqual([
      "skipped: declared",
      "skipped: by status",
      "passed: not here",
      "failed: flaky",
    ]);
  });

  test("refuses a stray `only` without being told to", async () => {
    const tests = `${IMPORT} test.only("a", () => {}); test("b", () => { throw 1; });`;
    const outcome = await runTests(project({ "a.spec.js": tests }).withPackages(), { run });
    expect(outcome).toMatchObject({
      verdict: "red",
      output: expect.stringContaining("'.only' is not allowed"),
    });
  });
});

describe("Mocha", () => {
  const run = "mocha --reporter=xunit --reporter-option output={report}";

  test("tells of a retry", async () => {
    const tests = `describe("cart", function () { this.retries(1); let tries = 0;
      it("adds", () => { if (!tries++) throw 1; }); describe("in euros", () => { it("adds", () => {}); }); });`;
    expect(await outcomesIn({ "test/a.js": tests }, run)).toEqual(["failed: adds", "passed: adds"]);
  });

  test("refuses a stray `only` without being told to", async () => {
    const user = project({
      "test/a.js": 'it.only("a", () => {}); it("b", () => { throw 1; });',
    }).withPackages();
    expect(await runTests(user, { run })).toMatchObject({
      verdict: "red",
      output: expect.stringMatching(/only.* forbidden/),
    });
  });
});

describe("pytest", () => {
  const run = "pytest -q -p no:cacheprovider --junitxml={report}";

  test("an exit between two tests is red, and an xfail is no evidence", async (context) => {
    need(context, "pytest");
    const user = project({
      "test_a.py": [
        "import pytest",
        "@pytest.fixture\ndef stops(): pytest.exit('enough', returncode=0)",
        "def test_a(): pass",
        "@pytest.mark.xfail\ndef test_known(): assert 0",
        "def test_b(stops): assert 0",
      ].join("\n"),
    });
    // With its usual cache, Python need not compile pytest again.
    expect(await runTests(user, { run, env: { PYTHONPYCACHEPREFIX: "" } })).toMatchObject({
      verdict: "red",
      summary: "tests were ended early; 1 passed, 1 skipped",
      evidence: [{ outcome: "passed" }, { message: expect.stringMatching(/expected to fail/) }],
    });
  });

  test.each([
    ["1 passed, 1 rerun in 0.60s", "red"],
    ["===== 3 passed, 2 warnings, 2 rerun in 61.20s (0:01:01) =====", "red"],
    ["===== 3 passed, 2 warnings in 0.20s =====", "green"],
  ])("the summary %j is %s", async (line, verdict) => {
    const user = project({ line, report: '<testsuite name="pytest"><testcase name="test_a"/></testsuite>' });
    expect(await runTests(user, { run: "cat report > {report}; cat line" })).toMatchObject({ verdict });
  });
});

test("a Go package that exits before its tests is red, and one without tests is not", async (context) => {
  need(context, "gotestsum");
  const user = project({
    "go.mod": "module shop\ngo 1.19\n",
    "cart/a_test.go": 'package cart\nimport "testing"\nfunc TestAdds(t *testing.T) {}\n',
    "empty/a_test.go": "package empty\n",
    "cli/a.go": 'package cli\nimport "os"\nfunc init() { os.Exit(0) }\n',
    "cli/a_test.go": 'package cli\nimport "testing"\nfunc TestFails(t *testing.T) { t.Fail() }\n',
  });
  expect(
    await runTests(user, { run: "gotestsum --junitfile {report} -- -count=1 -vet=off ./..." }),
  ).toMatchObject({
    verdict: "red",
    problems: [{ message: expect.stringContaining("shop/cli exited") }],
  });
});
