// Turns a replay into evidence: one piece for the whole, and one for each route that `covers` names.

import type { CheckConfigOf } from "../../config/schema.js";
import { faultsOfReplay, outcomeOfRoute } from "../../core/policy/replay.js";
import { type Evidence, outcomeFor } from "../../core/results/evidence.js";
import { verdictOfFaults } from "../../core/results/faults.js";
import type { RouteReach } from "../../core/results/replay.js";
import type { Replayed } from "./worker.js";

const UNFINISHED = "It came to no verdict.";

export function parityEvidence(
  { files, covers }: CheckConfigOf<"parity">,
  { result, routes }: Replayed,
  borrowsRules: boolean,
): Evidence[] {
  const piece = (
    name: string,
    claims: string[] = [],
    outcome: Evidence["outcome"],
    message: string,
    declaredAt?: Evidence["declaredAt"],
  ): Evidence => ({
    source: "parity",
    name,
    claims,
    mentions: [],
    outcome,
    declaredAt,
    ...(outcome !== "passed" && { message }),
  });
  const outcome = outcomeFor(verdictOfFaults(faultsOfReplay(result, borrowsRules)));
  const message = outcome === "failed" ? result.summary : UNFINISHED;
  const example = result.differences[0]?.example;
  const firstDifference = example && { file: example.file, line: example.line };
  if (Array.isArray(covers)) return [piece(files.join(", "), covers, outcome, message, firstDifference)];
  return [
    piece(files.join(", "), [], outcome, message),
    ...routes.map((reach) =>
      piece(
        reach.route,
        covers[reach.route],
        outcomeOfRoute(reach, result),
        whyNot(reach, result.problems.length === 0),
        reach.place,
      ),
    ),
  ];
}

function whyNot({ exchanges, differsAt }: RouteReach, isComplete: boolean): string {
  if (differsAt !== undefined) return `it differs at ${differsAt}`;
  if (!isComplete) return UNFINISHED;
  return exchanges === 0
    ? "No recorded exchange is on that route."
    : "The rules leave nothing compared there.";
}
