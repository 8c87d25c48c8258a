// Reads Istanbul's coverage-summary.json and coverage-final.json, which nyc, c8, Jest and Vitest write.

import { z } from "zod";
import { COVERAGE_METRICS, type Metric } from "../../config/ratchet.js";
import {
  addHits,
  type CoverageItem,
  type CoverageMetric,
  coverageOf,
  coverageReading,
  uncoveredIn,
} from "./coverage.js";
import { inShape, type Measurement, metricAmong } from "./reading.js";

const FORMAT = "Istanbul's coverage";

const amount = z.int().min(0);
const counts = z
  .object({ total: amount, covered: amount, skipped: amount.default(0) })
  .refine(({ total, covered }) => covered <= total);

const range = z.object({ start: z.object({ line: z.number().nullish() }) });
const located = z.object({ loc: range.optional() });
/** A count that a tool could not work out is NaN, which JSON writes as null. */
const hits = z.number().nullable();
const fileCoverage = z.object({
  statementMap: z.record(z.string(), z.object({ start: z.object({ line: z.number() }) })),
  fnMap: z.record(z.string(), located),
  branchMap: z.record(z.string(), located),
  s: z.record(z.string(), hits),
  f: z.record(z.string(), hits),
  b: z.record(z.string(), z.array(hits)),
});

export function isSummary(report: object): boolean {
  return "total" in report && "covered" in Object(Object(report.total).lines);
}

/** With no file in it, it is `{}`. */
export function isFinal(report: object): boolean {
  const [first = { statementMap: {} }] = Object.values(report);
  return "statementMap" in Object(first);
}

export function readSummary(report: object, wanted: Metric | undefined, root: string): Measurement {
  const metric = metricAmong(COVERAGE_METRICS, wanted, FORMAT);
  const read = (name: string): z.output<typeof counts> =>
    inShape(counts, Object(Object(report)[name])[metric], [name, metric]);
  const all = read("total");
  const files = Object.keys(report).flatMap((file) => (file === "total" ? [] : { file, ...read(file) }));
  const reading = coverageReading(metric, [{ file: "total", ...all }], root, all.skipped);
  return files.length > 0 ? { ...reading, gaps: uncoveredIn(metric, files, root) } : reading;
}

export function readFinal(report: object, wanted: Metric | undefined, root: string): Measurement {
  const metric = metricAmong(COVERAGE_METRICS, wanted, FORMAT);
  const files = Object.entries(report).map(([file, data]) =>
    coverageOf(file, itemsOf(inShape(fileCoverage, data, [file]), metric)),
  );
  return coverageReading(metric, files, root);
}

function itemsOf(file: z.output<typeof fileCoverage>, metric: CoverageMetric): CoverageItem[] {
  const item = (where: z.output<typeof range> | undefined, times: number | null): CoverageItem => ({
    line: where?.start.line ?? 0,
    isCovered: (times ?? 0) > 0,
  });
  if (metric === "functions")
    return Object.entries(file.f).map(([id, times]) => item(file.fnMap[id]?.loc, times));
  if (metric === "branches")
    return Object.entries(file.b).flatMap(([id, arms]) =>
      arms.map((times) => item(file.branchMap[id]?.loc, times)),
    );
  const statements = Object.entries(file.s).map(([id, times]) => item(file.statementMap[id], times));
  if (metric === "statements") return statements;
  // A line is covered if a statement that starts on it is.
  const lines = new Map<number, CoverageItem>();
  for (const { line, isCovered } of statements) addHits(lines, line, line, Number(isCovered));
  return [...lines.values()];
}
