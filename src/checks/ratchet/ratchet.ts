// The check kind `ratchet`: a figure from a fresh report must be no worse than its floor.
// It can make a run red, but is no evidence for anything.

import { join } from "node:path";
import { FLOORS_FILE } from "../../config/ratchet.js";
import { type CheckConfigOf, REPORT_PLACEHOLDER } from "../../config/schema.js";
import { type CheckOutcome, noResult } from "../../core/results/check.js";
import type { TextFile } from "../../support/encoding.js";
import { nextTickIn } from "../../support/file-clock.js";
import { shellQuote } from "../../support/text.js";
import { describeExit } from "../../systems/process.js";
import { createTempFolder } from "../../systems/temp-folder.js";
import type { CheckContext } from "../context.js";
import { runShell } from "../shell.js";
import { readFloors } from "./floors.js";
import { ratchetOutcomeOf } from "./outcome.js";
import { stale, UnusableReport } from "./reading.js";
import { freshText, readerFor } from "./report.js";

export async function runRatchetCheck(
  check: CheckConfigOf<"ratchet">,
  context: CheckContext,
): Promise<CheckOutcome> {
  // Before the command runs, so that it cannot change what it is held to.
  const floor = readFloors(context.root).get(context.name);
  const read = readerFor(check, context);
  const { run, report } = check;
  const name = report ?? REPORT_PLACEHOLDER;
  const outcomeFrom = (content: () => TextFile, output?: string): CheckOutcome => {
    try {
      return ratchetOutcomeOf(read(content(), name), floor, check.slack, context);
    } catch (error) {
      if (!(error instanceof UnusableReport)) throw error;
      const problems = error.problems.map((problem) => ({ file: name, ...problem }));
      return noResult("report-unusable", `the report ${error.fault}`, { problems, output });
    }
  };
  if (run === undefined) return outcomeFrom(() => handedOver(context));

  const temp = createTempFolder(context.isolation?.temp);
  try {
    const sinceMs = await nextTickIn(temp.path);
    const [folder, path] = report === undefined ? [temp.path, "report"] : [context.root, report];
    const command = run.replaceAll(REPORT_PLACEHOLDER, () => shellQuote(join(folder, path)));
    const ran = await runShell({ ...check, run }, command, context);
    if ("observed" in ran) return ran;
    const source = { folder, path, name, sinceMs, writer: "the command" };
    if (ran.exit.code === 0) return outcomeFrom(() => freshText(source, check, context), ran.output);
    const problem = {
      ...context.placeOf("run"),
      message: `The command ${describeExit(ran.exit)}, so its report does not count.`,
      fix: `Mend what fails. If that is a threshold of the tool's own, let ${FLOORS_FILE} take its place.`,
    };
    return noResult("command-failed", describeExit(ran.exit), { problems: [problem], output: ran.output });
  } finally {
    await temp.remove();
  }
}

function handedOver({ takes }: CheckContext): TextFile {
  const report =
    takes?.report ?? stale("no check that it needs has run", 'Give the ratchet a "run" of its own.');
  if (report instanceof Error) throw report;
  return report;
}
