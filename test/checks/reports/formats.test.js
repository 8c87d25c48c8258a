import { truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readReport } from "../../../src/checks/tests/reports/read.js";
import { project } from "../../support/project.js";
import {
  ctrf,
  jestJson,
  judged,
  junit,
  markersIn,
  read,
  tap,
  trx,
  trxResult,
} from "../../support/reports.js";

const PASSES = '<testcase name="a"/>';
const passed = (name, more) => ({ name, status: "passed", ...more });
const jestTest = (title, more) => ({ ancestorTitles: [], title, status: "passed", ...more });
const said = ({ output, problems = [] }) => [output, ...problems.map(({ message }) => message)].join("\n");

test.each([
  ["a suite counts a failure", junit(PASSES, 'failures="1"'), /counts 1 failure, and shows none/],
  ["the run counts an error", `<testsuites errors="2">${junit(PASSES)}</testsuites>`, /counts 2 failures/],
  [
    "a Go test calls os.Exit",
    junit(
      '<properties><property name="go.version"/></properties><testcase name="a" time="-0.000000"><failure message="Failed"/></testcase>',
    ),
    /a: The process exited before this test had ended/,
  ],
  ["a suite has a status", junit(PASSES, 'status="failed"'), /s: it failed/],
  ["a suite has an error", junit(`${PASSES}<error>no database</error>`), /s: no database/],
  ["a name fails, then passes", junit(`<testcase name="a"><failure/></testcase>${PASSES}`), /failed: a/],
  [
    "only another suite was retried",
    `<testsuites>${junit('<testcase name="b"><flakyError/></testcase>')}${junit(PASSES, 'errors="1"')}</testsuites>`,
    /shows none/,
  ],
  ["Node counts a parent's failure", `<testsuites>${junit(PASSES)}<!-- fail 1 --></testsuites>`, /subtests/],
  [
    "a TRX run was aborted",
    trx(trxResult("a", "Passed"), "", '<ResultSummary outcome="Aborted"/>'),
    /Aborted/,
  ],
  [
    "a test host crashed",
    trx(
      trxResult("a", "Passed"),
      "",
      '<ResultSummary><RunInfos><RunInfo outcome="Error"><Text>Crashed</Text></RunInfo></RunInfos></ResultSummary>',
    ),
    /Crashed/,
  ],
  [
    "TRX counts a timeout",
    trx(trxResult("a", "Passed"), "", '<ResultSummary><Counters timeout="1"/></ResultSummary>'),
    /shows none/,
  ],
  ["a result has no outcome", trx(`${trxResult("a", "Passed")}<UnitTestResult testName="b"/>`), /failed: b/],
  [
    "a row of data fails",
    trx(trxResult("a", "Passed", `<InnerResults>${trxResult("row", "Timeout")}</InnerResults>`)),
    /failed: row/,
  ],
  [
    "a result fails after its rows",
    trx(trxResult("a", "Failed", `<InnerResults>${trxResult("row", "Passed")}</InnerResults>`)),
    /failed: a/,
  ],
  ["CTRF counts a failure", ctrf([passed("a")], { failed: 1 }), /shows none/],
  [
    "a timeout is 'other'",
    ctrf([passed("a"), { name: "b", status: "other", rawStatus: "timedOut" }]),
    /failed: b/,
  ],
  ["Jest counts a failure", jestJson([jestTest("a")], { numRuntimeErrorTestSuites: 1 }), /shows none/],
  ["TAP bails out", tap("1..1", "ok 1", "Bail out! No database"), /No database/],
  ["TAP bails out after its plan", tap("ok 1", "1..1", "Bail out! Late"), /Late/],
  ["a subtest bails out", tap("ok 1", "# Subtest: b", "    Bail out! Deep", "ok 2 - b", "1..2"), /Deep/],
  ["a failure follows the plan", tap("ok 1", "1..1", "not ok 1 - b", "1..1"), /not ok 1 - b/],
  ["a subtest fails under ok", tap("    not ok 1 - b", "    1..1", "ok 1 - a", "1..1"), /failed: a > b/],
  ["one fails in braces", tap("ok 1 - a {", "    not ok 1 - b", "    1..1", "}", "1..1"), /failed: a > b/],
  ["one fails at an odd indent", tap("1..1", "  not ok 1 - b", "ok 1 - a"), /not ok 1 - b/],
  ["a name has an odd line break", tap("1..1", "ok 1 - a", "# \u2028", "not ok 2 - b"), /failed: b/],
  [
    "a name has #todo in it",
    tap("1..2", "ok 1", "not ok 2 - List#todo", "  ---", "  error: boom", "  ..."),
    /boom/,
  ],
  ...["follows #skip-link", "renders #todolist", "adds a #todo item", "shows the # todos"].map((name) => [
    `the failing point is named "${name}"`,
    tap("1..2", "ok 1", `not ok 2 - ${name}`),
    new RegExp(`failed: ${name}`),
  ]),
  ["TAP is coloured", tap("1..2", "ok 1", "\u001b[31mnot ok\u001b[0m 2 - b"), /failed: b/],
])("it is red when %s", async (_, report, cause) => {
  const outcome = await judged(report);
  expect([outcome.verdict, said(outcome)]).toEqual(["red", expect.stringMatching(cause)]);
});

test.each([
  [junit(`${PASSES}<testcase time="0.000"/>`), /a case has no name/],
  [trx(trxResult("a", "Passed"), "", ""), /no <ResultSummary>/],
  [ctrf([passed("a"), { name: "b", status: "broken" }]), /no proper "status"/],
  [`${ctrf([passed("a")])}${ctrf([])}`, /not JSON/],
  [tap("TAP version 14"), /no plan/],
  [tap("ok 1"), /no plan/],
  [tap("1..2", "ok 1"), /plans 2 tests, and has 1/],
  [tap("ok 1", "ok 2", "1..1"), /plans 1 test, and has 2/],
  [tap("1..2", "ok 1", "ok 1"), /appears multiple times/],
  [tap("1..2", "ok 1", "ok 3"), /greater than plan/],
  [tap("1..1", "ok 1", "1..2", "# gone"), /second plan/],
  [tap("    1..2", "    ok 1", "ok 1 - a", "1..1"), /plans 2 tests/],
  [tap("1..1", "ok 1", "# Subtest: b", "    ok 1", "    1..1"), /no point that ends it/],
  ['<?xml version="1.0"?><test-run id="2"/>', /NUnit.*--logger trx/],
  ["<assemblies><assembly/></assemblies>", /xUnit.*--logger trx/],
  ["<testng-results/>", /TestNG.*TEST-\*\.xml/],
  ['{"Time":"t","Action":"start"}\n{"Time":"t","Action":"pass"}\n', /go test -json.*gotestsum/],
  ["ok  \texample.com/shop\t0.002s\n", /`go test`.*gotestsum/],
  ['{"stats":{"passes":1},"tests":[]}', /Mocha.*--reporter xunit/],
  [`{"a":${"[".repeat(100_000)}`, /nests deeper than 200/],
  [tap("1..1", `${"    ".repeat(5000)}ok 1`), /nests deeper than 200/],
  [`1..1\nok 1 - ${"x".repeat(2 ** 24 + 2 ** 17)}`, /too long a line/],
  [
    `<!DOCTYPE t [<!ENTITY e SYSTEM "report">]>${junit('<testcase name="a">&e;</testcase>')}`,
    /undefined entity/,
  ],
])("report %# is unknown, and the cause is named", async (report, cause) => {
  const outcome = await judged(report);
  expect([outcome.verdict, said(outcome)]).toEqual(["unknown", expect.stringMatching(cause)]);
});

test("a file past the limit is refused unread", async () => {
  const path = project({ report: "<testsuite>" }).path("report");
  truncateSync(path, 2 ** 30 + 1);
  expect(await readReport(path)).toMatch(/too large/);
});

test.each([
  [
    "gotestsum counts a warning",
    `<testsuites errors="1">${junit(`<properties><property name="go.version" value="1"/></properties>${PASSES}`)}</testsuites>`,
    "1 passed",
  ],
  [
    "output has illegal references",
    junit('<testcase name="a"><system-out>&#0;&#xD83D;</system-out></testcase>'),
    "1 passed",
  ],
  [
    "TRX has rows of data",
    trx(
      trxResult(
        "a",
        "Passed",
        `<InnerResults>${trxResult("b", "Passed")}${trxResult("c", "Inconclusive")}</InnerResults>`,
      ),
    ),
    "1 passed, 1 skipped",
  ],

  ["a line has millions of spaces", tap("1..1", `${" ".repeat(15e6)}x`, "ok 1"), "1 passed"],
  ["a banner precedes TAP", tap("", "> shop@1.0.0 test", "ok", "ok - List#skip", "1..2"), "2 passed"],
  ["a name has an anchor", tap("1..2", "ok 1 - follows #skip-link", "ok 2 - renders #todolist"), "2 passed"],
  [
    "directives are spelled in other ways",
    tap("1..5", "ok 1", "ok 2 #skip no db", "ok 3 # Skipping", "not ok 4 #TODO", "not ok 5 # todo: soon"),
    "1 passed, 4 skipped",
  ],
  [
    "TAP has directives",
    tap(
      "1..5",
      "ok 1 - a \\# SKIP",
      "ok 2 # skip",
      "not ok 3 # TODO",
      "ok 4 # TODO",
      "ok 5 fixes #12 # skip",
    ),
    "1 passed, 4 skipped",
  ],
  [
    "a todo's subtest fails",
    tap("ok 1", "    not ok 1", "    1..1", "not ok 2 # TODO", "1..2"),
    "1 passed, 1 skipped",
  ],
  [
    "all subtests are skipped",
    tap("ok 1", "    ok 1 # SKIP", "    1..1", "ok 2", "1..2"),
    "1 passed, 1 skipped",
  ],
  [
    "a suite is empty",
    tap("ok 1", "ok 2", "  ---", "  type: 'suite'", "  ...", "1..2"),
    "1 passed, 1 skipped",
  ],
  [
    "Node numbers a helper file",
    tap("ok 1", "ok 2", "ok 2 - /shop/helper.js", "  ---", "  duration_ms: 1", "  ...", "1..3"),
    "3 passed, 1 file without a test",
  ],
  [
    "a YAML block is huge",
    tap(
      "1..2",
      "ok 1",
      "  ---",
      Array.from({ length: 5000 }, (_, key) => `  k${key}: 1`).join("\n"),
      "  ...",
      "ok 2",
    ),
    "2 passed",
  ],
])("it is green when %s", async (_, report, summary) => {
  expect(await judged(report)).toMatchObject({ verdict: "green", summary });
});

describe("markers", () => {
  const property = (name, value) => `<properties><property name="${name}" value="${value}"/></properties>`;
  const inCase = (inner) => junit(`<testcase name="a">${inner}</testcase>`);
  const defined = (inner) => trx(trxResult("a", "Passed"), `<UnitTest id="A">${inner}</UnitTest>`);

  test.each([
    [inCase(property("spot", "A, B")), ["A", "B"], []],
    [inCase(property("Spot", "['A', 'B']")), ["A", "B"], []],
    [inCase(property("spot", "[spot: A]")), ["A"], []],
    [inCase('<properties><property name="spot">A</property></properties>'), ["A"], []],
    [inCase(property("note", "[spot: A] and [B]")), ["A"], ["B"]],
    [inCase(property("tags", "@A slow")), [], ["A", "slow"]],
    [inCase(property("owner", "A")), [], []],
    [junit(`${junit(PASSES)}${property("spot", "A")}`), ["A"], []],
    [junit(`${property("env.COMMIT_TITLE", "[spot: A]")}${PASSES}`), [], []],
    [
      `<testsuites>${property("spot", "A")}${junit(property("spot", "B"))}${junit(PASSES)}</testsuites>`,
      [],
      [],
    ],
    [inCase(`<system-out>[spot: A]${property("spot", "A")}<testcase name="[A]"/></system-out>`), [], []],
    [inCase('<failure message="[spot: A]">[A]</failure>'), [], []],
    [junit('<testcase name="TestPay/[spot:_A_1,__B]_is_refused"/>'), ["A_1", "_B"], []],
    [junit('<testcase name="[spot:_A] is not from Go"/>'), ["_A"], []],
    [defined('<TestCategory><TestCategoryItem TestCategory="A"/></TestCategory>'), [], ["A"]],
    [defined("<Properties><Property><Key>spot</Key><Value>A</Value></Property></Properties>"), ["A"], []],
    [defined('<Properties><Property Key="spot" Value="A"/></Properties>'), ["A"], []],
    [trx(trxResult("a", "Passed", "<Output><StdOut>[spot: A]</StdOut></Output>")), [], []],
    [ctrf([passed("a", { tags: ["@spot:A", "@B"], labels: { spot: ["C"], size: 1 } })]), ["A", "C"], ["B"]],
    [ctrf([passed("a", { suite: ["[spot: A]", "b"], stdout: ["[B]"], message: "[C]" })]), ["A"], []],
    [ctrf([passed("a", { suite: "a.js > [spot: A]" })]), ["A"], []],
    [jestJson([jestTest("a", { tags: ["spot:A"] })]), ["A"], []],
    [tap("# [spot: A]", "ok 1 - [B]", "  ---", "  message: '[C]'", "  ...", "1..1"), [], ["B"]],
  ])("%s claims %j and mentions %j", async (report, claims, mentions) => {
    expect(await markersIn(report)).toEqual([{ claims, mentions }]);
  });

  test("a subtest is evidence for its own markers and its parent's, and is not counted", async () => {
    const report = tap("    ok 1 - [spot: B]", "    ok 2 - c # SKIP", "    1..2", "ok 1 - [spot: A]", "1..1");
    expect(await judged(report)).toMatchObject({
      passed: 1,
      failed: 0,
      skipped: 0,
      evidence: [
        { name: "[spot: A] > [spot: B]", outcome: "passed", claims: ["A", "B"] },
        { outcome: "skipped", claims: ["A"] },
        { outcome: "passed", claims: ["A"] },
      ],
    });
  });

  test("a TRX case has the class and the method of its definition", async () => {
    const method = '<TestMethod className="Shop.Tests, Shop, Version=1.0.0.0" name="Pays"/>';
    expect((await read(defined(method))).cases).toMatchObject([{ className: "Shop.Tests", method: "Pays" }]);
  });
});

test.each([
  ["JUnit XML", junit('\n<testcase name="é"/>\n')],
  ["TRX", trx(trxResult("é", "Passed"))],
  ["TAP", tap("ok 1 - é", "1..1")],
  ["CTRF", ctrf([passed("é")])],
  ["Jest's JSON", jestJson([jestTest("é")])],
])("%s reads the same in every encoding", async (_, plain) => {
  const text = `\n${plain}\n`.replaceAll("\n", "\r\n");
  const wide = [text, `\ufeff${text}`].map((each) => Buffer.from(each, "utf16le"));
  for (const content of [text, `\ufeff${text}`, ...wide, ...wide.map((each) => Buffer.from(each).swap16())])
    expect(await read(content)).toEqual({
      cases: [expect.objectContaining({ name: "é", outcome: "passed" })],
      suiteErrors: [],
    });
});

test.each([
  ["ISO-8859-1", "latin1"],
  ["utf-16", "utf8"],
  ["no-such-encoding", "utf8"],
])("XML that declares %s and is %s keeps its accents", async (declared, actual) => {
  const text = `<?xml version="1.0" encoding="${declared}"?>${junit('<testcase name="é"/>')}`;
  expect((await read(Buffer.from(text, actual))).cases).toMatchObject([{ name: "é" }]);
});

test("a TAP point that says ok over a failed subtest is counted as failed", async () => {
  const outcome = await judged(tap("    not ok 1 - b", "    1..1", "ok 1 - a", "1..1"));
  expect(outcome).toMatchObject({ passed: 0, failed: 1, skipped: 0 });
});

test.each([
  ["JUnit XML", (name) => `<testsuite name="${name}">${PASSES}</testsuite>`],
  [
    "TRX",
    (name) => trx(trxResult("a", "Passed"), `<UnitTest id="a"><TestMethod className="${name}"/></UnitTest>`),
  ],
  ["TAP", (name) => tap("    ok 1", "    1..1", `ok 1 - ${name}`, "1..1")],
])("%s: the name of a suite, which each of its cases repeats, has a limit", async (_, reportWith) => {
  expect(await read(reportWith("x".repeat(10_000)))).toHaveProperty("cases");
  expect(await read(reportWith("x".repeat(10_001)))).toMatch(/suite with too long a name.*10,000/);
});
