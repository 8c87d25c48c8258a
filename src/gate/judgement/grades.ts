// The grades of a criterion's evidence. They are for a reader, and change no verdict.

import type { Evidence } from "../../core/results/evidence.js";

export const GRADES = ["example", "sabotage noticed", "twin", "recording", "proof"] as const;
export type Grade = (typeof GRADES)[number];

interface Graded extends Pick<Evidence, "emptyAt"> {
  source: string;
  outcome: string;
}

/** Each grade's `source`, by which its evidence is found. */
export const SOURCE_OF: Record<Grade, Evidence["source"]> = {
  example: "test",
  "sabotage noticed": "test",
  twin: "twin",
  recording: "parity",
  proof: "proof",
};

/** Evidence that passed or failed has a grade. What was skipped, never reached or empty has none. */
export function gradesOf(evidence: Graded[], hasNoticedSabotage = false): Grade[] {
  const ran = evidence.filter(
    ({ outcome, emptyAt }) => (outcome === "passed" || outcome === "failed") && !emptyAt,
  );
  const ruledOut: Grade = hasNoticedSabotage ? "example" : "sabotage noticed";
  return GRADES.filter(
    (grade) => grade !== ruledOut && ran.some(({ source }) => source === SOURCE_OF[grade]),
  );
}
