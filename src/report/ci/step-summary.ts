// A verdict as Markdown, for the summary of a step on GitHub.

import type { Place } from "../../support/errors.js";
import { count, shorten } from "../../support/text.js";
import { code, codeBlock, inline } from "../markdown.js";
import { type CiEntry, type CiReport, entryTextOf, isFault } from "./report.js";

/** GitHub drops a step's whole summary if it is larger. */
export const MAX_SUMMARY_BYTES = 1024 * 1024;
const CLOSING_BYTES = 200;
const MAX_DETAIL_CHARS = 8000;
const MAX_CELL_CHARS = 200;
const SIGNS = { green: "✅", red: "❌", unknown: "⚠️", "needs-person": "✋" } as const;
const TABLE_HEAD = "\n| State | Kind | Name | Summary | Place |\n| --- | --- | --- | --- | --- |\n";

export function renderStepSummary(report: CiReport, maxBytes = MAX_SUMMARY_BYTES): string {
  const { command, verdict, summary, entries, notes, flag } = report;
  const head = [
    `## ${SIGNS[verdict]} lackmus ${command}: ${verdict}\n`,
    `\n${inline(shorten(summary, MAX_DETAIL_CHARS))}\n`,
    ...(flag && Buffer.byteLength(flag) < maxBytes / 4
      ? [
          `\nOnce a code owner has reviewed what waits for a person, this approves it:\n\n${codeBlock(flag)}\n`,
        ]
      : []),
    ...notes.map((note) => `\n${codeBlock(shorten(note, MAX_DETAIL_CHARS))}\n`),
  ];
  const rest = entries.filter((entry) => !isFault(entry));
  rest.sort((a, b) => Number(a.outcome === "passed") - Number(b.outcome === "passed"));
  const parts = [
    ...entries.filter(isFault).map(section),
    ...rest.map((entry, index) => (index === 0 ? TABLE_HEAD : "") + row(entry)),
  ];
  let room = maxBytes - CLOSING_BYTES - Buffer.byteLength(head.join(""));
  const shown = parts.filter((part) => {
    room -= Buffer.byteLength(part);
    return room >= 0;
  });
  const omitted = parts.length - shown.length;
  const closing =
    omitted > 0 ? `\n… and ${count(omitted, "more entry", "more entries")}, which the log has.\n` : "";
  return [...head, ...shown, closing].join("");
}

function section(entry: CiEntry): string {
  const { rule, name, state, place } = entry;
  const where = place ? `\nIn ${code(describe(place))}:\n` : "";
  const heading = `### ${state}: ${rule} ${code(shorten(name, MAX_CELL_CHARS))}`;
  return `\n${heading}\n${where}\n${codeBlock(shorten(entryTextOf(entry), MAX_DETAIL_CHARS))}\n`;
}

function row({ state, rule, name, summary, place }: CiEntry): string {
  const cells = [state, rule, name, summary, place ? describe(place) : ""];
  return `| ${cells.map((cell) => inline(shorten(cell, MAX_CELL_CHARS))).join(" | ")} |\n`;
}

function describe({ file, line }: Place): string {
  return line === undefined ? file : `${file}:${line}`;
}
