// Says what is wrong with the evidence of a criterion.

import type { Cause } from "../../core/judge/convergence.js";
import type { Unproven } from "../../core/judge/sabotage.js";
import type { CheckedEvidence, Evidence } from "../../core/results/evidence.js";
import { count, oneLine, quote, shorten } from "../../support/text.js";

export interface Explanation {
  reason: string;
  next: string;
  /** Of a criterion that is not proven. */
  sabotage?: Unproven["sabotage"];
}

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

/** `cause` is "empty-test", or the outcome of some of the evidence. */
export function explainEvidence(cause: Cause, evidence: CheckedEvidence[]): Explanation {
  const blamed =
    cause === "empty-test" ? evidence.slice(0, 1) : evidence.filter(({ outcome }) => outcome === cause);
  const { source, check, message, emptyAt } = blamed[0] as CheckedEvidence;
  const says = (text: string, next: string): Explanation => ({
    reason: `${naming(blamed)} ${text}`.trim(),
    next,
  });
  const mendCheck = `Mend the check ${quote(check)}.`;
  if (cause === "failed")
    return says(`failed${message ? `: ${shorten(oneLine(message), 200)}` : "."}`, AFTER_A_FAILURE[source]);
  if (cause === "skipped") {
    return says(
      message ? `does not count. ${message}` : `did not run in the check ${quote(check)}.`,
      source === "proof"
        ? mendCheck
        : "Remove the skip, todo or expected failure, or mend the hook or filter that kept it from running.",
    );
  }
  if (cause === "empty-test") {
    return says(
      `at ${emptyAt?.file}:${emptyAt?.line} is empty or calls no code, so it is no evidence.`,
      "Make it call the code, and assert what the criterion says.",
    );
  }
  if (source === "proof") return says(`could not be checked. ${message ?? ""}`, mendCheck);
  return source === "parity"
    ? says(
        `never reached it. ${message ?? ""}`,
        'Mend the check, record traffic that reaches it, or correct the route in "covers".',
      )
    : says(
        "never reached it.",
        "Run `lackmus twin`. If it is green, give it more runs, or arguments that reach this case.",
      );
}

export function naming([first, ...others]: CheckedEvidence[]): string {
  const more = others.length > 0 ? ` and ${count(others.length, "other")}` : "";
  return `The ${first && NOUNS[first.source]} ${quote(shorten(oneLine(first?.name ?? ""), 120))}${more}`;
}
