// Which steps of a counterexample are at fault, and how.

import type { ReportTwin } from "../schema.js";

export type Found = NonNullable<ReportTwin["counterexample"]>;

/** `steps` are their numbers: the one with the wrong answer, or else the last, with all that overlap it. */
export function faultIn(found: Found): { steps: number[]; what: string } {
  const { steps, differences } = found;
  const answered = /^answer of step (\d+)/.exec(differences[0]?.where ?? "")?.[1];
  const lastGroup = steps.at(-1)?.overlap?.group;
  const last = steps.flatMap(({ overlap }, index) =>
    index === steps.length - 1 || (overlap && overlap.group === lastGroup) ? index + 1 : [],
  );
  const atFault = answered ? [Number(answered)] : last;
  return {
    steps: atFault,
    what: whatWentWrong(found, atFault.length > 1 ? "after these steps" : "afterwards"),
  };
}

function whatWentWrong({ kind, differences }: Found, when: string): string {
  if (kind !== "divergence") return `the system ${kind === "crash" ? "crashes" : "hangs"}`;
  if (differences.length === 0) return `an invariant breaks ${when}`;
  const isInAnswer = differences.some(({ where }) => /^answer($|[.[]| of step)/.test(where));
  return isInAnswer ? "the answers differ" : `the state differs ${when}`;
}
