import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readReport } from "../../../src/checks/tests/reports/read.js";
import { runTestsCheck } from "../../../src/checks/tests/tests.js";
import { shellQuote } from "../../../src/support/text.js";
import { asShown } from "../../support/checks.js";
import { needSampleData, SAMPLE_DATA } from "../../support/needs.js";
import { project } from "../../support/project.js";
import { read } from "../../support/reports.js";

const outcomes = async (content) => (await read(content)).cases.map(({ outcome }) => outcome);
const suite = (cases) => `<testsuite name="s" tests="99" failures="0">${cases}</testsuite>`;

test.each([
  ['<testcase name="a"/>', "passed"],
  ['<testcase name="a"><system-out>&lt;failure/></system-out></testcase>', "passed"],
  ['<testcase name="a"><flakyFailure/></testcase>', "passed"],
  ['<testcase name="a"><skipped/></testcase>', "skipped"],
  ['<testcase name="a" status="disabled"/>', "skipped"],
  ['<testcase name="a" status="run" result="suppressed"/>', "skipped"],
  ['<testcase name="a"><failure/></testcase>', "failed"],
  ['<testcase name="a"><error/><skipped/></testcase>', "failed"],
  ['<testcase name="a"><skipped/><rerunFailure/></testcase>', "failed"],
  ['<testcase name="a" status="failed"/>', "failed"],
  ['<testcase name="a"><failure message="\u001b[31mred&#27;">\u0000</failure></testcase>', "failed"],
])("%j is %s", async (testCase, outcome) => {
  expect(await outcomes(suite(testCase))).toEqual([outcome]);
});

test("a BOM, CRLF, UTF-16 and leading blank lines read the same", async () => {
  const text = `<?xml version="1.0"?>\r\n${suite('\r\n<testcase name="é"/>\r\n')}\r\n`;
  for (const content of [`\ufeff${text}`, `\n\n${text}`, Buffer.from(`\ufeff${text}`, "utf16le")]) {
    expect((await read(content)).cases).toMatchObject([{ name: "é", outcome: "passed" }]);
  }
});

test("a report that is cut off anywhere is never read as whole", async () => {
  const whole = `<testsuites>${suite('<testcase name="a"/><testcase name="b"><failure>x</failure></testcase>')}</testsuites>`;
  const cuts = project(
    Object.fromEntries([...whole].map((_, length) => [`${length}`, whole.slice(0, length)])),
  );
  for (let length = 0; length < whole.length; length++)
    expect(await readReport(cuts.path(`${length}`))).toMatch(/^is (cut off|empty)/);
});

test.each([
  ["All tests passed.", /neither JUnit XML/],
  ['<html><testcase name="a"/></html>', /starts with <html>/],
  [`${suite("")}${suite("")}`, /not valid/],
  [`<!DOCTYPE t [<!ENTITY e "boom">]>${suite('<testcase name="&e;"/>')}`, /undefined entity/],
  ["<testsuite>".repeat(5000), /nests deeper/],
])("case %# is refused", async (content, message) => {
  expect(await read(content)).toMatch(message);
});

test.each([
  ['{"testResults": [', /cut off/],
  ['{"results": {"tests": []}}', /not that of `jest --json`/],
  ['{"testResults": [], "wasInterrupted": true}', /interrupted/],
])("the JSON %s is refused", async (content, message) => {
  expect(await read(content)).toMatch(message);
});

describe("reports that other tools wrote", () => {
  const folder = join(SAMPLE_DATA, "test-reports");
  const check = (file) =>
    runTestsCheck(
      { run: `cat ${shellQuote(join(folder, file))} > {report}`, env: {}, timeoutMs: 60_000 },
      { root: folder, placeOf: () => undefined },
    ).then(asShown);

  test("give their known counts, and are green only if a test passed and none failed, not even once", async (context) => {
    needSampleData(context);
    const rows = readFileSync(join(folder, "expected.tsv"), "utf8")
      .trim()
      .split("\n")
      .map((line) => line.split("\t"));
    expect(rows).toHaveLength(26);
    for (const [file, ...counts] of rows.slice(1)) {
      const [passed, failed, skipped] = counts.map(Number);
      const isGreen =
        passed > 0 && failed === 0 && !["gen-node-exit0.xml", "surefire-flaky.xml"].includes(file);
      expect(await check(file), file).toMatchObject({
        passed,
        failed,
        skipped,
        verdict: isGreen ? "green" : "red",
      });
    }
  });
});
