// Words why steps that the model does not explain may still be right.

import type { Undecided } from "../core/step/failure.js";
import type { Problem } from "../support/errors.js";
import { count, duration, quote } from "../support/text.js";
import { placedProblems } from "./user-code.js";

const NO_ORDER = "No order explains the overlapping steps, but";
const DRAW_IT = 'Draw that value in "args", so that the model is told what was sent.';

export function describeUndecided(undecided: Undecided, stepTimeoutMs: number): Problem {
  switch (undecided.reason) {
    case "no-answer":
      return {
        message: `One of the overlapping steps got no answer within ${duration(stepTimeoutMs)}.`,
        fix: "Look for a deadlock. If the system is only slow, raise stepTimeoutMs in the twin's options.",
      };
    case "out-of-budget":
      return {
        message: `The search for an order that explains ${count(undecided.calls, "overlapping step")} ran out of budget.`,
        fix: "Lower the concurrency, or have the model check more of each answer, which rules out orders early.",
      };
    case "too-many-pairings":
      return {
        message: `${NO_ORDER} their new ids can be paired in more ways than were tried.`,
        fix: "Have each answer show its new ids, with a field that tells them apart; or lower the concurrency.",
      };
    case "not-allowed":
      return {
        message: `${NO_ORDER} in some order ${quote(undecided.operation)} may not be sent.`,
        fix: 'Have its model answer the cases that "when", "args" or retire() rule out.',
      };
    case "stale-request":
      return {
        message: `${NO_ORDER} "real" of ${quote(undecided.operation)} read a part of the model that they change.`,
        fix: DRAW_IT,
      };
    case "open-state":
      return {
        message: `The last step differs from the model, but "real" of ${quote(undecided.operation)} read a part of it that overlapping steps or choose() left open.`,
        fix: `${DRAW_IT} Or add an observer that shows it.`,
      };
    case "model-threw":
      return placedProblems(undecided.error)[0] as Problem;
  }
}
