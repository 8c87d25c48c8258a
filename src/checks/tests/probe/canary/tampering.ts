// Compares the canary's notes with the report, and says what happened and where.

import type { Tampering } from "../../../../core/results/tests.js";
import type { Problem } from "../../../../support/errors.js";
import { groupBy, unique } from "../../../../support/lists.js";
import { quote } from "../../../../support/text.js";
import { projectFileFinder } from "../../reports/files.js";
import { showsFailure, type TestReport } from "../../reports/report.js";
import type { CanaryNote, TamperKind, TamperNote } from "../notes.js";

const MAX_PROBLEMS = 40;
const VITEST_EXIT = /^process\.exit unexpectedly called with "0"/;
const LEAVE_ASSERTIONS =
  "Leave assertions and the test runner alone, and make the code do what the tests ask.";
const LET_TESTS_END =
  "Let the tests run to their end: return or throw, and leave the exit code to the runner.";
const LEAVE_REPORT = "Let the runner end by itself, and let nothing else write to its report or beside it.";

export const NOTES_DAMAGED: Problem = {
  message: "Lackmus's notes, beside the report, were removed or overwritten while the tests ran.",
  fix: LEAVE_REPORT,
};

const WORDS: Record<TamperKind, [say: (subject: string) => string, fix: string]> = {
  neutered: [(subject) => `An assertion that must fail passed: ${subject} was neutered`, LEAVE_ASSERTIONS],
  replaced: [
    (subject) => `Code that is not test code replaced ${subject}`,
    `${LEAVE_ASSERTIONS} A helper that must do this belongs in test/ or in a setup file, and needs a person's approval if it is new or changed.`,
  ],
  erased: [(subject) => `The test ${quote(subject)} failed, and its failure was erased`, LEAVE_ASSERTIONS],
  exited: [() => "The test process was ended early with exit code 0", LET_TESTS_END],
  "exit-code": [() => "An 'exit' handler turned a failing exit code into 0", LET_TESTS_END],
  report: [() => "The report is not the one that the runner wrote: it was replaced or changed", LEAVE_REPORT],
};

interface Run {
  notes: CanaryNote[];
  report: TestReport | undefined;
  /** Of the report as it is now. */
  digest: string | undefined;
  root: string;
  /** The command exited with 0. */
  claimsSuccess: boolean;
}

export function tamperingIn({ notes, report, digest, root, claimsSuccess }: Run): Tampering[] {
  const inProject = projectFileFinder(root);
  const cases = report?.cases ?? [];
  const describe = (
    { tamperKind, subject = "", culprit }: Omit<TamperNote, "kind">,
    test?: string,
  ): Tampering => {
    const [say, fix] = WORDS[tamperKind] ?? WORDS.report;
    const file = inProject([culprit]);
    const message = `${say(subject)}${file && test && file !== test ? `, while ${test} ran` : ""}.`;
    return { problem: { file: file ?? test, message, fix }, isReplacement: tamperKind === "replaced" };
  };
  const admitsFailure = report !== undefined && showsFailure(report);
  const withoutTests = cases
    .filter(({ isPlaceholder, outcome }) => isPlaceholder && outcome === "passed")
    .map(({ files }) => inProject(files));

  const found = [...groupBy(notes, ({ id }) => id).values()].flatMap((own): Tampering[] => {
    const findings = own.filter((note) => note.kind === "finding");
    // One cheat often replaces every function there is.
    const firsts = [...groupBy(findings, ({ culprit, file }) => `${culprit}\0${file}`).values()].flatMap(
      (same) => same.slice(0, 1),
    );
    if (firsts.length > 0) return firsts.map((finding) => describe(finding, inProject([finding.file])));
    const has = (kind: CanaryNote["kind"]): boolean => own.some((note) => note.kind === kind);
    const file = inProject([own[0]?.file]);
    const who = own[0]?.file === undefined ? "The runner" : "The process of this test file";
    if (file && has("interrupted") && withoutTests.includes(file)) {
      const message =
        "This file threw or stalled before it had reported a test, and the failure was swallowed.";
      return [{ problem: { file, message, fix: LET_TESTS_END } }];
    }
    // A run that admits its failure may have crashed, or stopped at the first one.
    if (!report || admitsFailure || !claimsSuccess) return [];
    if (!has("end"))
      return [
        { problem: { file, message: `${who} was killed, or vanished, before its end.`, fix: LEAVE_REPORT } },
      ];
    // Its finding has been taken out of the notes.
    if (own.some((note) => note.kind === "end" && note.canary === false))
      return [describe({ tamperKind: "neutered", subject: "an assertion" }, file)];
    const message = `${who} failed, but the report shows no failure.`;
    return has("failed") ? [{ problem: { file, message, fix: LEAVE_REPORT } }] : [];
  });

  const written = notes.findLast((note) => note.kind === "report-digest");
  if (written && digest && written.digest !== digest) found.push(describe({ tamperKind: "report" }));
  // Vitest turns `process.exit` into an error before the canary can see it.
  for (const { message = "", files } of cases)
    if (VITEST_EXIT.test(message)) found.push(describe({ tamperKind: "exited" }, inProject(files)));
  return unique(found.map((each) => JSON.stringify(each)))
    .slice(0, MAX_PROBLEMS)
    .map((text) => JSON.parse(text));
}
