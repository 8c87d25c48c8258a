// A verdict as a flat list of entries, which is what JUnit, SARIF and GitHub each need.

import type { Verdict } from "../../core/results/verdict.js";
import type { Place } from "../../support/errors.js";

/** What an entry can be about. The keys are SARIF's rule ids and JUnit's suites, so they stay as they are. */
export const CI_RULES = {
  verdict: "The verdict is green",
  input: "The call and its files can be read",
  guard: "The protected set is as at the base",
  graph: "The spec graph makes sense as a whole",
  test: "A test passes",
  check: "A check is green",
  twin: "The system does what its twin does",
  parity: "The system answers as recorded",
  criterion: "A criterion is Aligned",
  component: "A component agrees with the code",
} as const;

export interface CiEntry {
  rule: keyof typeof CI_RULES;
  name: string;
  /** An `open` entry is not fine, but is no cause of the verdict. */
  outcome: "passed" | "failed" | "unknown" | "open" | "warning";
  /** The word that the terminal shows, such as red or Pending. */
  state: string;
  summary: string;
  /** Why, and what to do next. */
  details?: string;
  /** Relative to the repository's top. */
  place?: Place;
  durationMs?: number;
}

export interface CiReport {
  command: string;
  verdict: Verdict;
  summary: string;
  entries: CiEntry[];
  notes: string[];
  /** Approves what waits for a person. */
  flag?: string;
  /** For what has no place of its own: the project's config. */
  home: Place;
}

export function entryOutcomeOf(verdict: Verdict): CiEntry["outcome"] {
  return verdict === "green" ? "passed" : verdict === "unknown" ? "unknown" : "failed";
}

export function isFault({ outcome }: CiEntry): boolean {
  return outcome === "failed" || outcome === "unknown";
}

export function verdictEntry({ command, verdict, summary }: CiReport): CiEntry {
  return {
    rule: "verdict",
    name: `lackmus ${command}`,
    outcome: entryOutcomeOf(verdict),
    state: verdict,
    summary,
  };
}

/** Faults, then warnings, so that a limit cuts off what matters least. A verdict that is not green has a fault. */
export function faultsAndWarningsIn(report: CiReport): CiEntry[] {
  const faults = report.entries.filter(isFault);
  const verdict = faults.length === 0 && report.verdict !== "green" ? [verdictEntry(report)] : [];
  return [...verdict, ...faults, ...report.entries.filter(({ outcome }) => outcome === "warning")];
}

export function headingOf({ name, state }: CiEntry): string {
  return `${name}: ${state}`;
}

export function entryTextOf({ summary, details }: CiEntry): string {
  return [summary, details].filter(Boolean).join("\n");
}
