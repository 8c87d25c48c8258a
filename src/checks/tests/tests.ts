// The check kind `tests`: runs a test runner, and takes as evidence only the cases in its fresh reports.

import { join } from "node:path";
import { type CheckConfigOf, NODE_REPORTER_PLACEHOLDER, REPORT_PLACEHOLDER } from "../../config/schema.js";
import type { CheckOutcome } from "../../core/results/check.js";
import { isFolder } from "../../support/files.js";
import { unique } from "../../support/lists.js";
import { shellQuote } from "../../support/text.js";
import { createTempFolder } from "../../systems/temp-folder.js";
import type { CheckContext } from "../context.js";
import { runShell } from "../shell.js";
import type { HiddenFault } from "./corrections/hidden-fault.js";
import { type ProbeResult, prepareProbe } from "./probe/probe.js";
import { prepareCollection, type ReportLocation } from "./reports/collect.js";
import { testsOutcomeOf } from "./reports/outcome.js";

const NODE_REPORTER = new URL("./reports/node-reporter.js", import.meta.url).href;
const REPORT_FILE = "report.xml";
const MAX_OBJECTIONS = 20;

export async function runTestsCheck(
  check: CheckConfigOf<"tests">,
  context: CheckContext,
): Promise<CheckOutcome> {
  const folder = createTempFolder(context.isolation?.temp);
  try {
    const path = join(folder.path, REPORT_FILE);
    const collect = await prepareCollection(
      check.run,
      sourcesOf(check, folder.path, context.root),
      folder.path,
      context,
    );
    const command = check.run
      .replaceAll(NODE_REPORTER_PLACEHOLDER, () => shellQuote(NODE_REPORTER))
      .replaceAll(REPORT_PLACEHOLDER, () => shellQuote(path));
    const env = { ...defaultEnv(folder.path), ...check.env };
    const probe = prepareProbe(folder.path, path, context, { ...process.env, ...env });
    // These need the parser, which loads while the tests run.
    const [run, { correctReport }, { matchSourceMarkers }, { locateMarkedTests }] = await Promise.all([
      runShell({ ...check, env: { ...env, ...probe.env } }, command, context),
      import("./corrections/correct-report.js"),
      import("./source-markers/match-markers.js"),
      import("./source-markers/locate.js"),
    ]);
    if ("observed" in run) return withCanary(run, await probe.conclude(undefined));
    const reports = await collect();
    const probed = await probe.conclude(reports.read > 0 ? reports : undefined, run.exit);
    const runnerOutput = { events: probed.events, output: run.output, goEvents: env.GOTESTSUM_JSONFILE };
    // The canary names an early exit too.
    const objections = (await correctReport(reports, runnerOutput, context)).filter(
      ({ problem }) => !problem.file || !probed.tampering.some((each) => each.problem.file === problem.file),
    );
    const matches = matchSourceMarkers(reports.cases, context);
    const outcome = testsOutcomeOf(reports, run, context, matches?.tied);
    locateMarkedTests(outcome.evidence, context);
    if (check.reports || isFolder(path)) outcome.observed.openReports = reports.read;
    if (matches?.untied.length) outcome.observed.untiedMarkers = matches.untied;
    return withCanary(withObjections(outcome, objections, run.output), probed);
  } finally {
    await folder.remove();
  }
}

function defaultEnv(temp: string): Record<string, string> {
  return {
    // Outside CI, runners write missing snapshots and then pass them, and let a stray `.only` hide the other tests.
    CI: "true",
    // Python would run its cached bytecode after an edit that keeps a file's size and its time to the second.
    PYTHONPYCACHEPREFIX: join(temp, "pycache"),
    // Only these events show a Go package that exited early.
    GOTESTSUM_JSONFILE: join(temp, "go-events"),
  };
}

function sourcesOf(
  { run, reports = [] }: CheckConfigOf<"tests">,
  temp: string,
  root: string,
): ReportLocation[] {
  const listed = reports.map((entry) => ({ folder: root, entry, isListed: true }));
  const own = { folder: temp, entry: REPORT_FILE, isListed: false };
  return run.includes(REPORT_PLACEHOLDER) ? [own, ...listed] : listed;
}

function withObjections(outcome: CheckOutcome, objections: HiddenFault[], output: string): CheckOutcome {
  if (objections.length === 0) return outcome;
  return {
    output,
    ...outcome,
    objections: unique(objections.map(({ fault }) => fault)),
    summary: [...unique(objections.map(({ summary }) => summary)), outcome.summary].join("; "),
    problems: [
      ...objections.slice(0, MAX_OBJECTIONS).map(({ problem }) => problem),
      ...(outcome.problems ?? []),
    ],
  };
}

function withCanary(outcome: CheckOutcome, { canaries, tampering }: ProbeResult): CheckOutcome {
  if (tampering.length === 0) return { ...outcome, canaries };
  return {
    ...outcome,
    canaries,
    tampering,
    summary: `the run was tampered with; ${outcome.summary}`,
    problems: [...tampering.map(({ problem }) => problem), ...(outcome.problems ?? [])],
  };
}
