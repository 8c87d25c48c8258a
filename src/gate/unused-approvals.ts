// Refuses a name in --approve that stands for nothing, since the person meant to approve something.

import { distance } from "fastest-levenshtein";
import type { ApprovalItem } from "../core/guard/approvals.js";
import { verdictOf } from "../core/policy/check.js";
import { printedName } from "../guard/approvals.js";
import { LackmusError } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { quote, shorten } from "../support/text.js";
import type { GuardedRun } from "./guarded-verdict.js";
import type { Judgement } from "./judgement/judgement.js";
import { whyNotRun } from "./schedule/not-run.js";

const MAX_NEAR = 3;

/** Returns notes on the names of things that exist and need no approval: one approval can make another needless. */
export function checkApprovedNames({ context, entries }: GuardedRun, { nodes, checks }: Judgement): string[] {
  const { approvals, guard } = context;
  const needless = approvals.unused();
  if (needless.length === 0) return [];
  const existing: ApprovalItem[] = [
    ...[...entries.keys(), ...guard.base.tree.entries.keys()].map(
      (name): ApprovalItem => ({ kind: "file", name }),
    ),
    ...nodes.map(({ id }): ApprovalItem => ({ kind: "criterion", name: id })),
    ...checks.flatMap(({ name: check, evidence }): ApprovalItem[] => [
      { kind: "check", name: check, check },
      ...evidence.map(({ name, file }): ApprovalItem => ({ kind: "test", name, file })),
    ]),
  ];
  const unknown = approvals.unused(existing);
  // Then the verdict is not green, and its own cause comes first.
  const isIncomplete = checks.some((check) => verdictOf(check) === "unknown" || whyNotRun(check));
  if (unknown.length === 0 || isIncomplete)
    return [`Also approved, with nothing found against it: ${shorten(needless.map(quote).join(", "), 400)}.`];

  const { open = [], flag } = approvals.report() ?? {};
  const wanted = open.flatMap(({ name, file }) => (file ? [name, file] : name));
  throw new LackmusError(
    unknown.map((name) => {
      const near = [wanted, existing.map(printedName)]
        .map((names) => nearest(name, names))
        .find(({ length }) => length);
      const hint = near ? `Did you mean ${near.map(quote).join(" or ")}? ` : "";
      return {
        message: `--approve ${quote(name)} matches no file, test or criterion.`,
        fix:
          hint +
          (flag
            ? `This approves all that needs it: ${flag}`
            : "Nothing else needs approval, so leave it out."),
      };
    }),
  );
}

function nearest(word: string, names: string[]): string[] {
  const typed = word.toLowerCase();
  return unique(names)
    .map((name) => ({ name, lower: name.toLowerCase() }))
    .map((each) => ({ ...each, edits: distance(typed, each.lower) }))
    .filter(
      ({ lower, edits }) => edits <= typed.length / 3 || lower.includes(typed) || typed.endsWith(`/${lower}`),
    )
    .sort((a, b) => a.edits - b.edits)
    .slice(0, MAX_NEAR)
    .map(({ name }) => name);
}
