// Finds the cases that the probe has noted as false passes, and marks them as skipped or retried.

import { groupBy } from "../../../support/lists.js";
import type { FalsePass, FalsePassReason } from "../probe/notes.js";
import { fullNameOf, isIn, spaced } from "../reports/names.js";
import { countAsSkipped, EXPECTED_TO_FAIL, type TestCase } from "../reports/report.js";

const REASONS: Record<Exclude<FalsePassReason, "retried">, string> = {
  "expected-failure": EXPECTED_TO_FAIL,
  "in-skipped": "It is part of a test that was skipped, or is a todo.",
  "empty-suite": "It is a describe with no test in it.",
  replayed: "It did not run: --test-rerun-failures took its result from an earlier run.",
};

export function applyFalsePasses(cases: TestCase[], events: FalsePass[]): void {
  if (events.length === 0) return;
  const byName = groupBy(cases, (test) => spaced(fullNameOf(test)));
  for (const event of events) {
    const { reason, file, path } = event;
    const isInFile = (test: TestCase): boolean => file !== undefined && isIn(file, test);
    const named = byName.get(spaced(path)) ?? [];
    let meant = named.some(isInFile) ? named.filter(isInFile) : named;
    if (meant.length === 0 && (reason === "retried" || reason === "expected-failure"))
      meant = renamed(cases, event);
    if (reason === "retried") for (const test of meant) test.retried = true;
    else countAsSkipped(meant, REASONS[reason]);
  }
}

/** A reporter's template may spell a name in any way. A test that is not found even so is added as a case. */
function renamed(cases: TestCase[], { file, path }: FalsePass): TestCase[] {
  const names = path.map((name) => spaced([name]));
  const textOf = (test: TestCase): string => spaced([...test.suites, test.name]);
  const withTitle = cases.filter((test) => spaced([test.name]).includes(names.at(-1) ?? ""));
  const inFile = withTitle.filter((test) => file !== undefined && isIn(file, test));
  const inSuites = (inFile.length > 0 ? inFile : withTitle).filter((test) =>
    names.every((name) => textOf(test).includes(name)),
  );
  const candidates = inSuites.length > 0 ? inSuites : inFile;
  // The others have words of their own, and so are other tests.
  const shortest = candidates.reduce((least, test) => Math.min(least, textOf(test).length), Infinity);
  if (candidates.length > 0) return candidates.filter((test) => textOf(test).length === shortest);
  const added: TestCase = {
    name: path.join(" > "),
    suites: [],
    files: file ? [file] : [],
    outcome: "passed",
  };
  cases.push(added);
  return [added];
}
