// Takes a report only if this run wrote it, and reads it in the format that its content shows.

import { readFileSync, type Stats, statSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { CheckConfigOf } from "../../config/schema.js";
import { decodeText, type TextFile } from "../../support/encoding.js";
import { codeOf, isLackmusError, messageOf } from "../../support/errors.js";
import { nextTickIn } from "../../support/file-clock.js";
import { realPathOf } from "../../support/files.js";
import { parseJson } from "../../support/json.js";
import { quoteAll } from "../../support/text.js";
import type { CheckContext } from "../context.js";
import { isFinal, isSummary, readFinal, readSummary } from "./istanbul.js";
import { isLcov, readLcov } from "./lcov.js";
import { isMutationReport, readMutationReport } from "./mutation.js";
import { numberReader } from "./number.js";
import { type Measurement, nothingMeasured, stale, UnusableReport } from "./reading.js";

const MAX_REPORT_MIB = 256;
/** A writer that sets the time itself, as an archiver does, may round it up by this much. */
const CLOCK_SLACK_MS = 2000;

interface ReportSource {
  /** The report lies at `path` from here. */
  folder: string;
  path: string;
  /** What messages call it. */
  name: string;
  /** When its writer began, by the file system's clock. */
  sinceMs: number;
  /** For a fix: who should have written it. */
  writer: string;
}

export function readerFor(
  { path, better, metric }: CheckConfigOf<"ratchet">,
  { root, isolation, placeOf }: CheckContext,
): (content: TextFile, name: string) => Measurement {
  const readNumber = path && better && numberReader(path, better, placeOf("path"));
  return (content, name) => {
    const { text } = content;
    if (text.trim() === "") throw nothingMeasured("it is empty", "Make the tool write its figures there.");
    if (readNumber) return readNumber(parseJson(content, name).text);
    if (isLcov(text)) return readLcov(text, metric, root);
    if (text.trimStart().startsWith("{")) {
      const report = parseJson(content, name).value as object;
      if (isMutationReport(report)) return readMutationReport(report, metric, root, isolation !== undefined);
      if (isSummary(report)) return readSummary(report, metric, root);
      if (isFinal(report)) return readFinal(report, metric, root);
    }
    throw new UnusableReport(
      "has no known format",
      "it is not Stryker's JSON, Istanbul's JSON or lcov",
      'Have the tool write one of those. For a number in other JSON, give "path" and "better".',
    );
  };
}

/** Is called before a check starts. What it gives is called once that has ended, before another can write. */
export async function prepareHandovers(context: CheckContext, temp: string): Promise<() => void> {
  const { root, hands = [] } = context;
  const sinceMs = await nextTickIn(temp);
  return () => {
    for (const handover of hands) {
      const { report = "", needs = [] } = handover.ratchet;
      const writer = `${needs.length > 1 ? "one of the checks" : "the check"} ${quoteAll(needs)}`;
      try {
        handover.report = freshText(
          { folder: root, path: report, name: report, sinceMs, writer },
          handover.ratchet,
          context,
        );
      } catch (error) {
        if (!isLackmusError(error)) throw error;
        // Another of the ratchet's needs may have written it.
        if (!handover.report || !(error instanceof UnusableReport && error.isUnwritten))
          handover.report = error;
      }
    }
  };
}

export function freshText(
  source: ReportSource,
  ratchet: CheckConfigOf<"ratchet">,
  { isolation, isWrittenByTests }: CheckContext,
): TextFile {
  const path = resolve(source.folder, source.path);
  try {
    const stats = statSync(path);
    // Through a link, Lackmus could be made to print a file that the sandbox hides.
    if (isolation && isReachedByLink(source.folder, path))
      throw new UnusableReport("is behind a link", "", "Under guard, give the path of the file itself.");
    requireFresh(stats, source);
    // A test may well measure a figure of its own, but not its own coverage.
    if (ratchet.path === undefined && isWrittenByTests?.(path))
      throw new UnusableReport(
        "was written by the tests or the code that they run",
        "",
        "Let only the tool write it.",
      );
    return decodeText(readFileSync(path), source.name);
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    if (codeOf(error) === "ENOENT")
      throw new UnusableReport("is missing", "", `Make ${source.writer} write it there.`);
    throw new UnusableReport("cannot be read", messageOf(error), "Check its path and permissions.");
  }
}

function isReachedByLink(folder: string, path: string): boolean {
  return realPathOf(path) !== resolve(realPathOf(folder) ?? folder, relative(folder, path));
}

function requireFresh(stats: Stats, { sinceMs, writer }: ReportSource): void {
  if (!stats.isFile())
    throw new UnusableReport("is not a file", "", "Name the report itself, not its folder.");
  // Anyone can set the time of the last write, but not that of the last change.
  const isPostdated = stats.mtimeMs > stats.ctimeMs + CLOCK_SLACK_MS;
  if (Math.min(stats.mtimeMs, stats.ctimeMs) < sinceMs || isPostdated)
    throw stale(`it was there before ${writer} began`, `Make ${writer} write it anew each time.`);
  if (stats.size > MAX_REPORT_MIB * 1024 * 1024) {
    const fix = "Have the tool write a summary, or split it over several checks.";
    throw new UnusableReport(`is larger than ${MAX_REPORT_MIB} MiB`, "", fix);
  }
}
