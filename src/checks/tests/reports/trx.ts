// Reads TRX, which `dotnet test` writes. A result names its test by an id, and the definitions tell the rest.

import { type ElementReader, type ReportElement, sumOfCounts } from "./elements.js";
import {
  addCase,
  addDetail,
  briefly,
  firstLineOf,
  limitSuiteName,
  ownCopy,
  SharedLists,
  showsFailure,
  type TestCase,
  type TestReport,
} from "./report.js";
import { addTags, markersOfProperty, markersOfTag } from "./tags.js";

/** Any other outcome but "Passed" is a failure. So is none, since the format's default is "Error". */
const NOT_RUN = /^(NotExecuted|NotRunnable|Inconclusive|Pending|Warning|Completed)$/i;
const RUN_ENDED_WELL = /^(Completed|Passed|Warning|Inconclusive|NotExecuted)$/i;
const FAILURE_COUNTERS = ["failed", "error", "timeout", "aborted", "passedButRunAborted"];

type Definition = Pick<TestCase, "className" | "method" | "tags">;

export class TrxReader implements ElementReader {
  readonly textsWanted = new Set(["Message", "Key", "Value", "Text"]);
  readonly #report: TestReport = { cases: [], suiteErrors: [] };
  /** By the test's id. Whichever of a result and its definition comes first makes the entry. */
  readonly #definitions = new Map<string, Definition>();
  /** That of each case, at the same index. */
  readonly #definitionOfCase: Definition[] = [];
  readonly #openResults: { testCase: TestCase; definition: Definition; casesBefore: number }[] = [];
  readonly #lists = new SharedLists();
  #definition: Definition | undefined;
  #property: Record<string, string | undefined> = {};
  #hasSummary = false;
  /** What the summary says went wrong, the most specific last. */
  readonly #runErrors: string[] = [];

  enter(element: ReportElement, around: ReportElement[]): void {
    const { name, attributes } = element;
    if (isResult(around)) this.#enterResult(element);
    else if (isDefinition(around)) this.#enterDefinition(element);
    else if (name === "Property") this.#property = { ...attributes };
    else if (name === "ResultSummary") {
      this.#hasSummary = true;
      const { outcome = "Completed" } = attributes;
      if (!RUN_ENDED_WELL.test(outcome)) this.#runErrors.push(`its outcome is ${outcome}`);
    } else if (name === "Counters" && sumOfCounts(element, ...FAILURE_COUNTERS) > 0)
      this.#runErrors.push("it counts a failure, and shows none");
  }

  leave(element: ReportElement, around: ReportElement[]): void {
    const { name, text } = element;
    const parent = around.at(-1);
    const result = this.#openResults.at(-1);
    if (isResult(around)) this.#leaveResult();
    else if (isDefinition(around)) this.#leaveDefinition();
    else if (this.#definition) this.#define(this.#definition, element);
    else if (name === "Message" && parent?.name === "ErrorInfo" && result) {
      result.testCase.message ??= firstLineOf(text);
      addDetail(result.testCase, text);
    } else if (name === "Text" && parent?.name === "RunInfo" && parent.attributes.outcome === "Error")
      this.#runErrors.splice(2, 1, firstLineOf(text));
  }

  finish(): TestReport {
    const report = this.#report;
    for (const [index, testCase] of report.cases.entries()) {
      const { className, method, tags } = this.#definitionOfCase[index] as Definition;
      Object.assign(testCase, {
        className,
        method,
        tags,
        suites: this.#lists.of(className ? [className] : []),
      });
    }
    if (this.#runErrors.length > 0 && !showsFailure(report))
      report.suiteErrors.push(briefly(`the run: ${this.#runErrors.at(-1)}`));
    if (!this.#hasSummary) report.gap = "is cut off (it has no <ResultSummary>)";
    return report;
  }

  #definitionOf(id = ""): Definition {
    const key = id.toLowerCase();
    const definition = this.#definitions.get(key) ?? {};
    if (key !== "" && !this.#definitions.has(key)) this.#definitions.set(ownCopy(key), definition);
    return definition;
  }

  #enterDefinition({ attributes }: ReportElement): void {
    this.#definition = this.#definitionOf(attributes.id);
    // An id may be defined twice, and its list is shared by then.
    this.#definition.tags &&= [...this.#definition.tags];
  }

  #leaveDefinition(): void {
    if (this.#definition?.tags) this.#definition.tags = this.#lists.of(this.#definition.tags);
    this.#definition = undefined;
  }

  #enterResult({ attributes: { testName = "", testId, outcome = "" } }: ReportElement): void {
    const parent = this.#openResults.at(-1)?.definition;
    this.#openResults.push({
      testCase: {
        name: ownCopy(testName.trim()),
        suites: [],
        outcome: /^Passed$/i.test(outcome) ? "passed" : NOT_RUN.test(outcome) ? "skipped" : "failed",
      },
      definition: testId === undefined && parent ? parent : this.#definitionOf(testId),
      casesBefore: this.#report.cases.length,
    });
  }

  /** A result with rows of data only sums them up, unless it failed and they did not. */
  #leaveResult(): void {
    const result = this.#openResults.pop();
    if (!result) return;
    const rows = this.#report.cases.slice(result.casesBefore);
    const failedAlone = result.testCase.outcome === "failed" && rows.every((row) => row.outcome !== "failed");
    if (rows.length > 0 && !failedAlone) return;
    addCase(this.#report.cases, result.testCase);
    this.#definitionOfCase.push(result.definition);
  }

  #define(definition: Definition, { name, attributes, text }: ReportElement): void {
    if (name === "Key" || name === "Value") this.#property[name] = text;
    else if (name === "Property")
      addTags(definition, markersOfProperty(this.#property.Key ?? "", this.#property.Value ?? ""));
    else if (name === "TestCategoryItem") addTags(definition, markersOfTag(attributes.TestCategory ?? ""));
    else if (name === "TestMethod") {
      // Older runners add the assembly: "Shop.Tests, Shop, Version=1.0.0.0, …".
      const className = (attributes.className ?? "").replace(/, [^,]+, Version=.*/s, "");
      limitSuiteName(className);
      definition.className = this.#lists.of([className])[0];
      definition.method = attributes.name && ownCopy(attributes.name);
    }
  }
}

/** Results have several names, such as UnitTestResult and TestResultAggregation. */
function isResult(around: ReportElement[]): boolean {
  const parent = around.at(-1)?.name;
  return parent === "InnerResults" || (parent === "Results" && around.length === 2);
}

function isDefinition(around: ReportElement[]): boolean {
  return around.length === 2 && around[1]?.name === "TestDefinitions";
}
