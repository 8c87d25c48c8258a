// When the replay of a recording is green, and for what it is evidence.

import type { Evidence } from "../results/evidence.js";
import { type Fault, faultsWhere } from "../results/faults.js";
import type { ReplayResult, RouteReach } from "../results/replay.js";

type Replay = Pick<ReplayResult, "differing" | "fields" | "staleDeltas" | "problems">;

/** Each of its `problems` is something that could not be sent, decoded or compared. */
export function faultsOfReplay(
  { differing, fields, staleDeltas, problems }: Replay,
  borrowsRules = false,
): Fault[] {
  return faultsWhere({
    divergence: differing > 0,
    "delta-did-not-happen": staleDeltas.length > 0 && !borrowsRules,
    "not-all-judged": problems.length > 0,
    "nothing-compared": fields.compared === 0,
  });
}

/** A route is evidence only if the whole replay was judged, and something was compared on it. */
export function outcomeOfRoute(
  { compared, exchanges, differsAt }: RouteReach,
  { problems }: Replay,
): Evidence["outcome"] {
  if (differsAt !== undefined) return "failed";
  return problems.length === 0 && exchanges > 0 && compared > 0 ? "passed" : "unreached";
}
