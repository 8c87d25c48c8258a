// Reads a report in Stryker's mutation-testing-report-schema, and scores it as Stryker does.

import { relative, resolve } from "node:path";
import { z } from "zod";
import { type Metric, MUTATION_METRICS } from "../../config/ratchet.js";
import { realPathOf, textIfFile } from "../../support/files.js";
import { isWithin } from "../../support/paths.js";
import { count, oneLine, quote, shorten } from "../../support/text.js";
import { shareFigure } from "./figure.js";
import { inShape, type Measurement, metricAmong, nothingMeasured, stale } from "./reading.js";

const DETECTED = ["Killed", "Timeout"] as const;
const SCORED = [...DETECTED, "Survived", "NoCoverage"] as const;

const mutant = z.object({
  status: z.enum([...SCORED, "CompileError", "RuntimeError", "Ignored", "Pending"]),
  mutatorName: z.string(),
  replacement: z.string().nullish(),
  location: z.object({ start: z.object({ line: z.number() }) }),
});
const mutationReport = z.object({
  files: z.record(z.string(), z.object({ source: z.string(), mutants: z.array(mutant) })),
  testFiles: z.record(z.string(), z.object({ source: z.string().nullish() })).nullish(),
  projectRoot: z.string().nullish(),
  config: z.object({ incremental: z.unknown().optional(), force: z.unknown().optional() }).nullish(),
});

type Report = z.output<typeof mutationReport>;
type Mutant = z.output<typeof mutant> & { file: string };
type Status = Mutant["status"];

export function isMutationReport(report: object): boolean {
  return "schemaVersion" in report && "files" in report;
}

export function readMutationReport(
  json: object,
  wanted: Metric | undefined,
  root: string,
  isGuarded: boolean,
): Measurement {
  const measures = metricAmong(MUTATION_METRICS, wanted, "a mutation report");
  const report = inShape(mutationReport, json);
  const all = Object.entries(report.files).flatMap(([file, { mutants }]) =>
    mutants.map((each) => ({ ...each, file })),
  );
  const those = (...statuses: Status[]): Mutant[] => all.filter(({ status }) => statuses.includes(status));
  const pending = those("Pending").length;
  if (pending > 0) throw stale(`it has ${count(pending, "mutant")} still Pending`, "Let Stryker finish.");
  if (isGuarded && report.config?.incremental && !report.config.force)
    throw stale(
      "it may repeat results from Stryker's incremental file, which nothing protects",
      'Add --force to "stryker run".',
    );
  const missed = measures === "covered-mutants" ? those("Survived") : those("Survived", "NoCoverage");
  const [detected, ignored] = [those(...DETECTED).length, those("Ignored")];
  const total = detected + missed.length;
  if (total === 0)
    throw nothingMeasured(
      all.length === 0 ? "it has no mutants" : `none of its ${count(all.length, "mutant")} was tested`,
      'Correct "mutate" in Stryker\'s config, or remove the "Stryker disable" comments.',
    );
  requireSameSources(report, new Set(those(...SCORED).map(({ file }) => file)), root);

  if (measures === "ignored-mutants") {
    const detail = `${ignored.length} of ${all.length} mutants ignored`;
    return { measures, better: "lower", figure: String(ignored.length), detail, gaps: ignored.map(describe) };
  }
  const timeouts = those("Timeout").length;
  return {
    measures,
    better: "higher",
    figure: shareFigure(detected, total),
    detail: `${detected} of ${total} ${measures.replace("-", " ")} killed${timeouts > 0 ? `, ${timeouts} by a timeout` : ""}`,
    ignored: ignored.length,
    gaps: missed.map(describe),
  };
}

function describe({ file, location, status, mutatorName, replacement }: Mutant): string {
  const change = replacement ? ` → ${shorten(oneLine(replacement), 100)}` : "";
  return `${file}:${location.start.line}: ${status}: ${mutatorName}${change}`;
}

/** Only files with a score count, since a tool may put a note in place of another's source. */
function requireSameSources(report: Report, scored: Set<string>, root: string): void {
  const sources = [
    ...Object.entries(report.files).filter(([file]) => scored.has(file)),
    ...Object.entries(report.testFiles ?? {}).filter(([file, { source }]) => file !== "" && source),
  ];
  const home = realPathOf(root) ?? root;
  const ranIn = resolve(home, report.projectRoot ?? ".");
  // A report that was made elsewhere, as in a container, has to fit this project's files.
  const isHere = isWithin(home, ranIn) || isWithin(ranIn, home);
  for (const [file, { source }] of sources) {
    const path = resolve(isHere ? ranIn : home, relative(ranIn, resolve(ranIn, file)));
    const text = textIfFile(path);
    if (text !== undefined && plain(text) === plain(source ?? "")) continue;
    const name = quote(relative(home, path));
    throw stale(
      text === undefined
        ? `it is about ${name}, which is not there`
        : `${name} is not the source that it holds`,
      "Run Stryker on this code, after any check that rewrites it.",
    );
  }
}

function plain(source: string): string {
  return source.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
}
