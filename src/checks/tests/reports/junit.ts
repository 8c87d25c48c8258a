// Reads a JUnit XML report case by case. No count in a header can make anything pass, but one can show a failure.

import { count } from "../../../support/text.js";
import { type ElementReader, type ReportElement, sumOfCounts } from "./elements.js";
import { isFromJest, isFromNode, JestQuirks, NodeQuirks } from "./junit-quirks.js";
import { SCRIPT_FILE } from "./names.js";
import {
  addCase,
  addDetail,
  briefly,
  EXPECTED_TO_FAIL,
  FAILED_STATUS,
  firstLineOf,
  isFileName,
  limitSuiteName,
  ownCopy,
  SharedLists,
  type TestCase,
  type TestReport,
} from "./report.js";
import { addTags, markersOfProperty } from "./tags.js";

const FAILURE_TAGS = ["failure", "error", "rerunFailure", "rerunError"];
const RETRY_TAGS = ["flakyFailure", "flakyError"];
const SUITE_TAGS = ["testsuites", "testsuite"];
/** Whatever stands in these is a test's own text, even if it looks like a case. */
const OUTPUT_TAGS = new Set(["system-out", "system-err", "skipped", ...FAILURE_TAGS, ...RETRY_TAGS]);
const SKIPPED_STATUS =
  /^(skip(ped)?|disabled|ignored|not[-_ ]?(run|executed)|pending|suppressed|todo|untested|undefined|inconclusive|incomplete)$/i;

interface Suite {
  /** Its own name and those around it, as far as they are about its tests. */
  names: string[];
  /** The `file` of itself and of the suites around it. */
  files: string[];
  writer?: "jest" | "node" | "bun" | "mocha";
  tags: string[];
  /** How many cases and failures the report had shown before it. */
  before: { cases: number; failures: number };
}

type Place = Pick<TestCase, "suites" | "className" | "files">;

export class JunitReader implements ElementReader {
  readonly textsWanted = new Set([...FAILURE_TAGS, "property"]);
  readonly #report: TestReport = { cases: [], suiteErrors: [] };
  readonly #suites: Suite[] = [];
  readonly #openCases: TestCase[] = [];
  readonly #jest = new JestQuirks();
  readonly #node = new NodeQuirks();
  readonly #lists = new SharedLists();
  /** All that a header may count as a failure. Surefire counts a try that was repeated. */
  #failures = 0;
  #openOutputs = 0;
  #isFromGo = false;
  /** Of the open case. */
  #isExpectedToFail = false;

  enter(element: ReportElement, around: ReportElement[]): void {
    const { name, attributes } = element;
    const current = this.#openCases.at(-1);
    if (OUTPUT_TAGS.has(name)) this.#openOutputs++;
    if (RETRY_TAGS.includes(name) && current) {
      current.retried = true;
      this.#failures++;
    }
    if (name === "skipped" && current?.outcome === "passed") this.#enterSkip(element, current);
    if (this.#openOutputs > 0) return;
    if (name === "testcase") this.#enterCase(element);
    else if (SUITE_TAGS.includes(name)) this.#enterSuite(element, around[0]);
    // This is how Node's reporter writes a suite whose file exited midway.
    else if (name === "undefined") this.#addError(attributes.name, "it never ended");
  }

  leave(element: ReportElement, around: ReportElement[]): void {
    const { name } = element;
    if (FAILURE_TAGS.includes(name)) this.#leaveFailure(element, around.at(-1));
    if (OUTPUT_TAGS.has(name)) this.#openOutputs--;
    if (this.#openOutputs > 0) return;
    if (name === "testcase") this.#leaveCase(element);
    else if (SUITE_TAGS.includes(name)) this.#leaveSuite(element);
    else if (name === "property") this.#leaveProperty(element);
  }

  comment(text: string, around: ReportElement[]): void {
    if (around.length === 1) this.#node.readComment(text);
  }

  finish(): TestReport {
    this.#node.applyTo(this.#report);
    return this.#report;
  }

  get #suite(): Suite {
    return this.#suites.at(-1) as Suite;
  }

  #enterSuite(element: ReportElement, root: ReportElement | undefined): void {
    const { name = "", file } = element.attributes;
    const { names = [], files = [] } = this.#suites.at(-1) ?? {};
    const writer = writerOf(element, root);
    // A marker counts only on a name that is about this test. <testsuites> and Mocha's one suite name the whole
    // run, and jest-junit names a file's one suite after whichever describe comes first.
    const isNamed = element.name === "testsuite" && writer !== "jest" && writer !== "mocha";
    if (isNamed) limitSuiteName(name);
    this.#suites.push({
      names: isNamed ? [...names, name] : [],
      files: file && element.name === "testsuite" ? [file, ...files] : files,
      writer,
      tags: [],
      before: { cases: this.#report.cases.length, failures: this.#failures },
    });
  }

  #leaveSuite(element: ReportElement): void {
    const { tags, before } = this.#suites.pop() as Suite;
    const isRun = element.name === "testsuites";
    if (!isRun) this.#jest.endSuite(element);
    if (!isRun && tags.length > 0)
      for (const testCase of this.#report.cases.slice(before.cases))
        testCase.tags = testCase.tags?.concat(tags) ?? tags;
    if (this.#failures > before.failures) return;
    // gotestsum counts each line on stderr as an error of the run, a linker's warning too.
    const counted = sumOfCounts(element, "failures", ...(isRun && this.#isFromGo ? [] : ["errors"]));
    const { name } = element.attributes;
    if (counted > 0) this.#addError(name, `it counts ${count(counted, "failure")}, and shows none`);
    else if (says(element, FAILED_STATUS)) this.#addError(name, "it failed, and shows no case that did");
  }

  #enterCase(element: ReportElement): void {
    const { name = "", file, line } = element.attributes;
    const suite = this.#suite;
    const classname = classNameIn(suite, element.attributes.classname);
    const isPlaceholder =
      classname === "test" && suite.writer !== "mocha" && suite.names.length === 0 && isFileName(name);
    const testCase: TestCase = {
      name: ownCopy(name.trim()),
      outcome: says(element, FAILED_STATUS) ? "failed" : says(element, SKIPPED_STATUS) ? "skipped" : "passed",
      ...this.#placeOf(classname, file ?? (isPlaceholder ? name : undefined)),
    };
    if (isPlaceholder) testCase.isPlaceholder = true;
    if (line && /^\d{1,9}$/.test(line)) testCase.line = Number(line);
    this.#openCases.push(testCase);
    if (classname === "test" && suite.names.length > 0) this.#node.subtests.push(testCase);
    if (suite.writer === "jest") this.#jest.add(testCase, element);
  }

  #enterSkip({ attributes: { type = "" } }: ReportElement, testCase: TestCase): void {
    testCase.outcome = "skipped";
    if (/xfail$/i.test(type)) this.#isExpectedToFail = true;
    if (type === "todo" && testCase.className === "test") this.#node.todos.push(testCase);
  }

  #leaveCase({ attributes }: ReportElement): void {
    const testCase = this.#openCases.pop() as TestCase;
    if (this.#isExpectedToFail && testCase.outcome !== "failed")
      Object.assign(testCase, { outcome: "skipped", message: EXPECTED_TO_FAIL });
    this.#isExpectedToFail = false;
    if (testCase.outcome === "failed") this.#failures++;
    if (testCase.tags) testCase.tags = this.#lists.of(testCase.tags);
    // This is how pytest writes the test during which it was stopped.
    if (testCase.outcome === "passed" && attributes.name === undefined && attributes.classname === undefined)
      this.#report.gap = "is cut off (a case has no name, as when a run is stopped during a test)";
    else addCase(this.#report.cases, testCase);
  }

  #placeOf(classname: string | undefined, file: string | undefined): Place {
    const { names, files, writer } = this.#suite;
    const suites = this.#lists.of(classname === undefined ? names : [...names, classname]);
    // Mocha's class is the titles of the suites, whatever they look like.
    if (writer === "mocha") return { suites, files: this.#lists.of(file ? [file] : []) };
    // Node gives each case the class "test", and names a suite after its describe, though that be "cart.js".
    const candidates = [file, ...files, classname, classname === "test" ? undefined : names[0]].filter(
      (text): text is string => text !== undefined && /\.\w+$/.test(text),
    );
    return { suites, className: classname && suites.at(-1), files: this.#lists.of(candidates) };
  }

  #leaveFailure({ attributes, text }: ReportElement, parent: ReportElement | undefined): void {
    const given = attributes.message ? briefly(attributes.message) : firstLineOf(text);
    // gotestsum gives a test that never ended a negative time, and says "Failed" as of any other.
    const isUnfinished = this.#isFromGo && parent?.attributes.time?.startsWith("-");
    const message = isUnfinished ? "The process exited before this test had ended" : given;
    const current = this.#openCases.at(-1);
    if (current) {
      Object.assign(current, { outcome: "failed", message: current.message || message });
      addDetail(current, text);
    } else this.#addError(parent?.attributes.name, message);
  }

  #leaveProperty({ attributes: { name = "", value }, text }: ReportElement): void {
    const current = this.#openCases.at(-1);
    this.#isFromGo ||= name === "go.version";
    // This is how Playwright writes `test.fail`.
    if (name === "fail" && current?.files?.some((file) => SCRIPT_FILE.test(file)))
      this.#isExpectedToFail = true;
    if (current) addTags(current, markersOfProperty(name, value ?? text));
    // Java's runners list the system properties and the environment here, and those have dots in their names.
    else if (!name.includes(".")) addTags(this.#suite, markersOfProperty(name, value ?? text));
  }

  #addError(suite: string | undefined, message: string): void {
    this.#failures++;
    this.#report.suiteErrors.push(briefly(`${suite ?? "a suite"}: ${message}`));
  }
}

function writerOf(suite: ReportElement, root: ReportElement | undefined): Suite["writer"] {
  if (isFromJest(suite, root)) return "jest";
  if (suite.name === "testsuite" && suite.attributes.name === "Mocha Tests") return "mocha";
  if (root?.attributes.name === "bun test") return "bun";
  return isFromNode(suite) ? "node" : undefined;
}

/** Bun and newer versions of Node repeat the suites there. Older ones of Node give each case the class "test". */
function classNameIn({ writer, names }: Suite, given: string | undefined): string | undefined {
  if (writer === "node") return "test";
  return writer === "bun" && names.length > 1 ? undefined : given;
}

function says({ attributes: { status = "", result = "" } }: ReportElement, pattern: RegExp): boolean {
  return pattern.test(status) || pattern.test(result);
}
