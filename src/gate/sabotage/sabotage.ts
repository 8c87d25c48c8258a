// Finds the criteria that are not proven: their tests pass, and notice no sabotage of the code that they speak for.

import { isSabotageDue } from "../../core/guard/noticing.js";
import { changesBetween, type Tree } from "../../guard/trees/tree.js";
import { judgedTree } from "../checkout.js";
import type { GuardedRun } from "../guarded-verdict.js";
import { judgeGraph } from "../judgement/judgement.js";
import { doubtedAmong } from "./doubted-tests.js";
import type { SabotageResult } from "./wording.js";

export interface SabotageOptions {
  /** What the tests and the code are compared with. Without it, every test is doubted. */
  base?: Tree;
  /** Whether a criterion's tests are doubted even if they are as at the base. */
  doubtsOld?(id: string): boolean;
  isLoop?: boolean;
  onCheck?(name: string): void;
}

export async function runSabotage(
  found: GuardedRun,
  { base, doubtsOld, isLoop = false, onCheck }: SabotageOptions,
  isExempt: (id: string) => boolean,
): Promise<SabotageResult> {
  const nothing: SabotageResult = { unproven: new Map(), noticed: new Set(), notes: [] };
  const { nodes } = judgeGraph(found.graph, found.checks, found.required, found.objections);
  const required = nodes.flatMap(({ id, required }) => (required ? id : []));
  if (!isSabotageDue(found.checks, nodes) || required.length === 0) return nothing;
  const now = judgedTree(found.context);
  const changes = base ? changesBetween(base.entries, now.entries) : [];
  const doubtsAll = (id: string): boolean => !base || doubtsOld?.(id) === true;
  const ids = required.filter((id) => changes.length > 0 || doubtsAll(id));
  const doubted = (await doubtedAmong(ids, found, { now, changes }, doubtsAll)).filter(
    ({ id }) => !isExempt(id),
  );
  if (doubted.length === 0) return nothing;
  onCheck?.("sabotage");
  return (await import("./experiments.js")).runExperiments(doubted, found, { base, now, changes }, isLoop);
}
