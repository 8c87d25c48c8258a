// A verdict as annotations, which are workflow commands for GitHub's runner.

import { oneLine, printable, shorten } from "../../support/text.js";
import {
  type CiEntry,
  type CiReport,
  entryTextOf,
  faultsAndWarningsIn,
  headingOf,
  isFault,
  verdictEntry,
} from "./report.js";

/** GitHub shows 10 errors and 10 warnings of a step, and cuts a message at 4,096 characters. */
const MAX_PER_LEVEL = 10;
const MAX_MESSAGE_CHARS = 4000;
const MAX_TITLE_CHARS = 200;

export function renderAnnotations(report: CiReport): string[] {
  const findings = faultsAndWarningsIn(report).filter(({ rule }) => rule !== "verdict");
  const faults = findings.filter(isFault);
  const shown = faults.slice(0, MAX_PER_LEVEL - 1);
  const details =
    shown.length < faults.length
      ? `${faults.length - shown.length} more are in the step's summary.`
      : undefined;
  return [
    ...(report.verdict === "green" ? [] : [{ ...verdictEntry(report), details }]),
    ...shown,
    ...findings.filter((entry) => !isFault(entry)).slice(0, MAX_PER_LEVEL),
  ].map(annotation);
}

function annotation(entry: CiEntry): string {
  const { file, line, column } = entry.place ?? {};
  const title = shorten(printable(oneLine(headingOf(entry))), MAX_TITLE_CHARS);
  const properties = Object.entries({ title, file, line, col: column })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  const message = shorten(printable(entryTextOf(entry)), MAX_MESSAGE_CHARS).replace(
    /[%\n]/g,
    encodeURIComponent,
  );
  return `::${isFault(entry) ? "error" : "warning"} ${properties.join(",")}::${message}`;
}
