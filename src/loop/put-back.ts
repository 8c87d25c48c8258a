// What the loop tells a person of files that it has put back, or would have to. Any of them may have been theirs.

import { count, listing, oneLine } from "../support/text.js";
import type { Attempt, PutBack } from "./journal-format.js";
import type { LoopStop } from "./stop-reasons.js";

/** An install changes thousands. */
const MAX_LISTED_PACKAGE_FILES = 20;

export function describePutBack({ number, alarms }: Attempt, files: PutBack[]): string {
  const packageFiles = new Set(
    alarms.filter(({ protectedAs }) => protectedAs === "installed").map(({ file }) => file),
  );
  const unlisted = new Set(
    files.filter(({ file }) => packageFiles.has(file)).slice(MAX_LISTED_PACKAGE_FILES),
  );
  const lines = files
    .filter((each) => !unlisted.has(each))
    .map(({ file, copy }) =>
      oneLine(`${file}: ${copy ? `the changed file is kept as ${copy}` : "there was no file to keep"}`),
    );
  if (unlisted.size > 0)
    lines.push(`and ${count(unlisted.size, "other installed file")}, listed in journal.json`);
  return listing(`These changes, made during attempt ${number}, were undone:`, lines);
}

/** After a kill, or else after an end that left the agent no chance to make these changes. */
export function askWhoseEdits(files: string[], mayBeTheAgents: boolean): LoopStop {
  const cause = mayBeTheAgents
    ? "The last loop was cut off during an attempt. These files have changed, by the agent or by a person, and are left as they are:"
    : "The oracles are no longer those that this loop began with. These files are left as they are:";
  const paragraphs = [
    listing(cause, files.map(oneLine)),
    "If the changes are yours, go on with --resume --approved, which makes them a part of the base.",
    mayBeTheAgents
      ? "If they are the agent's, go on with --resume --put-back, which undoes them and keeps a copy."
      : 'If not, copy them back from "base" in the journal, and go on with --resume.',
  ];
  return { stop: "alarm", reason: paragraphs.filter(Boolean).join("\n") };
}

/** Names all that was undone. `hasUndoneWork` if that includes a criterion or a test that a person may have written. */
export function whatWasUndone(attempts: Attempt[]): { paragraphs: string[]; hasUndoneWork: boolean } {
  const dropped = [...new Set(attempts.flatMap(({ droppedCriteria = [] }) => droppedCriteria))];
  const question = [
    `The gate did not judge what was added to the specs, or reworded, during the loop: ${dropped.map(oneLine).join(", ")}.`,
    "If that was you, copy the kept files back, and go on with --resume --approved.",
    "If it was the agent, go on with --resume --put-back.",
  ];
  const overwritten = listing(
    "The agent has changed or deleted tests that a person may have written after the loop was killed:",
    attempts
      .flatMap(({ disputedTests = [] }) => disputedTests)
      .filter(({ isOverwritten }) => isOverwritten)
      .map(({ file, copy }) => oneLine(`${file}: the earlier file is kept as ${copy}`)),
  );
  const paragraphs = [
    ...attempts.map((attempt) => describePutBack(attempt, attempt.putBack ?? [])),
    ...(dropped.length > 0 ? question : []),
    overwritten,
    overwritten &&
      "If they are yours, copy them back and go on with --resume. If not, go on with --resume --put-back.",
  ];
  return { paragraphs: paragraphs.filter(Boolean), hasUndoneWork: dropped.length > 0 || overwritten !== "" };
}
