// Puts into words why a run without a failure is not green.

import type { TwinGap } from "../core/policy/twin.js";
import type { TwinTally } from "../core/results/twin-tally.js";
import type { Problem } from "../support/errors.js";
import { didYouMean, quote } from "../support/text.js";

export function describeGap(found: TwinGap, { kindsMade, live }: TwinTally): Problem {
  const unmade = (user: string, kind: string): Problem => ({
    message: `${user}, which no operation makes.`,
    fix: `${didYouMean(kind, kindsMade)}An operation makes one with fresh(${quote(kind)})${live ? ' or "makes"' : ""}; if one does, give the twin more runs.`,
  });
  switch (found.gap) {
    case "ref-never-made":
      return unmade(`${quote(found.operation)} takes ref(${quote(found.kind)})`, found.kind);
    case "operation-unreached":
      return {
        message: `The operation ${quote(found.name)} was never reached.`,
        fix: 'Check its "when" and "args", or give the twin more runs.',
      };
    case "observer-unreached": {
      const { name, each } = found;
      const subject = `The observer ${quote(name)} was never reached`;
      return each && !kindsMade.includes(each)
        ? unmade(`${subject}: it reads each ${quote(each)}`, each)
        : { message: `${subject}.`, fix: "Give the twin more runs." };
    }
    case "only-threw":
      return {
        message: `On both systems, "real" of ${quote(found.name)} only ever threw.`,
        fix: "Look for a mistake in it. If it is meant to throw, catch the error and return it.",
      };
    case "delta-never-met":
      return {
        message: `The ${found.text} is this twin's to show, and did not happen.`,
        fix: "Make the change that it intends, or remove it. If the case is rare, give the twin more runs.",
      };
    case "nothing-compared":
      return live
        ? {
            message: "The twin and its rules leave nothing compared, so any system would pass.",
            fix: 'Return what the system answers from "real", and mask only the fields that vary.',
          }
        : {
            message: "The twin compared nothing.",
            fix: "Return the expected answer from each operation's model, or add an observer.",
          };
    case "nothing-overlapped":
      return {
        message: "No operations overlapped, so the run says nothing about races.",
        fix: 'Give the twin more runs. Steps overlap only where "when" and "args" allow them in every order.',
      };
  }
}
