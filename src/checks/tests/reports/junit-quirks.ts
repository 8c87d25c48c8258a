// jest-junit and Node's own JUnit reporter write some tests as passed that did not. This finds the traces.

import type { ReportElement } from "./elements.js";
import { countAsSkipped, EXPECTED_TO_FAIL, showsFailure, type TestCase, type TestReport } from "./report.js";

/** In this order; it identifies jest-junit when its report has been renamed. */
const JEST_SUITE_ATTRIBUTES = "name,errors,failures,skipped,timestamp,time,tests";
const NODE_SUITE_ATTRIBUTES = "name,time,disabled,errors,tests,failures,skipped,";
const MAY_BE_TODO =
  "jest-junit writes a todo as a test that passed, and this may be one; `jest --json --outputFile={report}` tells them apart.";
const MAY_BE_IN_SKIPPED =
  "A test with subtests was skipped, and Node's reporter does not say which; `--test-reporter={node-reporter}` does.";

export function isFromJest(suite: ReportElement, root = suite): boolean {
  return (
    root.attributes.name === "jest tests" || Object.keys(suite.attributes).join() === JEST_SUITE_ATTRIBUTES
  );
}

export function isFromNode({ attributes }: ReportElement): boolean {
  return Object.keys(attributes).join().startsWith(NODE_SUITE_ATTRIBUTES);
}

export class JestQuirks {
  /** Of the open suite. */
  #cases = 0;
  readonly #instant: TestCase[] = [];

  add(testCase: TestCase, { attributes }: ReportElement): void {
    this.#cases++;
    if (!(Number(attributes.time) > 0)) this.#instant.push(testCase);
  }

  /** The only traces of a todo are that it took no time, and that its suite has more cases than it counts. */
  endSuite({ attributes }: ReportElement): void {
    const instant = this.#instant.splice(0);
    if (this.#cases > Number(attributes.tests)) countAsSkipped(instant, MAY_BE_TODO);
    this.#cases = 0;
  }
}

export class NodeQuirks {
  readonly subtests: TestCase[] = [];
  readonly todos: TestCase[] = [];
  readonly #totals = new Map<string, number>();

  /** The reporter closes with its totals, in comments. */
  readComment(text: string): void {
    const [, name, total] = /^ (tests|fail|cancelled|skipped|todo) (\d+) $/.exec(text) ?? [];
    if (name) this.#totals.set(name, Number(total));
  }

  /** It drops the skip or the failure of a test with subtests, and writes an empty `describe` as a case. */
  applyTo(report: TestReport): void {
    const total = (name: string): number => this.#totals.get(name) ?? 0;
    // It writes a todo that fails as a failure too, though the run has none.
    if (this.#totals.get("fail") === 0)
      for (const todo of this.todos)
        if (todo.outcome === "failed") Object.assign(todo, { outcome: "skipped", message: EXPECTED_TO_FAIL });
    const skipsShown = report.cases.filter(({ outcome }) => outcome !== "passed").length;
    if (this.#totals.get("tests") === 0) countAsSkipped(report.cases, "It is a describe with no test in it.");
    else if (total("skipped") + total("todo") > skipsShown) countAsSkipped(this.subtests, MAY_BE_IN_SKIPPED);
    if (total("fail") + total("cancelled") > 0 && !showsFailure(report))
      report.suiteErrors.push(
        "a test with subtests: Node's reporter counts its failure, and does not name it",
      );
  }
}
