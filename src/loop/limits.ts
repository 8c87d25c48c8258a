// The limits on attempts, time, cost and stalling. A loop that reaches one is not green.

import { count, duration } from "../support/text.js";
import type { Attempt, JournalState } from "./journal-format.js";
import { bringsNothingNew } from "./progress.js";
import { costOf, lackingCost } from "./spending.js";
import type { LoopStop } from "./stop-reasons.js";

/** The time between a kill and --resume does not count. */
export function timeLeftMs({ settings, attempts }: JournalState): number {
  return (settings.maxTimeMs ?? Infinity) - attempts.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0);
}

/** `earlier` attempts were made before this process began, and count for no stall. */
export function limitReached(state: JournalState, earlier: number): LoopStop | undefined {
  const { settings, attempts, role } = state;
  const { maxAttempts, maxCostUsd, maxTimeMs = 0, stall } = settings;
  const own = attempts.filter((attempt) => attempt.role === role);
  const unknown = lackingCost(attempts).map(({ number }) => number);
  if (own.length >= maxAttempts)
    return { stop: "max-attempts", reason: `The limit of ${count(maxAttempts, "attempt")} is reached.` };
  if (timeLeftMs(state) <= 0)
    return { stop: "max-time", reason: `The limit of ${duration(maxTimeMs)} is reached.` };
  if (maxCostUsd !== undefined && (costOf(attempts) ?? 0) >= maxCostUsd)
    return {
      stop: "max-cost",
      reason: `The agents report $${costOf(attempts)}, and the limit is $${maxCostUsd}.`,
    };
  if (maxCostUsd !== undefined && unknown.length > 0)
    return {
      stop: "max-cost",
      reason: `${unknown.length > 1 ? "Attempts" : "Attempt"} ${unknown.join(", ")} reported no cost, so --max-cost cannot be kept. To go on, give --resume --assume-cost with the US dollars to count for such an attempt.`,
    };
  const isOld = (attempt: Attempt): boolean => bringsNothingNew(attempt, own.slice(0, own.indexOf(attempt)));
  const recent = own.filter(({ number }) => number > earlier).slice(-stall);
  if (recent.length < stall || !recent.every(isOld)) return undefined;
  return {
    stop: "stall",
    reason: `${count(stall, "attempt")} in a row brought nothing new: the same files, or the same code and failures.`,
  };
}
