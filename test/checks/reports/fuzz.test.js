import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readReport } from "../../../src/checks/tests/reports/read.js";
import { showsFailure } from "../../../src/checks/tests/reports/report.js";
import { markersOfCase } from "../../../src/checks/tests/reports/tags.js";
import { project } from "../../support/project.js";
import { ctrf, jestJson, junit, tap, trx, trxResult } from "../../support/reports.js";

const SEED = 7;
const escaped = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
const xmlOf = (tests, write) => tests.map(({ name, outcome }) => write(escaped(name), outcome)).join("");

const WRITERS = {
  "JUnit XML": (tests) =>
    junit(
      xmlOf(tests, (name, outcome) => {
        const result = { passed: "", failed: "<failure/>", skipped: "<skipped/>" }[outcome];
        return `<testcase name="${name}"><property name="spot" value="A"/>${result}</testcase>`;
      }),
    ),
  TRX: (tests) =>
    trx(
      xmlOf(tests, (name, outcome) =>
        trxResult(name, { passed: "Passed", failed: "Failed", skipped: "NotExecuted" }[outcome]),
      ),
      '<UnitTest id="t"><Properties><Property Key="spot" Value="A"/></Properties></UnitTest>',
    ),
  TAP: (tests) =>
    tap(
      ...tests.map(({ name, outcome }, index) => {
        const point = `ok ${index + 1} - ${name.replace(/[\\#]/g, "\\$&")}`;
        return { passed: point, failed: `not ${point}`, skipped: `${point} # SKIP` }[outcome];
      }),
      `1..${tests.length}`,
    ),
  CTRF: (tests) => ctrf(tests.map(({ name, outcome }) => ({ name, status: outcome, tags: ["A"] }))),
  "Jest's JSON": (tests) =>
    jestJson(tests.map(({ name, outcome }) => ({ ancestorTitles: [], title: name, status: outcome }))),
};

const NOISE = [
  ...'<>&"#\\{}[]:,é😀 ',
  ...["<failure/>", "</testcase>", "<Results>", "<InnerResults>", "]]>", "&#0;", "null", "# SKIP", "not ok"],
];
const LINES = [
  "\n",
  "\r",
  "\0",
  "\n    ok 1\n",
  "\n  ---\n",
  "\n1..0\n",
  "\n# Subtest\n",
  "\n}\n",
  "\nBail out!",
];
const run = fc.array(
  fc.record({
    name: fc.string({ unit: fc.constantFrom(...NOISE), maxLength: 5 }).map((text) => `t${text}t`),
    outcome: fc.constantFrom("passed", "failed", "skipped"),
  }),
  { minLength: 1, maxLength: 5 },
);
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(12), fc.constantFrom("", ...NOISE, ...LINES)), {
  minLength: 1,
  maxLength: 4,
});
const isClean = (report) => typeof report !== "string" && !report.gap && !showsFailure(report);

test.each(Object.entries(WRITERS))(
  "%s: names stay text, a cut shows, and damage throws nothing",
  async (_, write) => {
    const path = project().path("report");
    const read = (text) => {
      writeFileSync(path, text);
      return readReport(path);
    };
    const property = fc.asyncProperty(run, fc.nat(), edits, async (tests, cut, changes) => {
      const text = write(tests).trimEnd();
      expect((await read(text)).cases).toMatchObject(tests);
      expect(isClean(await read(text.slice(0, cut % text.length)))).toBe(false);
      const damaged = changes.reduce((rest, [place, removed, added]) => {
        const at = place % (rest.length + 1);
        return rest.slice(0, at) + added + rest.slice(at + removed);
      }, text);
      const report = await read(damaged);
      if (typeof report === "string") expect(report).toMatch(/^(is|has|nests) /);
      else for (const testCase of report.cases) expect(markersOfCase(testCase).claims).toBeInstanceOf(Array);
    });
    await fc.assert(property, { seed: SEED, numRuns: 50 });
  },
);
