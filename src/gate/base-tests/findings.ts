// Puts the tests that are lost, and the expectations that have changed, into the result of their check.

import type { TestLoss } from "../../core/guard/base-tests.js";
import type { CheckResult } from "../../core/results/check.js";
import type { ChangedExpectation } from "../../core/results/tests.js";
import type { Problem } from "../../support/errors.js";
import { groupBy } from "../../support/lists.js";
import { count, indent, oneLine, quote, shorten } from "../../support/text.js";

const MAX_NAMED = 10;
const MAX_SHOWN = 20;

export type TestFinding = LostTest | ChangedExpectation;

interface LostTest {
  name: string;
  file?: string;
  fate: TestLoss;
}

export function withFindings(check: CheckResult, findings: TestFinding[]): CheckResult {
  if (findings.length === 0) return check;
  const lost = findings.filter((finding): finding is LostTest => !("before" in finding));
  const changed = findings.filter((finding) => "before" in finding);
  // The rows of a table, or the tests of a file that does not load, share one cause.
  const causes = [
    ...groupBy(changed, ({ fate, changedIn, before }) => JSON.stringify([fate, changedIn, before])).values(),
  ];
  return {
    ...check,
    summary: [
      check.summary,
      lost.length > 0 && `${lost.length} lost since the base`,
      changed.length > 0 && count(changed.length, "changed expectation"),
    ]
      .filter(Boolean)
      .join(", "),
    problems: [
      ...(check.problems ?? []),
      ...(lost.length > 0 ? [problemWithLost(lost)] : []),
      ...causes.slice(0, MAX_SHOWN).map(problemWithChanged),
    ],
    ...(lost.length > 0 && { lost: lost.map(({ name }) => name) }),
    ...(changed.length > 0 && { changedExpectations: changed }),
  };
}

function problemWithLost(lost: LostTest[]): Problem {
  const lines = lost.slice(0, MAX_NAMED).map(({ name, fate }) => `\n  ${fate.padEnd(7)}  ${nameOf(name)}`);
  return {
    message: `${count(lost.length, "test")} of the base did not run:${lines.join("")}${lost.length > MAX_NAMED ? "\n  …" : ""}`,
    fix: "Bring them back, under any name and in any file. If they are meant to go, a person can approve that.",
  };
}

function problemWithChanged(tests: ChangedExpectation[]): Problem {
  const { name, fate, failure, changedIn, before, after } = tests[0] as ChangedExpectation;
  const subject = nameOf(name) + (tests.length > 1 ? `, like ${count(tests.length - 1, "other test")},` : "");
  const claim = {
    fails: "fails as it was at the base, and passes as it is now.",
    unrun: "cannot run on the new code as it was at the base, and passes as it is now.",
    weakened: "has lost an assertion.",
  }[fate];
  const row = (label: string, text: string): string =>
    `\n  ${label.padEnd(8)} ${indent(text, 11).trimStart()}`;
  const rows = [
    before + after === "" ? "" : row("Before:", before || "(nothing)") + row("Now:", after || "(nothing)"),
    failure && fate !== "weakened" ? row("Failure:", shorten(oneLine(failure), 300)) : "",
  ];
  return {
    ...changedIn,
    message: `Changed expectation: ${subject} ${claim}${rows.join("")}`,
    fix: `${fate === "weakened" ? "Put the assertion back" : "Make the code pass the old version"}. If the change is meant, a person can approve it.`,
  };
}

function nameOf(test: string): string {
  return quote(shorten(oneLine(test), 160));
}
