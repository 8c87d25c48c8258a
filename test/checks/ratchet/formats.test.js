// Each format gives the figure that its own tools give, and a report that shows nothing gives none.

import { join } from "node:path";
import * as fc from "fast-check";
import istanbul from "istanbul-lib-coverage";
import { calculateMetrics } from "mutation-testing-metrics";
import { describe, expect, test } from "vitest";
import { numberOf } from "../../../src/checks/ratchet/figure.js";
import { readFinal } from "../../../src/checks/ratchet/istanbul.js";
import { readLcov } from "../../../src/checks/ratchet/lcov.js";
import { readMutationReport } from "../../../src/checks/ratchet/mutation.js";
import { COVERAGE_METRICS } from "../../../src/config/ratchet.js";
import { project, tempFolder } from "../../support/project.js";
import { floorOf, lcov, measure, mutationReport, ratchetProject, SOURCE } from "../../support/ratchets.js";

const SEEDED = { seed: 6, numRuns: 200 };
const figureOf = async (...given) => (await measure(...given)).ratchet?.figure;
const summaryOf = (covered, total, pct) => ({
  total: Object.fromEntries(COVERAGE_METRICS.map((metric) => [metric, { total, covered, skipped: 0, pct }])),
});

describe("a mutation report", () => {
  test("has the scores of mutation-testing-metrics", () => {
    const { root } = project({ "src/a.js": SOURCE });
    const status = fc.constantFrom(
      ...["Killed", "Timeout", "Survived", "NoCoverage", "CompileError", "RuntimeError", "Ignored"],
    );
    const property = fc.property(fc.array(status, { maxLength: 12 }), (statuses) => {
      const report = mutationReport(statuses);
      const { metrics } = calculateMetrics(report.files);
      const score = (metric) => numberOf(readMutationReport(report, metric, root, false).figure);
      if (metrics.totalValid === 0) return void expect(score).toThrow("measured nothing");
      expect(score()).toBeCloseTo(metrics.mutationScore, 10);
      expect(score("ignored-mutants")).toBe(metrics.ignored);
      if (metrics.totalCovered === 0) expect(() => score("covered-mutants")).toThrow("measured nothing");
      else expect(score("covered-mutants")).toBeCloseTo(metrics.mutationScoreBasedOnCoveredCode, 10);
    });
    fc.assert(property, SEEDED);
  });

  test("that slips names the survivors, and counts what was ignored or timed out", async () => {
    const report = mutationReport(["Killed", "Timeout", "Survived", "Ignored"]);
    expect(await measure(report, { floor: floorOf(100, "mutants") })).toMatchObject({
      verdict: "red",
      summary: "66.66% (2 of 3 mutants killed, 1 by a timeout, 1 more ignored); worse than its floor of 100%",
      output: "src/a.js:1: Survived: ArithmeticOperator → a - b",
    });
  });

  test("can hold the ignored mutants down", async () => {
    const options = { metric: "ignored-mutants", floor: floorOf(0, "ignored-mutants", "lower") };
    expect((await measure(mutationReport(["Killed", "Ignored"]), options)).verdict).toBe("red");
  });

  test.for([
    ["a mutant is Pending", mutationReport(["Killed", "Pending"]), {}, "1 mutant still Pending"],
    ["the source has changed", mutationReport(["Killed"]), { "src/a.js": "new" }, '"src/a.js" is not the'],
    [
      "a test is gone",
      mutationReport(["Killed"], { testFiles: { "a.test.js": { source: "test()", tests: [] } } }),
      {},
      '"a.test.js", which is not there',
    ],
  ])("is stale if %s", async ([, report, files, message]) => {
    const result = await measure(report, { files, floor: floorOf(0, "mutants") });
    expect([result.verdict, result.summary]).toEqual(["unknown", "the report is stale"]);
    expect(result.problems[0].message).toContain(message);
  });

  test("is not stale for line ends, a container's paths, a subfolder, or a file without a score", async () => {
    const report = mutationReport(["Killed"], { projectRoot: "/in/a/container" });
    report.files = {
      "/in/a/container/src/a.js": report.files["src/a.js"],
      "src/b.js": { source: "left out", mutants: [] },
    };
    const files = { "src/a.js": `\ufeff${SOURCE.replace("\n", "\r\n")}` };
    expect(await figureOf(report, { files })).toBe("1/1");
    const user = ratchetProject("", { files: { "src/a.js": "other", "part/src/a.js": SOURCE } });
    user.write({ given: mutationReport(["Killed"], { projectRoot: join(user.root, "part") }) });
    expect((await user.measure()).ratchet.figure).toBe("1/1");
  });

  test("may rest on an incremental file only without the guard", async () => {
    const guarded = { isolation: { temp: tempFolder() } };
    const summary = async (config, context) =>
      (await ratchetProject(mutationReport(["Killed"], { config })).measure(context)).summary;
    expect(await summary({ incremental: true })).toContain("100%");
    expect(await summary({ incremental: true, force: true }, guarded)).toContain("100%");
    expect(await summary({ incremental: true }, guarded)).toBe("the report is stale");
  });
});

test("coverage-final.json has the totals of istanbul-lib-coverage", () => {
  const hits = fc.nat(2);
  const file = fc.record({
    statements: fc.array(fc.tuple(fc.integer({ min: 1, max: 5 }), hits), { minLength: 1 }),
    f: fc.array(hits, { minLength: 1 }),
    b: fc.array(fc.array(hits, { minLength: 1 }), { minLength: 1 }),
  });
  const at = (line) => ({ start: { line, column: 0 }, end: { line, column: null } });
  const entry = ({ statements, f, b }, index) => [
    `/${index}.js`,
    {
      path: `/${index}.js`,
      statementMap: { ...statements.map(([line]) => at(line)) },
      fnMap: { ...f.map(() => ({ loc: at(1) })) },
      branchMap: { ...b.map(() => ({ loc: at(1) })) },
      s: { ...statements.map(([, times]) => times) },
      f: { ...f },
      b: { ...b },
    },
  ];
  const property = fc.property(fc.array(file, { minLength: 1, maxLength: 3 }), (files) => {
    const report = Object.fromEntries(files.map(entry));
    const theirs = istanbul.createCoverageMap(structuredClone(report)).getCoverageSummary();
    for (const metric of COVERAGE_METRICS)
      expect(readFinal(report, metric, "/").figure).toBe(`${theirs[metric].covered}/${theirs[metric].total}`);
  });
  fc.assert(property, { ...SEEDED, numRuns: 50 });
});

describe("lcov", () => {
  const section = (file, entries) => `SF:${file}\n${entries.replaceAll(" ", "\n")}\nend_of_record\n`;
  const read = (metric, ...sections) => readLcov(sections.join(""), metric, "/project");

  test("merges the sections of one file, however its path is written", () => {
    const sections = [
      section("a.js", "FN:1,f FN:5,g FNDA:1,f FNDA:0,g DA:1,1 DA:2,0 DA:3,0 BRDA:2,0,0,1 BRDA:2,0,1,-"),
      section("/project/a.js", "FN:5,g FNDA:0,g FNDA:0,f DA:1,0 DA:2,7 BRDA:2,0,0,0 BRDA:2,0,1,0"),
      section("b.js", "DA:1,0 DA:2,0 DA:3,0 DA:5,-1 DA:9,1.5e+10,c2hh LF:5 LH:5"),
    ];
    const figures = ["lines", "functions", "branches"].map((metric) => read(metric, ...sections).figure);
    expect(figures).toEqual(["3/8", "1/2", "1/2"]);
    expect(read("lines", ...sections).gaps).toEqual([
      "b.js: 4 of 5 lines not covered, at 1-3, 5",
      "a.js: 1 of 3 lines not covered, at 3",
    ]);
  });

  test.for([
    ["two methods of one name", "functions", "FN:1,get FN:9,12,get FNDA:4,get FNDA:0,get", "1/2"],
    [
      "the aliases of lcov 2.2",
      "functions",
      "FNL:0,1,4 FNA:0,0,f<a,b> FNA:0,2,f<c> FNL:1,8 FNA:1,0,g",
      "1/2",
    ],
    ["named and marked branches", "branches", "BRDA:1,0,f(a,b),1 BRDA:1,e1,0,- BRDA:1,fU2,0,0", "1/2"],
    ["entries of other metrics", "lines", "VER:7 MCDC:1,2,f,0,0,on DA:1,1", "1/1"],
  ])("reads %s", ([, metric, entries, figure]) => {
    expect(read(metric, section("a.c", entries)).figure).toBe(figure);
  });

  test("may have a comment, CRLF and a BOM", async () => {
    expect(await figureOf(`\ufeff# merged\n${lcov(1, 2)}`.replaceAll("\n", "\r\n"))).toBe("1/2");
  });
});

test("a summary's counts are read, not its rounded percentage", async () => {
  const report = summaryOf(99_999, 100_000, 100);
  report.total.branches = { total: 4, covered: 1, skipped: 2, pct: 25 };
  expect([await figureOf(report), await figureOf(report, { metric: "branches" })]).toEqual([
    "99999/100000",
    "1/4",
  ]);
});

test("a summary's total counts, even if it lists only some files", async () => {
  expect(await figureOf({ ...summaryOf(1, 10), "a.js": summaryOf(1, 1).total })).toBe("1/10");
});

test("a JSONPath reads one number, with every digit", async () => {
  const at = (path, given) => figureOf(given, { path, better: "lower" });
  expect(await at("$[?@.name == 'app'].size", '[{ "name": "app", "size": 9007199254740993 }]')).toBe(
    "9007199254740993",
  );
  expect(await at("$", "  0\n")).toBe("0");
});

const NUMBER = { path: "$..n", better: "higher" };
test.for([
  ["no mutants", mutationReport([]), {}, "measured nothing"],
  ["only ignored mutants", mutationReport(["Ignored", "CompileError"]), {}, "measured nothing"],
  ["a summary of 0 of 0", summaryOf(0, 0, "Unknown"), {}, "measured nothing"],
  ["a path to 100% of 0", summaryOf(0, 0, 100), { ...NUMBER, path: "$.total.lines.pct" }, "measured nothing"],
  ["coverage of no file", "{}", {}, "measured nothing"],
  ["lcov without lines", lcov(0, 0), {}, "measured nothing"],
  ["lcov without branches", lcov(1, 1), { metric: "branches" }, "measured nothing"],
  ["an empty file", "\n", {}, "measured nothing"],
  ["no match", { m: 1 }, NUMBER, "measured nothing"],
  ["two matches", [{ n: 1 }, { n: 1 }], NUMBER, "measured nothing"],
  ["null", { n: null }, NUMBER, "measured nothing"],
  ["a string", { n: "7" }, NUMBER, "measured nothing"],
  ["an infinite number", '{ "n": 1e999 }', NUMBER, "measured nothing"],
  ["a number too small to write out", '{ "n": 1e-999999999 }', NUMBER, "measured nothing"],
  ["NaN", '{ "n": NaN }', NUMBER, "not a JSON value"],
  ["a field given twice", '{ "n": 0, "n": 9 }', NUMBER, "given twice"],
  ["a wrong path", { n: 1 }, { ...NUMBER, path: "$[" }, "is no JSONPath"],
  ["more covered than there is", summaryOf(3, 2, 150), {}, "total.lines is missing, or is not"],
  ["an unknown status", mutationReport(["Killed", "Spared"]), {}, "mutants[1].status"],
  ["JSON that is cut off", JSON.stringify(summaryOf(1, 1, 100)).slice(0, -1), {}, "not closed"],
  ["lcov that is cut off", `${lcov(1, 1)}SF:b.js\nDA:1,1\n`, {}, "cut off"],
  ["lcov with a section that is cut off", `SF:b.js\nDA:1,1\n${lcov(1, 1)}`, {}, 'no "end_of_record"'],
  ["lcov with a broken entry", lcov(1, 2).replace("DA:2,0", "DA:2"), {}, '"DA:2" is no lcov entry'],
  ["a metric of another format", lcov(1, 1), { metric: "statements" }, 'has no "statements"'],
  ["JSON of another kind", { bytes: 1 }, {}, "no known format"],
  ["XML", "<coverage/>", {}, "no known format"],
])("%s gives no figure", async ([, report, check, message]) => {
  const { verdict, ratchet, problems } = await measure(report, { ...check, floor: floorOf(0) });
  expect([verdict, ratchet]).toEqual(["unknown", undefined]);
  expect(problems[0].message).toContain(message);
});
