// Test reports as text, and what a tests check makes of them.

import { readReport } from "../../src/checks/tests/reports/read.js";
import { markersOfCase } from "../../src/checks/tests/reports/tags.js";
import { runTestsCheck } from "../../src/checks/tests/tests.js";
import { asShown } from "./checks.js";
import { project } from "./project.js";

export const read = (content) => readReport(project({ report: content }).path("report"));

export const runTests = ({ root }, check, context = {}) =>
  runTestsCheck(
    { env: {}, timeoutMs: 60_000, ...check },
    { root, placeOf: () => undefined, ...context },
  ).then(asShown);

/** The command exits with 0, so the report alone decides. */
export const judged = (content) => runTests(project({ report: content }), { run: "cat report > {report}" });

export const markersIn = async (content) => (await read(content)).cases.map(markersOfCase);

export const junit = (inner, attributes = "") => `<testsuite name="s" ${attributes}>${inner}</testsuite>`;

export const trx = (results, definitions = "", summary = '<ResultSummary outcome="Completed"/>') =>
  `<TestRun><Results>${results}</Results><TestDefinitions>${definitions}</TestDefinitions>${summary}</TestRun>`;

export const trxResult = (name, outcome, inner = "") =>
  `<UnitTestResult testId="${name}" testName="${name}" outcome="${outcome}">${inner}</UnitTestResult>`;

export const ctrf = (tests, summary = { failed: 0 }) => JSON.stringify({ results: { summary, tests } });

export const jestJson = (assertionResults, more = {}) =>
  JSON.stringify({
    ...more,
    testResults: [{ assertionResults, message: "", name: "a.test.js", status: "passed" }],
  });

export const tap = (...lines) => `${lines.join("\n")}\n`;
