// Turns a replay into evidence: one piece for the whole, and one for each route that `covers` names.

import type { CheckConfigOf } from "../config/schema.js";
import type { Evidence, Verdict } from "../core/results/evidence.js";
import type { Replayed, RouteReach } from "./parity-job.js";

type Ending = Pick<Evidence, "outcome" | "message">;

const UNFINISHED: Ending = { outcome: "unreached", message: "It came to no verdict." };

export function parityEvidence(
  { files, covers }: CheckConfigOf<"parity">,
  { result, routes }: Replayed,
  verdict: Verdict,
): Evidence[] {
  const piece = (name: string, claims: string[] = [], ending: Ending): Evidence => ({
    source: "parity",
    name,
    claims,
    mentions: [],
    ...ending,
  });
  const whole: Ending =
    verdict === "red"
      ? { outcome: "failed", message: result.summary }
      : verdict === "green"
        ? { outcome: "passed" }
        : UNFINISHED;
  if (Array.isArray(covers)) return [piece(files.join(", "), covers, whole)];
  return [
    piece(files.join(", "), [], whole),
    ...routes.map((reach) =>
      piece(reach.route, covers[reach.route], endingOf(reach, result.problems.length === 0)),
    ),
  ];
}

function endingOf({ exchanges, compared, differsAt }: RouteReach, isComplete: boolean): Ending {
  if (differsAt !== undefined) return { outcome: "failed", message: `it differs at ${differsAt}` };
  if (!isComplete) return UNFINISHED;
  if (exchanges === 0) return { outcome: "unreached", message: "No recorded exchange is on that route." };
  if (compared === 0) return { outcome: "unreached", message: "The rules leave nothing compared there." };
  return { outcome: "passed" };
}
