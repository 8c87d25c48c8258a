// Corrects a report by what the runner knows and does not write there: expected failures, retries and early exits.

import type { CheckContext } from "../context.js";
import type { EarlyExit, Signal } from "../probe/notes.js";
import { projectFileFinder } from "../reports/files.js";
import { isFileName, type TestCase, type TestReport } from "../reports/report.js";
import { applyCaveats } from "./caveats.js";
import { goObjections } from "./go.js";
import { earlyExit, type Objection } from "./objection.js";
import { pytestObjections } from "./pytest.js";
import { readUnobserved } from "./unobserved.js";

export type { Objection };

interface Heard {
  signals: Signal[];
  /** The end of what the command printed. */
  output: string;
  /** Where gotestsum was told to write its events. */
  goEvents: string | undefined;
}

type FileFinder = ReturnType<typeof projectFileFinder>;

/** Changes the cases of `report`. */
export async function heedSignals(
  report: TestReport,
  { signals, output, goEvents }: Heard,
  context: CheckContext,
): Promise<Objection[]> {
  const inProject = projectFileFinder(context.root);
  applyCaveats(
    report.cases,
    signals.filter((signal) => signal.kind === "caveat"),
  );
  const exits = signals.filter((signal) => signal.kind === "exited-early");
  const observed = signals.filter((signal) => signal.kind === "observed").map(({ file }) => file);
  return [
    ...earlyExitsAmong(exits, report, inProject),
    ...(signals.some(({ kind }) => kind === "focused") ? [focusIn(context)] : []),
    ...(await readUnobserved(report.cases, observed, context)),
    ...(await goObjections(goEvents, context)),
    ...pytestObjections(output, context),
  ];
}

/** node:test reports such a file as a case that passed. One that crashed has a failed case, which says more. */
function earlyExitsAmong(exits: EarlyExit[], report: TestReport, inProject: FileFinder): Objection[] {
  if (exits.length === 0) return [];
  const exited = new Set(exits.flatMap(({ file }) => inProject([file]) ?? []));
  const fileOf = ({ name }: TestCase): string => (isFileName(name) && inProject([name])) || "";
  report.cases = report.cases.filter((test) => test.outcome !== "passed" || !exited.has(fileOf(test)));
  const crashed = new Set<unknown>(report.cases.filter(({ outcome }) => outcome === "failed").map(fileOf));
  return exits.filter(({ file }) => !crashed.has(inProject([file]))).map((exit) => exitOf(exit, inProject));
}

function exitOf({ file, culprit }: EarlyExit, inProject: FileFinder): Objection {
  const [test, by] = [inProject([file]), inProject([culprit])];
  return earlyExit({
    file: by ?? test,
    message: `The process of ${test ?? "the tests"} ended before all its tests had run and were reported.`,
    fix: "Let the tests run to their end. Call `process.exit` only where a program is started, and not imported; to leave tests out, skip them.",
  });
}

function focusIn(context: CheckContext): Objection {
  const message = "A test or suite is marked `only`, so the runner left the others out.";
  return {
    fault: "tests-focused",
    summary: "tests were left out",
    problem: { ...context.placeOf("run"), message, fix: "Remove the `only`." },
  };
}
