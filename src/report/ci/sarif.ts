// A verdict as SARIF 2.1.0, within what GitHub's code scanning accepts.

import { createHash } from "node:crypto";
import { EXIT_CODES } from "../../core/results/verdict.js";
import type { Place } from "../../support/errors.js";
import { printable, shorten, urlEncoded } from "../../support/text.js";
import {
  CI_RULES,
  type CiEntry,
  type CiReport,
  entryTextOf,
  faultsAndWarningsIn,
  headingOf,
  isFault,
} from "./report.js";

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/** GitHub keeps 5,000 results of a run, and takes a file of 10 MB after gzip. */
const MAX_RESULTS = 5000;
const MAX_MESSAGE_CHARS = 2000;

export function renderSarif(report: CiReport, version: string): string {
  const { command, verdict, summary, home } = report;
  const findings = faultsAndWarningsIn(report);
  const rules = Object.entries(CI_RULES).map(([id, text]) => ({
    id,
    shortDescription: { text },
    fullDescription: { text: `${text}.` },
    help: {
      text: "Each result names its cause and the next step. Run the same command locally for the rest.",
    },
    defaultConfiguration: { level: "error" },
  }));
  const run = {
    tool: { driver: { name: "Lackmus", semanticVersion: version, rules } },
    invocations: [
      {
        executionSuccessful: verdict !== "unknown",
        exitCode: EXIT_CODES[verdict],
        exitCodeDescription: verdict,
        toolExecutionNotifications:
          verdict === "unknown" ? [{ level: "error", message: message(summary) }] : [],
      },
    ],
    columnKind: "utf16CodeUnits",
    results: findings.slice(0, MAX_RESULTS).map((entry) => result(entry, home)),
    properties: { command, verdict, summary, omittedResults: Math.max(0, findings.length - MAX_RESULTS) },
  };
  return `${JSON.stringify({ $schema: SCHEMA, version: "2.1.0", runs: [run] }, null, 2)}\n`;
}

/** GitHub refuses the whole file if one result has no location. */
function result(entry: CiEntry, home: Place): Record<string, unknown> {
  const { file, line = 1, column } = entry.place ?? home;
  const uri = file.split("/").map(urlEncoded).join("/");
  return {
    ruleId: entry.rule,
    ruleIndex: Object.keys(CI_RULES).indexOf(entry.rule),
    level: isFault(entry) ? "error" : "warning",
    message: message(`${headingOf(entry)}. ${entryTextOf(entry)}`),
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri, uriBaseId: "%SRCROOT%" },
          region: { startLine: line, startColumn: column },
        },
      },
    ],
    partialFingerprints: {
      "subject/v1": createHash("sha256").update(`${entry.rule} ${entry.name}`).digest("hex"),
    },
  };
}

/** In SARIF's plain text, braces mark placeholders and `[text](target)` is a link. */
function message(text: string): { text: string } {
  const plain = wellFormed(shorten(printable(text), MAX_MESSAGE_CHARS));
  return { text: plain.replace(/[{}]/g, "$&$&").replaceAll("](", "] (") };
}

function wellFormed(text: string): string {
  return text.replace(/\p{Cs}/gu, "\ufffd");
}
