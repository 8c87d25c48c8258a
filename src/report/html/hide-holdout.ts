// Removes the holdout's details that --reveal has put into a result. An agent may read the stored verdict, or the page.

import type { CheckResult } from "../../core/results/check.js";
import type { JudgedNode } from "../../gate/judgement/judgement.js";
import { HOW_TO_SEE } from "../../guard/report.js";

interface Result {
  checks?: Pick<CheckResult, "name" | "kind" | "summary" | "output" | "problems">[];
  nodes?: Pick<JudgedNode, "convergence" | "evidence" | "reason" | "next">[];
}

export function withoutHoldoutDetails<Json extends object>(json: Json): Json {
  const { checks = [], nodes = [] }: Result = json;
  const holdout = checks.find(({ kind, output }) => kind === "holdout" && output !== undefined);
  if (!holdout) return json;
  const isHeldOut = ({ check }: { check: string }): boolean => check === holdout.name;
  const problems = holdout.problems?.length ? [{ message: "It could not be judged.", fix: HOW_TO_SEE }] : [];
  // It lists the ids that failed, also those that only the holdout has.
  const summary = holdout.summary.replace(/:.*/s, "");
  return {
    ...json,
    checks: checks.map((check) =>
      check === holdout ? { ...check, summary, output: undefined, problems } : check,
    ),
    nodes: nodes.flatMap((node) => {
      if (!node.evidence.some(isHeldOut)) return node;
      // Its very id comes from the holdout.
      if (node.convergence === "Orphaned" && node.evidence.every(isHeldOut)) return [];
      const evidence = node.evidence.map((item) =>
        isHeldOut(item) ? { ...item, name: "holdout", file: undefined, line: undefined } : item,
      );
      const mayNameIt =
        node.convergence === "Orphaned" ||
        evidence.some((item) => isHeldOut(item) && item.outcome !== "passed");
      return {
        ...node,
        evidence,
        ...(mayNameIt && { reason: "It rests on the holdout.", next: HOW_TO_SEE }),
      };
    }),
  };
}
