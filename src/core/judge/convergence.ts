// Measures one node by its evidence, and says why it is not Aligned and what to do next.

import { markerFor } from "../../spec/markers.js";
import type { Convergence } from "../../spec/nodes.js";
import { count, oneLine, quote, shorten } from "../../support/text.js";
import type { Evidence } from "../results/evidence.js";
import type { Unproven } from "./sabotage.js";

type Cause =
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
  convergence: Convergence | null;
  /** These three are present unless the node is Aligned or unmeasured. */
  cause?: Cause;
  reason?: string;
  next?: string;
  /** Of a criterion that is not proven. */
  sabotage?: Unproven["sabotage"];
}

export interface CheckedEvidence extends Evidence {
  check: string;
}

/** Why the run is not green, as a clause; nothing if it is green. */
export type RunFault = string | undefined;

const NOUNS: Record<Evidence["source"], string> = {
  test: "test",
  twin: "twin",
  parity: "replay of",
  proof: "theorem",
};
const AFTER_A_FAILURE: Record<Evidence["source"], string> = {
  test: "Fix the code until the test passes. If the test is a skeleton, write it first.",
  twin: "Investigate the counterexample: either the system or the model is wrong.",
  parity: "Make the system answer as recorded. If the difference is intended, a person adds a delta.",
  proof: "Finish the proof, and leave the statement and its definitions as they are.",
};

export function measureEvidence(id: string, evidence: CheckedEvidence[], runFault: RunFault): Measure {
  const ended = (outcome: Evidence["outcome"]): CheckedEvidence[] =>
    evidence.filter((item) => item.outcome === outcome);
  const failed = ended("failed");
  if (failed[0]) {
    const detail = failed[0].message ? `: ${shorten(oneLine(failed[0].message), 200)}` : ".";
    const next = AFTER_A_FAILURE[failed[0].source];
    return { convergence: "Diverged", cause: "failed", reason: `${naming(failed)} failed${detail}`, next };
  }
  const skipped = ended("skipped");
  if (skipped[0]) {
    const why = skipped[0].message
      ? `does not count. ${skipped[0].message}`
      : `did not run in the check ${quote(skipped[0].check)}.`;
    const next =
      skipped[0].source === "proof"
        ? `Mend the check ${quote(skipped[0].check)}.`
        : "Remove the skip, todo or expected failure, or mend the hook or filter that kept it from running.";
    return pending("skipped", `${naming(skipped)} ${why}`, next);
  }
  const unreached = ended("unreached");
  if (unreached[0]?.source === "parity") {
    const next = 'Mend the check, record traffic that reaches it, or correct the route in "covers".';
    return pending(
      "unreached",
      `${naming(unreached)} never reached it. ${unreached[0].message ?? ""}`.trim(),
      next,
    );
  }
  if (unreached[0]?.source === "proof") {
    const next = `Mend the check ${quote(unreached[0].check)}.`;
    return pending(
      "unreached",
      `${naming(unreached)} could not be checked. ${unreached[0].message ?? ""}`.trim(),
      next,
    );
  }
  if (unreached.length > 0) {
    const next = "Run `lackmus twin`. If it is green, give it more runs, or arguments that reach this case.";
    return pending("unreached", `${naming(unreached)} never reached it.`, next);
  }
  const [first] = evidence;
  if (!first) {
    const next = `Write a test marked ${markerFor(id)}; \`lackmus derive-code\` writes a skeleton. If there is one, make the runner load its file.`;
    return pending("no-evidence", "No test, twin, replay or proof that ran covers it.", next);
  }
  const place = first.emptyAt;
  if (place && evidence.every(({ emptyAt }) => emptyAt)) {
    const reason = `${naming([first])} at ${place.file}:${place.line} is empty or calls no code, so it is no evidence.`;
    return pending("empty-test", reason, "Make it call the code, and assert what the criterion says.");
  }
  return measurePassed(runFault);
}

export function needsScope(id: string, marker: string): Measure {
  const reason = `A marker names ${marker}, which is the id of several criteria, so it counts for none.`;
  return pending("no-evidence", reason, `Write ${markerFor(id)} where this one is meant.`);
}

/** The only place where a node becomes Aligned. */
export function measurePassed(runFault: RunFault): Measure {
  if (runFault === undefined) return { convergence: "Aligned" };
  return pending("run-not-green", `It passed, but ${runFault}.`, "Mend that, then run `lackmus gate` again.");
}

export const REWORDED: Measure = {
  convergence: "Diverged",
  cause: "reworded",
  reason: "Its text has changed since the base, and its evidence has not.",
  next: "Make its tests, twin, recordings or theorems say the same, or have a code owner approve the criterion if they do already.",
};

export function notProven({ reason, next, sabotage }: Unproven): Measure {
  return { ...pending("not-proven", reason, next), sabotage };
}

export function measureSpec(
  criteria: { id: string; convergence: Convergence | null }[],
  runFault: RunFault,
): Measure {
  if (criteria.length === 0) return pending("no-evidence", "It has no criteria.", "Add a criterion.");
  const open = criteria.filter(({ convergence }) => convergence !== "Aligned");
  if (open.length === 0) return measurePassed(runFault);
  return {
    convergence: open.some(({ convergence }) => convergence === "Diverged") ? "Diverged" : "Pending",
    cause: "criteria-not-aligned",
    reason: `Not Aligned: ${shorten(open.map(({ id }) => id).join(", "), 200)}.`,
    next: "See each criterion.",
  };
}

function pending(cause: Cause, reason: string, next: string): Measure {
  return { convergence: "Pending", cause, reason, next };
}

export function naming([first, ...others]: CheckedEvidence[]): string {
  const more = others.length > 0 ? ` and ${count(others.length, "other")}` : "";
  return `The ${first && NOUNS[first.source]} ${quote(shorten(oneLine(first?.name ?? ""), 120))}${more}`;
}
