// When a loop stops after an attempt, and when it is green. Nothing that an agent says can make it so.

import type { MeasuredNode } from "../judge/judge.js";
import type { Unproven } from "../judge/sabotage.js";
import type { CheckFacts } from "../results/check.js";
import type { Verdict } from "../results/verdict.js";

export type StopCause =
  | "green"
  | ("asked" | "alarm" | "not-proven" | "changed-expectation" | "dependency")
  | ("cannot-start" | "agent-failed")
  | ("max-attempts" | "max-time" | "max-cost" | "stall");

interface Gate {
  verdict: Verdict;
  checks: CheckFacts[];
  nodes: (Pick<MeasuredNode, "id" | "required" | "cause"> & Partial<Pick<Unproven, "sabotage">>)[];
}

export interface AttemptFacts {
  /** The protected set is as at the base again. The attempt's alarms count against its gate all the same. */
  isRestored: boolean;
  hasReadHoldout: boolean;
  asksForPackage: boolean;
  asksForPerson: boolean;
  /** The agent could not work at all, and changed nothing. */
  hasAgentFailed: boolean;
}

/** Nothing if the loop goes on. */
export function stopAfterAttempt(attempt: AttemptFacts, gate: Gate): StopCause | undefined {
  if (!attempt.isRestored || attempt.hasReadHoldout) return "alarm";
  if (attempt.asksForPackage) return "dependency";
  if (attempt.asksForPerson) return "asked";
  if (gate.verdict === "green") return "green";
  return stopForAPerson(gate) ?? (attempt.hasAgentFailed ? "agent-failed" : undefined);
}

/** What the gate has found that no agent can settle. */
export function stopForAPerson(gate: Gate): StopCause | undefined {
  if (gate.checks.some(({ changedExpectations }) => changedExpectations?.length))
    return "changed-expectation";
  const unproven = unprovenIn(gate);
  return unproven.length > 0 && unproven.every(({ sabotage }) => sabotage?.isOurLimit)
    ? "not-proven"
    : undefined;
}

export function unprovenIn({ nodes }: Gate): Gate["nodes"] {
  return nodes.filter(({ required, cause }) => required && cause === "not-proven");
}

/**
 * A loop doubts the base's tests too, since an earlier agent may have written them. One that no agent has touched counts
 * without noticing sabotage if Lackmus cannot put it to any, or if it is not about code and has shown that it can fail.
 */
export function countsWithoutSabotage(
  tests: { isAgentsWork: boolean; areParsed: boolean; failedAtStart: boolean },
  { isOurLimit, concernsCode }: { isOurLimit: boolean; concernsCode: boolean },
): boolean {
  return !tests.isAgentsWork && (isOurLimit || !tests.areParsed || (tests.failedAtStart && !concernsCode));
}

/** Whether `--approve` would let the loop go on. */
export function waitsForApproval(stop: string | undefined): boolean {
  return stop === "not-proven" || stop === "changed-expectation" || stop === "dependency";
}

/**
 * A loop is green only if its gate is and it stopped for that reason. `hasUndoneWork`: a criterion or a test was lost
 * that a person may have written meanwhile, so only they can accept the green.
 */
export function outcomeOfLoop(
  cause: StopCause,
  ofGate: Verdict,
  hasUndoneWork: boolean,
): { stop: StopCause; verdict: Verdict } {
  const stop = cause === "green" && hasUndoneWork ? "alarm" : cause;
  if (stop === "asked" || stop === "alarm" || waitsForApproval(stop) || ofGate === "needs-person")
    return { stop, verdict: "needs-person" };
  if (stop === "agent-failed") return { stop, verdict: "unknown" };
  return { stop, verdict: ofGate === "green" && stop !== "green" ? "red" : ofGate };
}
