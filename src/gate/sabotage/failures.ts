// Tells a failed assertion from a failure that a test without any would have too. A wrong guess here only refuses a test.

import type { Evidence } from "../../core/results/evidence.js";

/** How runners word a hang, a failed hook, and the failure of a check that nothing is thrown. */
const NO_FINDINGS = [
  /(test|hook) timed out|timeout of \d+ ?ms exceeded|exceeded timeout of|Failed: Timeout|timed out after/i,
  /resolution is still pending|did not finish before|exited before this test/,
  /^(failed on (setup|teardown)|A hook failed)/,
  /to not throw|not\.toThrow|Got unwanted (exception|rejection)|Unexpected exception thrown/,
];
/** What JavaScript and Python throw when a test stumbles over a wrong value on its way to a check. */
const CRASH =
  /^(\w+\.)*(Type|Syntax|Reference|Range|URI|Attribute|Key|Index|Value|JSONDecode|UnicodeDecode|Parse|ZeroDivision|Connection\w*)Error\b/m;

export function isAssertionFailure({ message = "", detail = "" }: Evidence): boolean {
  return !NO_FINDINGS.some((words) => words.test(message)) && !CRASH.test(`${message}\n${detail}`);
}
