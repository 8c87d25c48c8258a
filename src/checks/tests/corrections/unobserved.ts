// Reads the source of the JavaScript test files that the probe did not see run: Bun's, or those run in a container.

import { basename, parse } from "node:path";
import {
  type DeclaredTest,
  expectedFailuresIn,
  type FailureMark,
} from "../../../source/expected-failures.js";
import { addTo, groupBy, unique } from "../../../support/lists.js";
import type { CheckContext } from "../../context.js";
import { projectFileFinder } from "../reports/files.js";
import { isFromJestJunit, isIn, SCRIPT_FILE } from "../reports/names.js";
import { countAsSkipped, EXPECTED_TO_FAIL, type TestCase } from "../reports/report.js";
import { filesIn, projectTextOf } from "../source-markers/files.js";
import { failureMarkOf } from "./failure-marks.js";
import type { HiddenFault } from "./hidden-fault.js";

/** Avoids parsing a file that has such a word only in a title. */
const MAY_HOLD_MARK =
  /(\.\s*|\[["'`])(failing|failingIf|fails|expectFailure)\b|[{,]\s*["']?(failing|fails|expectFailure)["']?\s*[:,}]/;
const MAY_BE_MARKED =
  "Its source may mark it as expected to fail, and the report does not tell. Use `skipIf` for a condition, and give each test a name of its own.";

/** By file, the cases that passed. */
type Passes = Map<string, TestCase[]>;

/** Changes `cases`. */
export function readUnobserved(cases: TestCase[], observed: string[], context: CheckContext): HiddenFault[] {
  const observedFilesOf = finderAmong(observed);
  const isUnobserved = (test: TestCase): boolean =>
    hasScript(test) ? observedFilesOf(test).length === 0 : isFromJestJunit(test) && observed.length === 0;
  const passed = cases.filter(({ outcome }) => outcome === "passed");
  const unobserved = passed.filter(isUnobserved);
  if (unobserved.length === 0) return [];
  const inProject = projectFileFinder(context.root);
  const reported = unobserved.flatMap(({ files }) => inProject(files) ?? []);
  const scripts = unique([...reported, ...filesIn(context)]).filter((file) => SCRIPT_FILE.test(file));
  const marked = scripts.filter((file) => MAY_HOLD_MARK.test(projectTextOf(context.root, file)));
  const filesOf = finderAmong(scripts);
  const passes: Passes = new Map();
  for (const test of unobserved)
    for (const file of hasScript(test) ? filesOf(test) : marked) addTo(passes, file, test);
  skipMarked(passes, marked, context.root);
  return silentFilesAmong(passes, context.root);
}

function hasScript({ files = [] }: TestCase): boolean {
  return files.some((file) => SCRIPT_FILE.test(file));
}

/** A report's path may be the end of a file's, or be from the place where a container has the project. */
function finderAmong(files: string[]): (test: TestCase) => string[] {
  const byName = groupBy(files, (file) => basename(file));
  return (test) => {
    const hints = test.files ?? [];
    const named = unique(hints.flatMap((hint) => byName.get(basename(hint)) ?? []));
    return named.filter(
      (file) => isIn(file, test) || hints.some((hint) => hint.endsWith(`/${file}`) && hint.startsWith("/")),
    );
  };
}

function skipMarked(passes: Passes, marked: string[], root: string): void {
  if (passes.size === 0 || marked.length === 0) return;
  const helpers = marked.map((file) => ({
    file,
    ...expectedFailuresIn(file, projectTextOf(root, file), new Map()),
  }));
  const imported = new Map<string, FailureMark>(helpers.flatMap(({ aliases }) => [...aliases]));
  for (const [file, cases] of passes) {
    const text = projectTextOf(root, file);
    const used = helpers.filter((helper) => helper.file !== file && mayImport(text, helper.file));
    if (
      !marked.includes(file) &&
      used.length === 0 &&
      ![...imported.keys()].some((name) => text.includes(name))
    )
      continue;
    const declared: DeclaredTest[] = [
      ...expectedFailuresIn(file, text, imported).tests,
      // Bun gives the line in the helper, with the name of the test file.
      ...used.flatMap(({ tests }) => tests),
    ];
    for (const test of cases) {
      const mark = failureMarkOf(test, declared);
      if (mark) countAsSkipped([test], mark === "yes" ? EXPECTED_TO_FAIL : MAY_BE_MARKED);
    }
  }
}

function mayImport(text: string, file: string): boolean {
  const { dir, name } = parse(file);
  return [".", '"', "'", "/"].some((end) =>
    text.includes(`/${name === "index" ? basename(dir) : name}${end}`),
  );
}

/** node:test reports a file that exits while it loads as it does a helper: as one case that passed. */
function silentFilesAmong(passes: Passes, root: string): HiddenFault[] {
  return [...passes]
    .filter(([, cases]) => cases.some(({ isPlaceholder }) => isPlaceholder))
    .filter(([file]) => /[._-](test|spec)\.\w+$/.test(file))
    .filter(([file]) => expectedFailuresIn(file, projectTextOf(root, file), new Map()).tests.length > 0)
    .map(([file]) => ({
      fault: "tests-may-have-ended-early",
      summary: "a test file may have exited early",
      problem: {
        file,
        message:
          "This file declares tests and reported none. It may have exited early, and Lackmus could not watch it run.",
        fix: 'Use --test-reporter={node-reporter}, or move NODE_OPTIONS from the command into the check\'s "env".',
      },
    }));
}
