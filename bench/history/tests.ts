// Which tests a commit adds, changes or removes, and how one is marked.

import type { TestCase } from "../../dist/checks/tests/reports/report.js";
import { ANY, matchesPieces } from "../../dist/source/computed-names.js";
import { languageOf } from "../../dist/source/languages.js";
import { type Declaration, testsIn } from "../../dist/source/tests.js";
import type { Change } from "./workspace.ts";

export const CRITERION = "REQ-HISTORY-01";
const TEST_PATH =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata|fixtures)\/|[._](test|spec)\.|(^|\/)test(_.*)?\.\w+$/i;

export interface Test extends Declaration {
  file: string;
  /** Of its file. */
  text: string;
}

export function isTestPath(file: string): boolean {
  return TEST_PATH.test(file);
}

export function isCode(file: string): boolean {
  return languageOf(file) !== undefined && !isTestPath(file);
}

/** Without the subtests in them. */
export function testsOf(file: string, text = ""): Test[] {
  const declarations = (isTestPath(file) && testsIn(file, text)?.declarations) || [];
  return declarations
    .filter(({ kind, parent }) => kind === "test" && parent?.kind !== "test")
    .map((declaration) => ({ ...declaration, file, text }));
}

export function testsAt(changes: Change[], side: "before" | "after"): Test[] {
  return changes.flatMap((change) => testsOf(change.file, change[side]));
}

export function isNamesake(one: Test, other: Test): boolean {
  return one.path.join("\n") === other.path.join("\n");
}

export function hasSameBody(one: Test, other: Test): boolean {
  return one.fingerprint === other.fingerprint && one.headFingerprint === other.headFingerprint;
}

export function keyOf({ suites, name }: TestCase): string {
  return [...suites, name].join(" ");
}

/** Runners put suites before a test's name, and parameters or subtests after it. */
export function casesOf({ path, displayName }: Test, cases: TestCase[]): TestCase[] {
  const pieces = (displayName ?? path.at(-1) ?? "").split(ANY);
  const [first, ...rest] = pieces;
  return cases.filter(({ name }) =>
    [name, name.replace(/[[(/].*/s, "")].some(
      (text) => matchesPieces(text, pieces) || matchesPieces(text, ["", ` ${first}`, ...rest]),
    ),
  );
}

/**
 * Those that were written or edited. If there are none, the commit has changed a table or a helper:
 * then those with a case among `news`.
 */
export function testsToMark(changes: Change[], passed: TestCase[], news: TestCase[]): Test[] {
  const old = testsAt(changes, "before");
  const running = testsAt(changes, "after").filter((test) => casesOf(test, passed).length > 0);
  const edited = running.filter((test) => !old.some((other) => hasSameBody(test, other)));
  return edited.length > 0 ? edited : running.filter((test) => casesOf(test, news).length > 0);
}

/** To be inserted at the test's start. A comment leaves its name as it is. */
export function markerFor(test: Test): string {
  return `${languageOf(test.file) === "python" ? "#" : "//"} [spot: ${CRITERION}]\n${indentAt(test.text, test.start)}`;
}

function indentAt(text: string, index: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", index - 1) + 1))?.[0] ?? "";
}
