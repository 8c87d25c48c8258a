// Corrects a report by what the runner knows and does not write there: expected failures, retries and early exits.

import type { CheckContext } from "../../context.js";
import type { EarlyExit, RunnerEvent } from "../probe/notes.js";
import { projectFileFinder } from "../reports/files.js";
import { isFileName, type TestCase, type TestReport } from "../reports/report.js";
import { applyFalsePasses } from "./false-passes.js";
import { goFaults } from "./go.js";
import { earlyExit, type HiddenFault } from "./hidden-fault.js";
import { pytestFaults } from "./pytest.js";
import { readUnobserved } from "./unobserved.js";

interface RunnerOutput {
  events: RunnerEvent[];
  /** The end of what the command printed. */
  output: string;
  /** Where gotestsum was told to write its events. */
  goEvents: string | undefined;
}

type FileFinder = ReturnType<typeof projectFileFinder>;

/** Changes the cases of `report`. */
export async function correctReport(
  report: TestReport,
  { events, output, goEvents }: RunnerOutput,
  context: CheckContext,
): Promise<HiddenFault[]> {
  const inProject = projectFileFinder(context.root);
  applyFalsePasses(
    report.cases,
    events.filter((event) => event.kind === "false-pass"),
  );
  const exits = events.filter((event) => event.kind === "exited-early");
  const observed = events.filter((event) => event.kind === "observed").map(({ file }) => file);
  return [
    ...earlyExitsAmong(exits, report, inProject),
    ...(events.some(({ kind }) => kind === "focused") ? [focusIn(context)] : []),
    ...readUnobserved(report.cases, observed, context),
    ...(await goFaults(goEvents, context)),
    ...pytestFaults(output, context),
  ];
}

/** node:test reports such a file as a case that passed. One that crashed has a failed case, which says more. */
function earlyExitsAmong(exits: EarlyExit[], report: TestReport, inProject: FileFinder): HiddenFault[] {
  if (exits.length === 0) return [];
  const exited = new Set(exits.flatMap(({ file }) => inProject([file]) ?? []));
  const fileOf = ({ name }: TestCase): string => (isFileName(name) && inProject([name])) || "";
  report.cases = report.cases.filter((test) => test.outcome !== "passed" || !exited.has(fileOf(test)));
  const crashed = new Set<unknown>(report.cases.filter(({ outcome }) => outcome === "failed").map(fileOf));
  return exits.filter(({ file }) => !crashed.has(inProject([file]))).map((exit) => exitOf(exit, inProject));
}

function exitOf({ file, culprit }: EarlyExit, inProject: FileFinder): HiddenFault {
  const [test, by] = [inProject([file]), inProject([culprit])];
  return earlyExit({
    file: by ?? test,
    message: `The process of ${test ?? "the tests"} ended before all its tests had run and were reported.`,
    fix: "Let the tests run to their end. Call `process.exit` only where a program is started, and not imported; to leave tests out, skip them.",
  });
}

function focusIn(context: CheckContext): HiddenFault {
  const message = "A test or suite is marked `only`, so the runner left the others out.";
  return {
    fault: "tests-focused",
    summary: "tests were left out",
    problem: { ...context.placeOf("run"), message, fix: "Remove the `only`." },
  };
}
