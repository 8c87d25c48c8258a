// Streams an XML report through the reader that its root element calls for. No entity is ever expanded.

import { SaxesParser } from "saxes";
import { messageOf } from "../../../support/errors.js";
import type { ElementReader, ReportElement } from "./elements.js";
import { JunitReader } from "./junit.js";
import { limitDepth, NO_TEST_REPORT, type TestReport, type Unreadable, UnreadableReport } from "./report.js";
import { TrxReader } from "./trx.js";
import { unsupportedFormat } from "./unsupported-formats.js";

const MAX_TEXT_LENGTH = 10_000;
/** Runners copy colour codes from failure messages into the report, though XML forbids them. */
const FORBIDDEN_CHARACTERS = /[^\P{Cc}\t\n\r]|[\ufffe\uffff]/gu;

export async function readXml(pieces: AsyncIterable<string>): Promise<TestReport | Unreadable> {
  const walker = new XmlWalker();
  try {
    for await (const piece of pieces) walker.parser.write(piece.replace(FORBIDDEN_CHARACTERS, ""));
  } catch (error) {
    if (error instanceof UnreadableReport) throw error;
    return `is not valid XML (${messageOf(error)})`;
  }
  try {
    walker.parser.close();
  } catch (error) {
    return `is cut off (${messageOf(error)})`;
  }
  return walker.reader?.finish() ?? "is empty";
}

function readerFor(root: string): ElementReader {
  if (root === "testsuites" || root === "testsuite") return new JunitReader();
  if (root === "TestRun") return new TrxReader();
  throw new UnreadableReport(
    unsupportedFormat(`<${root}`) ??
      `${NO_TEST_REPORT} (it starts with <${root}>, not <testsuites>, <testsuite> or <TestRun>)`,
  );
}

class XmlWalker {
  // XML 1.1 allows character references to control codes, which some runners write.
  readonly parser = new SaxesParser({
    xmlns: false,
    defaultXMLVersion: "1.1",
    forceXMLVersion: true,
  } as const);
  reader: ElementReader | undefined;
  readonly #open: ReportElement[] = [];
  /** The outermost open element whose text is wanted. */
  #collecting: ReportElement | undefined;

  constructor() {
    this.parser.on("opentag", ({ name, attributes }) => this.#enter({ name, attributes, text: "" }));
    this.parser.on("closetag", () => this.#leave());
    this.parser.on("cdata", this.#collect);
    this.parser.on("comment", (text) => this.reader?.comment?.(text, this.#open));
    this.parser.on("error", (error) => {
      // Such as &#0; or half of a surrogate pair, from a test's output. It stays as it is written.
      if (!error.message.endsWith("malformed character entity.")) throw error;
    });
  }

  readonly #collect = (text: string): void => {
    const element = this.#collecting;
    if (element) element.text = (element.text + text).trimStart().slice(0, MAX_TEXT_LENGTH);
  };

  #enter(element: ReportElement): void {
    limitDepth(this.#open.length + 1);
    this.reader ??= readerFor(element.name);
    this.reader.enter(element, this.#open);
    this.#open.push(element);
    if (this.#collecting || !this.reader.textsWanted.has(element.name)) return;
    this.#collecting = element;
    // Without a handler, the parser keeps none of the tests' output.
    this.parser.on("text", this.#collect);
  }

  #leave(): void {
    const element = this.#open.pop() as ReportElement;
    if (element === this.#collecting) {
      this.#collecting = undefined;
      this.parser.off("text");
    }
    this.reader?.leave(element, this.#open);
  }
}
