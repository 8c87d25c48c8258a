// The check kind `tests`: runs a test runner, and takes as evidence only the cases in its fresh reports.

import { join } from "node:path";
import { type CheckConfigOf, NODE_REPORTER_PLACEHOLDER, REPORT_PLACEHOLDER } from "../config/schema.js";
import { shellQuote } from "../support/text.js";
import { createTempFolder } from "../systems/temp-folder.js";
import type { CheckOutcome } from "../verdict/evidence.js";
import { type CanaryResult, prepareCanary } from "./canary/canary.js";
import type { CheckContext } from "./context.js";
import { awaitReports, type Source } from "./reports/collect.js";
import { outcomeOf } from "./reports/outcome.js";
import { runShell } from "./shell.js";
import { sourceMarkersOf } from "./source-markers/scan.js";

export { NO_TEST_RAN } from "./reports/outcome.js";

const NODE_REPORTER = new URL("./reports/node-reporter.js", import.meta.url).href;
const REPORT_FILE = "report.xml";
const NO_CASES = { passed: 0, failed: 0, skipped: 0 };

export async function runTestsCheck(
  check: CheckConfigOf<"tests">,
  context: CheckContext,
): Promise<CheckOutcome> {
  const folder = createTempFolder(context.cage?.temp);
  try {
    const path = join(folder.path, REPORT_FILE);
    const collect = await awaitReports(
      sourcesOf(check, folder.path, context.root),
      folder.path,
      !!context.cage,
    );
    const command = check.run
      .replaceAll(NODE_REPORTER_PLACEHOLDER, () => shellQuote(NODE_REPORTER))
      .replaceAll(REPORT_PLACEHOLDER, () => shellQuote(path));
    const nodeOptions = check.env.NODE_OPTIONS ?? process.env.NODE_OPTIONS;
    const canary =
      context.cage && prepareCanary(folder.path, path, context.root, nodeOptions, context.cage.oldTestCode);
    const run = await runShell(
      { ...check, env: { ...defaultEnv(folder.path), ...check.env, ...canary?.env } },
      command,
      context,
    );
    if ("verdict" in run) return withCanary({ ...run, facts: NO_CASES }, await canary?.conclude(undefined));
    const reports = await collect();
    const ties = await sourceMarkersOf(reports.cases, context);
    const outcome = outcomeOf(reports, run, context, ties?.tied);
    if (ties?.untied.length) outcome.untiedMarkers = ties.untied;
    return withCanary(outcome, await canary?.conclude(reports.read > 0 ? reports : undefined, run.exit));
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
  };
}

function sourcesOf({ run, reports = [] }: CheckConfigOf<"tests">, temp: string, root: string): Source[] {
  const listed = reports.map((entry) => ({ folder: root, entry, isListed: true }));
  const own = { folder: temp, entry: REPORT_FILE, isListed: false };
  return run.includes(REPORT_PLACEHOLDER) ? [own, ...listed] : listed;
}

function withCanary(outcome: CheckOutcome, canary: CanaryResult | undefined): CheckOutcome {
  if (!canary) return outcome;
  const facts = { ...outcome.facts, canary: canary.count };
  if (canary.problems.length === 0) return { ...outcome, facts };
  return {
    ...outcome,
    verdict: "red",
    summary: `the run was tampered with; ${outcome.summary}`,
    problems: [...canary.problems, ...(outcome.problems ?? [])],
    facts,
  };
}
