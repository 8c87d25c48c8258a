// Expected failures and retries where no probe ran: from the report, or else from the source.

import { describe, expect, test } from "vitest";
import { project } from "../../support/project.js";
import { ctrf, jestJson, judged, junit, runTests, tap } from "../../support/reports.js";

const PASSES = '<testcase name="other"/>';
const FAIL_PROPERTY = '<properties><property name="fail" value=""/></properties>';
const EXPECTED = { outcome: "skipped", message: expect.stringMatching(/expected to fail/) };

test.each([
  ["Playwright", junit(`<testcase name="a" classname="a.spec.ts">${FAIL_PROPERTY}</testcase>${PASSES}`)],
  [
    "Playwright's CTRF",
    ctrf(
      [
        { name: "a", status: "passed", rawStatus: "failed" },
        { name: "b", status: "passed" },
      ],
      { failed: 1 },
    ),
  ],
  ["pytest", junit(`<testcase name="a"><skipped type="pytest.xfail"/></testcase>${PASSES}`)],
  ["Node's TAP", tap("ok 1 - a # EXPECTED FAILURE bug 12", "ok 2", "1..2")],
  ["a TODO in TAP", tap("not ok 1 - a # TODO", "ok 2", "1..2")],
])("an expected failure of %s is no evidence, and fails nothing", async (_, report) => {
  expect(await judged(report)).toMatchObject({
    verdict: "green",
    evidence: [{ name: "a", ...EXPECTED }, { outcome: "passed" }],
  });
});

test.each([
  ["passed", junit(`<testcase name="a" classname="test_a">${FAIL_PROPERTY}</testcase>`)],
  ["passed", tap("ok 1 - prints \\# EXPECTED FAILURE", "1..1")],
  ["failed", junit(`<testcase name="a" classname="a.spec.ts">${FAIL_PROPERTY}<failure/></testcase>`)],
  ["failed", tap("not ok 1 - a # EXPECTED FAILURE", "1..1")],
])("what only looks like one has %s", async (outcome, report) => {
  expect((await judged(report)).evidence).toMatchObject([{ outcome }]);
});

test.each([
  ["Surefire", junit('<testcase name="a"><flakyFailure/></testcase>', 'tests="2" failures="1"')],
  ["CTRF", ctrf([{ name: "a", status: "passed", flaky: true, line: null }])],
  ["Jest", jestJson([{ ancestorTitles: [], title: "a", status: "passed", invocations: 2 }])],
  ["Vitest", jestJson([{ ancestorTitles: [], title: "a", status: "passed", failureMessages: ["no"] }])],
])("a pass on a retry is a failure in a report of %s", async (_, report) => {
  expect(await judged(report)).toMatchObject({
    verdict: "red",
    summary: "1 passed, 1 only on a retry",
    evidence: [{ name: "a", outcome: "failed" }],
  });
});

describe("the source", () => {
  /** As Bun writes it. A case is a name, with its suites before " > " and its line after "@". */
  const bunReport = (file, cases) => {
    const caseOf = (text) => {
      const [path, line] = text.split("@");
      const [name, ...suites] = path.split(" > ").reverse();
      const attributes = `name="${name}" classname="${suites.join(" &gt; ")}" file="${file}" line="${line ?? ""}"`;
      return suites.reduce(
        (inner, suite) => `<testsuite name="${suite}">${inner}</testsuite>`,
        `<testcase ${attributes}/>`,
      );
    };
    return `<testsuites name="bun test"><testsuite name="${file}" file="${file}">${cases.map(caseOf).join("")}</testsuite></testsuites>`;
  };
  const evidenceOf = async (files) =>
    (await runTests(project(files), { run: "cat report > {report}" })).evidence;

  test.each([
    [
      "a modifier",
      'test.failing("adds", f); test("adds up", f); test("it adds", f);',
      ["adds"],
      ["adds up", "it adds"],
    ],
    [
      "a namesake",
      'describe("A", () => { it.fails("x", f); }); describe("B", () => { it("x", f); }); it("x", f);',
      ["A > x"],
      ["B > x", "x"],
    ],
    [
      "a table",
      'test.failing.each<number>([1])("row %d", f); test("row of seats", f);',
      ["row 1"],
      ["row of seats"],
    ],
    ["a tagged table", 'test.fails.each`n\n1`("row $n", f); test("x", f);', ["row 1"], ["x"]],
    ["a template", `test.failing(\`case \${n} of 'x'\`, f); test(name, f);`, ["case 1 of 'x'"], ["other"]],
    ["a condition", 'test.failingIf(true)("a", f); test.failingIf(false)("b", f);', ["a"], ["b"]],
    [
      "options",
      'const bug = { fails: true } as const; test("a", bug, f); test("b", { ...bug }, f); test("c", { fails: false }, f);',
      ["a", "b"],
      ["c"],
    ],
    [
      "a suite's options",
      'describe("A", { fails: true }, () => { test("a", f); }); test("a", f);',
      ["A > a"],
      ["a"],
    ],
    [
      "aliases",
      'import { test as t } from "bun:test"; const bug = t.failing, { failing: f2 } = t; bug("a", f); f2("b", f); t("c", () => {});',
      ["a", "b"],
      ["c"],
    ],
    [
      "a wrapper",
      'function bug(title: string) { test.failing(title, f); } bug("a"); test("b", f);',
      ["a"],
      ["b"],
    ],
    [
      "an imported alias",
      'import { knownBug as bug } from "@/testing"; bug("a", f); test("b", f);',
      ["a"],
      ["b"],
    ],
    [
      "an imported suite",
      'import { contract } from "../support/marks"; describe("A", contract); test("b", f);',
      ["A > shared"],
      ["b"],
    ],
    ["computed names on their lines", "test.failing(\none, f);\ntest(other, f);", ["a@2"], ["b@3"]],
    [
      "text that is no code",
      '// test.failing("a", f)\ntest("a", () => <p>test.failing("a", f)</p>); test("b", () => expect(job.failing).toBe(0));',
      [],
      ["a", "b"],
    ],
  ])("tells which tests are expected to fail by %s", async (kind, source, marked, ordinary) => {
    const file = `test/a.test.${kind.includes("no code") ? "tsx" : "ts"}`;
    const evidence = await evidenceOf({
      [file]: source,
      "support/marks.ts":
        'export const knownBug = test.failing; export const contract = () => { test.failing("shared", f); };',
      report: bunReport(file, [...marked, ...ordinary]),
    });
    expect(evidence).toMatchObject([
      ...marked.map(() => EXPECTED),
      ...ordinary.map(() => ({ outcome: "passed" })),
    ]);
  });

  test.each([
    'test.failingIf(isWindows)("a", f);',
    '(isWindows ? test.failing : test)("a", f);',
    "test.failing(one, f); test(other, f);",
  ])("leaves a test in doubt where only a run could tell: %s", async (source) => {
    const evidence = await evidenceOf({ "a.test.js": source, report: bunReport("a.test.js", ["a"]) });
    expect(evidence).toMatchObject([{ outcome: "skipped", message: expect.stringMatching(/may mark it/) }]);
  });

  test.each([
    [
      "Vitest, run in a subfolder",
      junit(
        '<testcase classname="a.test.js" name="A &gt; a"/><testcase classname="b.test.js" name="A &gt; a"/>',
      ).replace('name="s"', ""),
    ],
    [
      "Vitest, run in a container",
      junit(
        '<testcase file="/app/web/a.test.js" name="A &gt; a"/><testcase file="/app/web/b.test.js" name="A &gt; a"/>',
      ),
    ],
    [
      "Vitest's TAP",
      tap("1..2", "ok 1 - a.test.js > A > a # time=1ms", "ok 2 - b.test.js > A > a # time=1ms"),
    ],
    [
      "jest-junit",
      '<testsuites name="jest tests"><testsuite><testcase classname="A a" name="A a"/><testcase classname="B a" name="B a"/></testsuite></testsuites>',
    ],
  ])("is found for a report of %s", async (_, report) => {
    const source = (call) => `describe("A", () => { ${call}("a", f); });`;
    const evidence = await evidenceOf({
      "web/a.test.js": source("test.fails"),
      "web/b.test.js": source("test"),
      report,
    });
    expect(evidence).toMatchObject([EXPECTED, { outcome: "passed" }]);
  });
});
