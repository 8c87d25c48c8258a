// Reads a JUnit XML report case by case. The counts in its headers are never looked at.

import { createReadStream } from "node:fs";
import { TextDecoder } from "node:util";
import { SaxesParser, type SaxesTagPlain } from "saxes";
import { messageOf } from "../support/errors.js";
import { encodingOf } from "../support/files.js";
import { shorten } from "../support/text.js";

const MAX_MESSAGE_LENGTH = 500;
const MAX_DEPTH = 200;
const FAILURE_TAGS = ["failure", "error", "rerunFailure", "rerunError"];
const RETRY_TAGS = ["flakyFailure", "flakyError"];
const FAILED_STATUS = /^(fail(ed|ure)?|error(ed)?|broken|aborted|cancell?ed|timed?[-_ ]?out)$/i;
const SKIPPED_STATUS = /^(skip(ped)?|disabled|ignored|not[-_ ]?run|pending|suppressed|todo|untested)$/i;
/** Runners copy colour codes from failure messages into the report, though XML forbids them. */
const FORBIDDEN_CHARACTERS = /[^\P{Cc}\t\n\r]|[\ufffe\uffff]/gu;

export interface TestCase {
  name: string;
  /** Its class name and the suites around it. */
  suites: string[];
  outcome: "passed" | "failed" | "skipped";
  message?: string;
  /** It failed first, and passed on a retry. */
  retried?: boolean;
  /** It stands for a file that reported no test: node:test writes one if a file exits early, or holds none. */
  isPlaceholder?: boolean;
}

export interface TestReport {
  cases: TestCase[];
  /** Errors that belong to no case, such as a suite that did not load. */
  suiteErrors: string[];
}

/** Either the report, or why it cannot be read, as a clause. */
export async function readJunitReport(path: string): Promise<TestReport | string> {
  const reader = new JunitReader();
  let decoder: TextDecoder | undefined;
  let isBlank = true;
  try {
    for await (const chunk of createReadStream(path)) {
      decoder ??= new TextDecoder(encodingOf(chunk));
      const text = decoder.decode(chunk, { stream: true }).replace(FORBIDDEN_CHARACTERS, "");
      const content: string = isBlank ? text.trimStart() : text;
      if (isBlank && /^[^<]/.test(content)) return "is not JUnit XML";
      isBlank &&= content === "";
      reader.parser.write(content);
    }
    if (isBlank) return "is empty";
  } catch (error) {
    return `is not valid JUnit XML (${messageOf(error)})`;
  }
  try {
    reader.parser.close();
    return reader.report;
  } catch (error) {
    return `is cut off (${messageOf(error)})`;
  }
}

class JunitReader {
  // XML 1.1 allows character references to control codes, which some runners write.
  readonly parser = new SaxesParser({
    xmlns: false,
    defaultXMLVersion: "1.1",
    forceXMLVersion: true,
  } as const);
  readonly report: TestReport = { cases: [], suiteErrors: [] };
  readonly #open: SaxesTagPlain[] = [];
  readonly #openCases: TestCase[] = [];
  #failureText: string | undefined;

  constructor() {
    this.parser.on("opentag", (tag) => this.#enter(tag));
    this.parser.on("closetag", (tag) => this.#leave(tag));
    for (const event of ["text", "cdata"] as const) {
      this.parser.on(event, (text) => {
        if (this.#failureText !== undefined)
          this.#failureText = (this.#failureText + text).trimStart().slice(0, MAX_MESSAGE_LENGTH);
      });
    }
  }

  #enter(tag: SaxesTagPlain): void {
    if (this.#open.length === 0 && !isSuite(tag))
      throw new Error(`it starts with <${tag.name}>, not <testsuites> or <testsuite>`);
    if (this.#open.length === MAX_DEPTH) throw new Error(`it nests deeper than ${MAX_DEPTH} levels`);
    const current = this.#openCases.at(-1);
    if (tag.name === "testcase") this.#openCases.push(this.#caseFrom(tag));
    else if (FAILURE_TAGS.includes(tag.name)) this.#failureText = "";
    else if (current && RETRY_TAGS.includes(tag.name)) current.retried = true;
    else if (current?.outcome === "passed" && tag.name === "skipped") current.outcome = "skipped";
    this.#open.push(tag);
  }

  #leave({ name, attributes }: SaxesTagPlain): void {
    this.#open.pop();
    if (name === "testcase") this.report.cases.push(this.#openCases.pop() as TestCase);
    if (!FAILURE_TAGS.includes(name)) return;
    const message = shorten(
      attributes.message || this.#failureText?.split("\n")[0] || "",
      MAX_MESSAGE_LENGTH,
    );
    this.#failureText = undefined;
    const current = this.#openCases.at(-1);
    if (current) Object.assign(current, { outcome: "failed", message: current.message || message });
    else this.report.suiteErrors.push(`${this.#open.at(-1)?.attributes.name ?? "a suite"}: ${message}`);
  }

  #caseFrom({ attributes }: SaxesTagPlain): TestCase {
    const { name = "", classname, status = "", result = "" } = attributes;
    const says = (pattern: RegExp): boolean => pattern.test(status) || pattern.test(result);
    // The outermost <testsuites> names the whole run, so a marker there would cover criteria with any test.
    const suites = this.#open
      .filter((tag) => tag.name === "testsuite")
      .map((tag) => tag.attributes.name ?? "");
    return {
      name,
      suites: classname === undefined ? suites : [...suites, classname],
      outcome: says(FAILED_STATUS) ? "failed" : says(SKIPPED_STATUS) ? "skipped" : "passed",
      isPlaceholder: suites.length === 0 && classname === "test" && /^(\/.*|[^\s[]+)\.[cm]?[jt]s$/.test(name),
    };
  }
}

function isSuite({ name }: SaxesTagPlain): boolean {
  return name === "testsuites" || name === "testsuite";
}
