// Reads an lcov tracefile, as geninfo(1) describes it. The entries count, not the totals that a section states.

import { resolve } from "node:path";
import type { Metric } from "../../config/ratchet.js";
import { quote, shorten } from "../../support/text.js";
import { addHits, type CoverageItem, coverageOf, coverageReading } from "./coverage.js";
import { type Measurement, malformed, metricAmong } from "./reading.js";

const METRICS = ["lines", "functions", "branches"] as const;
/** Tools write a count that has overflowed as a negative number, and a large one with an exponent. */
const HITS = String.raw`(?<hits>-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)`;
const ENTRIES = new Map(
  Object.entries({
    DA: String.raw`(?<line>\d+),${HITS}(?:,[^,]*)?`,
    FN: String.raw`(?<line>\d+),(?:\d+,)?(?<name>.*)`,
    FNDA: `${HITS},(?<name>.*)`,
    FNL: String.raw`(?<name>\d+),(?<line>\d+)(?:,\d+)?`,
    FNA: String.raw`(?<name>\d+),${HITS},.*`,
    BRDA: String.raw`(?<line>\d+),[ef]?(?<excluded>U)?(?<name>\d+,.*),(?:-|${HITS})`,
  }).map(([key, fields]) => [key, new RegExp(`^${key}: *${fields}$`)]),
);

/** All that the sections for one source file say. */
interface Source extends Record<(typeof METRICS)[number], Map<string | number, CoverageItem>> {
  excludedBranches: Set<string>;
}

interface Section {
  source: Source;
  /** How often each FN and FNDA name has come. Methods of two classes may share one. */
  repeats: Map<string, number>;
  /** The line of each FNL index, which its aliases share. */
  leaders: Map<string, number>;
}

export function isLcov(text: string): boolean {
  return /^\s*(?:#.*\s+)*(?:TN|SF):/.test(text);
}

export function readLcov(text: string, wanted: Metric | undefined, root: string): Measurement {
  const metric = metricAmong(METRICS, wanted, "an lcov tracefile");
  const sources = [...sourcesIn(text, root)];
  const files = sources.map(([file, source]) => coverageOf(file, [...source[metric].values()]));
  const excluded = sources.reduce((sum, [, source]) => sum + source.excludedBranches.size, 0);
  return coverageReading(metric, files, root, metric === "branches" ? excluded : 0);
}

function sourcesIn(text: string, root: string): Map<string, Source> {
  const sources = new Map<string, Source>();
  let section: Section | undefined;
  let number = 0;
  for (const [raw] of text.matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g)) {
    number++;
    const line = raw.trim();
    const [key = ""] = line.split(":", 1);
    if (key === "SF") {
      if (section) throw malformed('the section before this one has no "end_of_record"', number);
      const file = resolve(root, line.slice("SF:".length).trim());
      const source = sources.get(file) ?? emptySource();
      sources.set(file, source);
      section = { source, repeats: new Map(), leaders: new Map() };
    } else if (line === "end_of_record") section = undefined;
    else if (!isUnderstood(line, key, section))
      throw malformed(`${quote(shorten(line, 60))} is no lcov entry that can stand here`, number);
  }
  if (section) throw malformed('it is cut off before its last "end_of_record"');
  return sources;
}

function emptySource(): Source {
  return { lines: new Map(), functions: new Map(), branches: new Map(), excludedBranches: new Set() };
}

/** Enters the line into its section. Totals, comments and the entries of other metrics are passed over. */
function isUnderstood(text: string, key: string, section: Section | undefined): boolean {
  const pattern = ENTRIES.get(key);
  if (!pattern) return /^($|#|[A-Z]+:)/.test(text);
  const fields = pattern.exec(text)?.groups;
  if (!fields || !section) return false;
  const { source, repeats, leaders } = section;
  const { name = "" } = fields;
  const [line, hits] = [Number(fields.line ?? 0), Number(fields.hits ?? 0)];
  if (key === "DA") addHits(source.lines, line, line, hits);
  else if (key === "BRDA" && fields.excluded) source.excludedBranches.add(`${line},${name}`);
  else if (key === "BRDA") addHits(source.branches, `${line},${name}`, line, hits);
  else if (key === "FN" || key === "FNDA") {
    const repeat = (repeats.get(`${key} ${name}`) ?? 0) + 1;
    repeats.set(`${key} ${name}`, repeat);
    addHits(source.functions, `${repeat} ${name}`, line, hits);
  } else {
    if (key === "FNL") leaders.set(name, line);
    const start = leaders.get(name);
    if (start === undefined) return false;
    addHits(source.functions, start, start, hits);
  }
  return true;
}
