// Tells the agent what the last attempt changed, and what the gate found.

import type { JudgedCheck } from "../../core/policy/check.js";
import type { Evidence } from "../../core/results/evidence.js";
import type { GateResult } from "../../gate/gate.js";
import type { Base } from "../../guard/base.js";
import { listAlarms } from "../../report/guard-text.js";
import { codeBlock } from "../../report/markdown.js";
import { describeProblem } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { oneLine, withoutMiddle } from "../../support/text.js";
import { outputCleaner } from "../clean-output.js";
import type { Attempt } from "../journal-format.js";
import { declarationsIn } from "../test-files.js";
import { capped, item } from "./markdown.js";

const MAX_OUTPUT_CHARS = 12_000;
const MAX_DIFF_CHARS = 8000;
const MAX_DETAIL_CHARS = 2000;
/** Further failures get their first line alone. */
const MAX_DETAILED = 15;
const MAX_FAILURES = 100;

type Clean = (text: string) => string;

export interface LastAttempt {
  attempt: Attempt;
  diff: string;
}

export function changesOf({ attempt, diff }: LastAttempt): string[] {
  const { number, role, changedFiles, changed = [], putBack = [] } = attempt;
  const author = `Attempt ${number}${role === "tests" ? ", by the author of the tests," : ""}`;
  if (!changedFiles) return [`${author} changed no file.`];
  const isUndone = (path: string): boolean => putBack.some(({ file }) => file === path);
  return [
    `${author} made these changes. They are in the folder now, unless they were undone.\n`,
    ...changed.map(({ file, change }) => item(file, isUndone(file) ? `${change}, and undone` : change)),
    ...(changed.length > 0 && changedFiles > changed.length
      ? [`and ${changedFiles - changed.length} more`]
      : []),
    ...(diff ? [`\n${codeBlock(withoutMiddle(diff.trimEnd(), MAX_DIFF_CHARS), "diff")}`] : []),
  ];
}

/** `remarks` say what else stood in the way of the last attempt. */
export function diagnosisOf({ judgement, guard }: GateResult, base: Base, remarks: string[]): string[] {
  const clean = outputCleaner(base.disk.top);
  const open = judgement.nodes.filter(
    ({ kind, required, convergence, cause }) =>
      kind !== "spec" && cause && cause !== "run-not-green" && (required || convergence !== "Pending"),
  );
  const messages = judgement.checks.flatMap(({ evidence }) => evidence.filter(isFailedTest));
  return [
    `The verdict was ${judgement.verdict}: ${judgement.summary}.`,
    guard.alarms.length > 0 &&
      `These protected files were changed, and have been put back:\n\n${codeBlock(listAlarms(guard.alarms))}`,
    ...remarks,
    capped(
      open.map(({ id, convergence, cause, reason = "", next, evidence }) => {
        // The failures are shown whole below.
        const failed = evidence.filter(({ name }) => messages.some((test) => test.name === name));
        const names = unique(failed.map(({ name }) => JSON.stringify(name)));
        if (cause === "not-proven") return item(id, `not proven. ${reason} ${next}`);
        const isShown = cause === "failed" && names.length > 0;
        return item(
          id,
          `${convergence}. ${isShown ? `Failed: ${capped(names, 5).join(", ")}.` : clean(reason)}`,
        );
      }),
    ).join("\n"),
    ...judgement.checks
      .filter(({ verdict }) => verdict !== "green")
      .map((check) => describeCheck(check, base, clean)),
  ]
    .filter(Boolean)
    .map((paragraph) => `${paragraph}\n`);
}

function isFailedTest({ outcome, source }: Evidence): boolean {
  return outcome === "failed" && source === "test";
}

function describeCheck(check: JudgedCheck, base: Base, clean: Clean): string {
  const { name, verdict, summary, evidence, problems = [], output = "" } = check;
  const failed = withFiles(evidence.filter(isFailedTest), base);
  // Of a file that does not load, or a package that does not compile, the report says little.
  const isExplained =
    failed.length > 0 &&
    failed.every((test) => (test.message || test.detail) && !(test.file && test.name.endsWith(test.file))) &&
    !failed.some((test) => test.name === "TestMain");
  const shown = isExplained
    ? ""
    : withoutMiddle(check.kind === "twin" ? output : clean(output), MAX_OUTPUT_CHARS);
  const details = [...problems.map(describeProblem), shown].filter(Boolean).join("\n");
  return [
    `### The check ${oneLine(name)} is ${verdict}: ${oneLine(summary)}`,
    ...capped(
      failed.map((test, index) => describeFailure(test, clean, index < MAX_DETAILED)),
      MAX_FAILURES,
    ),
    ...(details ? [codeBlock(details)] : []),
  ].join("\n\n");
}

/** The reports of Go and Java name no file. */
function withFiles(tests: Evidence[], base: Base): Evidence[] {
  const declared = declarationsIn(
    base,
    tests.slice(0, MAX_FAILURES).filter(({ file }) => !file),
  );
  return tests.map((test) => ({ ...test, file: test.file ?? declared.get(test)?.[0]?.source.file }));
}

function describeFailure(test: Evidence, clean: Clean, isDetailed: boolean): string {
  const { name, file, reported } = test;
  const suites = unique(reported?.suites ?? []).filter(
    (suite) => ![file, "", "test", "pytest"].includes(suite),
  );
  const place = [file && `file ${file}`, suites.length > 0 && `suite ${suites.join(" > ")}`].filter(Boolean);
  const [message = "", detail = ""] = [test.message, test.detail].map((text) => clean(text ?? ""));
  const isRepeated =
    (message === "Failed" && detail !== "") ||
    oneLine(detail).includes(oneLine(message.split("\n", 1)[0] ?? ""));
  const whole = [isRepeated ? "" : message, detail].filter(Boolean).join("\n");
  const text = isDetailed ? withoutMiddle(whole, MAX_DETAIL_CHARS) : oneLine(message);
  const heading = `Failed: ${clean(name)}${place.length > 0 ? ` (${place.join(", ")})` : ""}`;
  return `${oneLine(heading)}${text && `\n${codeBlock(text)}`}`;
}
