// Holds a reading to its floor, and words the result.

import { FLOORS_FILE } from "../../config/ratchet.js";
import { standingOf } from "../../core/policy/ratchet.js";
import type { CheckOutcome, CheckResult } from "../../core/results/check.js";
import type { Level, RatchetResult, Standing } from "../../core/results/ratchet.js";
import type { Problem } from "../../support/errors.js";
import { oneLine, quote, shellQuote } from "../../support/text.js";
import type { CheckContext } from "../context.js";
import { isShare, numberOf, showFigure } from "./figure.js";
import type { Floor } from "./floors.js";
import type { Measurement } from "./reading.js";

const MAX_LISTED_GAPS = 20;

export function ratchetOutcomeOf(
  { gaps, ...reading }: Measurement,
  floor: Floor | undefined,
  slack: number,
  { name, placeOf }: CheckContext,
): CheckOutcome {
  const standing = standingOf(reading, floor, slack);
  const ratchet: RatchetResult = {
    ...reading,
    value: numberOf(reading.figure),
    floor: floor && standing !== "other-floor" ? floor.figure : null,
    standing,
  };
  const outcome = {
    observed: { kind: "ratchet", ratchet } as const,
    summary: summaryOf(ratchet),
    evidence: [],
  };
  const unjudged = (problem: Problem): CheckOutcome => ({ ...outcome, problems: [problem] });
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
  if (standing !== "slipped") return outcome;
  const problem = {
    ...floor.place,
    message: `The figure is ${reading.better === "higher" ? "lower" : "higher"} than its floor allows.`,
    fix: `Improve the code or its tests. If the loss is intended, a person edits ${FLOORS_FILE}.`,
  };
  const more = gaps.length > MAX_LISTED_GAPS ? [`… and ${gaps.length - MAX_LISTED_GAPS} more`] : [];
  const output = [...gaps.slice(0, MAX_LISTED_GAPS).map(oneLine), ...more].join("\n");
  return { ...outcome, problems: [problem], ...(output && { output }) };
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
  { figure, detail, ignored, floor, standing }: RatchetResult,
  relation = RELATIONS[standing],
): string {
  const unit = floor !== null && isShare(figure) && !isShare(floor) ? "%" : "";
  const level = floor === null ? "" : ` ${showFigure(floor, figure)}${unit}`;
  const leftOut = ignored ? `, ${ignored} more ignored` : "";
  return `${showFigure(figure, floor ?? figure)} (${detail}${leftOut}); ${relation}${level}`;
}

/** The check once its figure has become the floor. Its `standing` still tells how it stood before. */
export function withFloorSet(check: CheckResult, ratchet: RatchetResult): CheckResult {
  const summary = summaryOf(ratchet, ratchet.floor === null ? "now its floor" : "now its floor, in place of");
  return { ...check, observed: { kind: "ratchet", ratchet, isNewFloor: true }, summary, problems: [] };
}
