// A verdict as JUnit XML. Its first case is the verdict itself, so that no reader can add up to a false green.

import { groupBy } from "../../support/lists.js";
import { oneLine, printable } from "../../support/text.js";
import { type CiEntry, type CiReport, entryTextOf, verdictEntry } from "./report.js";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const TAGS = { failed: "failure", unknown: "error", open: "skipped" } as const;

export function renderJunit(report: CiReport): string {
  const entries = [{ ...verdictEntry(report), details: report.notes.join("\n") }, ...report.entries];
  const suites = [...groupBy(entries, ({ rule }) => rule)].flatMap(([rule, cases]) => [
    `  <testsuite${attributes({ name: `lackmus.${rule}`, ...totals(cases) })}>`,
    ...withDistinctNames(cases).map(testCase),
    "  </testsuite>",
  ]);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: `lackmus ${report.command}`, ...totals(entries) })}>`,
    ...suites,
    "</testsuites>\n",
  ].join("\n");
}

/** Some readers keep one case of each name, which could be the one that passed. */
function withDistinctNames(cases: CiEntry[]): CiEntry[] {
  const seen = new Map<string, number>();
  return cases.map((entry) => {
    const name = oneLine(entry.name);
    const nth = (seen.get(name) ?? 0) + 1;
    seen.set(name, nth);
    return nth === 1 ? entry : { ...entry, name: `${name} (${nth})` };
  });
}

function testCase(entry: CiEntry): string {
  const { rule, name, outcome, state, summary, place, durationMs = 0 } = entry;
  const head = attributes({
    classname: `lackmus.${rule}`,
    name,
    time: seconds(durationMs),
    file: place?.file,
    line: place?.line,
  });
  const text = escaped(entryTextOf(entry));
  if (outcome === "passed" || outcome === "warning") {
    const prefix = outcome === "warning" ? "warning: " : "";
    return `    <testcase${head}>\n      <system-out>${prefix}${text}</system-out>\n    </testcase>`;
  }
  const tag = TAGS[outcome];
  const about = attributes({ message: `${state}: ${summary}`, type: outcome === "open" ? undefined : state });
  return `    <testcase${head}>\n      <${tag}${about}>${text}</${tag}>\n    </testcase>`;
}

function totals(entries: CiEntry[]): Record<string, string | number> {
  const ended = (wanted: CiEntry["outcome"]): number =>
    entries.filter(({ outcome }) => outcome === wanted).length;
  return {
    tests: entries.length,
    failures: ended("failed"),
    errors: ended("unknown"),
    skipped: ended("open"),
    time: seconds(entries.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0)),
  };
}

function seconds(ms: number): string {
  return (ms / 1000).toFixed(3);
}

function attributes(values: Record<string, string | number | undefined>): string {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ` ${name}="${escaped(String(value)).replace(/[\n\t]/g, " ")}"`)
    .join("");
}

/** XML 1.0 has no way to write a control code, half a surrogate pair, U+FFFE or U+FFFF. */
function escaped(text: string): string {
  return printable(text).replace(/[&<>"\p{Cs}\ufffe\uffff]/gu, (found) => ENTITIES[found] ?? "\ufffd");
}
