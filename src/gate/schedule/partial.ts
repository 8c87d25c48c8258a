// A run that leaves checks out, by --only or --fail-fast.

import { checksOf, type Project } from "../../config/project.js";
import { isDivergedOrOrphaned } from "../../core/judge/convergence.js";
import type { CheckResult } from "../../core/results/check.js";
import { mistake } from "../../support/errors.js";
import { count, didYouMean, quote, quoteAll } from "../../support/text.js";
import type { Judgement } from "../judgement/judgement.js";
import { whyNotRun } from "./not-run.js";

/** `added` are the checks that the gate adds to the project's. */
export function refuseUnknownNames(only: string[] | undefined, added: CheckResult[], project: Project): void {
  const names = [...added.map(({ name }) => name), ...checksOf(project).map(([name]) => name)];
  const unknown = only?.find((name) => !names.includes(name));
  if (unknown === undefined) return;
  const hint = unknown.includes(",") ? "Put spaces between names, not commas. " : didYouMean(unknown, names);
  const choice = names.length > 0 ? `The checks are: ${quoteAll(names)}.` : "lackmus.json has no checks.";
  throw mistake(`--only ${quote(unknown)} matches no check.`, `${hint}${choice}`);
}

export function isCutFromRun(check: CheckResult): boolean {
  return whyNotRun(check) === "only" || whyNotRun(check) === "fail-fast";
}

/** Only the words change. The checks that were left out are unknown, which is what rules out green. */
export function wordedIfPartial(judgement: Judgement, alarms = 0): Judgement {
  const { checks, nodes, findings } = judgement;
  if (!checks.some(isCutFromRun)) return judgement;
  const ran = checks.filter((check) => !whyNotRun(check));
  const wrong = nodes.filter(isDivergedOrOrphaned);
  const faults = [
    alarms > 0 && `${count(alarms, "alarm")} in the protected set`,
    ...ran.map(({ name, verdict }) => verdict !== "green" && `the check ${quote(name)} is ${verdict}`),
    findings.some(({ severity }) => severity === "error") && "the graph has errors",
  ].filter(Boolean);
  const found =
    faults.join(", and ") ||
    (wrong.length > 0
      ? `${count(wrong.length, "node")} Diverged or Orphaned`
      : "all that ran passed, but only a full run can be green");
  return {
    ...judgement,
    summary: `a partial run, ${ran.length} of ${count(checks.length, "check")}; ${found}`,
  };
}
