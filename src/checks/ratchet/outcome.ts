// Holds a reading to its floor, and words the result.

import { FLOORS_FILE } from "../../config/ratchet.js";
import type { CheckOutcome, CheckResult } from "../../core/results/evidence.js";
import type { Problem } from "../../support/errors.js";
import { oneLine, quote, shellQuote } from "../../support/text.js";
import type { CheckContext } from "../context.js";
import { type Figure, isShare, numberOf, show } from "./figure.js";
import { type Floor, type Level, type Standing, standingOf } from "./floors.js";
import type { Reading } from "./reading.js";

const MAX_LISTED_GAPS = 20;

/** The field `ratchet` of a check's JSON. */
export interface RatchetFacts extends Level {
  value: number;
  detail: string;
  ignored?: number;
  floor: Figure | null;
  standing: Standing;
}

export function outcomeOf(
  { gaps, ...reading }: Reading,
  floor: Floor | undefined,
  slack: number,
  { name, placeOf }: CheckContext,
): CheckOutcome {
  const standing = standingOf(reading, floor, slack);
  const ratchet: RatchetFacts = {
    ...reading,
    value: numberOf(reading.figure),
    floor: floor && standing !== "other-floor" ? floor.figure : null,
    standing,
  };
  const outcome = { summary: summaryOf(ratchet), evidence: [], facts: { ratchet } };
  const unjudged = (problem: Problem): CheckOutcome => ({
    ...outcome,
    verdict: "unknown",
    problems: [problem],
  });
  const setIt = `\`npx lackmus ratchet --write ${name.startsWith("-") ? "-- " : ""}${shellQuote(name)}\``;
  if (!floor) {
    const message = `${FLOORS_FILE} has no floor for ${quote(name)}.`;
    return unjudged({ ...placeOf(), message, fix: `Run ${setIt}, and commit ${FLOORS_FILE}.` });
  }
  if (standing === "other-floor") {
    const words = ({ measures, better }: Level): string => `${quote(measures)}, where ${better} is better`;
    const message = `This floor is for ${words(floor)}. The check measures ${words(reading)}.`;
    return unjudged({
      ...floor.place,
      message,
      fix: `Restore the check, or delete this floor and run ${setIt}.`,
    });
  }
  if (standing !== "slipped") return { ...outcome, verdict: "green" };
  const problem = {
    ...floor.place,
    message: `The figure is ${reading.better === "higher" ? "lower" : "higher"} than its floor allows.`,
    fix: `Improve the code or its tests. If the loss is intended, a person edits ${FLOORS_FILE}.`,
  };
  const more = gaps.length > MAX_LISTED_GAPS ? [`… and ${gaps.length - MAX_LISTED_GAPS} more`] : [];
  const output = [...gaps.slice(0, MAX_LISTED_GAPS).map(oneLine), ...more].join("\n");
  return { ...outcome, verdict: "red", problems: [problem], ...(output && { output }) };
}

const RELATIONS: Record<Standing, string> = {
  improved: "better than its floor of",
  held: "at its floor of",
  "within-slack": "within the slack of its floor of",
  slipped: "worse than its floor of",
  "no-floor": "no floor yet",
  "other-floor": "its floor measures something else",
};

function summaryOf(
  { figure, detail, ignored, floor, standing }: RatchetFacts,
  relation = RELATIONS[standing],
): string {
  const unit = floor !== null && isShare(figure) && !isShare(floor) ? "%" : "";
  const level = floor === null ? "" : ` ${show(floor, figure)}${unit}`;
  const leftOut = ignored ? `, ${ignored} more ignored` : "";
  return `${show(figure, floor ?? figure)} (${detail}${leftOut}); ${relation}${level}`;
}

/** Nothing unless it is a ratchet that has read a figure. */
export function ratchetFactsOf({ facts }: CheckOutcome): RatchetFacts | undefined {
  return facts?.ratchet as RatchetFacts | undefined;
}

/** The check once its figure has become the floor. Its facts still tell how it stood before. */
export function withFloorSet(check: CheckResult): CheckResult {
  const facts = ratchetFactsOf(check) as RatchetFacts;
  const summary = summaryOf(facts, facts.floor === null ? "now its floor" : "now its floor, in place of");
  return { ...check, verdict: "green", summary, problems: [] };
}
