// Reads a test report in the format that its content shows. Each parser is loaded only when it is needed.

import { statSync } from "node:fs";
import { codeOf, messageOf } from "../../support/errors.js";
import { foreignFormat } from "./foreign.js";
import { NO_TEST_REPORT, Refusal, type TestReport, type Unreadable } from "./report.js";
import { fromFirstWord, textOf } from "./text.js";

const MAX_BYTES = 2 ** 30;
/** A package manager's banner may stand before it. */
const TAP_LINE = /^(TAP version \d|\d+\.\.\d|(not )?ok\b|Bail out!|# Subtest\b)/m;
const JSON_LIST = /^\[\s*[[\]{"]/;

export async function readReport(path: string): Promise<TestReport | Unreadable> {
  try {
    if (statSync(path).size > MAX_BYTES) return "is too large (the limit is 1 GiB)";
    const words = (): AsyncGenerator<string> => fromFirstWord(textOf(path));
    for await (const start of words()) {
      if (start.startsWith("<")) return await (await import("./xml.js")).readXml(words());
      if (start.startsWith("{")) return await (await import("./json.js")).readJson(words(), start);
      const foreign = /^TAP version \d/m.test(start) ? undefined : foreignFormat(start);
      if (foreign) return foreign;
      if (TAP_LINE.test(start)) return await (await import("./tap.js")).readTap(textOf(path));
      if (JSON_LIST.test(start)) return `${NO_TEST_REPORT} (it is a JSON list)`;
      return "is neither JUnit XML, TRX, TAP, CTRF nor Jest's JSON";
    }
    return "is empty";
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    if (codeOf(error) === undefined) throw error;
    return `cannot be read (${messageOf(error)})`;
  }
}
