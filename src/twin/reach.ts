// Reads a tally: the evidence in it, the gaps that keep it from green, and what its reader should know.

import type { Evidence } from "../core/results/evidence.js";
import type { Problem } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { didYouMean, oneLine, quote, quoteAll } from "../support/text.js";
import type { Reach } from "./result.js";
import { addUp, isTelling, type Tally } from "./tally.js";

const MAX_SHOWN_BRANCHES = 8;

/** Why a run without a failure still cannot be green. */
export function gapsIn({ operations, observers, refs, kindsMade, live }: Tally): Problem[] {
  const unmade = (user: string, kind: string): Problem => ({
    message: `${user}, which no operation makes.`,
    fix: `${didYouMean(kind, kindsMade)}An operation makes one with fresh(${quote(kind)})${live ? ' or "makes"' : ""}; if one does, give the twin more runs.`,
  });
  const gaps = refs
    .filter(({ kind }) => !kindsMade.includes(kind))
    .map(({ kind, operation }) => unmade(`${quote(operation)} takes ref(${quote(kind)})`, kind));
  for (const { name } of operations.filter(({ sent }) => sent === 0)) {
    gaps.push({
      message: `The operation ${quote(name)} was never reached.`,
      fix: 'Check its "when" and "args", or give the twin more runs.',
    });
  }
  for (const { name, each = "" } of observers.filter(({ wasRead }) => !wasRead)) {
    const subject = `The observer ${quote(name)} was never reached`;
    const isKindMissing = each !== "" && !kindsMade.includes(each);
    gaps.push(
      isKindMissing
        ? unmade(`${subject}: it reads each ${quote(each)}`, each)
        : { message: `${subject}.`, fix: "Give the twin more runs." },
    );
  }
  const parts = [...operations, ...observers];
  // A mistake in `real` throws alike on both systems.
  for (const { name } of live && gaps.length === 0 ? parts : []) {
    if (live?.answered.includes(name)) continue;
    gaps.push({
      message: `On both systems, "real" of ${quote(name)} only ever threw.`,
      fix: "Look for a mistake in it. If it is meant to throw, catch the error and return it.",
    });
  }
  if (gaps.length > 0 || parts.some(({ isProven }) => isProven)) return gaps;
  if (live) {
    const fix = 'Return what the system answers from "real", and mask only the fields that vary.';
    return [{ message: "The twin and its rules leave nothing compared, so any system would pass.", fix }];
  }
  return [
    {
      message: "The twin compared nothing.",
      fix: "Return the expected answer from each operation's model, or add an observer.",
    },
  ];
}

export function evidenceIn({ operations, observers, hits, invariants }: Tally, twin: string): Evidence[] {
  const item = (name: string, claims: string[], isReached: boolean): Evidence[] => {
    const outcome = isReached ? "passed" : "unreached";
    return claims.length === 0
      ? []
      : [{ source: "twin", name: `${twin}: ${name}`, outcome, claims, mentions: [] }];
  };
  return [
    ...[...operations, ...observers].flatMap(({ name, covers, isProven }) => item(name, covers, isProven)),
    ...hits.flatMap(({ id, operation }) => (operation === undefined ? [] : item(operation, [id], true))),
    ...invariants.flatMap((invariant) => item(invariant.name, invariant.covers, isTelling(invariant))),
  ];
}

/** What a green run's reader should know about its invariants and its rules. */
export function caveatsOn(tally: Tally): string[] {
  const idle = tally.invariants
    .filter((invariant) => !isTelling(invariant))
    .map(
      ({ name }) =>
        `The invariant ${quote(name)} read nothing from the system, or only what was empty, so it covers nothing.`,
    );
  return [...idle, ...liveCaveatsOn(tally)];
}

function liveCaveatsOn({ live, operations, observers }: Tally): string[] {
  if (!live) return [];
  const refused = operations.filter(({ outcomes }) =>
    outcomes.every(({ outcome }) => /^[45]\d\d$/.test(outcome)),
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
export function reachOf(tally: Tally, broken: string[] = []): Reach {
  const { operations, observers, hits, conditions, groups } = addUp([tally]);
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
  };
}

export function describeReach({
  outcomes,
  unreachedCriteria,
  untakenBranches,
  uncheckedFields,
}: Reach): string {
  const rows = Object.entries(outcomes).map(([name, counted]): Row => {
    const parts = counted.map(({ outcome, steps }) => `${steps.toLocaleString("en-US")} × ${outcome}`);
    return [name, parts.join(", ") || "none"];
  });
  const unchecked = [...Object.entries(uncheckedFields.answers), ...Object.entries(uncheckedFields.readings)];
  const hidden = untakenBranches.length - MAX_SHOWN_BRANCHES;
  const branches = [
    ...untakenBranches.slice(0, MAX_SHOWN_BRANCHES),
    ...(hidden > 0 ? [`… and ${hidden} more`] : []),
  ];
  return [
    `Operations by outcome:\n${table(rows)}`,
    unreachedCriteria.length > 0 && `Criteria never reached: ${unreachedCriteria.join(", ")}`,
    branches.length > 0 && ["Branches of the model never taken:", ...branches].join("\n  "),
    unchecked.length > 0 &&
      `Fields that the model leaves unchecked:\n${table(unchecked.map(([name, fields]) => [name, fields.join("; ")]))}`,
  ]
    .filter(Boolean)
    .join("\n");
}

type Row = [name: string, text: string];

function table(rows: Row[]): string {
  const width = Math.max(...rows.map(([name]) => name.length));
  return rows.map(([name, text]) => `  ${oneLine(name).padEnd(width)}  ${text}`).join("\n");
}
