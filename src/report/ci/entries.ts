// The entries for the results of twin, replay and validate, and for bad input.

import type { Group, ReplayResult } from "../../core/results/replay.js";
import type { TwinResult } from "../../core/results/twin.js";
import type { Finding } from "../../spec/validate.js";
import type { Problem } from "../../support/errors.js";
import { count } from "../../support/text.js";
import type { Places } from "./places.js";
import { type CiEntry, entryOutcomeOf } from "./report.js";

export function problemEntries(problems: Problem[], { locate }: Places): CiEntry[] {
  return problems.map((problem) => ({
    rule: "input",
    name: problem.file ?? "the call",
    outcome: "unknown",
    state: "unknown",
    summary: problem.message,
    details: `Fix: ${problem.fix}`,
    place: locate(problem),
  }));
}

export function findingEntries(findings: Finding[], { locate }: Places): CiEntry[] {
  return findings.map((finding) => ({
    rule: "graph",
    name: finding.id,
    outcome: finding.severity === "error" ? "failed" : "warning",
    state: finding.severity,
    summary: finding.message,
    details: `Fix: ${finding.fix}`,
    place: locate(finding),
  }));
}

export function twinEntries(twins: TwinResult[], { locate }: Places): CiEntry[] {
  return twins.map(({ name, verdict, summary, report, file }) => ({
    rule: "twin",
    name,
    outcome: entryOutcomeOf(verdict),
    state: verdict,
    summary,
    details: report,
    place: locate({ file }),
  }));
}

export function replayEntries(result: ReplayResult, places: Places): CiEntry[] {
  const { differences, staleDeltas, unusedMasks, routes, problems, verdict } = result;
  const { locate } = places;
  const ruleName = ({ route, path }: { route?: string; path: string }): string =>
    [route, path].filter(Boolean).join(" ");
  return [
    ...problemEntries(problems, places),
    ...differences.map((group) => differenceEntry(group, places)),
    ...staleDeltas.map(
      (delta): CiEntry => ({
        rule: "parity",
        name: ruleName(delta),
        outcome: "failed",
        state: "red",
        summary: `This delta did not happen: ${delta.reason}`,
        details: "Make the change that it intends, or remove it.",
        place: locate(delta),
      }),
    ),
    ...unusedMasks.map(
      (mask): CiEntry => ({
        rule: "parity",
        name: ruleName(mask),
        outcome: "warning",
        state: "warning",
        summary: "This mask covered nothing.",
        place: locate(mask),
      }),
    ),
    ...routes
      .filter(({ differing, compared }) => differing === 0 && compared > 0 && verdict !== "unknown")
      .map(
        ({ route, exchanges }): CiEntry => ({
          rule: "parity",
          name: route,
          outcome: "passed",
          state: "green",
          summary: `${count(exchanges, "exchange")} as recorded`,
        }),
      ),
  ];
}

function differenceEntry({ route, path, count: times, example }: Group, { locate }: Places): CiEntry {
  const { request, expected, actual, note } = example;
  return {
    rule: "parity",
    name: `${route} ${path}`,
    outcome: "failed",
    state: "red",
    summary: `It differs in ${count(times, "exchange")}.`,
    details: [request, `old: ${expected}`, `new: ${actual}`, note].filter(Boolean).join("\n"),
    place: locate(example),
  };
}
