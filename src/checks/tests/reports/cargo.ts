// Reads what `cargo test` prints on stdout and stderr, since a stable Rust writes no other report.
// Tests and their children may print in between, so each program's own sum has to agree with what was read.

import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { count } from "../../../support/text.js";
import { addCase, addDetail, briefly, ownCopy, type TestCase, type TestReport } from "./report.js";

const PROGRAM =
  /^ +(?:Running (?:.* \()?(?:.*\/)?(?<name>[^/]+?)-[\da-f]{16}\b|Doc-tests (?<documented>\S+))/;
const START = /^running \d+ tests?$/;
/** On one thread, the result follows whatever the test prints. */
const TEST =
  /(?:^|\W)test (\S+(?: - .*\(line \d+\))?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (ignored)?/;
const SUM = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored;/;
const OUTPUT_OF_FAILURE = /^---- (.*) stdout ----$/;
const ERROR = /^error(\[\w+\])?: (?!test failed|doctest failed|\d+ targets? failed)/;
const NO_CAUSE = /^(thread '.*panicked at .*:|note: run with .*|)$/;

/** The tests of one program. */
interface Run {
  cases: Map<string, TestCase>;
  /** What each test that failed has printed. */
  outputs: Map<string, string[]>;
  /** The lines since the last "failures:", of which the last is followed by their names. */
  failures?: string[];
}

export async function readCargoTest(pieces: AsyncIterable<string>): Promise<TestReport> {
  const report: TestReport = { cases: [], suiteErrors: [] };
  let [suites, run, output]: [string[], Run?, string[]?] = [[]];
  const endEarly = (): void => {
    if (run) report.suiteErrors.push(`The tests of ${suites[0] ?? "a crate"} exited before they had ended.`);
    run = undefined;
  };
  let previous = "";
  for await (const coloured of createInterface({ input: Readable.from(pieces), crlfDelay: Infinity })) {
    const line = stripVTControlCharacters(coloured);
    const { name, documented } = PROGRAM.exec(line)?.groups ?? {};
    const sum = SUM.exec(line);
    if ((name ?? documented) && !run?.failures) {
      endEarly();
      suites = [ownCopy(name ?? documented ?? "")];
    } else if (!run) {
      if (START.test(line)) [run, output] = [{ cases: new Map(), outputs: new Map() }, undefined];
      else if (ERROR.test(line)) report.suiteErrors.push(briefly(line));
      else if (/^ *--> /.test(line) && ERROR.test(previous))
        report.suiteErrors.push(briefly(`${report.suiteErrors.pop()} ${line.trim()}`));
    } else if (sum) {
      conclude(run, sum.slice(1).map(Number), report);
      run = undefined;
    } else if (line === "failures:") [run.failures, output] = [[], undefined];
    else if (run.failures) {
      const failed = OUTPUT_OF_FAILURE.exec(line)?.[1];
      if (failed) output = [];
      if (failed && output) run.outputs.set(failed, output);
      else (output ?? run.failures).push(line);
    } else {
      const [, test, ignored] = TEST.exec(line) ?? [];
      // trybuild prints its files in this form too.
      if (test && !test.endsWith(".rs"))
        run.cases.set(test, { name: ownCopy(test), suites, outcome: ignored ? "skipped" : "passed" });
    }
    previous = line;
  }
  endEarly();
  return report;
}

function conclude({ cases, outputs, failures = [] }: Run, sum: number[], report: TestReport): void {
  for (const line of failures) {
    const testCase = cases.get(line.trim());
    if (!testCase) continue;
    const lines = outputs.get(testCase.name) ?? [];
    const cause = lines.slice(
      Math.max(
        0,
        lines.findIndex((each) => each.includes("panicked at ")),
      ),
    );
    testCase.outcome = "failed";
    testCase.message = briefly(
      cause
        .filter((each) => !NO_CAUSE.test(each))
        .slice(0, 3)
        .map((each) => each.trim())
        .join(", "),
    );
    addDetail(testCase, lines.join("\n"));
  }
  const all = [...cases.values()];
  const read = ["passed", "failed", "skipped"].map(
    (kind) => all.filter(({ outcome }) => outcome === kind).length,
  );
  if (read.join() === sum.join()) for (const testCase of all) addCase(report.cases, testCase);
  else
    report.gap ??= `does not add up (cargo counts ${count(
      sum.reduce((a, b) => a + b),
      "test",
    )} and names ${all.length}, or with other results; leave out --quiet)`;
}
