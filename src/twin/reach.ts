// Says what a run reached, and what its reader should know.

import { evidenceIn, hasReadSomething } from "../core/policy/twin.js";
import type { Reach, UnreachedCode } from "../core/results/twin.js";
import type { FileReach, TwinTally } from "../core/results/twin-tally.js";
import { unique } from "../support/lists.js";
import { listing, oneLine, quote, quoteAll } from "../support/text.js";
import { addUp } from "./tally.js";

const MAX_SHOWN_LINES = 8;
const MAX_LISTED_CODE = 100;

/** Whether these lines differ from the base. */
export type IsChanged = (code: UnreachedCode) => boolean;

/** What a green run's reader should know about its invariants and its rules. */
export function caveatsOn(tally: TwinTally): string[] {
  const idle = tally.invariants
    .filter((invariant) => !hasReadSomething(invariant))
    .map(
      ({ name }) =>
        `The invariant ${quote(name)} read nothing from the system, or only what was empty, so it covers nothing.`,
    );
  return [...idle, ...liveCaveatsOn(tally)];
}

function liveCaveatsOn({ live, operations, observers }: TwinTally): string[] {
  if (!live) return [];
  const refused = operations.filter(({ outcomes }) =>
    outcomes.every(({ outcome }) => /(^|: )([45]\d\d|\d+ error)\b/.test(outcome)),
  );
  const blind = [...operations, ...observers].filter(({ isProven }) => !isProven);
  const about = (parts: { name: string }[], sentence: string): string[] =>
    parts.length > 0 ? [`${sentence} ${quoteAll(parts.map(({ name }) => name))}.`] : [];
  return [
    ...live.rules.filter(({ wasMet }) => !wasMet).map(({ text }) => `The run never met the ${text}.`),
    ...about(refused, "Both systems refused every step of"),
    ...about(blind, "Nothing was compared for"),
    ...about(
      live.mispredicted.map((name) => ({ name })),
      "The old system did not always do what the model predicts, in",
    ),
  ];
}

/** The `broken` criteria were reached too, though no step of theirs may have passed. */
export function reachOf(tally: TwinTally, broken: string[] = [], isChanged?: IsChanged): Reach {
  const { operations, observers, hits, conditions, groups, code } = addUp([tally]);
  const evidence = evidenceIn(tally, "");
  const reached = evidence.filter(({ outcome }) => outcome === "passed").flatMap(({ claims }) => claims);
  const claimed = unique([...evidence.flatMap(({ claims }) => claims), ...hits.map(({ id }) => id)]);
  const uncheckedIn = (parts: { name: string; unchecked: string[] }[]): Record<string, string[]> =>
    Object.fromEntries(
      parts.filter(({ unchecked }) => unchecked.length > 0).map((part) => [part.name, part.unchecked]),
    );
  return {
    outcomes: Object.fromEntries(
      operations.map(({ name, outcomes }) => [name, outcomes.toSorted((a, b) => b.steps - a.steps)]),
    ),
    unreachedCriteria: claimed.filter((id) => !reached.includes(id) && !broken.includes(id)).sort(),
    untakenBranches: conditions.flatMap(({ text, wasTrue, wasFalse }) =>
      wasTrue === wasFalse ? [] : [`${text} was never ${wasTrue ? "false" : "true"}`],
    ),
    uncheckedFields: { answers: uncheckedIn(operations), readings: uncheckedIn(observers) },
    groups,
    ...(code && { code: unreachedCodeIn(code, isChanged) }),
  };
}

function unreachedCodeIn(files: FileReach[], isChanged?: IsChanged): Reach["code"] {
  const blocks = files.flatMap(({ file, unreached }) =>
    unreached.map(({ line, endLine, text }) => ({ file, line, endLine, text })),
  );
  // Several branches may stand on one line.
  const all = [...new Map(blocks.map((code) => [placeOf(code), code])).values()]
    .map((code): UnreachedCode => (isChanged?.(code) ? { ...code, isChanged: true } : code))
    .sort(
      (a, b) =>
        Number(!a.isChanged) - Number(!b.isChanged) ||
        b.endLine - b.line - (a.endLine - a.line) ||
        a.file.localeCompare(b.file, "en") ||
        a.line - b.line,
    );
  const unreached = all.slice(0, MAX_LISTED_CODE);
  return { unreached, omitted: all.length - unreached.length };
}

export function describeReach({
  outcomes,
  unreachedCriteria,
  untakenBranches,
  uncheckedFields,
  code,
}: Reach): string {
  const rows = Object.entries(outcomes).map(([name, counted]): Row => {
    const parts = counted.map(({ outcome, steps }) => `${steps.toLocaleString("en-US")} × ${outcome}`);
    return [name, parts.join(", ") || "none"];
  });
  const unchecked = [...Object.entries(uncheckedFields.answers), ...Object.entries(uncheckedFields.readings)];
  return [
    `Operations by outcome:\n${table(rows)}`,
    unreachedCriteria.length > 0 && `Criteria never reached: ${unreachedCriteria.join(", ")}`,
    shortListing("Branches of the model never taken:", untakenBranches),
    code && shortListing("Code of the system never reached:", code.unreached.map(describeCode), code.omitted),
    unchecked.length > 0 &&
      `Fields that the model leaves unchecked:\n${table(unchecked.map(([name, fields]) => [name, fields.join("; ")]))}`,
  ]
    .filter(Boolean)
    .join("\n");
}

function describeCode(code: UnreachedCode): string {
  return `${oneLine(placeOf(code))}${code.isChanged ? " (changed)" : ""}  ${oneLine(code.text)}`;
}

function placeOf({ file, line, endLine }: UnreachedCode): string {
  return `${file}:${line}${endLine > line ? `-${endLine}` : ""}`;
}

function shortListing(title: string, lines: string[], omitted = 0): string {
  const hidden = Math.max(0, lines.length - MAX_SHOWN_LINES) + omitted;
  return listing(title, [
    ...lines.slice(0, MAX_SHOWN_LINES),
    ...(hidden > 0 ? [`… and ${hidden} more`] : []),
  ]);
}

type Row = [name: string, text: string];

function table(rows: Row[]): string {
  const width = Math.max(...rows.map(([name]) => name.length));
  return rows.map(([name, text]) => `  ${oneLine(name).padEnd(width)}  ${text}`).join("\n");
}
