// The three formats, from a report in memory.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readReport } from "../../src/checks/tests/reports/read.js";
import { renderAnnotations } from "../../src/report/ci/annotations.js";
import { renderJunit } from "../../src/report/ci/junit.js";
import { jsonWithoutCommands, withoutCommands } from "../../src/report/ci/plain-log.js";
import { renderSarif } from "../../src/report/ci/sarif.js";
import { renderStepSummary } from "../../src/report/ci/step-summary.js";
import { code, codeBlock, inline } from "../../src/report/markdown.js";
import { oneLine, printable } from "../../src/support/text.js";
import {
  HOSTILE,
  parsedMarkdown,
  sarifResults,
  sarifRun,
  workflowCommands,
  xmlElements,
} from "../support/ci.js";
import { tempFolder } from "../support/project.js";

const entry = (more) => ({
  rule: "check",
  name: "unit",
  outcome: "passed",
  state: "green",
  summary: "fine",
  ...more,
});
const report = (verdict, entries, summary = "why") => ({
  command: "gate",
  verdict,
  summary,
  entries,
  notes: [],
  home: { file: "app/lackmus.json" },
});

async function readBack(xml) {
  const path = join(tempFolder(), "report.xml");
  writeFileSync(path, xml);
  return (await readReport(path)).cases;
}

const anyText = fc
  .array(
    fc.oneof(
      fc.constantFrom(...HOSTILE, ..."\\`*_[]()<>|~$&#!-+=:.1a \n\r\t\0\x1b\uffff", "\ud800", "::", "##["),
      fc.string({ unit: "binary", maxLength: 3 }),
    ),
    { maxLength: 8 },
  )
  .map((parts) => parts.join(""));
const SEEDED = { seed: 7, numRuns: 100 };

test.for(["red", "unknown", "needs-person"])(
  "%s is a failure in each format, with no entry that failed",
  async (verdict) => {
    const given = report(verdict, [entry()]);
    const xml = renderJunit(given);
    expect((await readBack(xml)).map(({ outcome }) => outcome)).toEqual(["failed", "passed"]);
    expect(xmlElements(xml)[0]).toMatchObject(verdict === "unknown" ? { errors: "1" } : { failures: "1" });
    const sarif = renderSarif(given, "1.0.0");
    expect(sarifResults(sarif)).toEqual(["error verdict app/lackmus.json:1"]);
    expect(sarifRun(sarif).invocations[0].executionSuccessful).toBe(verdict !== "unknown");
    expect(workflowCommands(renderAnnotations(given).join("\n"))).toEqual([
      { name: "error", title: `lackmus gate: ${verdict}`, message: "why" },
    ]);
    expect(renderStepSummary(given)).toMatch(new RegExp(`^## [^✅]+ lackmus gate: ${verdict}\n`));
  },
);

test("green is no failure in any format, with a warning and an open criterion", async () => {
  const given = report("green", [entry({ outcome: "warning" }), entry({ outcome: "open" })]);
  expect((await readBack(renderJunit(given))).map(({ name, outcome }) => `${name} ${outcome}`)).toEqual([
    "lackmus gate passed",
    "unit passed",
    "unit (2) skipped",
  ]);
  expect(sarifResults(renderSarif(given, "1.0.0"))).toEqual(["warning check app/lackmus.json:1"]);
  expect(renderAnnotations(given)).toEqual([expect.stringMatching(/^::warning /)]);
});

test("any text leaves the structure of each format as it is", () => {
  const given = (text) => {
    const common = {
      name: `n${text}`,
      summary: `s${text}`,
      details: text,
      place: { file: `f${text}`, line: 3 },
    };
    return report("red", [entry({ ...common, outcome: "failed" }), entry(common)], `v${text}`);
  };
  const shapes = (text) => ({
    xml: xmlElements(renderJunit(given(text))).map(({ tag }) => tag),
    sarif: sarifRun(renderSarif(given(text), "1.0.0")).results.length,
    markdown: parsedMarkdown(renderStepSummary(given(text))).types,
    commands: workflowCommands(renderAnnotations(given(text)).join("\n")).map(Object.keys),
  });
  const plain = shapes("");
  fc.assert(
    fc.property(anyText, (text) => void expect(shapes(text)).toEqual(plain)),
    SEEDED,
  );
});

test.for(HOSTILE)("%j arrives as it was written", async (text) => {
  const given = report("red", [
    entry({ outcome: "failed", name: text, summary: text, place: { file: text } }),
  ]);
  expect(oneLine((await readBack(renderJunit(given)))[1].name)).toBe(oneLine(text));
  expect(workflowCommands(renderAnnotations(given)[1])).toMatchObject([
    { file: text, message: printable(text) },
  ]);
  const [{ locations, message }] = sarifRun(renderSarif(given, "1.0.0")).results;
  expect(decodeURIComponent(locations[0].physicalLocation.artifactLocation.uri)).toBe(text);
  expect(message.text).not.toContain("](");
});

test("Markdown shows any text as that text, in a line, a span and a block", () => {
  fc.assert(
    fc.property(anyText, (text) => {
      const line = printable(oneLine(text));
      for (const [start, end] of [
        ["", ""],
        ["- ", ""],
        ["## ", ""],
        ["| ", " |\n| - |"],
      ])
        expect(parsedMarkdown(start + inline(text) + end).texts.join("")).toBe(line);
      expect(parsedMarkdown(code(text)).texts.join("")).toBe(line);
      expect(parsedMarkdown(codeBlock(text))).toEqual({
        types: ["fence"],
        texts: [`${printable(text).trimEnd()}\n`],
      });
    }),
    { seed: 7, numRuns: 300 },
  );
  expect(inline("snake_case & more, see www.a.example or a@b")).toBe(
    "snake_case & more, see www\\.a.example or a\\@b",
  );
});

test("no text in the log is a workflow command, and JSON keeps its value", () => {
  expect(workflowCommands(HOSTILE.join("\n")).length).toBe(3);
  fc.assert(
    fc.property(anyText, (text) => {
      expect(workflowCommands(withoutCommands(text))).toEqual([]);
      const json = jsonWithoutCommands(JSON.stringify({ text }, null, 2));
      expect([workflowCommands(json), JSON.parse(json)]).toEqual([[], { text }]);
    }),
    SEEDED,
  );
});

test("a huge verdict stays within GitHub's limits, with its faults first", () => {
  const many = (amount, outcome, details) =>
    Array.from({ length: amount }, (_, index) => entry({ name: `${outcome}-${index}`, outcome, details }));
  const given = report("red", [...many(5000, "warning"), ...many(60, "failed", "€".repeat(10_000))]);
  const summary = renderStepSummary(given);
  expect(Buffer.byteLength(summary)).toBeLessThanOrEqual(1024 * 1024);
  expect(summary).toMatch(/failed-0[\s\S]*```\n\n… and 5,0\d\d more entries/);
  const commands = workflowCommands(renderAnnotations(given).join("\n"));
  expect(commands.map(({ name }) => name)).toEqual([
    ...Array(10).fill("error"),
    ...Array(10).fill("warning"),
  ]);
  expect(commands[0].message).toContain("51 more");
  expect(Math.max(...commands.map(({ message }) => message.length))).toBeLessThanOrEqual(4096);
  const { results, properties } = JSON.parse(renderSarif(given, "1.0.0")).runs[0];
  expect([results.length, results[0].level, properties.omittedResults]).toEqual([5000, "error", 60]);
});
