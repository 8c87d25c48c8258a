// Measures one node: is it Aligned, and if not, why.

import { isDiverged, matchesCode } from "../policy/components.js";
import type { ComparedComponent } from "../results/components.js";
import type { Evidence } from "../results/evidence.js";

export const CONVERGENCES = ["Aligned", "Pending", "Diverged", "Orphaned"] as const;

export type Convergence = (typeof CONVERGENCES)[number];

export type Cause =
  | "failed"
  | "no-evidence"
  | "skipped"
  | "empty-test"
  | "unreached"
  | "run-not-green"
  | "criteria-not-aligned"
  | "rule-broken"
  | "not-in-graph"
  | "reworded"
  | "not-proven"
  | "no-code"
  | "code-gone"
  | "dependencies-differ"
  | "unresolved";

export interface Measure {
  /** Null for a node that nothing measures, such as a term. */
  convergence: Convergence | null;
  /** Present unless the node is Aligned or unmeasured. */
  cause?: Cause;
}

export const ORPHANED: Measure = { convergence: "Orphaned", cause: "not-in-graph" };

/** All that bears on one criterion. */
export interface Support {
  evidence: Evidence[];
  /** A marker in the source names it, and the test below that marker may have been skipped. */
  hasSkippedMarker: boolean;
  /** Under guard: its text has changed since the base, and its evidence has not. */
  isReworded: boolean;
  /** Under guard: it rests on tests that notice no sabotage. */
  isUnproven: boolean;
}

/** One piece of evidence that did not pass outweighs any number that did. */
export function measureCriterion(support: Support, isRunGreen: boolean): Measure {
  const { evidence, hasSkippedMarker, isReworded, isUnproven } = support;
  const has = (outcome: Evidence["outcome"]): boolean => evidence.some((item) => item.outcome === outcome);
  if (isReworded) return diverged("reworded");
  if (has("failed")) return diverged("failed");
  if (isUnproven) return pending("not-proven");
  if (hasSkippedMarker || has("skipped")) return pending("skipped");
  if (has("unreached")) return pending("unreached");
  if (evidence.length === 0) return pending("no-evidence");
  if (evidence.every(({ emptyAt }) => emptyAt)) return pending("empty-test");
  return passed(isRunGreen);
}

export function measureSpec(criteria: Measure[]): Measure {
  if (criteria.length === 0) return pending("no-evidence");
  if (criteria.every(({ convergence }) => convergence === "Aligned")) return passed(true);
  const hasDiverged = criteria.some(({ convergence }) => convergence === "Diverged");
  return (hasDiverged ? diverged : pending)("criteria-not-aligned");
}

export function measureRule(isBroken: boolean, isRunGreen: boolean): Measure {
  return isBroken ? diverged("rule-broken") : passed(isRunGreen);
}

export function measureComponent(compared: ComparedComponent, isRunGreen: boolean): Measure {
  if (matchesCode(compared)) return passed(isRunGreen);
  if (isDiverged(compared))
    return diverged(compared.fileAtBase === undefined ? "dependencies-differ" : "code-gone");
  return pending(compared.isUnresolved ? "unresolved" : "no-code");
}

export function isDivergedOrOrphaned({ convergence }: Measure): boolean {
  return convergence === "Diverged" || convergence === "Orphaned";
}

/** The only place where a node becomes Aligned. */
function passed(isRunGreen: boolean): Measure {
  return isRunGreen ? { convergence: "Aligned" } : pending("run-not-green");
}

function pending(cause: Cause): Measure {
  return { convergence: "Pending", cause };
}

function diverged(cause: Cause): Measure {
  return { convergence: "Diverged", cause };
}
