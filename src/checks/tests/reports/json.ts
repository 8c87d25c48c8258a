// Streams a JSON report, and passes the parts that they ask for to the readers of CTRF and of Jest's JSON.

import { JSONParser, TokenType } from "@streamparser/json";
import { messageOf } from "../../../support/errors.js";
import { CtrfReader } from "./ctrf.js";
import { JestReader } from "./jest-json.js";
import { limitDepth, NO_TEST_REPORT, type TestReport, type Unreadable, UnreadableReport } from "./report.js";
import { unsupportedFormat } from "./unsupported-formats.js";

export async function readJson(
  pieces: AsyncIterable<string>,
  start: string,
): Promise<TestReport | Unreadable> {
  const [ctrf, jest] = [new CtrfReader(), new JestReader()];
  const parts = new Map(Object.entries({ ...ctrf.parts, ...jest.parts }));
  const parser = new JSONParser({ paths: [...parts.keys()].map((path) => `$.${path}`), keepStack: false });
  let depth = 0;
  parser.onToken = ({ token }) => {
    if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) limitDepth(++depth);
    else if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) depth--;
  };
  parser.onValue = ({ value, key, stack }) => {
    const keys = [...stack.slice(1).map((level) => level.key), key];
    const take = parts.get(keys.map((each) => (typeof each === "number" ? "*" : each)).join("."));
    if (!take)
      throw new UnreadableReport(`${NO_TEST_REPORT} (it has an object where a list of tests would be)`);
    take(value);
  };
  try {
    for await (const piece of pieces) parser.write(piece);
    if (depth > 0) return "is cut off (its JSON does not end)";
  } catch (error) {
    if (error instanceof UnreadableReport) throw error;
    return unsupportedFormat(start) ?? `is cut off, or is not JSON (${messageOf(error)})`;
  }
  const reports = [ctrf.finish(), jest.finish()].filter((report) => report !== undefined);
  if (reports.length > 1) return "is not valid (it has parts of both CTRF and Jest's JSON)";
  return (
    reports[0] ??
    unsupportedFormat(start) ??
    `${NO_TEST_REPORT} (it is JSON, but not CTRF, and not that of \`jest --json\`)`
  );
}
