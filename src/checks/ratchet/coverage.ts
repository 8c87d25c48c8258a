// Adds up coverage, whichever format it came in.

import { relative, resolve } from "node:path";
import type { COVERAGE_METRICS } from "../../config/ratchet.js";
import { shorten } from "../../support/text.js";
import { shareFigure } from "./figure.js";
import { type Measurement, nothingMeasured } from "./reading.js";

export type CoverageMetric = (typeof COVERAGE_METRICS)[number];

/** A line, statement, function or branch. */
export interface CoverageItem {
  line: number;
  isCovered: boolean;
}

export interface FileCoverage {
  file: string;
  covered: number;
  total: number;
  /** Of what is not covered, where the format tells. */
  lines?: number[];
}

export function coverageOf(file: string, items: CoverageItem[]): FileCoverage {
  const missed = items.filter(({ isCovered }) => !isCovered);
  const lines = [...new Set(missed.map(({ line }) => line))].filter((line) => line > 0).sort((a, b) => a - b);
  return { file, covered: items.length - missed.length, total: items.length, lines };
}

/** An item that is named again is one item, covered if it was either time. */
export function addHits<Key>(items: Map<Key, CoverageItem>, key: Key, line: number, hits: number): void {
  const known = items.get(key);
  if (known) known.isCovered ||= hits > 0;
  else items.set(key, { line, isCovered: hits > 0 });
}

export function coverageReading(
  metric: CoverageMetric,
  files: FileCoverage[],
  root: string,
  ignored = 0,
): Measurement {
  const sum = (field: "covered" | "total"): number => files.reduce((all, file) => all + file[field], 0);
  const [covered, total] = [sum("covered"), sum("total")];
  if (total === 0)
    throw nothingMeasured(
      `it has no ${metric}`,
      `Make the tool include the source files and count their ${metric}, or choose another "metric".`,
    );
  const gaps = uncoveredIn(metric, files, root);
  const detail = `${covered} of ${total} ${metric} covered`;
  return { measures: metric, better: "higher", figure: shareFigure(covered, total), detail, ignored, gaps };
}

/** The files with the most that is not covered come first. */
export function uncoveredIn(metric: CoverageMetric, files: FileCoverage[], root: string): string[] {
  const missed = (file: FileCoverage): number => file.total - file.covered;
  return files
    .filter((file) => missed(file) > 0)
    .sort((a, b) => missed(b) - missed(a))
    .map((each) => {
      const where = each.lines?.length ? `, at ${shorten(rangesOf(each.lines), 200)}` : "";
      return `${relative(root, resolve(root, each.file))}: ${missed(each)} of ${each.total} ${metric} not covered${where}`;
    });
}

function rangesOf(lines: number[]): string {
  const parts = lines.map((line, index) => {
    if (lines[index - 1] !== line - 1) return `, ${line}`;
    return lines[index + 1] === line + 1 ? "" : `-${line}`;
  });
  return parts.join("").slice(2);
}
